// What a panel of LU or QR does to the columns on its right, in one pass over them (and a second
// read for QR). A block takes a strip of a member: it finds the strip's top rows, a thread to a
// column, and then its warps share the product with the panel.
#include "magmablas/batched/reflect_shrunk.cuh"
#include "magmablas/batched/teams.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/shared_tile.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kTileRows = 16;

// C(i, j) += the sum of a(i, k) b(k, j) over k below kTile, where i and j stay within C. The warps
// share out its tiles along the rows, so that those which run together share A.
template <class N, class A, class B>
TEPHRA_DEVICE void add_product_by_tiles(Matrix<N> c, A a, B b) {
  const int rows = static_cast<int>(c.rows);
  const int cols = static_cast<int>(c.cols);
  const int span = static_cast<int>(round_up(cols, kTile<N>));
  for (int height = rows, left = uniform_warp_index() * kTile<N>;;
       left += blockDim.x / kWarpSize * kTile<N>) {
    for (; left >= span; height -= kTileRows) left -= span;
    if (height <= 0) return;
    const int top = rows - height;
    const int width = cols - left;
    WarpTile<N, kTileRows, kTile<N>> tile;
    tile.for_each_in(&c(top, left), 1, c.ld, [&](N& entry, const N* stored, int i, int j) {
      entry = (i < height) & (j < width) ? *stored : N{};
    });
    __syncwarp();  // or the compiler puts each load off until its use
    tile.template add_products<kTile<N>>(
        [&](int i, int k) { return a(top + min(i, height - 1), k); },
        [&](int k, int j) { return b(k, min(left + j, cols - 1)); });
    tile.for_each_in(&c(top, left), 1, c.ld, [&](N entry, N* stored, int i, int j) {
      if ((i < height) & (j < width)) *stored = entry;
    });
  }
}

template <class N>
TEPHRA_DEVICE Matrix<N> strip_of(Matrix<N> c, int strip, int width) {
  return c.block(0, Index{strip} * width, c.rows, min(Index{width}, c.cols - Index{strip} * width));
}

constexpr int kLuStrip = 64;
constexpr int kLuWarps = 4;

template <class N>
struct LuMemory {
  SharedTile<N> l;
  SharedTile<N, kLuStrip, kTile<N>> u;  // transposed and negated
  alignas(16) int pivots[kWarpSize];
  int sources[2][kWarpSize];  // of the top rows, and of their pivots' rows
};

// Moves the rows that the swaps displace, and leaves the top ones in shared memory.
template <class N>
TEPHRA_DEVICE void gather_top(Matrix<N> c, int width, LuMemory<N>& shared) {
  constexpr int kCols = sizeof(N) == 16 ? 8 : 16;
  const int row = lane_index();
  const int pivot = shared.pivots[row];
  for (int left = warp_index() * kCols; left < kLuStrip; left += kLuWarps * kCols) {
    const int count = row < width ? static_cast<int>(c.cols) - left : 0;
    const int displaced_count = pivot >= width ? count : 0;
    N top[kCols];
    N displaced[kCols];
    load_line(top, &c(shared.sources[0][row], left), c.ld, count);
    load_line(displaced, &c(shared.sources[1][row], left), c.ld, displaced_count);
    __syncwarp();
    store_line(displaced, &c(pivot, left), c.ld, displaced_count);
#pragma unroll
    for (int j = 0; j < kCols; ++j) {
      if (row < kTile<N>) shared.u(left + j, row) = -top[j];
    }
  }
}

// Swaps the rows of kLuStrip columns, solves for their rows of U and updates the rest. The panel
// has at most kTile columns.
template <class N>
TEPHRA_DEVICE void update_lu_strip(const Batch<const N>& panels,
                                   const Batch<const BatchInt>& pivots, int origin,
                                   const Batch<N>& batch, int member, int strip) {
  LuMemory<N>& shared = *shared_memory<LuMemory<N>>();
  const Matrix<const N> panel = member_of(panels, member);
  const Matrix<N> c = strip_of(member_of(batch, member), strip, kLuStrip);
  const int width = panels.cols();
  const int lane = lane_index();
  shared.l.template fetch<kLuWarps * kWarpSize>(Strided(panel.block(0, 0, width, width)), 0, 0,
                                                threadIdx.x);
  if (warp_index() == 0) {
    shared.pivots[lane] = lane < pivots.rows()
                              ? static_cast<int>(member_of(pivots, member)(lane)) - 1 - origin
                              : lane;
  }
  __syncthreads();
  if (warp_index() < 2) {
    shared.sources[warp_index()][lane] =
        source_of(warp_index() == 0 ? lane : shared.pivots[lane], shared.pivots, 0, kTile<N>);
  }
  __syncthreads();
  gather_top(c, width, shared);
  await_copies<0>();
  __syncthreads();
  if (uniform_warp_index() * kWarpSize < c.cols)
    substitute_rhs(shared.l, from_real<N>(1), shared.u, threadIdx.x);
  __syncthreads();
  for (int col = warp_index(); col < c.cols && lane < width; col += kLuWarps) {
    c(lane, col) = -shared.u(col, lane);
  }
  add_product_by_tiles(
      c.block(width, 0, c.rows - width, c.cols),
      [&](int i, int k) { return k < width ? panel(width + i, k) : N{}; },
      [&](int k, int j) { return shared.u(j, k); });
}

