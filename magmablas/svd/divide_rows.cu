// Divides each row of a matrix by a real number. The threads deal out the entries.
#include <algorithm>

#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kDivideRowsThreads = 256;

template <class N>
__global__ void __launch_bounds__(kDivideRowsThreads)
    divide_rows_kernel(Matrix<const RealOf<N>> divisors, Matrix<N> a) {
  await_previous_kernel();
  for (Index at = Index{blockIdx.x} * kDivideRowsThreads + threadIdx.x; at < a.rows * a.cols;
       at += Index{gridDim.x} * kDivideRowsThreads) {
    const RealOf<N> divisor = divisors(at % a.rows);
    N& entry = a(at % a.rows, at / a.rows);
    if constexpr (kIsComplex<N>) {
      entry = {entry.re / divisor, entry.im / divisor};
    } else {
      entry /= divisor;
    }
  }
}

}  // namespace

template <Scalar T>
void divide_rows(Stream& stream, DeviceView<const Real<T>> divisors, DeviceView<T> a) {
  const Index blocks = std::min(ceil_div(a.rows() * a.cols(), kDivideRowsThreads),
                                Index{8} * stream.card().multiprocessors);
  launch<divide_rows_kernel<Number<T>>>("divide rows", stream, {blocks, kDivideRowsThreads},
                                        to_matrix(divisors), to_matrix(a));
}

#define TEPHRA_INSTANTIATE(T) \
  template void divide_rows(Stream&, DeviceView<const Real<T>>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
