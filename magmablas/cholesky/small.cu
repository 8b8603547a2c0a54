// Right-looking Cholesky of order at most kSmallOrder in the registers of one block, whose threads
// form a square that tiles the matrix. A column costs one barrier. The code is kept short, since a
// launch this brief spends much of its time on fetching instructions. U is L with the strides
// exchanged.
#include "magmablas/cholesky/cholesky.hpp"
#include "magmablas/cholesky/pivots.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kSide = 16;
constexpr int kSquares = kSmallOrder / kSide;

template <class N>
struct LatestColumns {
  N undivided[2][kSmallOrder];  // columns alternate between the two
  RealOf<N> pivots[kSmallOrder];
};

template <class N>
__global__ void __launch_bounds__(kSide* kSide, 1)
    cholesky_small_kernel(Strided<N> a, MinorReport report) {
  using R = RealOf<N>;
  await_previous_kernel();
  admit_next_kernel();
  LatestColumns<N>& shared = *shared_memory<LatestColumns<N>>();
  const int order = static_cast<int>(a.rows);
  const int row = a.columns_are_contiguous() ? threadIdx.x % kSide : threadIdx.x / kSide;
  const int col = a.columns_are_contiguous() ? threadIdx.x / kSide : threadIdx.x % kSide;
  const auto for_each_square = [](int first, auto visit) {
#pragma unroll
    for (int j = 0; j < kSquares; ++j) {
#pragma unroll
      for (int i = 0; i < kSquares; ++i) {
        if (j >= first && i >= j) visit(i, j);
      }
    }
  };
  const auto is_stored = [&](int i, int j) {
    return i * kSide + row < order && (i > j || row >= col);
  };

  N x[kSquares][kSquares];
  for_each_square(0, [&](int i, int j) {
    x[i][j] = is_stored(i, j) ? a(i * kSide + row, j * kSide + col) : N{};
  });
#pragma unroll
  for (int square = 0; square < kSquares; ++square) {
#pragma unroll 1
    for (int k = 0; k < min(kSide, order - square * kSide); ++k) {
      N* const column = shared.undivided[k % 2];
#pragma unroll
      for (int i = square; i < kSquares; ++i) {
        if (col == k) column[i * kSide + row] = x[i][square];
      }
      __syncthreads();
      const R pivot = real_part(column[square * kSide + k]);
      N left[kSquares];
      N right[kSquares];
#pragma unroll
      for (int i = square; i < kSquares; ++i) {
        left[i] = column[i * kSide + row];
        right[i] = conjugated(column[i * kSide + col]);
      }
      if (threadIdx.x == 0) shared.pivots[square * kSide + k] = pivot;
      const R scale = reciprocal_root(pivot);
      for_each_square(square, [&](int i, int j) {
        const N updated = multiply_add(-(left[i] * scale), right[j] * scale, x[i][j]);
        if (j > square || col > k) x[i][j] = updated;
      });
    }
  }
  __syncthreads();

  // Columns are divided only now, which keeps the roots off the chain from one to the next.
#pragma unroll
  for (int j = 0; j < kSquares; ++j) {
    if (j * kSide + col >= order) break;
    const R pivot = shared.pivots[j * kSide + col];
    const R scale = reciprocal_root(pivot);
    const N diagonal = from_real<N>(pivot > 0 ? sqrt(pivot) : pivot);
#pragma unroll
    for (int i = j; i < kSquares; ++i) {
      const N entry = i == j && row == col ? diagonal : x[i][j] * scale;
      if (is_stored(i, j)) a(i * kSide + row, j * kSide + col) = entry;
    }
  }
  for (int first = 0; warp_index() == 0 && first < order; first += kWarpSize) {
    report.note(first, shared.pivots[min(first + lane_index(), order - 1)] > 0);
  }
}

}  // namespace

template <Scalar T>
void cholesky_small(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, HostView<int> info) {
  using N = Number<T>;
  Strided<N> lower(to_matrix(a));
  if (uplo == Uplo::upper) lower.transpose();
  launch<cholesky_small_kernel<N>>("cholesky_small", stream,
                                   {1, kSide * kSide, sizeof(LatestColumns<N>)}, lower,
                                   MinorReport{info.data(), narrow(origin)});
}

#define TEPHRA_INSTANTIATE(T) \
  template void cholesky_small(Stream&, Uplo, DeviceView<T>, Index, HostView<int>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