template <class N>
__global__ void __launch_bounds__(kLuWarps* kWarpSize, 4)
    lu_update_kernel(Batch<const N> panels, Batch<const BatchInt> pivots, int origin,
                     Batch<N> batch, int strips) {
  const BlockPosition own(strips);
  update_lu_strip(panels, pivots, origin, batch, own.member, own.part);
}

template <class N>
__global__ void __launch_bounds__(kLuWarps* kWarpSize, 4)
    varying_lu_update_kernel(VaryingBatch<const N> panels, VaryingBatch<const BatchInt> pivots,
                             int origin, VaryingBatch<N> batch) {
  const auto strips_of = [&](Index member) {
    return batch.rows_of(member) > 0 ? ceil_div(batch.cols_of(member), kLuStrip) : 0;
  };
  for_each_part(batch.count(), strips_of, [&](Index member, int strip) {
    const Batch<const N> panel = alone(panels, member);
    update_lu_strip(panel.cols({0, min(panel.rows(), panel.cols())}), alone(pivots, member), origin,
                    alone(batch, member), 0, strip);
  });
}

// V' takes the product with three tiles at once: V, for the Gram matrix, and two of the strip.
template <class N>
constexpr int kQrStrip = 2 * kTile<N>;
template <class N>
constexpr int kTileThreads = kTile<N> / kTileRows* kWarpSize;

template <class N>
union QrMemory {
  SharedTile<N> stages[2][3];
  struct Results {
    SharedTile<N> gram;
    SharedTile<N, kQrStrip<N>, kTile<N>> w;  // transposed and negated
  } results;
};

// Returns the sum of the magnitudes of this thread's products.
template <class N>
TEPHRA_DEVICE RealOf<N> form_products(Matrix<const N> v, Matrix<N> c, QrMemory<N>& shared) {
  const int own = threadIdx.x / kTileThreads<N>;
  const int thread = threadIdx.x % kTileThreads<N>;
  const int left = thread / kWarpSize * kTileRows;
  const Strided source(own == 0 ? v : Matrix<const N>{c.data, c.rows, c.cols, c.ld});
  const int first_col = max(own - 1, 0) * kTile<N>;
  const auto fetch = [&](Index step) {
    shared.stages[step % 2][own].template fetch<kTileThreads<N>>(source, step * kTile<N>, first_col,
                                                                 thread);
  };
  WarpTile<N, kTileRows, kTile<N>> transposed{};
  fetch(0);
  await_copies<0>();
  if (own == 0) {  // each thread mends the entries that it fetched
    const int i = thread % kTile<N>;
    for (int j = thread / kTile<N>; j < kTile<N>; j += kTileThreads<N> / kTile<N>) {
      if (i <= j) shared.stages[0][0](i, j) = from_real<N>(i == j && j < v.cols ? 1 : 0);
    }
  }
  for (Index step = 0; step * kTile<N> < v.rows; ++step) {
    await_copies<0>();
    __syncthreads();
    if ((step + 1) * kTile<N> < v.rows) fetch(step + 1);
    if (first_col + left >= source.cols) continue;
    const SharedTile<N>* const tiles = shared.stages[step % 2];
    transposed.template add_products<kTile<N>>(
        [&](int i, int k) { return tiles[own](k, left + i); },
        [&](int k, int j) { return conjugated(tiles[0](k, j)); });
  }
  __syncthreads();
  RealOf<N> size = 0;
  transposed.for_each([&](N entry, int i, int j) {
    size += magnitude(entry);
    if (own == 0) {
      shared.results.gram(j, left + i) = entry;
    } else {
      shared.results.w(first_col + left + i, j) = -entry;
    }
  });
  return size;
}

