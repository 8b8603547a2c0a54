// Brings a matrix whose entries are all tiny, or some huge, to where QR and substitution neither
// overflow nor underflow.
#pragma once

#include "core/layout.hpp"
#include "runtime/resources.hpp"

namespace tephra {

// The matrix is on the host or on the first device, and no work on a host matrix is pending.
template <Scalar T>
struct Rescaling {
  // A power of two: 1 for most matrices, and 0 for a matrix of zeros.
  static Real<T> choose(const Resources& resources, Rhs<T> a);

  static void scale(const Resources& resources, Real<T> factor, Rhs<T> a);
};

}  // namespace tephra
