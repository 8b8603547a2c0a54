// Carries an LU leaf's row swaps to the other columns of its panel, and forms its rows of U.
// A warp takes kColumns columns, and a lane one of the leaf's at most kTile rows.
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/lu/lu.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kWarps = 4;
constexpr int kColumns = 2;

template <class N>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    swap_and_solve_kernel(Matrix<const int> pivots, int origin, Matrix<N> a, Range leaf,
                          Index solve_end) {
  await_previous_kernel();
  admit_next_kernel();
  const int lane = lane_index();
  const int swaps = static_cast<int>(pivots.rows);
  const int pivot = lane < swaps ? pivots(lane) - origin : lane;

  Index cols[kColumns];
  bool solves = false;
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    cols[c] = (Index{blockIdx.x} * kWarps + warp_index()) * kColumns + c;
    if (cols[c] >= leaf.begin) cols[c] += leaf.size();
    solves |= cols[c] >= leaf.end && cols[c] < solve_end;
  }
  const int rows = solve_end > leaf.end ? static_cast<int>(leaf.size()) : swaps;

  N multipliers[kTile<N>];
#pragma unroll
  for (int k = 0; k < kTile<N>; ++k) {
    multipliers[k] = solves && k < lane && lane < rows ? a(lane, leaf.begin + k) : N{};
  }

  int to_top = lane;
  int to_pivot = pivot;
#pragma unroll
  for (int j = kTile<N> - 1; j >= 0; --j) {
    const int other = from_lane(pivot, j);
    to_top = to_top == j ? other : (to_top == other ? j : to_top);
    to_pivot = to_pivot == j ? other : (to_pivot == other ? j : to_pivot);
  }

  N top[kColumns] = {};
  N displaced[kColumns] = {};
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    if (lane >= rows || cols[c] >= a.cols) continue;
    top[c] = a(to_top, cols[c]);
    displaced[c] = a(to_pivot, cols[c]);
  }
  __syncwarp();

  if (solves) {
#pragma unroll
    for (int k = 0; k < kTile<N> - 1; ++k) {
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        const N solved = from_lane(top[c], k);
        if (lane > k && cols[c] >= leaf.end && cols[c] < solve_end) {
          top[c] = multiply_add(multipliers[k], -solved, top[c]);
        }
      }
    }
  }

#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    if (lane >= rows || cols[c] >= a.cols) continue;
    a(lane, cols[c]) = top[c];
    if (pivot >= rows) a(pivot, cols[c]) = displaced[c];
  }
}

}  // namespace

template <Scalar T>
void swap_and_solve(Stream& stream, IntsIn pivots, Index origin, DeviceView<T> a, Range leaf,
                    Index solve_end) {
  launch<swap_and_solve_kernel<Number<T>>>(
      "swap_and_solve", stream,
      {ceil_div(a.cols() - leaf.size(), kWarps * kColumns), kWarps * kWarpSize}, to_matrix(pivots),
      static_cast<int>(origin), to_matrix(a), leaf, solve_end);
}

#define TEPHRA_INSTANTIATE(T) \
  template void swap_and_solve(Stream&, IntsIn, Index, DeviceView<T>, Range, Index);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
