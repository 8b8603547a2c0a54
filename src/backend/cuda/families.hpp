// The families of kernels that this back end has. Each is in the file of its name.
#pragma once

namespace tephra::cuda {

class CudaQueue;

void provide_blas(CudaQueue& queue);
void provide_extra_blas(CudaQueue& queue);
void provide_lu(CudaQueue& queue);
void provide_householder(CudaQueue& queue);
void provide_cholesky(CudaQueue& queue);
void provide_sparse(CudaQueue& queue);
void provide_eigen(CudaQueue& queue);
void provide_band(CudaQueue& queue);
void provide_batched_blas(CudaQueue& queue);
void provide_batched_factors(CudaQueue& queue);
void provide_refinement(CudaQueue& queue);
void provide_pivoted_qr(CudaQueue& queue);
void provide_ldl(CudaQueue& queue);
void provide_bidiagonalization(CudaQueue& queue);
void provide_bidiagonal_svd(CudaQueue& queue);
void provide_jacobi(CudaQueue& queue);
void provide_varying_batches(CudaQueue& queue);
void provide_bulge_chase(CudaQueue& queue);
void provide_nonsymmetric(CudaQueue& queue);

inline void provide_families(CudaQueue& queue) {
  provide_blas(queue);
  provide_extra_blas(queue);
  provide_lu(queue);
  provide_householder(queue);
  provide_cholesky(queue);
  provide_sparse(queue);
  provide_eigen(queue);
  provide_band(queue);
  provide_batched_blas(queue);
  provide_batched_factors(queue);
  provide_refinement(queue);
  provide_pivoted_qr(queue);
  provide_ldl(queue);
  provide_bidiagonalization(queue);
  provide_bidiagonal_svd(queue);
  provide_jacobi(queue);
  provide_varying_batches(queue);
  provide_bulge_chase(queue);
  provide_nonsymmetric(queue);
}

}  // namespace tephra::cuda
