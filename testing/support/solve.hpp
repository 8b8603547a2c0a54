// Checks a factorization by solving with it, on the host.
#pragma once

#include <functional>

#include "core/view.hpp"

namespace tephra::support {

// The worst |b - Ax| / (m |A| |x| eps) of `count` consistent systems. A has at least as many rows
// as columns. `solve` overwrites right-hand sides, leaving the solutions in their first rows.
template <Scalar T>
double solve_ratio(HostView<const T> a, Index count, const std::function<void(HostView<T>)>& solve);

}  // namespace tephra::support
