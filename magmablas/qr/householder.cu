// Householder QR of at most kTile columns held in registers, with one exchange for each column:
// its products with all columns give the norm, the update and a row of the Gram matrix at once.
//
// Worker warps hold the rows below the top square: kQrBlockRows in a block, and more in a cluster.
// One more warp in every block, the leader, holds its own copy of that square and turns the sums
// into the reflector. Columns are first scaled by powers of two, so that no square overflows; see
// reflector.cuh for the inputs that then need the fallback.
#include "magmablas/qr/householder.cuh"

#include "core/qr_limits.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/qr/fallback.cuh"
#include "magmablas/qr/householder_leader.cuh"
#include "magmablas/qr/householder_worker.cuh"

namespace tephra::magmablas {
namespace {

using namespace householder;

template <class N>
TEPHRA_DEVICE void narrow_to_own_chunk(Householder<N>& job) {
  const Index cols = job.below.cols;
  const Index index = blockIdx.x;
  const Range chunk = Range{0, job.below.rows}.piece(index * chunk_rows(cols), chunk_rows(cols));
  const Range top = chunk.piece(chunk.begin, cols);
  job.top = job.below.block(top.begin, 0, top.size(), cols);
  job.below = job.below.block(top.end, 0, chunk.end - top.end, cols);
  job.tau += index * cols;
  job.gram.data += index * cols;
  job.r.data += index * cols;
}

// By one block. The leader has overwritten the top square, and the workers have stored nothing.
template <class N>
TEPHRA_DEVICE void fall_back(SharedState<N>& shared) {
  const Householder<N>& job = shared.job;
  __syncthreads();
  for_each_entry(job.top,
                 [&](int row, int col) { job.top(row, col) = shared.original_top[row][col]; });
  factor_unblocked(job, shared.largest_change);
}

template <class N>
__global__ void __launch_bounds__((kMaxWorkers + 1) * kWarpSize, 1)
    householder_kernel(Householder<N> job) {
  SharedState<N>& shared = *shared_memory<SharedState<N>>();
  if (job.is_chunk()) narrow_to_own_chunk(job);
  const BlockGroup blocks =
      job.is_chunk() ? BlockGroup{1, 0}
                     : BlockGroup{static_cast<int>(gridDim.x), static_cast<int>(blockIdx.x)};
  if (blocks.size > 1) shared.of_blocks.begin_open();
  await_previous_kernel();
  if (job.is_chunk() && job.below.rows == 0) return keep_unfactored(job);
  const bool is_done = uniform_warp_index() < worker_count() ? Worker<N>(shared, blocks).run(job)
                                                             : Leader<N>(shared, blocks).run(job);
  if (blocks.size > 1) shared.of_blocks.finish_close();
  if (!is_done && blocks.rank == 0) fall_back(shared);
}

template <class N>
Shape shape_of(Index blocks, Index workers, SyncScope scope = SyncScope::none) {
  return {blocks, static_cast<int>(workers + 1) * kWarpSize, sizeof(SharedState<N>), scope};
}

}  // namespace

template <class N>
bool try_factor_stack(Stream& stream, const Householder<N>& job) {
  const int cluster_blocks = stream.card().cluster_blocks;
  if (job.below.rows > Index{kQrBlockRows} * cluster_blocks) return false;
  const Index workers = ceil_div(job.below.rows, kWorkerRows);
  // A warp for each scheduler is fastest.
  const Index blocks = std::min<Index>(ceil_div(workers, kSchedulers - 1), cluster_blocks);
  const Shape shape = workers <= kMaxWorkers
                          ? shape_of<N>(1, workers)
                          : shape_of<N>(blocks, ceil_div(workers, blocks), SyncScope::cluster);
  return try_launch<householder_kernel<N>>("qr_leaf", stream, shape, job);
}

template <class N>
void factor_chunks(Stream& stream, Matrix<N> top, Matrix<N> a, N* tau, Matrix<N> gram,
                   Matrix<N> r) {
  launch<householder_kernel<N>>("qr_leaf", stream,
                                shape_of<N>(ceil_div(a.rows, chunk_rows(a.cols)), kMaxWorkers),
                                Householder<N>{{}, a, tau, gram, {}, {}, r, top});
}

#define TEPHRA_INSTANTIATE(T)                                                            \
  template bool try_factor_stack(Stream&, const Householder<Number<T>>&);                \
  template void factor_chunks(Stream&, Matrix<Number<T>>, Matrix<Number<T>>, Number<T>*, \
                              Matrix<Number<T>>, Matrix<Number<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