// C <- Q' C on kQrStrip columns, for a panel of at most kTile reflectors.
template <class N>
__global__ void __launch_bounds__(3 * kTileThreads<N>, 3)
    qr_update_kernel(Batch<const N> panels, Batch<const N> taus, Batch<N> batch, int strips) {
  QrMemory<N>& shared = *shared_memory<QrMemory<N>>();
  const BlockPosition own(strips);
  const Matrix<const N> v = member_of(panels, own.member);
  const Matrix<N> c = strip_of(member_of(batch, own.member), own.part, kQrStrip<N>);
  const int width = panels.cols();
  const N tau = lane_index() < width ? member_of(taus, own.member)(lane_index()) : N{};
  if (__builtin_expect(__syncthreads_or(!is_safe_product(form_products(v, c, shared))), 0)) {
    return reflect_shrunk(v, member_of(taus, own.member), c);
  }
  if (uniform_warp_index() * kWarpSize < c.cols) {
    substitute_rhs(shared.results.gram, conjugated(tau), shared.results.w, threadIdx.x);
  }
  __syncthreads();
  add_product_by_tiles(
      c, [&](int i, int k) { return k < min(i, width) ? v(i, k) : from_real<N>(i == k ? 1 : 0); },
      [&](int k, int j) { return shared.results.w(j, k); });
}

constexpr int kFewReflected = 8192;  // multiply-adds of a member

// For few, short columns: a group of `lanes` takes one, a row to a lane, and reflects it in turn.
template <class N>
__global__ void __launch_bounds__(LinePosition::kThreads)
    reflect_in_turn_kernel(Batch<const N> panels, Batch<const N> taus, Batch<N> batch, int lanes) {
  const LinePosition own(batch.count(), batch.cols(), lanes);
  const Matrix<const N> panel = member_of(panels, own.member);
  const Matrix<const N> tau = member_of(taus, own.member);
  const bool has_row = own.present && own.lane < batch.rows();
  N* const stored = &member_of(batch, own.member)(own.lane, own.line);
  N x = has_row ? *stored : N{};
  RealOf<N> factor = own_shrink_factor(x, kWarpSize);
  const bool shrunk = __any_sync(~0U, factor < 1);
  if (shrunk) {
    factor = warp_min(factor, lanes);
    x = x * factor;
  }
#pragma unroll 4
  for (int j = 0; j < panels.cols(); ++j) {
    const N v = has_row && own.lane > j ? panel(own.lane, j) : from_real<N>(own.lane == j ? 1 : 0);
    const N product = warp_reduce(conjugated(v) * x, Sum{}, lanes);
    if (own.lane >= j) x = multiply_add(-conjugated(tau(j)) * product, v, x);
  }
  if (shrunk) x = x * (1 / factor);
  if (has_row) *stored = x;
}

}  // namespace

template <Scalar T>
void lu_update(Stream& stream, Batch<const T> panel, Batch<const BatchInt> pivots, Index origin,
               Batch<T> c) {
  using N = Number<T>;
  const Index strips = ceil_div(c.cols(), kLuStrip);
  launch_batch<lu_update_kernel<N>>(
      "batched LU update", stream, {strips * c.count(), kLuWarps * kWarpSize, sizeof(LuMemory<N>)},
      to_numbers(panel), pivots, narrow(origin), to_numbers(c), narrow(strips));
}

template <Scalar T>
void varying_lu_update(Stream& stream, VaryingBatch<const T> panel,
                       VaryingBatch<const BatchInt> pivots, Index origin, VaryingBatch<T> c) {
  using N = Number<T>;
  launch_batch<varying_lu_update_kernel<N>>(
      "vbatched LU update", stream,
      team_shape(stream, c.count(), ceil_div(c.cols(), kLuStrip), kLuWarps * kWarpSize,
                 sizeof(LuMemory<N>)),
      to_numbers(panel), pivots, narrow(origin), to_numbers(c));
}

template <Scalar T>
void qr_update(Stream& stream, Batch<const T> panel, Batch<const T> tau, Batch<T> c) {
  using N = Number<T>;
  if (c.rows() <= kWarpSize && Index{c.rows()} * panel.cols() * c.cols() <= kFewReflected) {
    const int lanes = LinePosition::lanes_for(c.rows());
    return launch_batch<reflect_in_turn_kernel<N>>(
        "batched QR update", stream, LinePosition::shape(c.count(), c.cols(), lanes),
        to_numbers(panel), to_numbers(tau), to_numbers(c), lanes);
  }
  const Index strips = ceil_div(c.cols(), kQrStrip<N>);
  launch_batch<qr_update_kernel<N>>(
      "batched QR update", stream, {strips * c.count(), 3 * kTileThreads<N>, sizeof(QrMemory<N>)},
      to_numbers(panel), to_numbers(tau), to_numbers(c), narrow(strips));
}

#define TEPHRA_INSTANTIATE(T)                                                                   \
  template void lu_update(Stream&, Batch<const T>, Batch<const BatchInt>, Index, Batch<T>);     \
  template void varying_lu_update(Stream&, VaryingBatch<const T>, VaryingBatch<const BatchInt>, \
                                  Index, VaryingBatch<T>);                                      \
  template void qr_update(Stream&, Batch<const T>, Batch<const T>, Batch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
