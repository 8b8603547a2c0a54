// The families of kernels that this back end has. Each is in the file of its name.
#pragma once

namespace tephra::host {

class HostQueue;

void provide_blas(HostQueue& queue);
void provide_extra_blas(HostQueue& queue);
void provide_lu(HostQueue& queue);
void provide_householder(HostQueue& queue);
void provide_cholesky(HostQueue& queue);
void provide_sparse(HostQueue& queue);
void provide_eigen(HostQueue& queue);
void provide_band(HostQueue& queue);
void provide_batched_blas(HostQueue& queue);
void provide_batched_factors(HostQueue& queue);
void provide_refinement(HostQueue& queue);
void provide_pivoted_qr(HostQueue& queue);
void provide_ldl(HostQueue& queue);
void provide_bidiagonalization(HostQueue& queue);
void provide_bidiagonal_svd(HostQueue& queue);
void provide_jacobi(HostQueue& queue);
void provide_varying_batches(HostQueue& queue);
void provide_bulge_chase(HostQueue& queue);
void provide_nonsymmetric(HostQueue& queue);

inline void provide_families(HostQueue& queue) {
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

}  // namespace tephra::host
