// Left-looking Cholesky of order at most kMaxCholeskyLeaf, in one launch that is driven by its
// data. A block takes one tile under the diagonal, subtracts the products of the tiles to its left
// as they appear, and solves it in one warp. The block next to the diagonal goes on to factor the
// diagonal tile of its row, from which another block has subtracted all but the last two products;
// that keeps a trip through global memory off the critical path. Tiles are handed out by columns as
// blocks start, so a block waits only for blocks that already run. U is L with the strides
// exchanged.
#include "core/cholesky_limits.hpp"
#include "magmablas/cholesky/cholesky.hpp"
#include "magmablas/device/launch.cuh"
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
  TEPHRA_DEVICE void publish(int row, int count) const {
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

// As rsqrt, for positive numbers. That has a branch in double precision, across which the compiler
// would not overlap one column's root with the update by the column before.
TEPHRA_DEVICE double reciprocal_root(double x) {
  const bool is_normal = high_word(x) - 0x00100000U < 0x7fe00000U;
  const bool is_large = high_word(x) >= 0x00100000U;
  const double moderate = is_normal ? x : (is_large ? 1 : x * 0x1p108);
  return moderate_reciprocal_root(moderate) * (is_normal ? 1 : (is_large ? 0 : 0x1p54));
}
TEPHRA_DEVICE float reciprocal_root(float x) { return rsqrt(x); }

// Where a leaf reports a pivot that is not positive: see src/kernels.
struct MinorReport {
  volatile int* info;  // in host memory, so only a failure touches it
  int origin;

  // A warp calls it, with a lane for each column from `first`.
  TEPHRA_DEVICE void note(int first, bool is_positive) const {
    const int failed = __ffs(__ballot_sync(~0U, !is_positive));
    if (failed != 0 && lane_index() == 0 && *info == 0) *info = origin + first + failed;
  }
};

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
  RealOf<N> scale = reciprocal_root(from_lane(pivot, 0));
  __syncwarp();
#pragma unroll
  for (int k = 0; k < kEdge - 1; ++k) {
    if ((k == 8 || k == 16) && order <= k) break;  // seldom, since a branch ends the overlap
    const N l = x[k] * scale;
    if (row > k) pivot -= squared_modulus(l);
    if (lane_index() < kEdge) tile(row, k) = l;
    scale = reciprocal_root(from_lane(pivot, k + 1));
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
  constexpr int kStep = kThreads<N> / kEdge;
  const bool by_columns = a.columns_are_contiguous();
  const int row_step = by_columns ? 0 : kStep;
  const int col_step = kStep - row_step;
  int r = by_columns ? threadIdx.x % kEdge : threadIdx.x / kEdge;
  int c = by_columns ? threadIdx.x / kEdge : threadIdx.x % kEdge;
  const int rows = static_cast<int>(a.rows) - i * kEdge;
  const Index stride = kStep * (by_columns ? a.col_stride : a.row_stride);
  N* target = &a(i * kEdge + r, j * kEdge + c);
#pragma unroll
  for (int line = 0; line < kEdge; line += kStep, r += row_step, c += col_step, target += stride) {
    const N value = tile(r, c);
    if ((r < rows) & ((i > j) | (r >= c))) *target = value;
  }
}

// A block's work in row i of the tiles, as a part of column j.
struct Task {
  // Takes the next one. Column j's first task prepares the next diagonal tile. Tile (0, 0) follows
  // a column -1.
  template <class N>
  TEPHRA_DEVICE Task(Tiles<N>& tiles, const Progress& progress, int count) {
    i = from_first_thread(tiles, [&] { return atomicInc(progress.next_tile, gridDim.x - 1); });
    j = i == 0 ? -1 : 0;
    if (j == 0) --i;
    while (i >= count) i -= count - ++j;
    prepares = i == j;
    has_diagonal = i == j + 1;
    if (prepares) ++i;
    __syncthreads();
  }

  int i;
  int j;
  bool prepares;      // tile (i, i), in place of solving tile (i, j)
  bool has_diagonal;  // goes on to factor tile (i, i)
};

template <class N>
TEPHRA_DEVICE void fetch_tile(SharedTile<N>& tile, const Strided<N>& a, int i, int j) {
  tile.template fetch<kThreads<N>>(a, i * kTile<N>, j * kTile<N>, threadIdx.x);
}

// Subtracts the product of column k's tiles from `own`, once they are finished. The first `ready`
// columns are known to be.
template <class N>
TEPHRA_DEVICE void subtract_column(const Strided<N>& a, const Progress& progress, Tiles<N>& tiles,
                                   const Task& task, Remainder<N>& own, int k, int& ready) {
  if (k >= ready) {
    ready = from_first_thread(tiles, [&] {
      return min(progress.await(task.i, k + 1),
                 progress.await(task.prepares ? task.i : task.j, k + 1));
    });
  }
  fetch_tile(tiles.own_row, a, task.i, k);
  if (!task.prepares) fetch_tile(tiles.diagonal_row, a, task.j, k);
  await_copies<0>();
  __syncthreads();
  own.subtract(tiles.own_row, task.prepares ? tiles.own_row : tiles.diagonal_row);
}

// Leaves what remains of tile (i, i) in A, for the block that will factor it.
template <class N>
TEPHRA_DEVICE void prepare_diagonal(const Strided<N>& a, const Progress& progress, Tiles<N>& tiles,
                                    int count, int i, Remainder<N>& own) {
  own.write(tiles.own_row);
  __syncthreads();
  store_tile(tiles.own_row, a, i, i);
  progress.publish(count + i, 1);
}

// Finishes tile (i, j). The block next to the diagonal also subtracts the last two products from
// tile (i, i), and leaves that in `diagonal_row`.
template <class N>
TEPHRA_DEVICE void solve_below_diagonal(const Strided<N>& a, const Progress& progress,
                                        Tiles<N>& tiles, int count, const Task& task,
                                        Remainder<N>& own, int& ready) {
  const int i = task.i;
  const int j = task.j;
  if (task.has_diagonal && j >= 0) {
    if (threadIdx.x == 0) progress.await(count + i, 1);
    __syncthreads();
  }
  Remainder<N> diagonal(a, i, i, task.has_diagonal);
  if (j >= 1) {
    subtract_column(a, progress, tiles, task, own, j - 1, ready);
    if (task.has_diagonal) diagonal.subtract(tiles.own_row, tiles.own_row);
    __syncthreads();
  }
  if (j >= 0) {
    own.write(tiles.own_row);
    from_first_thread(tiles, [&] { return progress.await(j, j + 1); });
    fetch_tile(tiles.diagonal_row, a, j, j);
    await_copies<0>();
    __syncthreads();
    if (uniform_warp_index() == 0) solve_tile(tiles.diagonal_row, tiles.own_row);
    __syncthreads();
    store_tile(tiles.own_row, a, i, j);
    if (task.has_diagonal) diagonal.subtract(tiles.own_row, tiles.own_row);
  }
  if (task.has_diagonal) diagonal.write(tiles.diagonal_row);
  progress.publish(i, j + 1);
}

// Finishes tile (i, i), and reports a pivot that is not positive.
template <class N>
TEPHRA_DEVICE void factor_diagonal(const Strided<N>& a, const Progress& progress, Tiles<N>& tiles,
                                   int i, const MinorReport& report) {
  constexpr int kEdge = kTile<N>;
  if (uniform_warp_index() == 0) {
    report.note(i * kEdge, factor_tile(tiles.diagonal_row, a.rows - i * kEdge));
  }
  __syncthreads();
  store_tile(tiles.diagonal_row, a, i, i);
  progress.publish(i, i + 1);
}

template <class N>
__global__ void __launch_bounds__(kThreads<N>, sizeof(N) == 16 ? 6 : 4)
    cholesky_kernel(Strided<N> a, Progress progress, MinorReport report) {
  await_previous_kernel();
  Tiles<N>& tiles = *shared_memory<Tiles<N>>();
  const int count = static_cast<int>(ceil_div(a.rows, kTile<N>));
  const Task task(tiles, progress, count);
  Remainder<N> own(a, task.i, task.prepares ? task.i : task.j, task.j >= 0);
  int ready = 0;
  for (int k = 0; k < task.j - 1; ++k) {
    subtract_column(a, progress, tiles, task, own, k, ready);
    __syncthreads();
  }
  if (task.prepares) return prepare_diagonal(a, progress, tiles, count, task.i, own);
  solve_below_diagonal(a, progress, tiles, count, task, own, ready);
  admit_next_kernel();
  if (task.has_diagonal) factor_diagonal(a, progress, tiles, task.i, report);
}

}  // namespace

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, HostView<int> info) {
  using N = Number<T>;
  static_assert(2 * kMaxCholeskyLeaf / kTile<N> <= Scratch::kFlags);
  Strided<N> lower(to_matrix(a));
  if (uplo == Uplo::upper) lower.transpose();
  const Index count = ceil_div(a.rows(), kTile<N>);
  const Progress progress{&stream.scratch()->counter, stream.scratch()->flags,
                          stream.fresh_tags(count + 1)};
  launch<cholesky_kernel<N>>("cholesky_leaf", stream,
                             {count * (count + 1) / 2, kThreads<N>, sizeof(Tiles<N>)}, lower,
                             progress, MinorReport{info.data(), narrow(origin)});
}

#define TEPHRA_INSTANTIATE(T) \
  template void cholesky_leaf(Stream&, Uplo, DeviceView<T>, Index, HostView<int>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
