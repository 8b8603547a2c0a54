// Records the infinity of each column that has just one, and puts it back later. A block takes a
// column. Any shape is fine.
#include <algorithm>

#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/lu/infinities.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kMinScanThreads = 128;
constexpr int kMaxScanThreads = 1024;
constexpr int kScannedAtOnce = 8;

Shape block_per_column(Index rows, Index cols) {
  constexpr Index kRowsPerThread = 128;
  const Index threads = round_up(ceil_div(rows, kRowsPerThread), kMinScanThreads);
  return {cols, narrow(std::min<Index>(threads, kMaxScanThreads))};
}

// If exactly one entry of the block's column is not finite, the thread that read it gets its row.
// All others get -1. It holds a barrier.
template <class N>
TEPHRA_DEVICE Index only_non_finite_row(Matrix<N> a) {
  const int stride = blockDim.x;
  int count = 0;
  Index found = -1;
  for (Index row = threadIdx.x; row < a.rows; row += kScannedAtOnce * stride) {
    std::remove_const_t<N> entries[kScannedAtOnce];
    load_line(entries, &a(row, blockIdx.x), stride, (narrow(a.rows - row) - 1) / stride + 1);
#pragma unroll
    for (int i = 0; i < kScannedAtOnce; ++i) {
      if (isfinite(entries[i].re) && isfinite(entries[i].im)) continue;
      ++count;
      found = row + i * stride;
    }
  }
  const int finders = __syncthreads_count(count);
  return finders == 1 && count == 1 ? found : -1;
}

template <class N>
__global__ void __launch_bounds__(kMaxScanThreads)
    record_infinities_kernel(Matrix<const N> a, Matrix<N> records) {
  await_previous_kernel();
  admit_next_kernel();
  if (threadIdx.x == 0) records(blockIdx.x) = N{};
  const Index row = only_non_finite_row(a);
  if (row < 0) return;
  const N entry = a(row, blockIdx.x);
  if (!isnan(entry.re) && !isnan(entry.im)) records(blockIdx.x) = entry;
}

template <class N>
__global__ void __launch_bounds__(kMaxScanThreads)
    restore_infinities_kernel(Matrix<const N> records, Matrix<N> a) {
  await_previous_kernel();
  admit_next_kernel();
  const N record = records(blockIdx.x);
  if (is_zero(record)) return;
  const Index row = only_non_finite_row(a);
  if (row >= 0) a(row, blockIdx.x) = record;
}

}  // namespace

template <ComplexScalar T>
void record_infinities(Stream& stream, DeviceView<const T> a, DeviceView<T> records) {
  launch<record_infinities_kernel<Number<T>>>("record_infinities", stream,
                                              block_per_column(a.rows(), a.cols()), to_matrix(a),
                                              to_matrix(records));
}

template <ComplexScalar T>
void restore_infinities(Stream& stream, DeviceView<const T> records, DeviceView<T> a) {
  launch<restore_infinities_kernel<Number<T>>>("restore_infinities", stream,
                                               block_per_column(a.rows(), a.cols()),
                                               to_matrix(records), to_matrix(a));
}

#define TEPHRA_INSTANTIATE(T)                                                   \
  template void record_infinities(Stream&, DeviceView<const T>, DeviceView<T>); \
  template void restore_infinities(Stream&, DeviceView<const T>, DeviceView<T>);
TEPHRA_INSTANTIATE(std::complex<float>)
TEPHRA_INSTANTIATE(std::complex<double>)

}  // namespace tephra::magmablas
