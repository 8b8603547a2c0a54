// Which members one kernel factors, in batches of one size and of varying size.
#pragma once

#include "/tmp/dev/knob.hpp"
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

// Whether an LU leaf needs strips, as it is too wide for a panel and too large for one block.
template <Scalar T>
bool needs_lu_strips(const magmablas::Capabilities& card, Index rows, Index cols) {
  return cols > leaf_width(precision_letter<T>) &&
         !suits_one_block<T>(card, rows, cols, false, knob("B_LU_BYTES", kLeafBytes.lu));
}

}  // namespace tephra::cuda
