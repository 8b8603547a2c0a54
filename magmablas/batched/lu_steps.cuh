// LU in the shared memory of one block, with at most kMaxResidentRows rows. In each step a thread
// holds a row of kStep columns, and a pivot costs one barrier, since every warp publishes its best
// row whole. Then a thread swaps and solves a column, and the warps share the product.
#pragma once

#include "magmablas/batched/elimination.cuh"
#include "magmablas/batched/resident.cuh"

namespace tephra::magmablas::batched {

template <class N>
struct PivotCandidate {
  PivotKey key;
  Divisor<N> divisor;
  Line<N> row;
};

template <class N>
struct LuStepState {
  Entries<int, kStep> source;  // of the rows that end at the top
  Entries<int, kStep> target;  // of the rows that began there

  // Columns alternate between a warp's two.
  TEPHRA_DEVICE PivotCandidate<N>& candidate(int warp, int col) {
    return reinterpret_cast<PivotCandidate<N>*>(this + 1)[2 * warp + col % 2];
  }

  static constexpr std::size_t bytes(int warps) {
    return sizeof(LuStepState) + 2 * warps * sizeof(PivotCandidate<N>);
  }
};

// As eliminate_in_group, with the rows in several warps.
template <class N>
TEPHRA_DEVICE int eliminate_in_warps(Line<N>& x, int end, RowState& row, PanelWarps panel_warps,
                                     LuStepState<N>& shared) {
  const int lane = threadIdx.x % kWarpSize;
  int failure = kNoFailure;
#pragma unroll
  for (int col = 0; col < kStep; ++col) {
    if (col >= end) break;
    const PivotChoice<N> choice =
        row.choose_pivot<kWarpSize>(x[col], col, [](const PivotChoice<N>&) {});
    if (lane == choice.lane) {
      PivotCandidate<N>& candidate = shared.candidate(threadIdx.x / kWarpSize, col);
      candidate.key = make_pivot_key(x[col], row.position(), row.is_eligible(col));
      candidate.divisor = choice.divisor;
#pragma unroll
      for (int k = (col + 1) / 2 * 2; k < kStep; ++k) candidate.row[k] = x[k];
    }
    sync_warps(panel_warps.count);
    const PivotCandidate<N>& best = shared.candidate(
        warp_argmax(lane < panel_warps.count ? shared.candidate(lane, col).key : PivotKey{}), col);
    const PivotKey pivot = best.key;
    const Divisor<N> divisor = best.divisor;
    const Line<N> above = best.row;
    if (is_unusable<N>(pivot)) failure = min(failure, col);
    row.swap(col, pivot.position);
    if (!row.is_left()) continue;
    x[col] = divisor.divide(x[col]);
#pragma unroll
    for (int k = col + 1; k < kStep; ++k) x[k] = multiply_add(-x[col], above[k], x[k]);
  }
  return failure;
}

// By the panel warps. Returns the first column whose pivot is zero or NaN, or kNoFailure.
template <class N>
TEPHRA_DEVICE int factor_lu_step(Resident<N> a, PanelWarps panel_warps, LuStepState<N>& shared,
                                 BatchInt* pivots, int origin) {
  const int own = static_cast<int>(threadIdx.x);
  const bool exists = own < a.rows;
  Line<N> x{};
  if (exists) x = a.corner[own].line;
  RowState row(own, exists, pivots != nullptr);
  const int end = min(a.rows, a.cols);
  const int failure = panel_warps.count > 1 ? eliminate_in_warps(x, end, row, panel_warps, shared)
                                            : eliminate_in_group<kWarpSize>(x.entries, 0, end, row);
  __syncwarp();
  if (exists) a.corner[row.position()].line = x;
  if (row.position() < kStep) shared.source[row.position()] = own;
  if (own < kStep) shared.target[own] = row.position();
  if (pivots != nullptr && exists && !row.is_left()) {
    store_global<BatchInt>(&pivots[row.position()], origin + row.former_position() + 1);
  }
  return failure;
}

// For the `panels` on both sides of the step that is panel `step`. A thread takes a column.
template <class N>
TEPHRA_DEVICE void swap_and_solve(Resident<N> a, int step, int panels,
                                  const LuStepState<N>& shared) {
  const int col = threadIdx.x % kStep;
#pragma unroll 1
  for (int other = threadIdx.x / kStep; other < panels - 1; other += blockDim.x / kStep) {
    Row<N>* const rows = a.panel(other - step + (other < step ? 0 : 1));
    const Entries<int, kStep> source = shared.source;
    const Entries<int, kStep> target = shared.target;
    N x[kStep];
#pragma unroll
    for (int k = 0; k < kStep; ++k) x[k] = rows[source[k]][col];
#pragma unroll
    for (int k = 0; k < kStep; ++k) {
      if (target[k] >= kStep) rows[target[k]][col] = rows[k][col];
    }
    if (other >= step) {
#pragma unroll
      for (int i = 1; i < kStep; ++i) {
#pragma unroll
        for (int k = 0; k < i; ++k) x[i] = multiply_add(-a.corner[i][k], x[k], x[i]);
      }
    }
#pragma unroll
    for (int k = 0; k < kStep; ++k) rows[k][col] = x[k];
  }
}

// Ends with a barrier. The first warp gets the first column whose pivot is zero or NaN, or at least
// kNoFailure.
template <class N>
TEPHRA_DEVICE int factor_lu_resident(Resident<N> whole, LuStepState<N>& shared, BatchInt* pivots,
                                     int origin) {
  int failure = kNoFailure;
  int first = 0;
  for (Resident<N> a = whole; min(a.rows, a.cols) > 0; a = a.rest(), first += kStep) {
    if (const PanelWarps panel_warps(a); panel_warps.includes_this_warp) {
      failure = min(failure, first + factor_lu_step(a, panel_warps, shared,
                                                    pivots != nullptr ? pivots + first : nullptr,
                                                    origin + first));
    }
    __syncthreads();
    swap_and_solve(a, first / kStep, padded(whole.cols) / kStep, shared);
    __syncthreads();
    subtract_step(a, kStep, [&](int p, int k, int j) {
      return Entries<N, 2>{a.panel(p)[2 * k][j], a.panel(p)[2 * k + 1][j]};
    });
    __syncthreads();
  }
  return failure;
}

}  // namespace tephra::magmablas::batched
