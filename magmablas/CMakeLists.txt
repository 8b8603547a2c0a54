file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cu)
tephra_layer(magmablas SOURCES ${sources} USES tephra_core CUDA::cudart)
target_compile_options(tephra_magmablas PRIVATE --expt-relaxed-constexpr)

# Its instructions exist only in sm_90a code, which a Hopper card prefers to that for sm_90.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)90(-real)?(;|$)")
  set_source_files_properties(blas/split_gemm.cu PROPERTIES
    COMPILE_OPTIONS --generate-code=arch=compute_90a,code=sm_90a)
endif()
