// When a Hessenberg matrix splits, and the shifts that end a stall. The matrix is any h(row,
// column) that gives the three middle diagonals.
#pragma once

#include <algorithm>

#include "core/bulge_chase.hpp"

namespace tephra {

// |re| + |im|.
template <Scalar T>
Real<T> entry_size(T x) {
  return ComplexScalar<T> ? std::abs(std::real(x)) + std::abs(std::imag(x))
                          : std::abs(std::real(x));
}

// Entries of a matrix up to this size count as zero.
template <class R>
R tiny_for_order(Index order) {
  using Limits = std::numeric_limits<R>;
  return Limits::min() * (static_cast<R>(order) / Limits::epsilon());
}

// The test of Ahues and Tisseur: the entry below (i, i) must be small beside its neighbours among
// the `rows`, and must also hardly move the eigenvalues of its block of order 2. An entry up to
// `tiny` counts as zero.
template <class R>
bool is_negligible(const auto& h, Index i, Range rows, R tiny) {
  constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
  const R below = entry_size(h(i + 1, i));
  if (below <= tiny) return true;
  R nearby = entry_size(h(i, i)) + entry_size(h(i + 1, i + 1));
  if (nearby == 0) {
    if (i > rows.begin) nearby += entry_size(h(i, i - 1));
    if (i + 2 < rows.end) nearby += entry_size(h(i + 2, i + 1));
  }
  if (!(below <= kEpsilon * nearby)) return false;
  const auto [off_small, off_large] = std::minmax({below, entry_size(h(i, i + 1))});
  const auto [on_small, on_large] =
      std::minmax({entry_size(h(i + 1, i + 1)), entry_size(h(i, i) - h(i + 1, i + 1))});
  const R scale = off_large + on_large;
  return off_small * (off_large / scale) <=
         std::max(tiny, kEpsilon * (on_small * (on_large / scale)));
}

// Near entry (i, i), but off any symmetry of the spectrum that has caused a stall.
template <class R>
ShiftPair<R> exceptional_shifts(const auto& h, Index i) {
  const R radius = entry_size(h(i, i - 1)) + entry_size(h(i - 1, i - 2));
  const R re = std::real(h(i, i)) + R{0.75} * radius;
  const R im = std::imag(h(i, i));
  return {re, im + R{0.66} * radius, re, im - R{0.66} * radius};
}

}  // namespace tephra
