// Refuses a matrix that is not finite, and otherwise finds its largest entry.
#pragma once

#include <cmath>

#include "core/error.hpp"
#include "kernels/blas.hpp"

namespace tephra {

[[noreturn]] inline void reject_not_finite(const char* matrix) {
  throw Error(Status::not_finite, matrix, " has an entry that is NaN or infinite");
}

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

}  // namespace tephra
