// Scaling and column swaps for the public utilities. A thread takes a row; any shape is fine.
#include "magmablas/blas/auxiliary.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kRowThreads = 128;
constexpr int kScaledCols = 8;  // by one thread

template <class N>
__global__ void __launch_bounds__(kRowThreads)
    scale_part_kernel(Part part, RealOf<N> factor, Matrix<N> a) {
  await_previous_kernel();
  const Index patches_down = ceil_div(a.rows, kRowThreads);
  const Index row = blockIdx.x % patches_down * kRowThreads + threadIdx.x;
  const Index first = blockIdx.x / patches_down * kScaledCols;
  const auto is_scaled = [&](Index col) {
    return row < a.rows && col < a.cols && in_part(part, row, col);
  };
  N x[kScaledCols];
#pragma unroll
  for (int j = 0; j < kScaledCols; ++j) x[j] = is_scaled(first + j) ? a(row, first + j) : N{};
#pragma unroll
  for (int j = 0; j < kScaledCols; ++j) {
    if (is_scaled(first + j)) a(row, first + j) = x[j] * factor;
  }
}

// The pivots travel as an argument, so that the caller's array is free at once.
struct ListedSwaps {
  static constexpr int kMost = 256;

  Index first;
  int count;
  int others[kMost];
};

template <class N>
__global__ void __launch_bounds__(kRowThreads) listed_swaps_kernel(ListedSwaps swaps, Matrix<N> a) {
  await_previous_kernel();
  const Index row = Index{blockIdx.x} * kRowThreads + threadIdx.x;
  for (int j = 0; row < a.rows && j < swaps.count; ++j) {
    std::swap(a(row, swaps.first + j), a(row, swaps.others[j]));
  }
}

}  // namespace

template <Scalar T>
void scale_part(Stream& stream, Part part, Real<T> factor, DeviceView<T> a) {
  const Index patches = ceil_div(a.rows(), kRowThreads) * ceil_div(a.cols(), kScaledCols);
  launch<scale_part_kernel<Number<T>>>("scale", stream, {patches, kRowThreads}, part, factor,
                                       to_matrix(a));
}

template <Scalar T>
void swap_listed_columns(Stream& stream, Index first, std::span<const int> others,
                         DeviceView<T> a) {
  for (Index done = 0; done < std::ssize(others); done += ListedSwaps::kMost) {
    const Range now = Range{0, std::ssize(others)}.piece(done, ListedSwaps::kMost);
    ListedSwaps swaps{first + done, narrow(now.size()), {}};
    std::copy_n(others.begin() + done, swaps.count, swaps.others);
    launch<listed_swaps_kernel<Number<T>>>("swap columns", stream,
                                           {ceil_div(a.rows(), kRowThreads), kRowThreads}, swaps,
                                           to_matrix(a));
  }
}

#define TEPHRA_INSTANTIATE(T)                                      \
  template void scale_part(Stream&, Part, Real<T>, DeviceView<T>); \
  template void swap_listed_columns(Stream&, Index, std::span<const int>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
