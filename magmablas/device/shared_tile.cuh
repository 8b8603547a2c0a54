// Square tiles in shared memory, and substitution with them.
#pragma once

#include "magmablas/device/matrix.cuh"
#include "magmablas/device/warp_tile.cuh"

namespace tephra::magmablas {

template <class N, int Rows = kTile<N>, int Cols = kTile<N>>
struct alignas(16) SharedTile {
  N entries[Cols][Rows + kPadding];

  TEPHRA_DEVICE N& operator()(int row, int col) { return entries[col][row]; }
  TEPHRA_DEVICE N operator()(int row, int col) const { return entries[col][row]; }

  // Starts to copy the tile of A at (row, col), with zeros outside A. Threads threads take part.
  template <int Threads, class Source>
  TEPHRA_DEVICE void fetch(const Strided<Source>& a, Index row, Index col, int thread) {
    static_assert(Rows == Cols && Threads % Rows == 0);
    constexpr int kStep = Threads / Rows;
    const bool by_columns = a.columns_are_contiguous();
    const int along = thread % Rows;
    const int across = thread / Rows;
    const int i = by_columns ? along : across;
    const int j = by_columns ? across : along;
    const Index lines = by_columns ? a.cols - col - j : a.rows - row - i;
    const int valid = a.contains(row + i, col + j) ? static_cast<int>(min(lines, Index{Rows})) : 0;
    const Index source_step = kStep * (by_columns ? a.col_stride : a.row_stride);
    const int step = kStep * (by_columns ? Rows + kPadding : 1);
    const N* source = &a(row + i, col + j);
    N* target = &entries[j][i];
#pragma unroll
    for (int line = 0; line < Rows; line += kStep, source += source_step, target += step) {
      copy_async<sizeof(N)>(target, source, line < valid ? sizeof(N) : 0);
    }
    commit_copies();
  }
};

// x <- inv(L) x in one thread's registers. Lane k holds the reciprocal of L(k, k) in `scale`.
// The whole warp calls it.
template <class N>
TEPHRA_DEVICE void substitute(const SharedTile<N>& l, N scale, N (&x)[kTile<N>]) {
#pragma unroll
  for (int k = 0; k < kTile<N>; ++k) {
    x[k] = x[k] * from_lane(scale, k);
#pragma unroll
    for (int i = k + 1; i < kTile<N>; ++i) x[i] = multiply_add(l(i, k), -x[k], x[i]);
  }
}

// The same for one of the right-hand sides that `transposed` holds.
template <class N, int Count>
TEPHRA_DEVICE void substitute_rhs(const SharedTile<N>& l, N scale,
                                  SharedTile<N, Count, kTile<N>>& transposed, int rhs) {
  N x[kTile<N>];
#pragma unroll
  for (int i = 0; i < kTile<N>; ++i) x[i] = transposed(rhs, i);
  substitute(l, scale, x);
#pragma unroll
  for (int i = 0; i < kTile<N>; ++i) transposed(rhs, i) = x[i];
}

}  // namespace tephra::magmablas
