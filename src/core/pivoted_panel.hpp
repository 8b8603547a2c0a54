// The operands of a panel of pivoted QR, and the rules for its norms, which the back ends share.
#pragma once

#include <cmath>
#include <limits>

#include "core/view.hpp"

namespace tephra {

inline constexpr int kPivotedPanelWidth = 32;

// Entries through which a kernel's blocks exchange their sums and their candidates.
inline constexpr Index kPivotedExchange = Index{256} * (kPivotedPanelWidth + 4);

// The part of a matrix that is not yet factored has lost V W, where V is the panel's reflectors so
// far. Only the rows of R and the pivot columns are brought up to date within the panel.
template <Scalar T>
struct PivotedPanel {
  DeviceView<T> a;            // the whole matrix
  Range cols;                 // at most kPivotedPanelWidth
  Index fixed = 0;            // this many first columns of A are their own pivots
  DeviceView<T> tau;          // by the columns of A, as are the next four
  DeviceView<int> pivots;     // the column with which each was swapped
  DeviceView<T> factors;      // from shrink_columns; they move with their columns
  DeviceView<Real<T>> norms;  // two columns: what remains, and what was last measured
  DeviceView<T> w;            // a row for each reflector
  DeviceView<T> scratch;      // kPivotedExchange entries, and one for each row of A
};

// The largest is the pivot. A column that is not finite comes last, so that it spoils no other.
// `factor` is what the column was scaled by.
template <std::floating_point R>
constexpr R pivot_key(R norm, R factor) {
  return norm <= std::numeric_limits<R>::max() ? norm / factor : R{-1};
}

// What is left of a norm without an entry of this modulus. It is negative if the square has fallen
// to sqrt(eps) of that of `measured`, the norm when it was last computed from the column: the
// rounding errors of the subtractions may then be half of its digits.
template <std::floating_point R>
constexpr R downdated_norm(R norm, R measured, R modulus) {
  constexpr R kRootOfEps = sizeof(R) == 8 ? 0x1.6a09e667f3bcdp-27 : 0x1p-12;
  if (norm == 0) return norm;
  const R part = modulus / norm;
  const R left = (1 - part) * (1 + part);
  const R fallen = norm / measured;
  return left * fallen * fallen <= kRootOfEps ? R{-1} : norm * std::sqrt(left);
}

}  // namespace tephra
