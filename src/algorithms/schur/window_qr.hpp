// Francis's double-shift iteration on a small matrix, on the CPU. Unlike LAPACK's, it finds one
// block of the Schur form at a time, so that early deflation can stop halfway.
#pragma once

#include <vector>

#include "core/bulge_chase.hpp"

namespace tephra {

// Holds T = V' A V, where V starts as the identity.
template <Scalar T>
class WindowQr {
 public:
  using R = Real<T>;
  using Values = HostView<std::complex<R>>;

  // An entry up to `tiny` counts as zero.
  WindowQr(HostView<const T> a, R tiny);
  WindowQr(const WindowQr&) = delete;
  WindowQr& operator=(const WindowQr&) = delete;

  // T also has a column -1, which starts as zeros.
  HostView<T> t() const { return t_; }
  HostView<T> v() const { return v_; }

  // From now on, only the diagonal blocks of T are right.
  void give_up_vectors() { has_vectors_ = false; }

  // These work on the rows before `end`, which must be split from the others.

  // Starts with column -1.
  void to_hessenberg(Index end);

  // Iterates on a Hessenberg T until a block of the Schur form ends at `end`, and stores its
  // eigenvalues at its rows. Returns those rows, or none if the iteration does not converge.
  Range converge(Index end, Values values);

 private:
  using Reflector = BulgeReflector<T, R>;

  Index split_last(Index end);
  bool split_by_norm(Range rows);
  void sweep(Range rows, const ShiftPair<R>& shifts);
  void standardize(Index i);
  void reflect(const Reflector& reflector, Index origin, Range rows, Range columns);

  // T lies under V in one array, so that a reflector from the right is one loop. Spare zeros lie
  // around them, so that no loop has a remainder.
  Index above_;  // rows from V's first to T's
  std::vector<T> entries_;
  HostView<T> v_;
  HostView<T> t_;
  R tiny_;
  bool has_vectors_ = true;
};

}  // namespace tephra
