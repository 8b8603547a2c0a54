// Left-looking Cholesky in one launch, driven by its data. A block takes one tile under the
// diagonal, subtracts the products of the tiles to its left as they appear, and solves it in one
// warp. The block next to the diagonal goes on to factor the diagonal tile of its row, from which
// another block has subtracted all but the last two products; that keeps a trip through global
// memory off the critical path. Tiles are handed out by columns as blocks start, so a block waits
// only for blocks that already run. U is L with the strides exchanged.
#include "magmablas/cholesky/cholesky.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/shared_tile.cuh"

namespace tephra::magmablas {
namespace {

template <class N>
constexpr int kThreads = kTile<N> / 16 * 2 * kWarpSize;

// The tiles of a row finish from left to right, so one tag for each row tells how many have.
// A second set of rows tells which diagonal tiles are prepared.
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

  // The whole block calls it. The fence falls to the last warp, as the first has work waiting.
  TEPHRA_DEVICE void announce(int row, int count) const {
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) store_release(&rows[row], first_tag + count);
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

// One tile of A less the products to its left, negated, in the registers of a block.
template <class N>
class Remainder {
 public:
  static constexpr int kEdge = kTile<N>;

  TEPHRA_DEVICE Remainder(const Strided<N>& a, int i, int j, bool wanted) {
    const int top = i * kEdge + warp_row();
    const int left = j * kEdge + warp_col();
    const int rows = wanted ? static_cast<int>(a.rows) - top : 0;
    negated_.for_each_in(&a(top, left), a.row_stride, a.col_stride,
                         [&](N& entry, const N* stored, int r, int c) {
                           entry = (r < rows) & (top + r >= left + c) ? *stored : N{};
                         });
    negated_.for_each([](N& entry, int, int) { entry = -entry; });
  }

  TEPHRA_DEVICE void subtract(const SharedTile<N>& left, const SharedTile<N>& right) {
    negated_.template add_products<kEdge>(
        [&](int r, int p) { return left(warp_row() + r, p); },
        [&](int p, int c) { return conjugated(right(warp_col() + c, p)); });
  }

  TEPHRA_DEVICE void write(SharedTile<N>& tile) {
    negated_.for_each(
        [&](N& entry, int r, int c) { tile(warp_row() + r, warp_col() + c) = -entry; });
  }

 private:
  TEPHRA_DEVICE static int warp_row() { return warp_index() / 2 * 16; }
  TEPHRA_DEVICE static int warp_col() { return warp_index() % 2 * (kEdge / 2); }

  WarpTile<N, 16, kEdge / 2> negated_;
};

template <class N>
TEPHRA_DEVICE void store_tile(const SharedTile<N>& tile, const Strided<N>& a, int i, int j) {
  constexpr int kEdge = kTile<N>;
#pragma unroll
  for (int line = 0; line < kEdge; line += kThreads<N> / kEdge) {
    const int along = threadIdx.x % kEdge;
    const int across = line + threadIdx.x / kEdge;
    const int r = a.columns_are_contiguous() ? along : across;
    const int c = a.columns_are_contiguous() ? across : along;
    const int row = i * kEdge + r;
    const int col = j * kEdge + c;
    const N value = tile(r, c);
    if (row < a.rows && row >= col) a(row, col) = value;
  }
}

template <class N>
__global__ void __launch_bounds__(kThreads<N>, 4)
    cholesky_kernel(Strided<N> a, Progress progress, LeafReport report) {
  constexpr int kEdge = kTile<N>;
  await_previous_kernel();
  Tiles<N>& tiles = *shared_memory<Tiles<N>>();
  const auto fetch = [&](SharedTile<N>& tile, int row, int col) {
    tile.template fetch<kThreads<N>>(a, row * kEdge, col * kEdge, threadIdx.x);
  };

  // Column j's first task prepares the next diagonal tile. Tile (0, 0) follows a column -1.
  const int count = static_cast<int>(ceil_div(a.rows, kEdge));
  int i = from_first_thread(tiles, [&] { return atomicInc(progress.next_tile, gridDim.x - 1); });
  int j = i == 0 ? -1 : 0;
  if (j == 0) --i;
  while (i >= count) i -= count - ++j;
  const bool prepares = i == j;
  const bool has_diagonal = i == j + 1;
  if (prepares) ++i;
  __syncthreads();

  Remainder<N> own(a, i, prepares ? i : j, j >= 0);
  int ready = 0;
  const auto subtract_column = [&](int k) {
    if (k >= ready) {
      ready = from_first_thread(tiles, [&] {
        return min(progress.await(i, k + 1), progress.await(prepares ? i : j, k + 1));
      });
    }
    fetch(tiles.own_row, i, k);
    if (!prepares) fetch(tiles.diagonal_row, j, k);
    await_copies<0>();
    __syncthreads();
    own.subtract(tiles.own_row, prepares ? tiles.own_row : tiles.diagonal_row);
  };
  for (int k = 0; k < j - 1; ++k) {
    subtract_column(k);
    __syncthreads();
  }
  if (prepares) {
    own.write(tiles.own_row);
    __syncthreads();
    store_tile(tiles.own_row, a, i, i);
    return progress.announce(count + i, 1);
  }

  if (has_diagonal && j >= 0) {
    if (threadIdx.x == 0) progress.await(count + i, 1);
    __syncthreads();
  }
  Remainder<N> diagonal(a, i, i, has_diagonal);
  if (j >= 1) {
    subtract_column(j - 1);
    if (has_diagonal) diagonal.subtract(tiles.own_row, tiles.own_row);
    __syncthreads();
  }
  if (j >= 0) {
    own.write(tiles.own_row);
    from_first_thread(tiles, [&] { return progress.await(j, j + 1); });
    fetch(tiles.diagonal_row, j, j);
    await_copies<0>();
    __syncthreads();
    if (warp_index() == 0) solve_tile(tiles.diagonal_row, tiles.own_row);
    __syncthreads();
    store_tile(tiles.own_row, a, i, j);
    if (has_diagonal) diagonal.subtract(tiles.own_row, tiles.own_row);
  }
  if (has_diagonal) diagonal.write(tiles.diagonal_row);
  progress.announce(i, j + 1);
  admit_next_kernel();
  if (!has_diagonal) return;

  if (warp_index() == 0) {
    report.note(i * kEdge, kEdge, 0, !factor_tile(tiles.diagonal_row, a.rows - i * kEdge));
  }
  __syncthreads();
  store_tile(tiles.diagonal_row, a, i, i);
  progress.announce(i, i + 1);
}

}  // namespace

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, IntsOut info) {
  using N = Number<T>;
  static_assert(2 * kMaxCholeskyLeaf / kTile<N> <= Scratch::kFlags);
  Strided<N> lower(to_matrix(a));
  if (uplo == Uplo::upper) lower.transpose();
  const Index count = ceil_div(a.rows(), kTile<N>);
  const Progress progress{&stream.scratch()->counter, stream.scratch()->flags,
                          stream.fresh_tags(count + 1)};
  launch<cholesky_kernel<N>>("cholesky_leaf", stream,
                             {count * (count + 1) / 2, kThreads<N>, sizeof(Tiles<N>)}, lower,
                             progress, make_report({}, origin, info));
}

#define TEPHRA_INSTANTIATE(T) \
  template void cholesky_leaf(Stream&, Uplo, DeviceView<T>, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
