// Z <- Q Z, for the reflectors of bulge chasing. A pass applies one or two sets of 32 sweeps, from
// the last set back, by sliding a window down the columns. A block takes one pass over a strip of
// columns, and follows a few rows behind the block that has the pass before. So a few columns keep
// the card as busy as many do.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/eigen/chase_window.cuh"
#include "magmablas/eigen/eigen.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kStripWarps = 4;
constexpr int kStripThreads = kStripWarps * kWarpSize;
constexpr int kReportInterval = 4;  // steps, since each report waits for the stores before it

// As many as the registers hold. Each pass reads and writes Z once.
template <class N>
constexpr int kPassSets = kIsComplex<N> ? 1 : 2;

// Completes the triangles T, whose diagonals are there. A warp takes a tile, and a lane one vector.
template <class N>
__global__ void __launch_bounds__(kWarpSize) chase_triangles_kernel(Matrix<N> tiles) {
  N(*const v)[kBand + 1] = shared_memory<N[kBand + 1]>();
  N* const tile = &tiles(0, blockIdx.x);
  const int own = threadIdx.x;
  const int row = own % kGroup;
  const int first = own - row;
#pragma unroll 8
  for (int j = 0; j < kBand; ++j) v[j][own] = tile[j * kBand + own];
  const N tau = tile[ChaseTiles::tau_at(own)];
  __syncwarp();
  N gram[kGroup] = {};  // of the vectors before this one in its group, with this one
#pragma unroll
  for (int j = 0; j < kGroup - 1; ++j) {
#pragma unroll 4
    for (int i = 0; j < row && i < kBand - (row - j); ++i) {
      gram[j] = multiply_add(conjugated(v[first + j][i + row - j]), v[own][i], gram[j]);
    }
  }
  N t[kGroup];
#pragma unroll
  for (int j = 0; j < kGroup; ++j) {
    N sum{};
#pragma unroll
    for (int k = 0; k < j; ++k) sum = multiply_add(t[k], from_lane(gram[k], first + j), sum);
    sum = -from_lane(tau, first + j) * sum;
    t[j] = j == row ? tau : sum;
    if (j > row) tile[ChaseTiles::kTriangles + (first + j) * kGroup + row] = sum;
  }
}

template <class N>
struct PassJob {
  Matrix<N> tiles;
  Matrix<N> z;
  int strips;
  int passes;
  unsigned* tickets;   // blocks take their work in the order in which they start
  unsigned* progress;  // for each pass and warp: the chunks before this one are stored
};

template <class N>
struct PassMemory {
  SharedReflectors<N> stages[2][kPassSets<N>];
  int ticket;
};

template <class N, bool Mma>
class Pass {
 public:
  TEPHRA_DEVICE Pass(const PassJob<N>& job, PassMemory<N>& shared)
      : job_(job),
        shared_(shared),
        layout_(job.z.rows),
        first_set_((job.passes - 1 - shared.ticket / job.strips) * kSets),
        col_(shared.ticket % job.strips * kStripWarps * kWindowCols + warp_index() * kWindowCols +
             lane_index() / 4),
        progress_(job.progress + Index{shared.ticket} * kStripWarps + warp_index()),
        ready_(first_set_ + kSets) {}

  TEPHRA_DEVICE void run() {
    Window window;
    fetch(0);
#pragma unroll 1
    for (int step = -kSets; first_set_ + step < layout_.steps; ++step) {
      const int top = first_set_ + step;
      window.slide();
      load(top + kSets, window);
      if (step < 0) continue;
      await_copies<0>();
      __syncthreads();
      fetch(step + 1);
#pragma unroll
      for (int set = kSets - 1; set >= 0; --set) {
        if (top + set < layout_.steps) window.reflect(set, shared_.stages[step % 2][set]);
      }
      if (step % kReportInterval == 1) report(top);
      for_each_pair(top,
                    [&](Pair<N>& stored, int tile, int col) { stored = window.top(tile, col); });
    }
    report(layout_.steps);
  }

 private:
  static constexpr int kSets = kPassSets<N>;
  using Window = ChaseWindow<N, kSets + 1, Mma>;

