// LU of a leaf of any height, in global memory, with a launch for each column. Threads stride over
// the rows, eliminating the column before and searching this one; the last block to finish picks
// the pivot and swaps the rows. No block waits for another, so this is the last resort. At most
// kTile columns.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/lu/lu.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kBatch = 8;

struct BlockResults {
  PivotKey* of_blocks;
  unsigned* finished;
};

TEPHRA_DEVICE PivotKey best_in_warp(const PivotKey& key) {
  const int lane = warp_argmax(key);
  return {from_lane(key.high, lane), from_lane(key.low, lane), from_lane(key.position, lane)};
}

template <class N>
TEPHRA_DEVICE void eliminate(Matrix<N> a, Index row, int col, const Divisor<N>& divisor) {
  const N factor = divisor.divide(a(row, col));
  for (int first = col + 1; first < a.cols; first += kBatch) {
    N updated[kBatch];
#pragma unroll
    for (int c = 0; c < kBatch; ++c) {
      if (first + c < a.cols)
        updated[c] = multiply_add(-factor, a(col, first + c), a(row, first + c));
    }
#pragma unroll
    for (int c = 0; c < kBatch; ++c) {
      if (first + c < a.cols) a(row, first + c) = updated[c];
    }
  }
  a(row, col) = factor;
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    lu_column_kernel(Matrix<N> a, int col, LeafReport report, BlockResults results) {
  await_previous_kernel();
  admit_next_kernel();
  const Divisor<N> divisor = make_divisor(col > 0 ? a(col - 1, col - 1) : N{});
  PivotKey best;
  for (Index row = Index{blockIdx.x} * kThreads + threadIdx.x; row < a.rows;
       row += Index{gridDim.x} * kThreads) {
    if (row < col) continue;
    if (col > 0) eliminate(a, row, col - 1, divisor);
    if (col == a.cols) continue;
    const PivotKey key =
        make_pivot_key(a(row, col), static_cast<int>(row), report.pivots != nullptr || row == col);
    if (key.beats(best)) best = key;
  }
  if (col == a.cols) return;

  PivotKey* of_warps = shared_memory<PivotKey>();
  const int lane = lane_index();
  best = best_in_warp(best);
  if (lane == 0) of_warps[warp_index()] = best;
  __syncthreads();
  if (warp_index() != 0) return;
  best = best_in_warp(lane < kWarps ? of_warps[lane] : PivotKey{});
  bool last = false;
  if (lane == 0) {
    results.of_blocks[blockIdx.x] = best;
    __threadfence();
    last = atomicInc(results.finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncwarp();
  if (!__any_sync(~0U, last)) return;

  for (int block = lane; block < gridDim.x; block += kWarpSize) {
    const PivotKey key = results.of_blocks[block];
    if (key.beats(best)) best = key;
  }
  best = best_in_warp(best);
  report.note(col, 1, best.position, best.is_zero());
  if (lane >= a.cols) return;
  const N displaced = a(col, lane);
  a(col, lane) = a(best.position, lane);
  a(best.position, lane) = displaced;
}

}  // namespace

template <Scalar T>
void lu_tall_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info) {
  const Index blocks =
      std::min<Index>(ceil_div(a.rows(), kThreads), Index{2} * stream.card().multiprocessors);
  const LeafReport report = make_report(pivots, origin, info);
  const BlockResults results{reinterpret_cast<PivotKey*>(stream.scratch()->partials),
                             &stream.scratch()->counter};
  for (int col = 0; col <= a.cols(); ++col) {
    launch<lu_column_kernel<Number<T>>>("lu_tall_leaf", stream,
                                        {blocks, kThreads, kWarps * sizeof(PivotKey)}, to_matrix(a),
                                        col, report, results);
  }
}

#define TEPHRA_INSTANTIATE(T) \
  template void lu_tall_leaf(Stream&, DeviceView<T>, IntsOut, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
