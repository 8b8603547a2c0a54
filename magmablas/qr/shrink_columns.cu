// Scales down the columns that are near overflow. A block takes a column, which it only reads
// unless it finds an entry above the limit. Any shape is fine.
#include "core/headroom.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/qr/qr.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kMostColumnThreads = 1024;
constexpr int kLoadsInFlight = 8;

template <class N>
__global__ void __launch_bounds__(kMostColumnThreads)
    shrink_columns_kernel(Matrix<N> a, RealOf<N> limit, Matrix<N> factors) {
  using R = RealOf<N>;
  await_previous_kernel();
  admit_next_kernel();
  N* const column = &a(0, blockIdx.x);
  R largest = 0;
  for (Index first = threadIdx.x; first < a.rows; first += kLoadsInFlight * blockDim.x) {
    N entries[kLoadsInFlight];
#pragma unroll
    for (int k = 0; k < kLoadsInFlight; ++k) {
      entries[k] = column[min(first + k * blockDim.x, a.rows - 1)];
    }
#pragma unroll
    for (const N& entry : entries) {
      largest = fmax(largest, fmax(fabs(real_part(entry)), fabs(imaginary_part(entry))));
    }
  }

  // Each vote halves the factor, so a column that is safe takes one.
  const R needed = shrink_factor(largest, limit);
  R factor = 1;
  while (__syncthreads_or(needed < factor)) factor /= 2;
  if (threadIdx.x == 0) factors(blockIdx.x) = from_real<N>(factor);
  if (factor == 1) return;
  for (Index i = threadIdx.x; i < a.rows; i += blockDim.x) column[i] = column[i] * factor;
}

}  // namespace

template <Scalar T>
void shrink_columns(Stream& stream, DeviceView<T> a, DeviceView<T> factors) {
  const Index wanted =
      std::clamp<Index>(ceil_div(a.rows(), kLoadsInFlight), kWarpSize, kMostColumnThreads);
  launch<shrink_columns_kernel<Number<T>>>(
      "shrink_columns", stream, {a.cols(), narrow(round_up(wanted, kWarpSize))}, to_matrix(a),
      reflection_limit<Real<T>>(a.rows()), to_matrix(factors));
}

#define TEPHRA_INSTANTIATE(T) template void shrink_columns(Stream&, DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
