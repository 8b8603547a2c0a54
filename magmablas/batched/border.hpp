// Which members the kernels in registers take with a border, as border.cuh describes.
#pragma once

#include <array>

#include "magmablas/batched/batched.hpp"

namespace tephra::magmablas::batched {

constexpr int max_border(int group_size) { return group_size / 2; }

// The widest borders that pay, for groups of 4, 8, 16 and 32. Measured on Hopper.
using BorderLimits = std::array<int, 4>;

inline constexpr BorderLimits kLuBorders{0, 2, 4, 6};
template <Scalar T>
inline constexpr BorderLimits kQrBorders{1, 4, 8, ComplexScalar<T> ? 4 : 12};

constexpr BorderLimits cholesky_borders(Uplo uplo) {
  return uplo == Uplo::lower ? BorderLimits{1, 3, 6, 8} : BorderLimits{1, 2, 4, 3};
}

// The width of the border, or 0. Wide ones need more shared memory than some cards have.
template <Scalar T>
int border_of(const Capabilities& card, const BorderLimits& limits, Batch<T> a) {
  const int most = card.shared_bytes >= 96 << 10 ? a.rows() : 2;
  for (int i = 0, size = 4; size <= leaf_width(precision_letter<T>); ++i, size *= 2) {
    const int width = a.rows() - size;
    if (a.rows() == a.cols() && width > 0 && width <= std::min(limits[i], most)) return width;
  }
  return 0;
}

}  // namespace tephra::magmablas::batched
