// One thread's sum along a line of a band's square, in four chains that hide each other's latency.
#pragma once

#include "core/eigen_limits.hpp"
#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// add_term(i, sum) returns the sum with term i added.
template <class N, class Term>
TEPHRA_DEVICE N sum_over_band(Term add_term) {
  N sums[4] = {};
#pragma unroll
  for (int i = 0; i < kBand; ++i) sums[i % 4] = add_term(i, sums[i % 4]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace tephra::magmablas
