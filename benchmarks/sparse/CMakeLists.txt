# The benchmark of CG. Its peer is a loop of cuSPARSE and cuBLAS calls.
if(MAGMA_ENABLE_CUDA)
  add_executable(bench_cg cg.cpp)
  target_include_directories(bench_cg PRIVATE "${PROJECT_SOURCE_DIR}/testing")
  target_link_libraries(bench_cg PRIVATE magma_sparse CUDA::cusparse CUDA::cublas CUDA::cudart)
  target_compile_options(bench_cg PRIVATE -O1)  # enough to build and check 17 million rows quickly
  set_target_properties(bench_cg PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
endif()
