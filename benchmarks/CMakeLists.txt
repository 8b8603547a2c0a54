find_package(benchmark REQUIRED)

add_library(tephra_benchmark_support STATIC
  cases.cpp contenders.cpp problem.cpp host/host_machine.cpp)
target_include_directories(tephra_benchmark_support PUBLIC .)
target_link_libraries(tephra_benchmark_support PUBLIC tephra_testing_support)
if(MAGMA_ENABLE_CUDA)
  target_sources(tephra_benchmark_support PRIVATE cuda/cuda_machine.cpp)
  target_link_libraries(tephra_benchmark_support PUBLIC CUDA::cusolver CUDA::curand)
  # For native_scalar.hpp. Linking the layer would put a second copy of the library in the program.
  target_include_directories(tephra_benchmark_support PUBLIC
    "$<TARGET_PROPERTY:tephra_backend_cuda,INTERFACE_INCLUDE_DIRECTORIES>")
endif()

add_executable(bench_factor main.cpp environment.cpp)
target_link_libraries(bench_factor PRIVATE tephra_benchmark_support benchmark::benchmark)
# Libraries copied beside the program are found there, so that it runs on another machine.
set_target_properties(bench_factor PROPERTIES BUILD_RPATH "$ORIGIN")

if(MAGMA_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(bench_problem_test problem_test.cpp)
  target_link_libraries(bench_problem_test PRIVATE tephra_benchmark_support GTest::gtest_main)
  add_test(NAME benchmarks.residual_check COMMAND bench_problem_test)

  # The program fails if any residual does. The block size gives geqrf_gpu several panels.
  add_test(NAME benchmarks.small_cases COMMAND bench_factor --benchmark_filter=/48x48/)
  set_tests_properties(benchmarks.small_cases PROPERTIES ENVIRONMENT MAGMA_NB=10)
endif()
