// A panel of the reduction to Hessenberg form, in one cooperative launch of any number of blocks.
//
// The reflectors so far make Q = I - U V', and the matrix is Q' (A - Y V'), where Y = A U and A
// stays as it was. Each column has three phases, each of which ends at a barrier of the grid:
//   1. Blocks take strips of the line b - V U' b, whose squares they sum.
//   2. The reflector v of the line joins V. Blocks take tiles of A v and of s = V' v.
//   3. Blocks take strips of tau (v - U s), which joins U, and of tau (A v - Y s), which joins Y.
//      They go on to the next column b of A - Y V', and to their shares of U' b.
// In a strip, a lane takes a row, and the warps deal out the columns of the factors.
#include "magmablas/device/line_reflector.cuh"
#include "magmablas/nonsymmetric/nonsymmetric.hpp"

namespace tephra::magmablas {
namespace hessenberg_panels {

using namespace line_reflectors;

constexpr int kOwnColumns = kBand / kWarps;
static_assert(kMostParts <= kWarpSize);

template <class N>
struct Job {
  Matrix<N> a;
  Matrix<N> v;
  Matrix<N> u;
  Matrix<N> y;
  N* tau;
  Squares<RealOf<N>>* squares;  // of each block
  N* shares;                    // of each entry of U' b, kMaxGridBlocks apart
  N* overlaps;                  // the parts of s
  N* line;
  N* products;  // the parts of A v
};

template <class N>
struct Memory {
  WarpSums<N> sums[3];
  Squares<RealOf<N>> slots[kWarps];
};

TEPHRA_DEVICE int own_column(int i) { return warp_index() + i * kWarps; }

// Returns this thread's share of the squares under the subdiagonal.
template <class N>
TEPHRA_DEVICE auto reflect_line(const Job<N>& job, Memory<N>& shared, int step) {
  N weights[kOwnColumns] = {};
#pragma unroll
  for (int i = 0; i < kOwnColumns; ++i) {
    if (own_column(i) < step)
      weights[i] = reduce_blocks(job.shares + own_column(i) * kMaxGridBlocks, Sum{});
  }
  auto squares = Squares<RealOf<N>>::of(N{});
  for (Index from = Index{blockIdx.x} * kStrip; from < job.a.rows; from += gridDim.x * kStrip) {
    const Index row = from + lane_index();
    const bool is_inside = row < job.a.rows;
    N sum{};
    if (is_inside && warp_index() == 0) sum = step == 0 ? job.a(row, 0) : job.line[row];
#pragma unroll
    for (int i = 0; i < kOwnColumns; ++i) {
      if (is_inside && own_column(i) < step)
        sum = multiply_add(-job.v(row, own_column(i)), weights[i], sum);
    }
    shared.sums[0][warp_index()][lane_index()] = sum;
    __syncthreads();
    if (is_inside && warp_index() == 0) {
      job.line[row] = sum = total(shared.sums[0]);
      if (row > step) squares = squares + Squares<RealOf<N>>::of(sum);
    }
    __syncthreads();
  }
  return squares;
}

template <class N>
TEPHRA_DEVICE void store_column(const Job<N>& job, const LineReflector<N>& v, int step) {
  for (Index row = Index{blockIdx.x} * kThreads + threadIdx.x; row < job.a.rows;
       row += Index{gridDim.x} * kThreads) {
    const N entry = job.v(row, step) = row < step ? N{} : v(row - step);
    job.a(row, step) = row < step ? job.line[row] : (row == step ? from_real<N>(v.beta()) : entry);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) job.tau[step] = v.tau();
}

template <class N>
TEPHRA_DEVICE void extend_factors(const Job<N>& job, Memory<N>& shared, int step, N tau,
                                  int parts) {
  N overlap[kOwnColumns] = {};
  N head[kOwnColumns] = {};  // the adjoint of V's row for the next column
  N share[kOwnColumns] = {};
#pragma unroll
  for (int i = 0; i < kOwnColumns; ++i) {
    if (own_column(i) >= step) continue;
    const int part = lane_index();
    overlap[i] =
        warp_reduce(part < parts ? job.overlaps[part * kMostSteps + own_column(i)] : N{}, Sum{});
    head[i] = conjugated(job.v(step, own_column(i)));
  }
  const Index rows = job.a.rows;
  for (Index from = Index{blockIdx.x} * kStrip; from < rows; from += gridDim.x * kStrip) {
    const Index row = std::min(from + lane_index(), rows - 1);
    N u = warp_index() == 0 ? job.v(row, step) : N{};
    N b = warp_index() == 0 ? job.a(row, step + 1) : N{};
    N y{};
    for (int part = warp_index(); part < parts; part += kWarps)
      y = y + job.products[part * rows + row];
    N own_u[kOwnColumns] = {};
#pragma unroll
    for (int i = 0; i < kOwnColumns; ++i) {
      if (own_column(i) >= step) continue;
      const N own_y = job.y(row, own_column(i));
      own_u[i] = job.u(row, own_column(i));
      u = multiply_add(-own_u[i], overlap[i], u);
      y = multiply_add(-own_y, overlap[i], y);
      b = multiply_add(-own_y, head[i], b);
    }
    shared.sums[0][warp_index()][lane_index()] = u;
    shared.sums[1][warp_index()][lane_index()] = y;
    shared.sums[2][warp_index()][lane_index()] = b;
    __syncthreads();
    u = tau * total(shared.sums[0]);
    y = tau * total(shared.sums[1]);
    b = total(shared.sums[2]) - y;
    __syncthreads();
    if (from + lane_index() >= rows) continue;
#pragma unroll
    for (int i = 0; i < kOwnColumns; ++i)
      share[i] = multiply_add(conjugated(own_column(i) == step ? u : own_u[i]), b, share[i]);
    if (warp_index() != 0) continue;
    job.u(row, step) = u;
    job.y(row, step) = y;
    job.line[row] = b;
  }
#pragma unroll
  for (int i = 0; i < kOwnColumns; ++i) {
    const N sum = warp_reduce(share[i], Sum{});
    if (lane_index() == 0) job.shares[own_column(i) * kMaxGridBlocks + blockIdx.x] = sum;
  }
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    hessenberg_panel_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  Memory<N>& shared = *shared_memory<Memory<N>>();
  const Index rows = job.a.rows;
  for (int step = 0; step < job.v.cols; ++step) {
    if (step > 0) sync_grid();
    const auto below =
        grid_reduce(reflect_line(job, shared, step), Sum{}, shared.slots, job.squares);
    const LineReflector<N> v(job.line + step, below);
    store_column(job, v, step);
    const int parts = v.template multiply<true>(
        job.a.block(0, step + 1, rows, rows - step), job.v.block(step, 0, rows - step, step),
        job.products, job.overlaps, shared.sums[0], step % 2 == 0);
    sync_grid();
    extend_factors(job, shared, step, v.tau(), parts);
  }
}

// Where the arrays start in the workspace. A Squares takes two entries at most.
constexpr Index kSharesAt = Index{2} * kMaxGridBlocks;
constexpr Index kOverlapsAt = kSharesAt + Index{kBand} * kMaxGridBlocks;
constexpr Index kLineAt = kOverlapsAt + Index{kMostSteps} * kMostParts;

}  // namespace hessenberg_panels

Index hessenberg_panel_work(Index rows) {
  return hessenberg_panels::kLineAt + rows * (1 + line_reflectors::most_parts(rows));
}

template <Scalar T>
void hessenberg_panel(Stream& stream, DeviceView<T> a, HessenbergFactors<T> factors,
                      DeviceView<T> tau, DeviceView<T> work) {
  namespace own = hessenberg_panels;
  using N = Number<T>;
  N* const start = to_matrix(work).data;
  const own::Job<N> job{to_matrix(a),           to_matrix(factors.v),
                        to_matrix(factors.u),   to_matrix(factors.y),
                        to_matrix(tau).data,    reinterpret_cast<own::Squares<Real<T>>*>(start),
                        start + own::kSharesAt, start + own::kOverlapsAt,
                        start + own::kLineAt,   start + own::kLineAt + a.rows()};
  const Index tiles = (ceil_div(a.rows(), own::kStrip) + 1) * own::most_parts(a.rows());
  launch_grid<own::hessenberg_panel_kernel<N>>("Hessenberg panel", stream,
                                               {tiles, own::kThreads, sizeof(own::Memory<N>)}, job);
}

#define TEPHRA_INSTANTIATE(T)                                                                 \
  template void hessenberg_panel(Stream&, DeviceView<T>, HessenbergFactors<T>, DeviceView<T>, \
                                 DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
