// What precedes the panels of pivoted QR. To swap columns, a thread takes a row through all swaps.
// To measure them, a block takes a column. Any shape is fine.
#include "magmablas/device/matrix.cuh"
#include "magmablas/pivoted_qr/column_norm.cuh"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::magmablas {
namespace pivoted_qr {

constexpr int kSwapThreads = 128;
constexpr int kMostMeasureThreads = 1024;

template <class N>
__global__ void __launch_bounds__(kSwapThreads)
    swap_columns_kernel(Matrix<const int> others, Matrix<N> a) {
  await_previous_kernel();
  const Index row = Index{blockIdx.x} * kSwapThreads + threadIdx.x;
  if (row >= a.rows) return;
  for (Index j = 0; j < others.rows; ++j) {
    const Index other = others(j);
    if (other == j) continue;
    const N moved = a(row, j);
    a(row, j) = a(row, other);
    a(row, other) = moved;
  }
}

template <class N>
__global__ void __launch_bounds__(kMostMeasureThreads)
    measure_columns_kernel(Matrix<const N> a, Matrix<RealOf<N>> norms) {
  await_previous_kernel();
  const auto norm = block_column_norm(&a(0, blockIdx.x), a.rows, shared_memory<RealOf<N>>());
  if (threadIdx.x < 2) norms(blockIdx.x, threadIdx.x) = norm;
}

}  // namespace pivoted_qr

template <Scalar T>
void swap_columns(Stream& stream, IntsIn others, DeviceView<T> a) {
  using namespace pivoted_qr;
  launch<swap_columns_kernel<Number<T>>>("swap_columns", stream,
                                         {ceil_div(a.rows(), kSwapThreads), kSwapThreads},
                                         to_matrix(others), to_matrix(a));
}

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> a, DeviceView<Real<T>> norms) {
  using namespace pivoted_qr;
  const Index threads =
      std::min<Index>(round_up(ceil_div(a.rows(), 8), kWarpSize), kMostMeasureThreads);
  launch<measure_columns_kernel<Number<T>>>(
      "measure_columns", stream, {a.cols(), narrow(threads), kWarpSize * sizeof(Real<T>)},
      to_matrix(a), to_matrix(norms));
}

#define TEPHRA_INSTANTIATE(T)                                 \
  template void swap_columns(Stream&, IntsIn, DeviceView<T>); \
  template void measure_columns(Stream&, DeviceView<const T>, DeviceView<Real<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
