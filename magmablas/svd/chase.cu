// Takes an upper band to a bidiagonal by chasing its bulges, in one cooperative launch of any
// number of blocks.
//
// Step k of sweep s has the kBand columns from s + k kBand: their square on the diagonal, and the
// square above that. It applies the left reflector of step k - 1 to the upper square, clears that
// square's first row from the right, and clears the first column of the diagonal square from the
// left. No other columns are touched, so all the steps with the same 2 s + k are independent. The
// blocks deal those out, and meet at a barrier of the grid before the next.
//
// A block keeps both squares in registers. A lane has a row of each, and a warp has a few columns.
#include "magmablas/device/grid.cuh"
#include "magmablas/eigen/magnitudes.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace bidiagonal_chasing {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kOwnCols = kBand / kWarps;
constexpr int kCarried = kBand + 1;  // a reflector's vector and its tau
static_assert(kBand == kWarpSize);

template <class N>
struct Job {
  Matrix<const N> a;
  int width;
  BothSides<RealOf<N>*> diagonals;  // d and e
  BothSides<Matrix<N>> tiles;
  N* band;     // with zeros all around the matrix, so that every square is whole
  N* carried;  // the latest left reflector of each sweep

  TEPHRA_DEVICE N& entry(Index row, Index col) const {
    return band[col * BulgedUpperBand::kHeight + row - col + BulgedUpperBand::kAbove];
  }
};

constexpr Index band_entries(Index order) { return (order + kBand) * BulgedUpperBand::kHeight; }

template <class N>
struct Memory {
  N row[kBand];
  N column[kBand];
  N sums[2][kWarps][kBand];
};

// A reflector, with one entry of its vector in each lane.
template <class N>
struct LaneReflector {
  N v;
  N tau;
  N cleared;  // what becomes of the lane's entry of the line

  static TEPHRA_DEVICE LaneReflector of(const N* line) {
    const bool is_first = lane_index() == 0;
    N x[1] = {is_first ? N{} : line[lane_index()]};
    const Reflector<N> h = group_reflector(line[0], x, kWarpSize);
    return {is_first ? from_real<N>(1) : x[0], h.tau, is_first ? from_real<N>(h.beta) : N{}};
  }

  // The columns <- H' times them.
  TEPHRA_DEVICE void apply_from_left(N (&cols)[kOwnCols]) const {
#pragma unroll
    for (N& entry : cols) {
      const N product = warp_reduce(conjugated(v) * entry, Sum{});
      entry = multiply_add(-(conjugated(tau) * product), v, entry);
    }
  }

  // By one warp.
  TEPHRA_DEVICE void keep(Matrix<N> tiles, Index order, int sweep, int step) const {
    if (tiles.cols == 0) return;
    const Index tile = ChaseTiles(order).tile(sweep / kBand, step);
    tiles(ChaseTiles::vector_at(sweep) + lane_index(), tile) = v;
    if (lane_index() == 0) tiles(ChaseTiles::tau_at(sweep), tile) = tau;
  }
};

// Each array of `shared` is read before the next barrier, and written again only after that.
template <class N>
TEPHRA_DEVICE void chase_step(const Job<N>& job, Memory<N>& shared, int sweep, int step) {
  const int lane = lane_index();
  const int warp = warp_index();
  const int own = warp * kOwnCols;
  const Index first = sweep + Index{step} * kBand;
  const int top = step == 0 ? kBand - 1 : 0;  // the row to clear; there are only zeros above it
  N* const carried = job.carried + Index{sweep} * kCarried;
  N squares[2][kOwnCols];
  auto& upper = squares[0];
  auto& diagonal = squares[1];
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) {
    upper[j] = job.entry(first - kBand + lane, first + own + j);
    diagonal[j] = job.entry(first + lane, first + own + j);
  }
  if (step > 0) LaneReflector<N>{carried[lane], carried[kBand], N{}}.apply_from_left(upper);
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) {
    if (lane == top) shared.row[own + j] = conjugated(upper[j]);
  }
  __syncthreads();

  const auto right = LaneReflector<N>::of(shared.row);
  N u[kOwnCols];
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) u[j] = from_lane(right.v, own + j);
#pragma unroll
  for (int square = 0; square < 2; ++square) {
    N sum{};
#pragma unroll
    for (int j = 0; j < kOwnCols; ++j) sum = multiply_add(squares[square][j], u[j], sum);
    shared.sums[square][warp][lane] = sum;
  }
  __syncthreads();

