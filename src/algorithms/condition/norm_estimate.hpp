// Hager's estimate of the 1-norm of a matrix that is known only by its products with vectors, with
// Higham's refinements (ACM TOMS 14, 1988). It is a lower bound, and nearly always within a factor
// of 3.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/options.hpp"
#include "core/scalar.hpp"

namespace tephra {

// multiply(op) replaces x by B x, or by B' x if `op` is adjoint. It is called at most 11 times.
// The estimate is not finite if a product is not. With `only_columns` it is the norm of a column
// of B, for products whose sums may cancel badly.
template <Scalar T, class Multiply>
double estimate_one_norm(std::span<T> x, bool only_columns, Multiply&& multiply) {
  using R = Real<T>;
  constexpr int kMostColumns = 4;
  const auto n = static_cast<double>(x.size());
  const auto norm_after = [&](Op op) {
    multiply(op);
    double sum = 0;
    for (const T entry : x) sum += std::abs(entry);
    return sum;
  };

  const double weight = std::ldexp(1.0, -std::ilogb(n));  // near 1 / n, and exact
  std::ranges::fill(x, static_cast<R>(weight));
  double estimate = norm_after(Op::none) / (n * weight);
  if (x.size() == 1 || !std::isfinite(estimate)) return estimate;
  if (only_columns) estimate = 0;

  // The gradient of |B x| at x is B' sign(B x). Its largest entry names the column to try next.
  auto column = x.end();
  for (int tried = 0; tried < kMostColumns && std::isfinite(estimate); ++tried) {
    for (T& entry : x) entry = entry != T{0} ? entry / std::abs(entry) : T{1};
    multiply(Op::adjoint);
    if (!std::ranges::all_of(x, [](T entry) { return std::isfinite(std::abs(entry)); }))
      return std::numeric_limits<double>::infinity();
    const auto steepest = std::ranges::max_element(x, {}, [](T entry) { return std::abs(entry); });
    if (column != x.end() && std::abs(*steepest) <= std::abs(*column)) break;
    column = steepest;
    std::ranges::fill(x, T{0});
    *column = T{1};
    const double of_column = norm_after(Op::none);
    if (of_column <= estimate) break;
    estimate = of_column;
  }
  if (only_columns) return estimate;

  // Alternating signs of growing size catch the matrices on which that search stalls.
  double sign = 1;
  for (std::size_t i = 0; i < x.size(); ++i, sign = -sign) {
    x[i] = static_cast<R>(sign * (1 + static_cast<double>(i) / (n - 1)) / (1.5 * n));
  }
  const double alternating = norm_after(Op::none);
  return std::isnan(alternating) ? alternating : std::max(estimate, alternating);
}

}  // namespace tephra
