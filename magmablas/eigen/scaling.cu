// Finds the largest entry of each member's triangle, and scales the triangle. A warp takes a
// column at a time.
#include "magmablas/batched/members.cuh"
#include "magmablas/eigen/eigen.hpp"
#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {
namespace {

using namespace batched;

constexpr int kScalingWarps = 8;

template <class N, class Visit>
TEPHRA_DEVICE void for_each_in_triangle(Uplo uplo, Matrix<N> a, int part, int parts, Visit visit) {
  for (Index j = part * kScalingWarps + warp_index(); j < a.cols; j += parts * kScalingWarps) {
    const Index end = uplo == Uplo::lower ? a.rows : j + 1;
#pragma unroll 4
    for (Index i = (uplo == Uplo::lower ? j : 0) + lane_index(); i < end; i += kWarpSize) {
      visit(a(i, j), i == j);
    }
  }
}

// Until factor_kernel has run, a factor holds the size_word of the largest entry.
template <class R>
TEPHRA_DEVICE unsigned* word_in(Matrix<R> factors, Index member) {
  return reinterpret_cast<unsigned*>(&factors(0, member));
}

template <class N>
__global__ void __launch_bounds__(kScalingWarps* kWarpSize)
    largest_kernel(Uplo uplo, Batch<const N> a, Matrix<RealOf<N>> factors, int parts) {
  const BlockPosition own(parts);
  unsigned largest = 0;
  for_each_in_triangle(uplo, member_of(a, own.member), own.part, parts,
                       [&](N entry, bool is_diagonal) {
                         largest = max(largest, size_word(hermitian_entry(entry, is_diagonal)));
                       });
  largest = warp_max(largest);
  if (lane_index() == 0) atomicMax(word_in(factors, own.member), largest);
}

template <class R>
__global__ void factor_kernel(Matrix<R> factors, BatchInt* info, int count) {
  const Index member = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (member >= count) return;
  const R largest = from_high_word<R>(*word_in(factors, member));
  info[member] = isfinite(largest) ? 0 : kNotFinite;
  factors(0, member) = isfinite(largest) ? range_factor(largest) : 1;
}

template <class N>
__global__ void __launch_bounds__(kScalingWarps* kWarpSize)
    scale_kernel(Uplo uplo, Matrix<const RealOf<N>> factors, Batch<N> batch, int parts) {
  const BlockPosition own(parts);
  if (batch.has_failed(own.member)) return;
  const Matrix<N> a = member_of(batch, own.member);
  const RealOf<N> factor = factors(0, own.member);
  if (factor != 1) {
    for_each_in_triangle(uplo, a, own.part, parts, [&](N& entry, bool is_diagonal) {
      entry = hermitian_entry(entry, is_diagonal) * factor;
    });
  } else if constexpr (kIsComplex<N>) {
    for (Index i = own.part * blockDim.x + threadIdx.x; i < a.rows; i += parts * blockDim.x) {
      a(i, i).im = 0;
    }
  }
}

int parts_of(const Capabilities& card, Index order, Index count) {
  return narrow(
      std::min(ceil_div(order, kScalingWarps), ceil_div(8 * card.multiprocessors, count)));
}

}  // namespace

template <Scalar T>
void measure_triangles(Stream& stream, Uplo uplo, Batch<const T> a, DeviceView<Real<T>> factors,
                       BatchInt* info) {
  const int parts = parts_of(stream.card(), a.rows(), a.count());
  stream.clear(factors.data(), a.count() * factors.ld() * sizeof(Real<T>));
  launch_batch<largest_kernel<Number<T>>>("largest entry", stream,
                                          {Index{parts} * a.count(), kScalingWarps * kWarpSize},
                                          uplo, to_numbers(a), to_matrix(factors), parts);
  launch_batch<factor_kernel<Real<T>>>("range factor", stream, {ceil_div(a.count(), 128), 128},
                                       to_matrix(factors), info, a.count());
}

template <Scalar T>
void scale_triangles(Stream& stream, Uplo uplo, DeviceView<const Real<T>> factors, Batch<T> a) {
  const int parts = parts_of(stream.card(), a.rows(), a.count());
  launch_batch<scale_kernel<Number<T>>>("scaling", stream,
                                        {Index{parts} * a.count(), kScalingWarps * kWarpSize}, uplo,
                                        to_matrix(factors), to_numbers(a), parts);
}

#define TEPHRA_INSTANTIATE(T)                                                                     \
  template void measure_triangles(Stream&, Uplo, Batch<const T>, DeviceView<Real<T>>, BatchInt*); \
  template void scale_triangles(Stream&, Uplo, DeviceView<const Real<T>>, Batch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
