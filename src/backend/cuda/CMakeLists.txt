if(NOT MAGMA_ENABLE_CUDA)
  tephra_layer(backend_cuda SOURCES without_cuda.cpp USES tephra_runtime)
  return()
endif()

tephra_layer(backend_cuda
  SOURCES blas_handles.cpp card_context.cpp cuda_memory.cpp driver_api.cpp
          cublas.cpp cuda_batch.cpp cuda_blas.cpp cuda_device.cpp cuda_kernels.cpp cuda_queue.cpp diagnosis.cpp
          survey.cpp
          cusparse.cpp
  USES tephra_runtime
  HIDES tephra_magmablas CUDA::cudart CUDA::cublas ${CMAKE_DL_LIBS})

string(REGEX REPLACE "[ \t,;]+" " " architectures "${GPU_TARGET}")
set_source_files_properties(diagnosis.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEPHRA_BUILT_ARCHITECTURES=\"${architectures}\"")
