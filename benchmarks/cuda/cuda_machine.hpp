// The current CUDA device.
#pragma once

#include "machine.hpp"

namespace tephra::bench {

template <Scalar T>
std::shared_ptr<Machine<T>> open_cuda_machine();

}  // namespace tephra::bench
