// One step of Arnoldi's process, by modified Gram-Schmidt. A block takes one system. Each thread
// keeps to its own rows, so only the sums pass between threads. There is no limit on the size.
#include "magmablas/device/grid.cuh"
#include "magmablas/refinement/scales.cuh"

namespace tephra::magmablas::refinement {
namespace {

constexpr int kArnoldiWarps = 32;
constexpr int kArnoldiThreads = kArnoldiWarps * kWarpSize;

template <class N>
__global__ void __launch_bounds__(kArnoldiThreads)
    arnoldi_kernel(Diagonal left, Matrix<N> basis, Diagonal right, Matrix<N> h) {
  await_previous_kernel();
  const Index system = blockIdx.x;
  const auto for_own_rows = [&](auto visit) {
#pragma unroll 4
    for (Index i = threadIdx.x; i < basis.rows; i += kArnoldiThreads) visit(i);
  };
  const Index last = h.rows - 1;
  N* const w = &basis(0, last * h.cols + system);
  const auto dot_with = [&](const N* v) {
    N sum{};
    for_own_rows([&](Index i) { sum = multiply_add(conjugated(v[i]), w[i], sum); });
    return block_reduce(sum, Sum{}, shared_memory<N>());
  };

  for_own_rows([&](Index i) { w[i] = w[i] * left(i) * right(system); });
  for (Index k = 0; k < last; ++k) {
    const N* const v = &basis(0, k * h.cols + system);
    const N projection = dot_with(v);
    for_own_rows([&](Index i) { w[i] = multiply_add(-projection, v[i], w[i]); });
    if (threadIdx.x == 0) h(k, system) = projection;
  }
  const double norm = sqrt(real_part(dot_with(w)));
  const double inverse = norm > 0 ? 1 / norm : 0;
  for_own_rows([&](Index i) { w[i] = w[i] * inverse; });
  if (threadIdx.x == 0) h(last, system) = from_real<N>(norm);
}

}  // namespace

template <Scalar T>
void arnoldi_step(Stream& stream, Scales left, DeviceView<T> basis, Scales right, DeviceView<T> h) {
  launch<arnoldi_kernel<Number<T>>>(
      "Arnoldi step", stream, {h.cols(), kArnoldiThreads, kArnoldiWarps * sizeof(T)},
      Diagonal(left), to_matrix(basis), Diagonal(right), to_matrix(h));
}

#define TEPHRA_INSTANTIATE(T) \
  template void arnoldi_step(Stream&, Scales, DeviceView<T>, Scales, DeviceView<T>);
TEPHRA_FOR_EACH_DOUBLE(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::refinement
