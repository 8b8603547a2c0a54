tephra_layer(library
  SOURCES blas_advice.cpp boundary.cpp fork_gate.cpp library.cpp machine_report.cpp
          matrix_printing.cpp pointers.cpp selection.cpp
  USES tephra_headers tephra_runtime tephra_backend_cuda
  HIDES tephra_backend_host tephra_lapack)

set(build "$<CONFIG>; ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
string(APPEND build "; MAGMA_ENABLE_CUDA=$<IF:$<BOOL:${MAGMA_ENABLE_CUDA}>,ON,OFF>")
if(MAGMA_ENABLE_CUDA)
  string(APPEND build "; nvcc ${CMAKE_CUDA_COMPILER_VERSION}")
endif()
if(MAGMA_ILP64)
  string(APPEND build "; MAGMA_ILP64=ON")
endif()
if(MAGMA_SANITIZE)
  string(APPEND build "; MAGMA_SANITIZE=${MAGMA_SANITIZE}")
endif()
# A semicolon would split the definition.
string(REPLACE ";" "," build "${build}")
string(REPLACE ";" " " gpu_target "${GPU_TARGET}")
set_source_files_properties(machine_report.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEPHRA_BUILD=\"${build}\";TEPHRA_GPU_TARGET=\"${gpu_target}\"")
