// L x = b by one thread, with L and x in shared memory. The threads that share L read it together.
#pragma once

#include "magmablas/batched/resident.cuh"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas::batched {

// Column-major, and aligned to pairs of entries. With a Direction of -1, addresses fall.
template <class N, int Direction = 1>
struct SharedTriangle {
  const N* corner;
  int ld;

  TEPHRA_DEVICE const N& operator()(int row, int col) const {
    return corner[Direction * (row + col * ld)];
  }

  // From an even row.
  TEPHRA_DEVICE Entries<N, 2> pair(int row, int col) const {
    const auto both =
        *reinterpret_cast<const Entries<N, 2>*>(&(*this)(Direction > 0 ? row : row + 1, col));
    return Direction > 0 ? both : Entries<N, 2>{both[1], both[0]};
  }
};

struct UnitDiagonal {
  template <class N>
  TEPHRA_DEVICE N operator()(int /*row*/, N entry) const {
    return entry;
  }
};

template <class N>
struct DividingDiagonal {
  const Divisor<N>* divisors;

  TEPHRA_DEVICE N operator()(int row, N entry) const { return divisors[row].divide(entry); }
};

// The order is even. It finds kStep unknowns at a time, after those left over, which cost the least
// at the start.
template <class N, int Direction, class Diagonal>
TEPHRA_DEVICE void substitute_in_steps(SharedTriangle<N, Direction> l, Diagonal divide, int order,
                                       N* x, int stride) {
  int top = 0;
#pragma unroll 1
  for (; top < order % kStep; ++top) {
    N sum = x[top * stride];
#pragma unroll 1
    for (int k = 0; k < top; ++k) sum = multiply_add(-l(top, k), x[k * stride], sum);
    x[top * stride] = divide(top, sum);
  }
#pragma unroll 1
  for (; top < order; top += kStep) {
    N sums[kStep];
#pragma unroll
    for (int i = 0; i < kStep; ++i) sums[i] = x[(top + i) * stride];
    const auto subtract = [&](int col, N known, int first_row) {
#pragma unroll
      for (int i = first_row / 2 * 2; i < kStep; i += 2) {
        const Entries<N, 2> both = l.pair(top + i, col);
        if (i >= first_row) sums[i] = multiply_add(-both[0], known, sums[i]);
        sums[i + 1] = multiply_add(-both[1], known, sums[i + 1]);
      }
    };
#pragma unroll 2
    for (int k = 0; k < top; k += 2) {
      subtract(k, x[k * stride], 0);
      subtract(k + 1, x[(k + 1) * stride], 0);
    }
#pragma unroll
    for (int k = 0; k < kStep; ++k) {
      sums[k] = divide(top + k, sums[k]);
      subtract(top + k, sums[k], k + 1);
    }
#pragma unroll
    for (int i = 0; i < kStep; ++i) x[(top + i) * stride] = sums[i];
  }
}

}  // namespace tephra::magmablas::batched
