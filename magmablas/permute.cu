// Row swaps, composed into permutations so that no move waits for another.
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/kernels.hpp"
#include "magmablas/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kTraceThreads = 128;
constexpr int kTraceBatch = 1024;
constexpr int kMoveThreads = 256;
constexpr int kGatherThreads = 1024;

// The row that ends at `row` after the swaps in `range`. The whole block calls it.
TEPHRA_DEVICE int undo_swaps(Matrix<const int> pivots, int origin, Range range, int row) {
  int* batch = shared_memory<int>();
  for (int end = static_cast<int>(range.end); end > range.begin; end -= kTraceBatch) {
    const int begin = max(end - kTraceBatch, static_cast<int>(range.begin));
    __syncthreads();
    for (int j = begin + threadIdx.x; j < end; j += kTraceThreads) {
      batch[j - begin] = pivots(j) - origin;
    }
    __syncthreads();
#pragma unroll 16
    for (int j = end - 1; j >= begin; --j) {
      const int pivot = batch[j - begin];
      row = row == j ? pivot : (row == pivot ? j : row);
    }
  }
  return row;
}

// Two threads for each pivot trace its two rows back through all the swaps.
__global__ void __launch_bounds__(kTraceThreads)
    plan_kernel(Matrix<const int> pivots, int origin, Matrix<int> moves) {
  await_previous_kernel();
  admit_next_kernel();
  const int thread = blockIdx.x * kTraceThreads + threadIdx.x;
  const int j = min(thread / 2, static_cast<int>(pivots.rows) - 1);
  const bool traces_pivot = thread % 2 == 1;
  const int row = traces_pivot ? pivots(j) - origin : j;
  const int source = undo_swaps(pivots, origin, {0, pivots.rows}, row);
  if (j != thread / 2) return;
  if (traces_pivot) moves(j, 1) = row;
  moves(j, traces_pivot ? 2 : 0) = source;
}

// A block gathers all the moved entries of `width` columns into shared memory, then writes them.
template <class N>
__global__ void __launch_bounds__(kMoveThreads)
    move_kernel(Matrix<const int> moves, Matrix<N> a, int width) {
  await_previous_kernel();
  admit_next_kernel();
  N* staged = shared_memory<N>();
  const int count = static_cast<int>(moves.rows);
  const Index first = Index{blockIdx.x} * width;
  const int cols = static_cast<int>(min(Index{width}, a.cols - first));
  for (int j = threadIdx.x; j < count; j += kMoveThreads) {
    const int to_top = moves(j, 0);
    const int to_pivot = moves(j, 2);
    for (int c = 0; c < cols; ++c) {
      copy_async<sizeof(N)>(&staged[2 * c * count + j], &a(to_top, first + c), sizeof(N));
      copy_async<sizeof(N)>(&staged[(2 * c + 1) * count + j], &a(to_pivot, first + c), sizeof(N));
    }
  }
  commit_copies();
  await_copies<0>();
  __syncthreads();
  for (int j = threadIdx.x; j < count; j += kMoveThreads) {
    const int pivot = moves(j, 1);
    for (int c = 0; c < cols; ++c) {
      a(j, first + c) = staged[2 * c * count + j];
      if (pivot >= count) a(pivot, first + c) = staged[(2 * c + 1) * count + j];
    }
  }
}

// A thread traces a row back from the end, and notes where it was when each panel was finished.
// Swaps past a block's last row cannot have moved its rows.
__global__ void __launch_bounds__(kTraceThreads)
    trace_kernel(Matrix<const int> pivots, Matrix<const int> ends, Matrix<int> sources) {
  await_previous_kernel();
  admit_next_kernel();
  const Index row = Index{blockIdx.x} * kTraceThreads + threadIdx.x;
  Index undone = min(pivots.rows, (Index{blockIdx.x} + 1) * kTraceThreads);
  int source = static_cast<int>(min(row, sources.rows - 1));
  for (Index p = ends.rows - 1; p >= 0; --p) {
    const Index end = ends(p);
    source = undo_swaps(pivots, 0, {end, undone}, source);
    undone = min(undone, end);
    if (row < sources.rows) sources(row, p) = source;
  }
}

