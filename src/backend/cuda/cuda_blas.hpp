// The public BLAS on cuBLAS, and on our own kernels where it has nothing.
#pragma once

#include "runtime/blas_kernels.hpp"

namespace tephra::cuda {

class CudaQueue;

template <Scalar T>
class CudaBlas final : public BlasKernels<T> {
 public:
  explicit CudaBlas(CudaQueue& queue) : queue_(queue) {}

  TEPHRA_BLAS_OVERRIDES(T);

 private:
  CudaQueue& queue_;
};

}  // namespace tephra::cuda
