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

// Subtracts `known` times a column of L from `sums`, which are the rows from `top`, but for the
// first `skipped`.
template <class N, int Direction, int Count>
TEPHRA_DEVICE void subtract_column(SharedTriangle<N, Direction> l, int top, int col, N known,
                                   N (&sums)[Count], int skipped = 0) {
#pragma unroll
  for (int i = skipped / 2 * 2; i < Count; i += 2) {
    const Entries<N, 2> both = l.pair(top + i, col);
    if (i >= skipped) sums[i] = multiply_add(-both[0], known, sums[i]);
    sums[i + 1] = multiply_add(-both[1], known, sums[i + 1]);
  }
}

// Finds the Count unknowns from `top`. Those from `first` on have yet to be subtracted. All three
// numbers are even.
template <int Count, class N, int Direction, class Diagonal>
TEPHRA_DEVICE void substitute_step(SharedTriangle<N, Direction> l, Diagonal divide, int first,
                                   int top, N* x, int stride) {
  N sums[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i) sums[i] = x[(top + i) * stride];
#pragma unroll 2
  for (int k = first; k < top; k += 2) {
    subtract_column(l, top, k, x[k * stride], sums);
    subtract_column(l, top, k + 1, x[(k + 1) * stride], sums);
  }
#pragma unroll
  for (int k = 0; k < Count; ++k) {
    sums[k] = divide(top + k, sums[k]);
    subtract_column(l, top, top + k, sums[k], sums, k + 1);
  }
#pragma unroll
  for (int i = 0; i < Count; ++i) x[(top + i) * stride] = sums[i];
}

// The order is even. What is left over from whole steps costs the least at the start.
template <class N, int Direction, class Diagonal>
TEPHRA_DEVICE void substitute_in_steps(SharedTriangle<N, Direction> l, Diagonal divide, int order,
                                       N* x, int stride) {
  int top = order % kStep;
  if (top == 2) substitute_step<2>(l, divide, 0, 0, x, stride);
  if (top == 4) substitute_step<4>(l, divide, 0, 0, x, stride);
  if (top == 6) substitute_step<6>(l, divide, 0, 0, x, stride);
#pragma unroll 1
  for (; top < order; top += kStep) substitute_step<kStep>(l, divide, 0, top, x, stride);
}

}  // namespace tephra::magmablas::batched
