// L X = B, for a strip of B that stays in the shared memory of a block while L streams past, kTile
// columns at a time. Each warp starts to load some rows from below their triangle into registers,
// and those arrive during the substitution with that triangle.
#pragma once

#include "magmablas/batched/strips.hpp"
#include "magmablas/batched/substitution.cuh"
#include "magmablas/device/shared_tile.cuh"

namespace tephra::magmablas::batched {

// kHeight rows of kTile columns of L. Past the last row, that one is repeated.
template <class N, bool Mma = kUsesMma<N>>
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
template <class N>
class StreamedTile<N, true> {
 public:
  static constexpr int kHeight = 2 * kStep;

  TEPHRA_DEVICE void load(const Strided<const N>& l, int top, int left) {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const N* from = &l(min(top + row(r), static_cast<int>(l.rows) - 1), left + 2 * pair());
      __builtin_assume(__isGlobal(from));
#pragma unroll
      for (int k = 0; k < kSteps; ++k, from += kStep * l.col_stride) {
        entries_[k][r] = from[0];
        entries_[k][2 + r] = from[l.col_stride];
      }
    }
  }

  TEPHRA_DEVICE void subtract(Row<N>* top, int rows, Row<N>* known) const {
    const bool has_second = kStep < rows;
    Entries<N, 2> upper = top[row(0)].pair(pair());
    Entries<N, 2> lower = top[row(has_second ? 1 : 0)].pair(pair());
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      Row<N>* const x = known + k * kStep + 2 * pair();
      mma<N>(upper[0], upper[1], lower[0], lower[1], entries_[k], {-x[0][group()], -x[1][group()]});
    }
    top[row(0)].pair(pair()) = upper;
    if (has_second) top[row(1)].pair(pair()) = lower;
  }

 private:
  static constexpr int kSteps = kTile<N> / kStep;

  TEPHRA_DEVICE static int group() { return threadIdx.x % kWarpSize / 4; }
  TEPHRA_DEVICE static int pair() { return threadIdx.x % 4; }
  TEPHRA_DEVICE static int row(int r) { return r * kStep + (group() >> 1) + (group() & 1) * 4; }

  N entries_[kSteps][4];
};

// Who substitutes. A warp for each panel pays only with tensor cores, in a block of many warps.
enum class Substitution { by_one_warp, by_panels };

// L has as many rows as the strip. It may be narrower by whole tiles.
template <class N>
struct StripSolve {
  Strided<const N> l;
  Resident<N> strip;
  SharedTile<N>* triangle;
  const Divisor<N>* divisors;  // of L's diagonal, filled out like the strip; or null for ones

  // Starts to copy the triangle at `first`. Each `eliminate` does so for the next, and awaits it.
  TEPHRA_DEVICE void fetch(int first) const {
    if (first >= l.cols) return;
    const bool by_columns = l.columns_are_contiguous();
#pragma unroll 1
    for (unsigned entry = threadIdx.x; entry < kTile<N> * kTile<N>; entry += blockDim.x) {
      const int row = by_columns ? entry % kTile<N> : entry / kTile<N>;
      const int col = by_columns ? entry / kTile<N> : entry % kTile<N>;
      if (row <= col) continue;
      copy_async<sizeof(N)>(&(*triangle)(row, col), &l(first + row, first + col),
                            first + row < strip.rows ? sizeof(N) : 0);
    }
    commit_copies();
  }

  // Finds the kTile rows of X from `first`, and updates those below. Before that, a warp calls
  // prepare(panel) for each panel, unless that is null. It ends with a barrier, and needs one
  // before.
  template <Substitution How, class Prepare>
  TEPHRA_DEVICE void eliminate(int first, Prepare prepare) const {
    using Tile = StreamedTile<N>;
    const int warps = blockDim.x / kWarpSize;
    const int warp = uniform_warp_index();
    int top = first + kTile<N> + Tile::kHeight * (warps - 1 - warp);
    Tile tile{};
    if (top < strip.rows) tile.load(l, top, first);
    if (const int next = top + warps * Tile::kHeight;
        next < strip.rows && lane_index() < kTile<N>) {
      prefetch_to_l2(&l(next, first + lane_index()));
    }
    if constexpr (How == Substitution::by_one_warp) {
      if constexpr (!std::is_null_pointer_v<Prepare>) {
#pragma unroll 1
        for (int p = warp; p * kStep < strip.cols; p += warps) prepare(strip.panel(p));
        __syncthreads();
      }
      if (threadIdx.x < strip.cols) substitute(first);
    } else {
#pragma unroll 1
      for (int p = warp; p * kStep < strip.cols; p += warps) {
        prepare(strip.panel(p));
        substitute_panel(strip.panel(p) + first, first);
      }
    }
    __syncthreads();
    fetch(first + kTile<N>);
    while (top < strip.rows) {
#pragma unroll 1
      for (int p = 0; p * kStep < strip.cols; ++p) {
        tile.subtract(strip.panel(p) + top, strip.rows - top, strip.panel(p) + first);
      }
      top += warps * Tile::kHeight;
      if (top >= strip.rows) break;
      tile.load(l, top, first);
    }
    await_copies<0>();
    __syncthreads();
  }

 private:
  // A thread takes a column.
  TEPHRA_DEVICE void substitute(int first) const {
    constexpr int kStride = sizeof(Row<N>) / sizeof(N);
    const SharedTriangle<N> held{&(*triangle)(0, 0), kTile<N> + kPadding};
    const int order = min((strip.rows - first + 1) & -2, kTile<N>);
    N* const x = &strip.panel(threadIdx.x / kStep)[first][threadIdx.x % kStep];
    divisors != nullptr
        ? substitute_in_steps(held, DividingDiagonal<N>{divisors + first}, order, x, kStride)
        : substitute_in_steps(held, UnitDiagonal{}, order, x, kStride);
  }

  // By one warp, kStep rows at a time: a product with the rows above, and then a lane to a column.
  // The diagonal is ones.
  TEPHRA_DEVICE void substitute_panel(Row<N>* rows, int first) const {
    constexpr int kStride = sizeof(Row<N>) / sizeof(N);
    const SharedTriangle<N> held{&(*triangle)(0, 0), kTile<N> + kPadding};
#pragma unroll
    for (int top = 0; top < kTile<N>; top += kStep) {
      if (first + top >= strip.rows) break;
      if (top > 0) {
        WarpTile<N, 2 * kStep, kStep> sums;  // of which the lower half is not wanted
        sums.for_each([&](N& sum, int i, int j) { sum = i < kStep ? rows[top + i][j] : N{}; });
#pragma unroll
        for (int left = 0; left < top; left += kStep) {
          sums.add_product([&](int i, int k) { return i < kStep ? held(top + i, k) : N{}; },
                           [&](int k, int j) { return -rows[k][j]; }, left);
        }
        sums.for_each([&](N sum, int i, int j) {
          if (i < kStep) rows[top + i][j] = sum;
        });
      }
      __syncwarp();
      if (lane_index() < kStep) {
        substitute_step<kStep>(held, UnitDiagonal{}, top, top, &rows[0][lane_index()], kStride);
      }
      __syncwarp();
    }
  }
};

}  // namespace tephra::magmablas::batched
