// Norms of a matrix of any shape. There is a block for each entry of the workspace, at most; each
// takes its turn of the matrix and leaves one number there, and the host combines those.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "magmablas/blas/auxiliary.hpp"
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kThreads = 256;
constexpr int kBatch = 8;  // entries that a thread loads at once

using Totals = double[kThreads];

struct LargestOrNan {
  template <class R>
  constexpr R operator()(R x, R y) const {
    return x > y || x != x ? x : y;
  }
};

template <class N>
TEPHRA_DEVICE RealOf<N> modulus(N x) {
  if constexpr (kIsComplex<N>) {
    return hypot(x.re, x.im);
  } else {
    return fabs(x);
  }
}

// Combines the measures of the first kBatch of `count` entries. A zero must measure zero.
template <class Combine, class N, class Measure>
TEPHRA_DEVICE double batch_total(const N* first, Index stride, Index count, Measure measure) {
  N batch[kBatch];
  load_line(batch, first, stride, static_cast<int>(count < kBatch ? count : kBatch));
  RealOf<N> total = 0;
#pragma unroll
  for (int i = 0; i < kBatch; ++i) total = Combine{}(total, measure(batch[i]));
  return total;
}

// Gives each of the first `groups` threads the total of those whose number equals its own modulo
// `groups`, which is a power of two.
template <class Combine>
TEPHRA_DEVICE double block_total(double value, int groups) {
  auto& totals = *shared_memory<Totals>();
  const int thread = static_cast<int>(threadIdx.x);
  __syncthreads();
  totals[thread] = value;
  for (int half = kThreads / 2; half >= groups; half /= 2) {
    __syncthreads();
    if (thread < half) totals[thread] = Combine{}(totals[thread], totals[thread + half]);
  }
  return totals[thread];
}

constexpr Index patches_of(Index rows, Index cols) {
  return ceil_div(rows, kThreads) * ceil_div(cols, kBatch);
}

// The largest modulus, or the sum of the squares, of scale * A. A block takes patches.
template <class Combine, class N>
__global__ void __launch_bounds__(kThreads)
    entries_kernel(Matrix<const N> a, RealOf<N> scale, RealOf<N>* partials) {
  await_previous_kernel();
  const auto measure = [scale](N x) {
    return std::is_same_v<Combine, Sum> ? squared_modulus(x * scale) : modulus(x * scale);
  };
  const Index patches_down = ceil_div(a.rows, kThreads);
  double total = 0;
  for (Index patch = blockIdx.x; patch < patches_of(a.rows, a.cols); patch += gridDim.x) {
    const Index row = patch % patches_down * kThreads + threadIdx.x;
    const Index col = patch / patches_down * kBatch;
    if (row >= a.rows) continue;
    total = Combine{}(total, batch_total<Combine>(&a(row, col), a.ld, a.cols - col, measure));
  }
  total = block_total<Combine>(total, 1);
  if (threadIdx.x == 0) partials[blockIdx.x] = static_cast<RealOf<N>>(total);
}

// The largest sum of moduli in a column. A block takes `width` columns at once, a power of two
// that keeps a warp's reads together.
template <class N>
__global__ void __launch_bounds__(kThreads)
    column_sums_kernel(Strided<const N> a, int width, RealOf<N>* partials) {
  await_previous_kernel();
  const int thread = static_cast<int>(threadIdx.x);
  const Index step = kThreads / width;
  double largest = 0;
  for (Index first = Index{blockIdx.x} * width; first < a.cols; first += Index{gridDim.x} * width) {
    const Index col = first + thread % width;
    double sum = 0;
    for (Index row = thread / width; a.contains(row, col); row += step * kBatch) {
      sum += batch_total<Sum>(&a(row, col), step * a.row_stride, ceil_div(a.rows - row, step),
                              [](N x) { return modulus(x); });
    }
    sum = block_total<Sum>(sum, width);
    if (thread < width) largest = LargestOrNan{}(largest, sum);
  }
  largest = block_total<LargestOrNan>(largest, 1);
  if (thread == 0) partials[blockIdx.x] = static_cast<RealOf<N>>(largest);
}

