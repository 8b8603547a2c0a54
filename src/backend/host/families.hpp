// The families of kernels that this back end has. Each is in the file of its name.
#pragma once

namespace tephra::host {

class HostQueue;

void provide_blas(HostQueue& queue);
void provide_lu(HostQueue& queue);
void provide_householder(HostQueue& queue);
void provide_cholesky(HostQueue& queue);
void provide_eigen(HostQueue& queue);
void provide_band(HostQueue& queue);
void provide_batched_blas(HostQueue& queue);
void provide_batched_factors(HostQueue& queue);

inline void provide_families(HostQueue& queue) {
  provide_blas(queue);
  provide_lu(queue);
  provide_householder(queue);
  provide_cholesky(queue);
  provide_eigen(queue);
  provide_band(queue);
  provide_batched_blas(queue);
  provide_batched_factors(queue);
}

}  // namespace tephra::host
