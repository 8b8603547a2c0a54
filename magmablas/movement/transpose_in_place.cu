// Transposes a square matrix of any order. A block exchanges a square on or below the diagonal with
// its mirror image, through shared memory, so that reads and writes both run down columns.
#include "magmablas/blas/auxiliary.hpp"
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kThreads = 256;
constexpr int kSquare = kWarpSize;

template <class N>
struct Squares {
  N below[kSquare][kSquare + 1];
  N above[kSquare][kSquare + 1];
};

template <class N>
__global__ void __launch_bounds__(kThreads) transpose_in_place_kernel(bool conjugate, Matrix<N> a) {
  await_previous_kernel();
  admit_next_kernel();
  auto& squares = *shared_memory<Squares<N>>();
  const Index n = a.rows;
  const Index squares_down = ceil_div(n, kSquare);
  const Index row = blockIdx.x % squares_down * kSquare;
  const Index col = blockIdx.x / squares_down * kSquare;
  if (row < col) return;
  const int i = lane_index();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (row + i < n && col + j < n) squares.below[j][i] = a(row + i, col + j);
    if (col + i < n && row + j < n) squares.above[j][i] = a(col + i, row + j);
  }
  __syncthreads();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (row + i < n && col + j < n) a(row + i, col + j) = conj_if(conjugate, squares.above[i][j]);
    if (col + i < n && row + j < n) a(col + i, row + j) = conj_if(conjugate, squares.below[i][j]);
  }
}

}  // namespace

template <Scalar T>
void transpose_in_place(Stream& stream, Op op, DeviceView<T> a) {
  using N = Number<T>;
  const Index squares_down = ceil_div(a.rows(), kSquare);
  launch<transpose_in_place_kernel<N>>("transpose_in_place", stream,
                                       {squares_down * squares_down, kThreads, sizeof(Squares<N>)},
                                       op == Op::adjoint, to_matrix(a));
}

#define TEPHRA_INSTANTIATE(T) template void transpose_in_place(Stream&, Op, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
