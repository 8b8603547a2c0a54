// Left-looking Cholesky in one launch, driven by its data. A block takes one tile of L, subtracts
// the products of the tiles to its left as they appear, and then factors or solves it in one warp.
// Tiles are handed out by columns as blocks start, so a block waits only for blocks that already
// run. U is L with the strides exchanged.
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/shared_tile.cuh"
#include "magmablas/kernels.hpp"
#include "magmablas/launch.cuh"

namespace tephra::magmablas {
namespace {

template <class N>
constexpr int kThreads = kTile<N> / 16 * 2 * kWarpSize;

// The tiles of a row finish from left to right, so one tag for each row tells how many have.
struct Progress {
  unsigned* next_tile;
  unsigned* rows;
  unsigned first_tag;

  TEPHRA_DEVICE int await(int row, int count) const {
    unsigned tag = 0;
    while ((tag = load_acquire(&rows[row])) < first_tag + count) {
    }
    return static_cast<int>(tag - first_tag);
  }
};

template <class N>
struct Tiles {
  SharedTile<N> own_row;
  SharedTile<N> diagonal_row;
  int broadcast;
};

// Thread 0's result, for the whole block. Every use is followed by a barrier before the next.
template <class N, class Find>
TEPHRA_DEVICE int from_first_thread(Tiles<N>& tiles, Find find) {
  if (threadIdx.x == 0) tiles.broadcast = find();
  __syncthreads();
  return tiles.broadcast;
}

// A lane holds a row. It keeps its diagonal entry apart, so that the chain from one column to the
// next is a shuffle and a reciprocal square root. Returns whether the lane's pivot was positive.
template <class N>
TEPHRA_DEVICE bool factor_tile(SharedTile<N>& tile, Index order) {
  constexpr int kEdge = kTile<N>;
  const int row = lane_index() % kEdge;
  N x[kEdge];
#pragma unroll
  for (int c = 0; c < kEdge; ++c) x[c] = c < row ? tile(row, c) : N{};
  RealOf<N> pivot = row < order ? real_part(tile(row, row)) : 1;
  __syncwarp();
#pragma unroll
  for (int k = 0; k < kEdge - 1; ++k) {
    const N l = x[k] * rsqrt(from_lane(pivot, k));
    if (row > k) pivot -= squared_modulus(l);
    if (lane_index() < kEdge) tile(row, k) = l;
    __syncwarp();
#pragma unroll
    for (int c = k + 1; c < kEdge - 1; ++c) x[c] = multiply_add(-l, conjugated(tile(c, k)), x[c]);
  }
  __syncwarp();
  if (lane_index() < kEdge) tile(row, row) = from_real<N>(pivot > 0 ? sqrt(pivot) : pivot);
  return pivot > 0;
}

// X <- X inv(L)', a row to a lane.
template <class N>
TEPHRA_DEVICE void solve_tile(const SharedTile<N>& l, SharedTile<N>& tile) {
  const int row = lane_index() % kTile<N>;
  N x[kTile<N>];
#pragma unroll
  for (int c = 0; c < kTile<N>; ++c) x[c] = conjugated(tile(row, c));
  substitute(l, from_real<N>(1 / real_part(l(row, row))), x);
  __syncwarp();
#pragma unroll
  for (int c = 0; c < kTile<N>; ++c) {
    if (lane_index() < kTile<N>) tile(row, c) = conjugated(x[c]);
  }
}

template <class N>
__global__ void __launch_bounds__(kThreads<N>, 4)
    cholesky_kernel(Strided<N> a, Progress progress, LeafReport report) {
  constexpr int kEdge = kTile<N>;
  await_previous_kernel();
  Tiles<N>& tiles = *shared_memory<Tiles<N>>();
  int i = from_first_thread(tiles, [&] { return atomicInc(progress.next_tile, gridDim.x - 1); });
  int j = 0;
  for (const int count = static_cast<int>(ceil_div(a.rows, kEdge)); i >= count; i -= count - j) ++j;
  __syncthreads();

  const int warp_row = warp_index() / 2 * 16;
  const int warp_col = warp_index() % 2 * (kEdge / 2);
  const auto is_own = [&](int row, int col) { return row < a.rows && row >= col; };
  WarpTile<N, 16, kEdge / 2> negated;
  negated.for_each([&](N& entry, int r, int c) {
    const int row = i * kEdge + warp_row + r;
    const int col = j * kEdge + warp_col + c;
    entry = is_own(row, col) ? -a(row, col) : N{};
  });

  const SharedTile<N>& right = i == j ? tiles.own_row : tiles.diagonal_row;
  for (int k = 0, ready = 0; k < j; ++k) {
    if (k >= ready) {
      ready = from_first_thread(tiles, [&] {
        const int of_diagonal = progress.await(j, k + 1);
        return i == j ? of_diagonal : min(of_diagonal, progress.await(i, k + 1));
      });
    }
    tiles.own_row.template fetch<kThreads<N>>(a, i * kEdge, k * kEdge, threadIdx.x);
    if (i != j)
      tiles.diagonal_row.template fetch<kThreads<N>>(a, j * kEdge, k * kEdge, threadIdx.x);
    await_copies<0>();
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < kEdge; depth += negated.kDepth) {
      negated.add_product([&](int r, int p) { return tiles.own_row(warp_row + r, p); },
                          [&](int p, int c) { return conjugated(right(warp_col + c, p)); }, depth);
    }
    __syncthreads();
  }
  SharedTile<N>& tile = tiles.own_row;
  negated.for_each([&](N& entry, int r, int c) { tile(warp_row + r, warp_col + c) = -entry; });

  if (i != j) {
    from_first_thread(tiles, [&] { return progress.await(j, j + 1); });
    tiles.diagonal_row.template fetch<kThreads<N>>(a, j * kEdge, j * kEdge, threadIdx.x);
    await_copies<0>();
  }
  __syncthreads();
  admit_next_kernel();
  if (warp_index() == 0 && i != j) solve_tile(tiles.diagonal_row, tile);
  if (warp_index() == 0 && i == j) {
    report.note(j * kEdge, kEdge, 0, !factor_tile(tile, a.rows - j * kEdge));
  }
  __syncthreads();

#pragma unroll
  for (int line = 0; line < kEdge; line += kThreads<N> / kEdge) {
    const int along = threadIdx.x % kEdge;
    const int across = line + threadIdx.x / kEdge;
    const int r = a.columns_are_contiguous() ? along : across;
    const int c = a.columns_are_contiguous() ? across : along;
    if (is_own(i * kEdge + r, j * kEdge + c)) a(i * kEdge + r, j * kEdge + c) = tile(r, c);
  }
  __syncthreads();
  if (threadIdx.x == 0) store_release(&progress.rows[i], progress.first_tag + j + 1);
}

}  // namespace

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, IntsOut info) {
  using N = Number<T>;
  static_assert(kMaxCholeskyLeaf / kTile<N> <= Scratch::kFlags);
  Strided<N> lower(to_matrix(a));
  if (uplo == Uplo::upper) lower.transpose();
  const Index count = ceil_div(a.rows(), kTile<N>);
  const Progress progress{stream.scratch()->counters, stream.scratch()->flags,
                          stream.fresh_tags(count + 1)};
  launch<cholesky_kernel<N>>("cholesky_leaf", stream,
                             {count * (count + 1) / 2, kThreads<N>, sizeof(Tiles<N>)}, lower,
                             progress, LeafReport{nullptr, info.data(), static_cast<int>(origin)});
}

#define TEPHRA_INSTANTIATE(T) \
  template void cholesky_leaf(Stream&, Uplo, DeviceView<T>, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
