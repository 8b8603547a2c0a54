// How the Householder kernel finds, before the workers store anything, that a problem needs the
// fallback. reflector.cuh and fallback.cuh say which do. The usual path pays only for needs_check
// and, in a chunk, look_for_growth.
#pragma once

#include "magmablas/device/reduce.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/qr/fallback.cuh"
#include "magmablas/qr/householder_state.cuh"

namespace tephra::magmablas::householder {

// What a worker finds in a column. The largest over all workers counts.
enum FallbackReason { kNone, kGrowth, kOutOfRange };

// By the leader of a chunk, with a barrier of the block. A row can only grow much where a change is
// large beside the diagonal entry of its row.
template <class N>
TEPHRA_DEVICE void look_for_growth(SharedState<N>& shared, int cols, RealOf<N> beta) {
  const int row = min(lane_index(), cols - 1);
  __syncwarp();
  RealOf<N> changes[kTile<N>];
  load_line(changes, shared.changes[row], 1, kTile<N>);
  const RealOf<N> largest = largest_part(changes);
  if (lane_index() < cols) shared.largest_change[row] = largest;
  const bool found =
      __any_sync(~0U, lane_index() < cols && largest > RealOf<N>{kMaxGrowth} / 4 * fabs(beta));
  if (lane_index() == 0) shared.may_have_grown = found;
  sync_block();
}

// Whether a column was scaled down, one has no reflector, or a chunk's rows may have grown. Every
// warp of every block finds the same after the last column, and all then check in one more round.
template <class N>
TEPHRA_DEVICE bool needs_check(const Householder<N>& job, const SharedState<N>& shared) {
  const int col = min(lane_index(), static_cast<int>(job.top.cols) - 1);
  return __any_sync(~0U, is_zero(shared.scales[col]) | (shared.column_scales[col] < 1) |
                             (job.is_chunk() & shared.may_have_grown));
}

// Whether a reflector added much more to a row than it, or any row below, held at the start.
template <class N>
TEPHRA_DEVICE bool has_grown(const SharedState<N>& shared, const N (&entry)[kSlots<N>][kRows],
                             Matrix<N> original, int top, int rows) {
  bool grown = false;
  RealOf<N> weight = 0;
#pragma unroll
  for (int r = kRows - 1; r >= 0; --r) {
    N row[kSlots<N>];
    const int count = static_cast<int>(ceil_div(original.cols - column_in(0), kLanesAcross));
    load_line(row, &original(top + r * kLanesDown, column_in(0)), kLanesAcross * original.ld,
              r < rows ? count : 0);
    weight = fmax(weight, warp_reduce_strided<kLanesDown>(largest_part(row), Largest{}));
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      const int col = column_in(slot);
      grown |= col < original.cols &&
               magnitude(entry[slot][r] * shared.scales[col]) * shared.largest_change[col] >
                   kMaxGrowth * weight;
    }
  }
  return grown;
}

// A worker's side of the check. The lane's `entry` holds `rows` rows, from row `top` on. Returns
// whether the result stands.
template <class N>
TEPHRA_DEVICE bool check_as_worker(SharedState<N>& shared, const BlockGroup& blocks,
                                   const N (&entry)[kSlots<N>][kRows], int top, int rows) {
  const Householder<N>& job = shared.job;
  const int cols = static_cast<int>(job.top.cols);
  const FallbackReason growth =
      job.is_chunk() && has_grown(shared, entry, job.below, top, rows) ? kGrowth : kNone;
  N reasons[kSlots<N>];
#pragma unroll
  for (int slot = 0; slot < kSlots<N>; ++slot) {
    const int col = column_in(slot);
    const bool lost_entry = col < cols && loses_entry(&job.below(top, col), kLanesDown,
                                                      min(rows, kRows), shared.column_scales[col]);
    bool has_entries = false;
#pragma unroll
    for (int r = 0; r < kRows; ++r) has_entries |= !is_zero(entry[slot][r]);
    const bool dropped = col < cols && has_entries && is_zero(shared.scales[col]);
    reasons[slot] = from_real<N>(lost_entry || dropped ? kOutOfRange : growth);
  }
  reduce_columns(shared, blocks, reasons, cols + 1, Largest{});
  return is_zero(shared.coefficients[0]);
}

// The leader's side, which decides. `dropped` says that the lane's column has no reflector, and
// needs one.
template <class N>
TEPHRA_DEVICE bool check_as_leader(SharedState<N>& shared, const BlockGroup& blocks, bool dropped) {
  const Householder<N>& job = shared.job;
  const int cols = static_cast<int>(job.top.cols);
  const int col = min(lane_index(), cols - 1);
  const RealOf<N> scale = shared.column_scales[col];
  const bool lost_entry = loses_entry(&shared.original_top[0][col], kTile<N>, cols, scale);
  const RealOf<N> reason = real_part(gather(shared, blocks, cols + 1, Largest{}));
  bool falls_back = __any_sync(~0U, dropped || lost_entry || reason == kOutOfRange);
  if (!falls_back && __any_sync(~0U, reason == kGrowth)) {
    falls_back = outweighs(
        job.leaf_top, warp_reduce(kScaledSize<RealOf<N>> * inverse_of_power(scale), Largest{}));
  }
  broadcast(shared, from_real<N>(falls_back));
  return !falls_back;
}

}  // namespace tephra::magmablas::householder
