// Mirrors an upper triangle in its antidiagonal. A block takes a tile, and a thread swaps one pair.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/eigen/eigen.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kReversedEdge = 16;

template <class N>
__global__ void __launch_bounds__(kReversedEdge* kReversedEdge)
    reverse_kernel(Matrix<N> a, int tiles) {
  await_previous_kernel();
  const Index row = Index{blockIdx.x / tiles} * kReversedEdge + threadIdx.x % kReversedEdge;
  const Index col = Index{blockIdx.x % tiles} * kReversedEdge + threadIdx.x / kReversedEdge;
  const Index last = a.rows - 1;
  if (row > col || row + col >= last) return;
  const N entry = a(row, col);
  a(row, col) = a(last - col, last - row);
  a(last - col, last - row) = entry;
}

}  // namespace

template <Scalar T>
void reverse_upper(Stream& stream, DeviceView<T> a) {
  const Index tiles = ceil_div(a.cols(), kReversedEdge);
  launch<reverse_kernel<Number<T>>>("reversal", stream,
                                    {ceil_div(tiles, 2) * tiles, kReversedEdge * kReversedEdge},
                                    to_matrix(a), narrow(tiles));
}

#define TEPHRA_INSTANTIATE(T) template void reverse_upper(Stream&, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
