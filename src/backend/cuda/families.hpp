// The families of kernels that this back end has. Each is in the file of its name.
#pragma once

namespace tephra::cuda {

class CudaQueue;

void provide_blas(CudaQueue& queue);
void provide_lu(CudaQueue& queue);
void provide_householder(CudaQueue& queue);
void provide_cholesky(CudaQueue& queue);
void provide_eigen(CudaQueue& queue);
void provide_band(CudaQueue& queue);
void provide_batched_blas(CudaQueue& queue);
void provide_batched_factors(CudaQueue& queue);

inline void provide_families(CudaQueue& queue) {
  provide_blas(queue);
  provide_lu(queue);
  provide_householder(queue);
  provide_cholesky(queue);
  provide_eigen(queue);
  provide_band(queue);
  provide_batched_blas(queue);
  provide_batched_factors(queue);
}

}  // namespace tephra::cuda
