// How far below overflow a column must stay while Householder reflectors are applied to it.
// Scaling a column by a power of two scales that column of R alike, and changes nothing else.
#pragma once

#include <limits>

#include "core/scalar.hpp"

namespace tephra {

// The largest real or imaginary part that is safe in a column. Its norm is at most sqrt(2 rows)
// times that, and no sum in a block of 2048 reflectors exceeds 2^13 norms.
template <std::floating_point R>
constexpr R reflection_limit(Index rows) {
  R limit = std::numeric_limits<R>::max() / (1 << 14);
  for (Index reach = 1; reach < rows; reach *= 4) limit /= 2;
  return limit;
}

// The largest power of two, at most 1, that brings `largest` within the limit. Shrinking no further
// keeps small entries from underflow. An infinity or a NaN gives 1.
template <std::floating_point R>
constexpr R shrink_factor(R largest, R limit) {
  R factor = 1;
  while (largest <= std::numeric_limits<R>::max() && largest * factor > limit) factor /= 2;
  return factor;
}

}  // namespace tephra
