// The public BLAS on OpenBLAS.
#pragma once

#include "runtime/blas_kernels.hpp"

namespace tephra::host {

class HostQueue;

template <Scalar T>
class HostBlas final : public BlasKernels<T> {
 public:
  explicit HostBlas(HostQueue& queue) : queue_(queue) {}

  TEPHRA_BLAS_OVERRIDES(T);

 private:
  template <class Task>
  void submit_in_turn(Task task);

  HostQueue& queue_;
};

}  // namespace tephra::host
