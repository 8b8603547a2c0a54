// Refuses a matrix that is not finite, and finds the power of two that takes it into range.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/eigen/generalized_eigen.hpp"
#include "algorithms/householder/rhs_headroom.hpp"

namespace tephra {

template <class R>
R checked_largest(const char* matrix, R largest) {
  if (!std::isfinite(largest)) reject_not_finite(matrix);
  return largest;
}

// Waits for the queue. `work` is as for a norm.
template <Scalar T>
Real<T> checked_largest(Blas<T>& ops, const char* matrix, DeviceView<T> a,
                        DeviceView<Real<T>> work) {
  using R = Real<T>;
  R largest = ops.norm(Norm::max, a, work);
  if (ComplexScalar<T> && std::isinf(largest)) {
    // A modulus can overflow where neither of its parts does.
    const DeviceView<R> parts(reinterpret_cast<R*>(a.data()), 2 * a.rows(), a.cols(), 2 * a.ld());
    largest = Blas<R>::on(ops.queue()).norm(Norm::max, parts, work);
  }
  return checked_largest(matrix, largest);
}

// For right-hand sides that are reflected, and divided by `least_value` or more. It takes them as
// near to overflow as that allows, so that small columns keep their digits beside a large one. It
// is 1 for most.
template <class R>
R rhs_factor(R largest, R least_value, Index length) {
  if (largest == 0) return 1;
  const int room = std::ilogb(reflection_limit<R>(length)) - 1 - std::ilogb(largest) +
                   std::min(std::ilogb(least_value), 0);
  if (room >= 0 && range_factor(largest) <= 1) return 1;
  constexpr int kReach = std::numeric_limits<R>::max_exponent - 3;
  return std::ldexp(R{1}, std::clamp(room, -kReach, kReach));
}

}  // namespace tephra
