if(NOT MAGMA_ENABLE_CUDA)
  tephra_layer(backend_cuda SOURCES without_cuda.cpp USES tephra_runtime)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "without_cuda.cpp$")
tephra_layer(backend_cuda SOURCES ${sources} USES tephra_kernels
  HIDES tephra_magmablas CUDA::cudart CUDA::cublas ${CMAKE_DL_LIBS})

string(REGEX REPLACE "[ \t,;]+" " " architectures "${GPU_TARGET}")
set_source_files_properties(diagnosis.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEPHRA_BUILT_ARCHITECTURES=\"${architectures}\"")
