// The CPU, with LAPACK as the peer. Its memory is also the host back end's device memory.
#pragma once

#include "machine.hpp"

namespace tephra::bench {

template <Scalar T>
std::shared_ptr<Machine<T>> open_host_machine();

}  // namespace tephra::bench
