// The plain twin of every kernel.
#pragma once

#include "runtime/kernel_overrides.hpp"

namespace tephra::host {

class HostQueue;

template <Scalar T>
class HostKernels final : public Kernels<T> {
 public:
  explicit HostKernels(HostQueue& queue) : queue_(queue) {}

  TEPHRA_KERNEL_OVERRIDES(T);

 private:
  HostQueue& queue_;
};

}  // namespace tephra::host
