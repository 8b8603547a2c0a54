find_package(benchmark REQUIRED)
find_package(CLI11 2 REQUIRED)

add_subdirectory(lapack)
add_subdirectory(scalapack)
add_subdirectory(sparse)

add_library(tephra_benchmark_support STATIC
  cases.cpp contenders.cpp environment.cpp probes.cpp problem.cpp trials.cpp varying_solver.cpp
  host/host_machine.cpp)
target_include_directories(tephra_benchmark_support PUBLIC .)
target_link_libraries(tephra_benchmark_support PUBLIC tephra_catalogue)
if(MAGMA_ENABLE_CUDA)
  target_sources(tephra_benchmark_support PRIVATE
    cuda/cuda_machine.cpp cuda/driver_peers.cpp cuda/nvidia_solver.cpp)
  target_link_libraries(tephra_benchmark_support PUBLIC CUDA::cusolver CUDA::curand)
  # For native_scalar.hpp. Linking the layer would put a second copy of the library in the program.
  target_include_directories(tephra_benchmark_support PUBLIC
    "$<TARGET_PROPERTY:tephra_backend_cuda,INTERFACE_INCLUDE_DIRECTORIES>")
endif()

add_executable(bench_factor main.cpp)
target_link_libraries(bench_factor PRIVATE tephra_benchmark_support benchmark::benchmark)

add_library(tephra_scaling_model STATIC scaling/schedule.cpp scaling/simulator.cpp)
target_include_directories(tephra_scaling_model PUBLIC .)

# It holds the library's own objects, since the shared library does not export its observers.
add_executable(benchmark_scaling $<TARGET_OBJECTS:tephra_api> scaling/files.cpp scaling/main.cpp
  scaling/options.cpp scaling/print.cpp scaling/recorder.cpp scaling/study.cpp)
target_link_libraries(benchmark_scaling PRIVATE
  tephra_benchmark_support tephra_scaling_model tephra_api CLI11::CLI11 nlohmann_json::nlohmann_json)
if(MAGMA_ENABLE_CUDA)
  target_link_libraries(benchmark_scaling PRIVATE tephra_magmablas)
endif()
target_compile_definitions(benchmark_scaling PRIVATE TEPHRA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Nothing in these is timed, and optimising CLI11 and the JSON library takes long.
set_source_files_properties(scaling/files.cpp scaling/options.cpp scaling/simulator_test.cpp
  problem_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Libraries copied beside a program are found there, so that it runs on another machine.
set_target_properties(bench_factor benchmark_scaling PROPERTIES BUILD_RPATH "$ORIGIN")

if(MAGMA_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(bench_problem_test problem_test.cpp)
  target_link_libraries(bench_problem_test PRIVATE tephra_benchmark_support GTest::gtest_main)
  add_test(NAME benchmarks.residual_check COMMAND bench_problem_test)

  # The program fails if any residual does. The block size gives geqrf_gpu several panels.
  add_test(NAME benchmarks.small_cases COMMAND bench_factor --benchmark_filter=/48x48/)
  set_tests_properties(benchmarks.small_cases PROPERTIES ENVIRONMENT MAGMA_NB=10)

  add_executable(bench_simulator_test scaling/simulator_test.cpp)
  target_link_libraries(bench_simulator_test PRIVATE tephra_scaling_model GTest::gtest_main)
  add_test(NAME benchmarks.simulator COMMAND bench_simulator_test)

  # smoke_run(<name> <regular expression for the output, or ""> <command>...)
  function(smoke_run name expected)
    add_test(NAME benchmarks.${name} COMMAND ${ARGN})
    set_tests_properties(benchmarks.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
      ENVIRONMENT "MAGMA_DEVICES=host:2;MAGMA_NB=8;OPENBLAS_NUM_THREADS=1")
  endfunction()
  smoke_run(host_matrices "" bench_factor --benchmark_filter=/64x64/host_)
  smoke_run(solvers "" bench_factor "--benchmark_filter=^solve/.*/(48|96)x")
  smoke_run(batches "" bench_factor "--benchmark_filter=^batched/(.*/8x|copy|gemm/s)")
  smoke_run(eigensolvers "" bench_factor "--benchmark_filter=^eigen/.*/(48|8)x")
  smoke_run(drivers "" bench_factor "--benchmark_filter=^varying/|^(svd|geev|ldl|mixed)/.*/(48|8)x")
  smoke_run(scaling "" benchmark_scaling -n 70 -p z --niter 1 --model --json scaling.json)
  smoke_run(scaling_shares_work " [45][0-9].[0-9]% [(][0-9.]+[)] +[45][0-9].[0-9]% .*not a measurement of 2 cards"
    benchmark_scaling qr -n 200 --niter 1)
  smoke_run(scaling_too_small "too small to gain from 2 devices: it has 1 block"
    benchmark_scaling lu -n 8 --niter 1)
  smoke_run(scaling_too_many_devices "asks for 3 devices, but MAGMA_DEVICES .* provide 2"
    benchmark_scaling --ngpu 3)
endif()
