// Triangular solves by true substitution, so that their accuracy is LAPACK's. The right-hand sides
// are cut into strips of 32, and a strip goes to a block or, if there are many, to a warp. The
// triangle's order is at most max_substitution_order.
#include "magmablas/blas/trsm_pipeline.cuh"
#include "magmablas/device/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kMaxWarps = 8;
constexpr int kSweepTiles = 4;

// For few strips. A block takes a strip, and a warp one tile of it.
template <class N>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize) pipeline_kernel(LowerSystem<N> system) {
  await_previous_kernel();
  solve_pipelined(system, blockIdx.x);
}

template <class N>
struct SweepMemory {
  SharedTile<N> l[kSweepTiles * (kSweepTiles + 1) / 2];  // by rows
  Solution<N> solutions[kSchedulers][kSweepTiles - 1];   // the last takes the place of the first
};

// For many strips. A warp takes a whole strip, so that none waits for another.
template <class N>
__global__ void __launch_bounds__(kSchedulers* kWarpSize) sweep_kernel(LowerSystem<N> system) {
  await_previous_kernel();
  SweepMemory<N>& shared = *shared_memory<SweepMemory<N>>();
  const int tiles = static_cast<int>(ceil_div(system.l.rows, kTile<N>));
  for (int row = 0, at = 0; row < tiles; ++row) {
    for (int col = 0; col <= row; ++col) {
      shared.l[at++].template fetch<kSchedulers * kWarpSize>(system.l, row * kTile<N>,
                                                             col * kTile<N>, threadIdx.x);
    }
  }
  Unknowns<N> unknowns(system, Index{blockIdx.x} * kSchedulers + warp_index());
  unknowns.load(0);
  await_copies<0>();
  __syncthreads();
  Solution<N>* const solutions = shared.solutions[warp_index()];
  const SharedTile<N>* l = shared.l;
#pragma unroll 1
  for (int row = 0; row < tiles; ++row) {
    const N scale = system.diagonal_reciprocal(row * kTile<N> + lane_index());
    unknowns.begin();
#pragma unroll 1
    for (int col = 0; col < row; ++col) unknowns.subtract(*l++, solutions[col]);
    Solution<N>& solution = solutions[row % (kSweepTiles - 1)];
    __syncwarp();
    unknowns.write(solution);
    unknowns.load(row + 1);
    solve_in_place(system, row, *l++, scale, solution);
    __syncwarp();
    unknowns.store(row, solution);
  }
}

template <class N>
bool sweeps(const Capabilities& card, Index nrhs) {
  return nrhs > Index{2} * kStripWidth * card.multiprocessors &&
         sizeof(SweepMemory<N>) <= static_cast<std::size_t>(card.shared_bytes);
}

}  // namespace

template <Scalar T>
Index max_substitution_order(const Capabilities& card, Index nrhs) {
  if (nrhs <= kFewRhs) return kMaxVectorOrder<Number<T>>;
  if (sweeps<Number<T>>(card, nrhs)) return kSweepTiles * kTile<Number<T>>;
  // Once the card is full, two smaller blocks keep a multiprocessor busier than one.
  int warps = nrhs > Index{kStripWidth} * card.multiprocessors ? kMaxWarps / 2 : kMaxWarps;
  while (pipeline_bytes<Number<T>>(warps) > static_cast<std::size_t>(card.shared_bytes)) warps /= 2;
  return warps * kTile<Number<T>>;
}

template <Scalar T>
void substitute(Stream& stream, const Substitution<T>& problem) {
  using N = Number<T>;
  const LowerSystem<N> system =
      to_lower_system(problem.side, problem.uplo, problem.op, problem.diag, to_matrix(problem.a),
                      to_matrix(problem.b), to_matrix(problem.tau));
  if (system.b.cols <= kFewRhs && system.l.rows > 2 * kTile<N>) {
    return substitute_vectors(stream, system);
  }
  const Index strips = ceil_div(system.b.cols, kStripWidth);
  if (sweeps<N>(stream.card(), system.b.cols)) {
    return launch<sweep_kernel<N>>(
        "trsm", stream,
        {ceil_div(strips, kSchedulers), kSchedulers * kWarpSize, sizeof(SweepMemory<N>)}, system);
  }
  const int warps = static_cast<int>(ceil_div(system.l.rows, kTile<N>));
  launch<pipeline_kernel<N>>("trsm", stream, {strips, warps * kWarpSize, pipeline_bytes<N>(warps)},
                             system);
}

#define TEPHRA_INSTANTIATE(T)                                           \
  template Index max_substitution_order<T>(const Capabilities&, Index); \
  template void substitute(Stream&, const Substitution<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