// For the Hermitian matrix with one triangle of scale * A: combines the moduli, or their squares,
// in each column by Inner, and the columns by Outer. A block takes a column for each lane, and a
// thread kBatch neighbours in it, so that reads use whole sectors on either side of the diagonal.
template <class Inner, class Outer, class N>
__global__ void __launch_bounds__(kThreads)
    hermitian_kernel(Part part, Matrix<const N> a, RealOf<N> scale, RealOf<N>* partials) {
  await_previous_kernel();
  double result = 0;
  for (Index first = Index{blockIdx.x} * kWarpSize; first < a.cols;
       first += Index{gridDim.x} * kWarpSize) {
    const Index col = first + lane_index();
    double total = 0;
    for (Index top = warp_index() * kBatch; top < a.rows && col < a.cols;
         top += kThreads / kWarpSize * kBatch) {
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        const Index row = top + i;
        const N stored = row >= a.rows ? N{} : in_part(part, row, col) ? a(row, col) : a(col, row);
        const N x = (row == col ? from_real<N>(real_part(stored)) : stored) * scale;
        total =
            Inner{}(total, double{std::is_same_v<Outer, Sum> ? squared_modulus(x) : modulus(x)});
      }
    }
    total = block_total<Inner>(total, kWarpSize);
    if (threadIdx.x < kWarpSize) result = Outer{}(result, total);
  }
  result = block_total<Outer>(result, 1);
  if (threadIdx.x == 0) partials[blockIdx.x] = static_cast<RealOf<N>>(result);
}

template <auto Kernel, class Combine, class R, class... Arguments>
double reduce(Stream& stream, Index pieces, DeviceView<R> work, Arguments... arguments) {
  std::vector<R> partials(std::min(pieces, work.rows()));
  launch<Kernel>("norm", stream, {std::ssize(partials), kThreads, sizeof(Totals)}, arguments...,
                 work.data());
  check(cudaMemcpyAsync(partials.data(), work.data(), sizeof(R) * partials.size(),
                        cudaMemcpyDefault, stream.handle()),
        "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream.handle()), "cudaStreamSynchronize");
  return std::accumulate(partials.begin(), partials.end(), 0.0,
                         [](double x, double y) { return Combine{}(x, y); });
}

template <class Combine, class N, class R>
double reduce_entries(Stream& stream, Matrix<const N> a, R scale, DeviceView<R> work) {
  return reduce<entries_kernel<Combine, N>, Combine>(stream, patches_of(a.rows, a.cols), work, a,
                                                     scale);
}

template <class Inner, class Outer, class N, class R>
double reduce_hermitian(Stream& stream, Uplo uplo, Matrix<const N> a, R scale, DeviceView<R> work) {
  return reduce<hermitian_kernel<Inner, Outer, N>, Outer>(stream, ceil_div(a.cols, kWarpSize), work,
                                                          part_of(uplo), a, scale);
}

// sum_squares(scale) measures scale * A. A power of two that takes the largest entry near 1 keeps
// the squares that matter in range.
template <class R, class SumSquares>
R frobenius_norm(R largest, SumSquares sum_squares) {
  if (largest == 0 || !std::isfinite(largest)) return largest;
  constexpr int kReach = std::numeric_limits<R>::max_exponent - 2;
  const R scale = std::ldexp(R{1}, -std::clamp(std::ilogb(largest), -kReach, kReach));
  return static_cast<R>(std::sqrt(sum_squares(scale)) / scale);
}

}  // namespace

template <Scalar T>
Real<T> norm(Stream& stream, Norm kind, DeviceView<const T> a, DeviceView<Real<T>> work) {
  using N = Number<T>;
  using R = Real<T>;
  if (kind == Norm::one || kind == Norm::infinity) {
    Strided<const N> lines(to_matrix(a));
    if (kind == Norm::infinity) lines.transpose();
    const int width = kind == Norm::infinity ? kWarpSize : 1;
    return static_cast<R>(reduce<column_sums_kernel<N>, LargestOrNan>(
        stream, ceil_div(lines.cols, width), work, lines, width));
  }
  const auto largest =
      static_cast<R>(reduce_entries<LargestOrNan>(stream, to_matrix(a), R{1}, work));
  if (kind == Norm::max) return largest;
  return frobenius_norm(
      largest, [&](R scale) { return reduce_entries<Sum>(stream, to_matrix(a), scale, work); });
}

template <Scalar T>
Real<T> hermitian_norm(Stream& stream, Norm kind, Uplo uplo, DeviceView<const T> a,
                       DeviceView<Real<T>> work) {
  using R = Real<T>;
  const auto triangle = to_matrix(a);
  if (kind == Norm::one || kind == Norm::infinity) {
    return static_cast<R>(reduce_hermitian<Sum, LargestOrNan>(stream, uplo, triangle, R{1}, work));
  }
  const auto largest = static_cast<R>(
      reduce_hermitian<LargestOrNan, LargestOrNan>(stream, uplo, triangle, R{1}, work));
  if (kind == Norm::max) return largest;
  return frobenius_norm(largest, [&](R scale) {
    return reduce_hermitian<Sum, Sum>(stream, uplo, triangle, scale, work);
  });
}

#define TEPHRA_INSTANTIATE(T)                                                     \
  template Real<T> norm(Stream&, Norm, DeviceView<const T>, DeviceView<Real<T>>); \
  template Real<T> hermitian_norm(Stream&, Norm, Uplo, DeviceView<const T>, DeviceView<Real<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
