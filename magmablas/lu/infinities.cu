// Hides complex infinities from products, or brings them back. A block takes a piece of a column,
// and only writes the entries that change. Any shape is fine.
#include "core/infinities.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/lu/infinities.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kRecodeThreads = 128;
constexpr int kRecodedAtOnce = 8;

template <class N>
__global__ void __launch_bounds__(kRecodeThreads)
    recode_kernel(bool hide, Matrix<N> a, int pieces) {
  await_previous_kernel();
  admit_next_kernel();
  const Index row = Index{blockIdx.x % pieces} * kRecodeThreads * kRecodedAtOnce + threadIdx.x;
  N* const first = &a(row, blockIdx.x / pieces);
  const Index count = min(ceil_div(a.rows - row, kRecodeThreads), Index{kRecodedAtOnce});
  N entries[kRecodedAtOnce];
  load_line(entries, first, kRecodeThreads, static_cast<int>(count));
#pragma unroll
  for (int i = 0; i < kRecodedAtOnce; ++i) {
    const auto [re, im] = recode_infinity(hide, entries[i].re, entries[i].im);
    if (re != entries[i].re || im != entries[i].im) first[i * kRecodeThreads] = {re, im};
  }
}

}  // namespace

template <ComplexScalar T>
void recode_infinities(Stream& stream, bool hide, DeviceView<T> a) {
  const Index pieces = ceil_div(a.rows(), kRecodeThreads * kRecodedAtOnce);
  launch<recode_kernel<Number<T>>>("recode_infinities", stream, {pieces * a.cols(), kRecodeThreads},
                                   hide, to_matrix(a), narrow(pieces));
}

template void recode_infinities(Stream&, bool, DeviceView<std::complex<float>>);
template void recode_infinities(Stream&, bool, DeviceView<std::complex<double>>);

}  // namespace tephra::magmablas
