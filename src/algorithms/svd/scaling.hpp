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
  using R = Real<T>;
  R largest = ops.norm(Norm::max, a, work);
  if (ComplexScalar<T> && std::isinf(largest)) {
    // A modulus can overflow where neither of its parts does.
    const DeviceView<R> parts(reinterpret_cast<R*>(a.data()), 2 * a.rows(), a.cols(), 2 * a.ld());
    largest = Blas<R>::on(ops.queue()).norm(Norm::max, parts, work);
  }
  return checked_range_factor(matrix, largest);
}

}  // namespace tephra
