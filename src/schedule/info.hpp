// LAPACK's info, while a factorization is under way on one device.
#pragma once

#include "runtime/context.hpp"

namespace tephra {

// Of two values, each 0 or the 1-based column of a failure.
constexpr Index first_failure(Index a, Index b) {
  return a == 0 || b == 0 ? a + b : std::min(a, b);
}

// The leaf at the matrix's origin starts `info` afresh, and only device 0 factors that one.
inline void clear_info(Queue& queue, int device, HostView<int> on_cpu, DeviceView<int> info) {
  on_host({"prepare", {on_cpu}}, [&] { on_cpu(0) = 0; });
  if (device > 0) queue.copy(HostView<const int>(on_cpu), info);
}

}  // namespace tephra
