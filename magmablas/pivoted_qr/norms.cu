// The norms with which pivoted QR starts. A block takes a column, and any shape is fine.
#include "magmablas/device/matrix.cuh"
#include "magmablas/pivoted_qr/column_norm.cuh"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::magmablas {
namespace pivoted_qr {

constexpr int kMostMeasureThreads = 1024;

template <class N>
__global__ void __launch_bounds__(kMostMeasureThreads)
    measure_columns_kernel(Matrix<const N> a, Matrix<RealOf<N>> norms) {
  await_previous_kernel();
  const auto norm = block_column_norm(&a(0, blockIdx.x), a.rows, shared_memory<RealOf<N>>());
  if (threadIdx.x < 2) norms(blockIdx.x, threadIdx.x) = norm;
}

}  // namespace pivoted_qr

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> a, DeviceView<Real<T>> norms) {
  using namespace pivoted_qr;
  const Index threads =
      std::min<Index>(round_up(ceil_div(a.rows(), 8), kWarpSize), kMostMeasureThreads);
  launch<measure_columns_kernel<Number<T>>>(
      "measure_columns", stream, {a.cols(), narrow(threads), kWarpSize * sizeof(Real<T>)},
      to_matrix(a), to_matrix(norms));
}

#define TEPHRA_INSTANTIATE(T) \
  template void measure_columns(Stream&, DeviceView<const T>, DeviceView<Real<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
