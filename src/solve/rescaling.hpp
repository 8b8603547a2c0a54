// Brings a matrix whose entries are all tiny, or some huge, to where QR and substitution neither
// overflow nor underflow.
#pragma once

#include "solve/solve.hpp"

namespace tephra {

// The matrix is on the host or on the pool's device, and no work on a host matrix is pending.
template <Scalar T>
struct Rescaling {
  // A power of two: 1 for most matrices, and 0 for a matrix of zeros.
  static Real<T> choose(ContextPool& pool, Sides<T> a);

  static void scale(ContextPool& pool, Real<T> factor, Sides<T> a);
};

}  // namespace tephra
