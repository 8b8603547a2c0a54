if(NOT MAGMA_ENABLE_CUDA)
  tephra_layer(backend_cuda SOURCES without_cuda.cpp USES tephra_runtime)
  return()
endif()

tephra_layer(backend_cuda
  SOURCES blas_handles.cpp card_context.cpp cublas.cpp cuda_device.cpp cuda_memory.cpp
          cuda_queue.cpp cusparse.cpp diagnosis.cpp driver_api.cpp level3.cpp memory_pool.cpp
          survey.cpp
          band.cpp batched_blas.cpp batched_factors.cpp batched_products.cpp blas.cpp cholesky.cpp
          divide_and_conquer.cpp eigen.cpp householder.cpp lu.cpp
  USES tephra_kernels
  HIDES tephra_magmablas CUDA::cudart CUDA::cublas ${CMAKE_DL_LIBS})

string(REGEX REPLACE "[ \t,;]+" " " architectures "${GPU_TARGET}")
set_source_files_properties(diagnosis.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEPHRA_BUILT_ARCHITECTURES=\"${architectures}\"")
