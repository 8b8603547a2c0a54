// How a Cholesky leaf divides by the root of a pivot, and reports one that is not positive.
#pragma once

#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// As rsqrt, for positive numbers. That has a branch in double precision, across which the compiler
// would not overlap one column's root with the update by the column before.
TEPHRA_DEVICE double reciprocal_root(double x) {
  const bool is_normal = high_word(x) - 0x00100000U < 0x7fe00000U;
  const bool is_large = high_word(x) >= 0x00100000U;
  const double moderate = is_normal ? x : (is_large ? 1 : x * 0x1p108);
  return moderate_reciprocal_root(moderate) * (is_normal ? 1 : (is_large ? 0 : 0x1p54));
}
TEPHRA_DEVICE float reciprocal_root(float x) { return rsqrt(x); }

struct MinorReport {
  volatile int* info;  // in host memory, so only a failure touches it
  int origin;

  // A warp calls it, with a lane for each column from `first`.
  TEPHRA_DEVICE void note(int first, bool is_positive) const {
    const int failed = __ffs(__ballot_sync(~0U, !is_positive));
    if (failed != 0 && lane_index() == 0 && *info == 0) *info = origin + first + failed;
  }
};

}  // namespace tephra::magmablas
