tephra_layer(backend_host
  SOURCES host_device.cpp host_memory.cpp host_queue.cpp
          band.cpp batched_blas.cpp batched_factors.cpp blas.cpp cholesky.cpp eigen.cpp
          householder.cpp lu.cpp
  USES tephra_kernels tephra_lapack)
