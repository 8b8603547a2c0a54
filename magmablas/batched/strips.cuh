// L X = B, for a strip of at most 32 columns of B that stays in the shared memory of a block while
// L streams past, kTile columns at a time. The last warp substitutes with their triangle, a lane to
// a column of the strip. Meanwhile each warp loads 32 of the rows below it into registers.
#pragma once

#include "magmablas/batched/strips.hpp"
#include "magmablas/batched/substitution.cuh"
#include "magmablas/device/shared_tile.cuh"

namespace tephra::magmablas::batched {

// 32 rows of kTile columns of L. Past the last row, that one is repeated.
template <class N, int Height, bool Mma = kUsesMma<N>>
class StreamedTile {
 public:
  static constexpr int kHeight = kWarpSize;

  TEPHRA_DEVICE void load(const Strided<const N>& l, int top, int left) {
    const N* from = &l(min(top + lane_index(), static_cast<int>(l.rows) - 1), left);
    __builtin_assume(__isGlobal(from));
    load_line(row_, from, l.col_stride, kTile<N>);
  }

  // From a panel's rows at `top`, with the unknowns at `known`. There are `rows` from `top` down.
  TEPHRA_DEVICE void subtract(Row<N>* top, int rows, Row<N>* known) const {
    if (lane_index() >= rows) return;
    Line<N> sums = top[lane_index()].line;
#pragma unroll
    for (int k = 0; k < kTile<N>; ++k) {
      const Line<N> x = known[k].line;
#pragma unroll
      for (int j = 0; j < kStep; ++j) sums[j] = multiply_add(-row_[k], x[j], sums[j]);
    }
    top[lane_index()].line = sums;
  }

 private:
  N row_[kTile<N>];
};

// The entries lie as in subtract_step.
template <class N, int Height>
class StreamedTile<N, Height, true> {
 public:
  static constexpr int kHeight = Height;

  TEPHRA_DEVICE void load(const Strided<const N>& l, int top, int left) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const N* from = &l(min(top + row(r), static_cast<int>(l.rows) - 1), left + 2 * pair());
      __builtin_assume(__isGlobal(from));
#pragma unroll
      for (int k = 0; k < kSteps; ++k, from += kStep * l.col_stride) {
        entries_[r][k] = {from[0], from[l.col_stride]};
      }
    }
  }

  TEPHRA_DEVICE void subtract(Row<N>* top, int rows, Row<N>* known) const {
    N right[kSteps][2];
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      Row<N>* const x = known + k * kStep + 2 * pair();
      right[k][0] = -x[0][group()];
      right[k][1] = -x[1][group()];
    }
#pragma unroll
    for (int r = 0; r < kRows; r += 2) {
      if (r * kStep >= rows) break;
      const bool has_second = (r + 1) * kStep < rows;
      Entries<N, 2> upper = top[row(r)].pair(pair());
      Entries<N, 2> lower = top[row(has_second ? r + 1 : r)].pair(pair());
#pragma unroll
      for (int k = 0; k < kSteps; ++k) {
        mma<N>(upper[0], upper[1], lower[0], lower[1],
               {entries_[r][k][0], entries_[r + 1][k][0], entries_[r][k][1], entries_[r + 1][k][1]},
               right[k]);
      }
      top[row(r)].pair(pair()) = upper;
      if (has_second) top[row(r + 1)].pair(pair()) = lower;
    }
  }

 private:
  static constexpr int kRows = kHeight / kStep;
  static constexpr int kSteps = kTile<N> / kStep;

  TEPHRA_DEVICE static int group() { return threadIdx.x % kWarpSize / 4; }
  TEPHRA_DEVICE static int pair() { return threadIdx.x % 4; }
  TEPHRA_DEVICE static int row(int r) { return r * kStep + (group() >> 1) + (group() & 1) * 4; }

  Entries<N, 2> entries_[kRows][kSteps];
};

// L has as many rows as the strip. It may be narrower by whole tiles.
template <class N>
struct StripSolve {
  Strided<const N> l;
  Resident<N> strip;
  SharedTile<N>* triangle;
  Divisor<N>* divisors;  // room for kTile, or null for a unit diagonal

  // Starts to copy the triangle at `first`. Each `eliminate` does so for the next.
  TEPHRA_DEVICE void fetch(int first) const {
    const int lane = lane_index();
    if (!is_last_warp() || first >= l.cols || lane >= kTile<N>) return;
    const int order = strip.rows - first;
    const bool by_columns = l.columns_are_contiguous();
    const N* from = by_columns ? &l(first + lane, first) : &l(first, first + lane);
    N* to = by_columns ? &(*triangle)(lane, 0) : &(*triangle)(0, lane);
#pragma unroll 2
    for (int k = 0; k < kTile<N>; ++k) {
      copy_async<sizeof(N)>(to, from, max(lane, k) < order ? sizeof(N) : 0);
      from += by_columns ? l.col_stride : l.row_stride;
      to += by_columns ? kTile<N> + kPadding : 1;
    }
    commit_copies();
  }

  // Finds the kTile rows of X from `first`, and updates those below. It ends with a barrier, and
  // needs one before it.
  template <int Height>
  TEPHRA_DEVICE void eliminate(int first) const {
    using Tile = StreamedTile<N, Height>;
    if (is_last_warp()) substitute(first);
    int top = first + kTile<N> + Tile::kHeight * uniform_warp_index();
    if (top >= strip.rows) sync_block();
    for (bool waits = true; top < strip.rows;
         top += blockDim.x / kWarpSize * Tile::kHeight, waits = false) {
      Tile tile;
      tile.load(l, top, first);
      if (waits) sync_block();
#pragma unroll 1
      for (int p = 0; p * kStep < strip.cols; ++p) {
        tile.subtract(strip.panel(p) + top, strip.rows - top, strip.panel(p) + first);
      }
    }
    fetch(first + kTile<N>);
    __syncthreads();
  }

 private:
  TEPHRA_DEVICE static bool is_last_warp() {
    return uniform_warp_index() == blockDim.x / kWarpSize - 1;
  }

  TEPHRA_DEVICE void substitute(int first) const {
    constexpr int kStride = sizeof(Row<N>) / sizeof(N);
    const int lane = lane_index();
    await_copies<0>();
    __syncwarp();
    if (divisors != nullptr) {
      if (lane < kTile<N>) divisors[lane] = make_divisor((*triangle)(lane, lane));
      __syncwarp();
    }
    if (lane >= strip.cols) return;
    const SharedTriangle<N> held{&(*triangle)(0, 0), kTile<N> + kPadding};
    const int order = min((strip.rows - first + 1) & -2, kTile<N>);
    N* const x = &strip.panel(lane / kStep)[first][lane % kStep];
    divisors != nullptr
        ? substitute_in_steps(held, DividingDiagonal<N>{divisors}, order, x, kStride)
        : substitute_in_steps(held, UnitDiagonal{}, order, x, kStride);
  }
};

}  // namespace tephra::magmablas::batched