// A block permutes a column at a time through shared memory or, if the rows do not fit in
// `shared_rows`, through its own column of `scratch`.
template <class N>
__global__ void __launch_bounds__(kGatherThreads)
    gather_kernel(Matrix<const int> ends, Matrix<const int> sources, Matrix<N> a, Matrix<N> scratch,
                  Index shared_rows) {
  await_previous_kernel();
  admit_next_kernel();
  const Index first_column = ends(ends.rows - 1) - a.cols;
  int p = 0;
  for (Index col = blockIdx.x; col < a.cols; col += gridDim.x) {
    while (ends(p) <= first_column + col) ++p;
    const Index top = ends(p);
    const Index height = a.rows - top;
    N* __restrict__ copy = height <= shared_rows ? shared_memory<N>() : &scratch(0, blockIdx.x);
    N* __restrict__ column = &a(top, col);
    const int* __restrict__ source = &sources(top, p);
#pragma unroll 8
    for (Index i = threadIdx.x; i < height; i += kGatherThreads) copy[i] = column[i];
    __syncthreads();
#pragma unroll 8
    for (Index i = threadIdx.x; i < height; i += kGatherThreads) column[i] = copy[source[i] - top];
    __syncthreads();
  }
}

constexpr std::size_t kTraceBytes = kTraceBatch * sizeof(int);

}  // namespace

void plan_swaps(Stream& stream, IntsIn pivots, Index origin, IntsOut moves) {
  launch<plan_kernel>("plan_swaps", stream,
                      {ceil_div(2 * pivots.rows(), kTraceThreads), kTraceThreads, kTraceBytes},
                      to_matrix(pivots), static_cast<int>(origin), to_matrix(moves));
}

template <Scalar T>
void permute_rows(Stream& stream, IntsIn moves, DeviceView<T> a) {
  constexpr Index kBlockBytes = 24 << 10;
  const Index column_bytes = 2 * moves.rows() * sizeof(T);
  const Index to_fill_card = ceil_div(a.cols(), stream.card().multiprocessors);
  const Index width = std::clamp<Index>(kBlockBytes / column_bytes, 1, to_fill_card);
  launch<move_kernel<Number<T>>>(
      "permute_rows", stream,
      {ceil_div(a.cols(), width), kMoveThreads, static_cast<std::size_t>(width * column_bytes)},
      to_matrix(moves), to_matrix(a), static_cast<int>(width));
}

template <Scalar T>
void apply_later_swaps(Stream& stream, IntsIn pivots, IntsIn ends, DeviceView<T> a, IntsOut sources,
                       DeviceView<T> scratch) {
  launch<trace_kernel>("trace_swaps", stream,
                       {ceil_div(a.rows(), kTraceThreads), kTraceThreads, kTraceBytes},
                       to_matrix(pivots), to_matrix(ends), to_matrix(sources));
  const Index shared_rows = std::min<Index>(a.rows(), stream.card().shared_bytes / sizeof(T));
  const Index blocks = shared_rows < a.rows() ? scratch.cols() : a.cols();
  launch<gather_kernel<Number<T>>>(
      "apply_later_swaps", stream, {blocks, kGatherThreads, shared_rows * sizeof(T)},
      to_matrix(ends), to_matrix(IntsIn(sources)), to_matrix(a), to_matrix(scratch), shared_rows);
}

#define TEPHRA_INSTANTIATE(T)                                 \
  template void permute_rows(Stream&, IntsIn, DeviceView<T>); \
  template void apply_later_swaps(Stream&, IntsIn, IntsIn, DeviceView<T>, IntsOut, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
