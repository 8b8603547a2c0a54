// LU of a matrix of order at most kSmallOrder in the registers of one block. Columns are dealt
// out to the warps, and rows to the lanes, so one warp finds a pivot alone and a column costs one
// barrier. Rows never move: a swap exchanges their labels.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/lu/lu.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kWarps = 16;

template <class N>
struct SharedState {
  N factors[2][kSmallOrder];  // columns alternate between the two
  alignas(16) N pivot_row[kWarps][kSmallOrder / kWarps];
  PivotKey pivots[kSmallOrder];
};

template <class N>
class Columns {
 public:
  static constexpr int kRows = kSmallOrder / kWarpSize;
  static constexpr int kSlots = kSmallOrder / kWarps;

  TEPHRA_DEVICE Columns(Matrix<N> a, SharedState<N>& shared) : shared_(shared) {
    const int rows = (static_cast<int>(a.rows) - lane_index() + kWarpSize - 1) / kWarpSize;
#pragma unroll
    for (int r = 0; r < kRows; ++r) position_[r] = r < rows ? r * kWarpSize + lane_index() : -1;
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int col = column_in(slot);
      load_line(entry_[slot], &a(lane_index(), col), kWarpSize, col < a.cols ? rows : 0);
    }
  }

  TEPHRA_DEVICE void store(Matrix<N> a) const {
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        if (position_[r] >= 0 && column_in(slot) < a.cols) {
          a(position_[r], column_in(slot)) = entry_[slot][r];
        }
      }
    }
  }

  // By the warp that owns the column.
  TEPHRA_DEVICE void divide(int slot, int col, bool pivoting) {
    PivotKey best;
    N value{};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const PivotKey key = make_pivot_key(
          entry_[slot][r], position_[r], (position_[r] == col) | (pivoting & (position_[r] > col)));
      const bool is_best = r == 0 || key.beats(best);
      best = is_best ? key : best;
      value = is_best ? entry_[slot][r] : value;
    }
    const Divisor<N> own = make_divisor(value);
    const int pivot_lane = warp_argmax(best);
    if (lane_index() == pivot_lane) shared_.pivots[col] = best;
    const Divisor<N> divisor = from_lane(own, pivot_lane);
    const int taken = from_lane(best.position, pivot_lane);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const N factor = divisor.divide(entry_[slot][r]);
      if (position_[r] >= col && position_[r] != taken) entry_[slot][r] = factor;
      shared_.factors[col % 2][r * kWarpSize + lane_index()] = factor;
    }
  }

  TEPHRA_DEVICE void eliminate(int first_slot, int col) {
    const int taken = shared_.pivots[col].position;
    N* const above = shared_.pivot_row[warp_index()];
    N factor[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      position_[r] = after_swap(position_[r], col, taken);
      factor[r] = shared_.factors[col % 2][r * kWarpSize + lane_index()];
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot) {
        if (slot >= first_slot && position_[r] == col) above[slot] = entry_[slot][r];
      }
    }
    __syncwarp();
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      if (slot < first_slot || (slot == first_slot && column_in(slot) <= col)) continue;
      const N u = above[slot];
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        if (position_[r] > col) entry_[slot][r] = multiply_add(-factor[r], u, entry_[slot][r]);
      }
    }
  }

 private:
  TEPHRA_DEVICE static int column_in(int slot) { return slot * kWarps + warp_index(); }

  SharedState<N>& shared_;
  N entry_[kSlots][kRows];
  int position_[kRows];  // -1 past the last row
};

template <class N>
__global__ void __launch_bounds__(kWarps* kWarpSize, 1)
    lu_small_kernel(Matrix<N> a, LeafReport report) {
  await_previous_kernel();
  SharedState<N>& shared = *shared_memory<SharedState<N>>();
  Columns<N> columns(a, shared);
  const int cols = static_cast<int>(a.cols);
#pragma unroll
  for (int slot = 0; slot < columns.kSlots; ++slot) {
#pragma unroll 1
    for (int col = slot * kWarps; col < min(cols, (slot + 1) * kWarps); ++col) {
      if (warp_index() == col % kWarps) columns.divide(slot, col, report.pivots != nullptr);
      __syncthreads();
      columns.eliminate(slot, col);
    }
  }
  admit_next_kernel();
  columns.store(a);
  for (int first = 0; warp_index() == 0 && first < cols; first += kWarpSize) {
    const PivotKey pivot = shared.pivots[min(first + lane_index(), cols - 1)];
    report.note(first, cols - first, pivot.position, pivot.is_zero());
  }
}

}  // namespace

template <Scalar T>
void lu_small(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info) {
  using N = Number<T>;
  const int warps = static_cast<int>(std::min<Index>(a.cols(), kWarps));
  launch<lu_small_kernel<N>>("lu_small", stream, {1, warps * kWarpSize, sizeof(SharedState<N>)},
                             to_matrix(a), make_report(pivots, origin, info));
}

#define TEPHRA_INSTANTIATE(T) \
  template void lu_small(Stream&, DeviceView<T>, IntsOut, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
