// Sturm's count of the eigenvalues of a tridiagonal matrix. It squares no entry, and never falls as
// the bound rises.
#pragma once

#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

template <class R>
TEPHRA_DEVICE int count_up_to(const R* d, const R* e, int order, R bound) {
  int count = 0;
  R pivot = 1;
  R beside = 0;
#pragma unroll 2
  for (int i = 0; i < order; ++i) {
    pivot = fma(-beside, beside / pivot, d[i] - bound);
    if (pivot == 0) pivot = -std::numeric_limits<R>::denorm_min();
    count += pivot < 0;
    beside = i + 1 < order ? e[i] : 0;
  }
  return count;
}

}  // namespace tephra::magmablas