#pragma unroll
  for (int square = 0; square < 2; ++square) {
    const N change = -right.tau * tree_reduce<kWarps>(shared.sums[square], kWarps, lane, Sum{});
#pragma unroll
    for (int j = 0; j < kOwnCols; ++j)
      squares[square][j] = multiply_add(change, conjugated(u[j]), squares[square][j]);
  }
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) {
    const N cleared = from_lane(right.cleared, own + j);
    job.entry(first - kBand + lane, first + own + j) = lane == top ? cleared : upper[j];
  }
  if (warp == 0) shared.column[lane] = diagonal[0];
  __syncthreads();

  const auto left = LaneReflector<N>::of(shared.column);
  left.apply_from_left(diagonal);
  if (warp == 0) diagonal[0] = left.cleared;
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) job.entry(first + lane, first + own + j) = diagonal[j];
  if (warp == 0) carried[lane] = left.v;
  if (threadIdx.x == 0) carried[kBand] = left.tau;
  if (warp == 1) left.keep(job.tiles.q, job.a.rows, sweep, step);
  if (warp == 2) right.keep(job.tiles.p, job.a.rows, sweep, step);
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    bidiagonal_chase_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  Memory<N>& shared = *shared_memory<Memory<N>>();
  const Index n = job.a.rows;
  const Index thread = Index{blockIdx.x} * kThreads + threadIdx.x;
  const Index threads = Index{gridDim.x} * kThreads;
  for (Index at = thread; at < band_entries(n); at += threads) {
    const Index col = at / BulgedUpperBand::kHeight;
    const Index row = col + at % BulgedUpperBand::kHeight - BulgedUpperBand::kAbove;
    const bool is_given = col < n && row >= 0 && row <= col && col - row <= job.width;
    job.band[at] = is_given ? job.a(row, col) : N{};
  }
  sync_grid();
  for (Index time = 2; time < 2 * n; ++time) {
    for (Index sweep = time / 2 - blockIdx.x; sweep > 0; sweep -= gridDim.x) {
      const Index step = time - 2 * sweep;
      if (sweep + step * kBand >= n) break;
      chase_step(job, shared, narrow(sweep), narrow(step));
    }
    sync_grid();
  }
  for (Index i = thread; i < n; i += threads) {
    job.diagonals.q[i] = real_part(job.entry(i, i));
    job.diagonals.p[i] = real_part(job.entry(i, i + 1));
  }
}

}  // namespace bidiagonal_chasing

Index bidiagonal_chase_work(Index order) {
  return bidiagonal_chasing::band_entries(order) + order * bidiagonal_chasing::kCarried;
}

template <Scalar T>
void bidiagonal_chase(Stream& stream, Index width, DeviceView<const T> a, Bidiagonal<Real<T>> b,
                      BothSides<DeviceView<T>> tiles, DeviceView<T> work) {
  namespace own = bidiagonal_chasing;
  using N = Number<T>;
  N* const band = to_matrix(work).data;
  const own::Job<N> job{to_matrix(a),
                        narrow(width),
                        {b.d.data(), b.e.data()},
                        {to_matrix(tiles.q), to_matrix(tiles.p)},
                        band,
                        band + own::band_entries(a.rows())};
  const Index steps_at_once = ceil_div(a.rows(), 2 * kBand - 1);
  launch_grid<own::bidiagonal_chase_kernel<N>>(
      "bidiagonal chase", stream, {steps_at_once, own::kThreads, sizeof(own::Memory<N>)}, job);
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template void bidiagonal_chase(Stream&, Index, DeviceView<const T>, Bidiagonal<Real<T>>, \
                                 BothSides<DeviceView<T>>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
