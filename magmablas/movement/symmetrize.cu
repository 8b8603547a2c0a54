// Makes a square matrix of any order Hermitian. A block reads one square of the given triangle into
// shared memory and writes its mirror image, so that reads and writes both run down columns.
#include "magmablas/blas/auxiliary.hpp"
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kThreads = 256;
constexpr int kSquare = kWarpSize;

template <class N>
using Square = N[kSquare][kSquare + 1];

template <class N>
__global__ void __launch_bounds__(kThreads) symmetrize_kernel(Part given, Matrix<N> a) {
  await_previous_kernel();
  admit_next_kernel();
  auto& square = *shared_memory<Square<N>>();
  const Index n = a.rows;
  const Index squares_down = ceil_div(n, kSquare);
  const Index row = blockIdx.x % squares_down * kSquare;
  const Index col = blockIdx.x / squares_down * kSquare;
  if (!in_part(given, row, col)) return;
  const auto is_given = [&](Index r, Index c) { return r < n && c < n && in_part(given, r, c); };
  const int i = lane_index();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (is_given(row + i, col + j)) square[j][i] = a(row + i, col + j);
  }
  __syncthreads();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (!is_given(row + j, col + i)) continue;
    const N entry = square[i][j];
    a(col + i, row + j) =
        row + j == col + i ? from_real<N>(real_part(entry)) : conj_if(true, entry);
  }
}

}  // namespace

template <Scalar T>
void symmetrize(Stream& stream, Uplo given, DeviceView<T> a) {
  using N = Number<T>;
  const Index squares_down = ceil_div(a.rows(), kSquare);
  launch<symmetrize_kernel<N>>("symmetrize", stream,
                               {squares_down * squares_down, kThreads, sizeof(Square<N>)},
                               given == Uplo::lower ? Part::lower : Part::upper, to_matrix(a));
}

#define TEPHRA_INSTANTIATE(T) template void symmetrize(Stream&, Uplo, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
