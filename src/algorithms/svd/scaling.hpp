// Refuses a matrix that is not finite, and finds the power of two that takes it into range.
#pragma once

#include <cmath>

#include "algorithms/eigen/generalized_eigen.hpp"
#include "algorithms/householder/rhs_headroom.hpp"

namespace tephra {

template <class R>
R checked_range_factor(const char* matrix, R largest) {
  if (!std::isfinite(largest)) reject_not_finite(matrix);
  return range_factor(largest);
}

// Waits for the queue. `work` is as for a norm.
template <Scalar T>
Real<T> checked_range_factor(Blas<T>& ops, const char* matrix, DeviceView<T> a,
                             DeviceView<Real<T>> work) {
  return checked_range_factor(matrix, ops.norm(Norm::max, a, work));
}

}  // namespace tephra
