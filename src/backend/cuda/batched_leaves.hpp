// Which members one kernel factors, in batches of one size and of varying size.
#pragma once

#include "magmablas/batched/strips.hpp"

namespace tephra::cuda {

// The shared memory past which too few members share a multiprocessor, and panels or strips are
// faster. Measured on Hopper, and the best guess elsewhere.
inline constexpr struct {
  Index lu = 54 << 10;
  Index qr = 33 << 10;
  Index cholesky = 72 << 10;
} kLeafBytes;

template <Scalar T>
bool suits_one_block(const magmablas::Capabilities& card, Index rows, Index cols, bool triangle,
                     Index most_bytes) {
  namespace batched = magmablas::batched;
  return std::max(rows, cols) <= batched::kMaxResidentOrder &&
         batched::resident_bytes<T>(narrow(rows), narrow(cols), triangle) <= most_bytes &&
         batched::fits_block<T>(card, rows, cols, triangle);
}

// Whether strips are faster than panels, which spread a few large members over more blocks. Just
// past 256 rows a multiprocessor holds one block of strips in place of two, so a panel goes first.
// Measured on Hopper.
template <Scalar T>
bool suits_lu_strips(const magmablas::Capabilities& card, Index rows, Index cols, Index count) {
  constexpr Index kFewRows = sizeof(T) == 16 ? 56 : ComplexScalar<T> ? 96 : 80;
  return rows > kFewRows && (rows <= 256 || rows > 288) && cols <= 2 * rows &&
         (rows <= 128 || 2 * count >= card.multiprocessors) &&
         magmablas::batched::fits_lu_strips<T>(card, rows);
}

// Whether an LU leaf needs strips, as it is too wide for a panel and too large for one block.
template <Scalar T>
bool needs_lu_strips(const magmablas::Capabilities& card, Index rows, Index cols) {
  return cols > leaf_width(precision_letter<T>) &&
         !suits_one_block<T>(card, rows, cols, false, kLeafBytes.lu);
}

}  // namespace tephra::cuda