  TEPHRA_DEVICE void fetch(int step) const {
#pragma unroll
    for (int set = 0; set < kSets; ++set) {
      if (first_set_ + set + step >= layout_.steps) continue;
      const N* const tile = &job_.tiles(0, layout_.tile(first_set_ + set, step));
      SharedReflectors<N>& stage = shared_.stages[step % 2][set];
#pragma unroll
      for (int j = 0; j < kBand; j += kStripWarps) {
        const int own = j + warp_index();
        copy_async<sizeof(N)>(&stage.v(own + lane_index(), own), tile + j * kBand + threadIdx.x,
                              sizeof(N));
      }
      constexpr int kPack = 16 / sizeof(N);
      for (int i = threadIdx.x * kPack; i < kBand * kGroup; i += kStripThreads * kPack) {
        copy_async<16>(&stage.triangles[i], tile + ChaseTiles::kTriangles + i, 16);
      }
    }
    commit_copies();
  }

  template <class Visit>
  TEPHRA_DEVICE void for_each_pair(int chunk, Visit visit) const {
#pragma unroll
    for (int col = 0; col < 2; ++col) {
      if (col_ + 8 * col >= job_.z.cols) continue;
      N* const first = &job_.z(chunk * kBand + lane_index() % 4 * 2, col_ + 8 * col);
#pragma unroll
      for (int tile = 0; tile < Window::kChunkTiles; ++tile) {
        visit(reinterpret_cast<Pair<N>&>(first[tile * kGroup]), tile, col);
      }
    }
  }

  TEPHRA_DEVICE void load(int chunk, Window& window) {
    if (chunk >= layout_.steps) return;
    while (chunk >= ready_) {
      ready_ = max(ready_, static_cast<int>(load_acquire(progress_ - job_.strips * kStripWarps)));
    }
    for_each_pair(chunk, [&](const Pair<N>& stored, int tile, int col) {
      window.set_bottom(tile, col, stored);
      if (chunk + 1 < layout_.steps) prefetch_to_l2(&stored.first + kBand);
    });
  }

  TEPHRA_DEVICE void report(int chunks) const {
    __syncwarp();
    if (lane_index() == 0) store_release(progress_, chunks);
  }

  const PassJob<N>& job_;
  PassMemory<N>& shared_;
  ChaseTiles layout_;
  int first_set_;
  int col_;
  unsigned* progress_;
  int ready_;  // the chunks before this one are known to be done with
};

template <class N, bool Mma>
__global__ void __launch_bounds__(kStripThreads, 2)
    apply_chase_kernel(const __grid_constant__ PassJob<N> job) {
  PassMemory<N>& shared = *shared_memory<PassMemory<N>>();
  N* const entries = reinterpret_cast<N*>(shared.stages);
  for (unsigned i = threadIdx.x; i < sizeof(shared.stages) / sizeof(N); i += kStripThreads) {
    entries[i] = N{};
  }
  if (threadIdx.x == 0) shared.ticket = static_cast<int>(atomicAdd(job.tickets, 1U));
  __syncthreads();
  Pass<N, Mma>(job, shared).run();
}

Index strips_of(Index cols) { return ceil_div(cols, kStripWarps * kWindowCols); }

}  // namespace

Index apply_chase_bytes(Index order, Index cols) {
  return (1 + ChaseTiles(order).steps * strips_of(cols) * kStripWarps) * sizeof(unsigned);
}

template <Scalar T>
void apply_chase(Stream& stream, DeviceView<T> tiles, DeviceView<T> z, Bytes work) {
  using N = Number<T>;
  auto* const counters = reinterpret_cast<unsigned*>(work.data());
  const PassJob<N> job{to_matrix(tiles),
                       to_matrix(z),
                       narrow(strips_of(z.cols())),
                       narrow(ceil_div(ChaseTiles(z.rows()).steps, kPassSets<N>)),
                       counters,
                       counters + 1};
  const Shape shape{Index{job.strips} * job.passes, kStripThreads, sizeof(PassMemory<N>),
                    SyncScope::none, false};
  stream.clear(work.data(), work.rows());
  if (!stream.card().has_fast_double_mma()) {
    return launch<apply_chase_kernel<N, false>>("apply_chase", stream, shape, job);
  }
  launch<chase_triangles_kernel<N>>(
      "chase_triangles", stream,
      {tiles.cols(), kWarpSize, kBand * (kBand + 1) * sizeof(N), SyncScope::none, false},
      job.tiles);
  launch<apply_chase_kernel<N, true>>("apply_chase", stream, shape, job);
}

#define TEPHRA_INSTANTIATE(T) \
  template void apply_chase(Stream&, DeviceView<T>, DeviceView<T>, Bytes);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
