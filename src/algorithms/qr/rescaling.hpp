// Brings a linear system whose entries are all tiny, or some huge, to where QR and substitution
// neither overflow nor underflow.
#pragma once

#include <functional>

#include "core/layout.hpp"
#include "kernels/blas.hpp"
#include "runtime/context.hpp"

namespace tephra {

template <Scalar T>
class Rescaling {
 public:
  // For op(A) X = B, where X replaces B. Both are on the host, or both on the pool's device.
  Rescaling(ContextPool& pool, Op op, Rhs<T> a, Rhs<T> b);

  // Only device matrices need it. The workspace is free again once `solve` starts.
  void lay_out(Context& context, Arena& arena);

  // Returns the info of solve(), which it calls on the scaled system. As in LAPACK, A keeps the
  // factors of its multiple, and a matrix of zeros has the solution zero. No work on a host matrix
  // may be pending, either now or when `solve` returns.
  Index around(const std::function<Index()>& solve) const;

 private:
  // A power of two: 1 for most matrices, and 0 for a matrix of zeros.
  Real<T> choose_factor(Rhs<T> matrix) const;

  void scale(Real<T> factor, Rhs<T> matrix) const;
  void set_solution_to_zero() const;

  ContextPool& pool_;
  Rhs<T> a_;
  Rhs<T> b_;
  Index equations_;
  Index unknowns_;
  Blas<T>* ops_ = nullptr;
  DeviceView<Real<T>> norm_work_;
};

}  // namespace tephra
