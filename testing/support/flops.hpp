// Operation counts of LAPACK Working Note 41. A complex product counts 6 and a complex sum 2.
#pragma once

#include <algorithm>

#include "core/scalar.hpp"

namespace tephra::support {

template <Scalar T>
constexpr double flops(double products, double sums) {
  return ComplexScalar<T> ? 6 * products + 2 * sums : products + sums;
}

template <Scalar T>
constexpr double lu_flops(Index rows, Index cols) {
  const auto m = static_cast<double>(std::max(rows, cols));
  const auto n = static_cast<double>(std::min(rows, cols));
  const double shared = m * n * n / 2 - n * n * n / 6;
  return flops<T>(shared + m * n / 2 - n * n / 2 + 2 * n / 3, shared - m * n / 2 + n / 6);
}

template <Scalar T>
constexpr double qr_flops(Index rows, Index cols) {
  const auto m = static_cast<double>(rows);
  const auto n = static_cast<double>(cols);
  const double k = std::min(m, n);
  const double shared = m * n * k - k * k * k / 3;
  if (m > n)
    return flops<T>(shared + m * n + n * n / 2 + 23 * n / 6, shared + n * n / 2 + 5 * n / 6);
  return flops<T>(shared + 2 * m * n - m * m / 2 + 23 * m / 6,
                  shared + m * n - m * m / 2 + 5 * m / 6);
}

template <Scalar T>
constexpr double cholesky_flops(Index order) {
  const auto n = static_cast<double>(order);
  return flops<T>(n * n * n / 6 + n * n / 2 + n / 3, n * n * n / 6 - n / 6);
}

}  // namespace tephra::support
