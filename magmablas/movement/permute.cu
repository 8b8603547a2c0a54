// Row swaps, composed into permutations so that no move waits for another. A plan holds at most
// kMaxSwaps of them.
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/movement/movement.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kTraceThreads = 128;
constexpr int kTraceBatch = 1024;
constexpr int kMaxMoveThreads = 1024;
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
  const int thread = blockIdx.x * kTraceThreads + threadIdx.x;
  const int j = min(thread / 2, static_cast<int>(pivots.rows) - 1);
  const bool traces_pivot = thread % 2 == 1;
  const int row = traces_pivot ? pivots(j) - origin : j;
  const int source = undo_swaps(pivots, origin, {0, pivots.rows}, row);
  if (j != thread / 2) return;
  if (traces_pivot) moves(j, 1) = row;
  moves(j, traces_pivot ? 2 : 0) = source;
}

// A block takes a column at a time: it gathers the moved entries, then writes them. Each touches a
// whole sector, so few columns are under way at once, and stay in the L2 cache in between.
template <class N>
__global__ void __launch_bounds__(kMaxMoveThreads)
    move_kernel(Matrix<const int> moves, Matrix<N> a) {
  constexpr int kEach = kMaxSwaps / kMaxMoveThreads;
  await_previous_kernel();
  const int count = static_cast<int>(moves.rows);
  int sources[kEach][2];
  int targets[kEach][2];  // -1 for none
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const int j = i * kMaxMoveThreads + threadIdx.x;
    const int row = min(j, count - 1);
    sources[i][0] = moves(row, 0);
    sources[i][1] = moves(row, 2);
    targets[i][0] = j < count ? j : -1;
    targets[i][1] = j < count && moves(row, 1) >= count ? moves(row, 1) : -1;
  }
  for (Index col = blockIdx.x; col < a.cols; col += gridDim.x) {
    N* column = &a(0, col);
    N values[kEach][2];
#pragma unroll
    for (int i = 0; i < 2 * kEach; ++i) {
      if (targets[i / 2][i % 2] >= 0) values[i / 2][i % 2] = column[sources[i / 2][i % 2]];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 2 * kEach; ++i) {
      if (targets[i / 2][i % 2] >= 0) column[targets[i / 2][i % 2]] = values[i / 2][i % 2];
    }
  }
}

// A thread traces a row back from the end, and notes where it was when each panel was finished.
// Swaps past a block's last row cannot have moved its rows.
__global__ void __launch_bounds__(kTraceThreads)
    trace_kernel(Matrix<const int> pivots, Matrix<const int> ends, Matrix<int> sources) {
  await_previous_kernel();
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

// to[i] <- read(i) by a whole block, with several loads in flight in each thread.
template <class N, class Read>
TEPHRA_DEVICE void move_entries(N* to, int count, Read read) {
  constexpr int kBatch = 4;
#pragma unroll 1
  for (int first = threadIdx.x; first < count; first += kBatch * kGatherThreads) {
    N values[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) values[i] = read(min(first + i * kGatherThreads, count - 1));
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (first + i * kGatherThreads < count) to[first + i * kGatherThreads] = values[i];
    }
  }
}

// A block permutes a column at a time through shared memory or, if the rows do not fit in
// `shared_rows`, through its own column of `scratch`.
template <class N>
__global__ void __launch_bounds__(kGatherThreads)
    gather_kernel(Matrix<const int> ends, Matrix<const int> sources, Matrix<N> a, Matrix<N> scratch,
                  Index shared_rows) {
  await_previous_kernel();
  const Index first_column = ends(ends.rows - 1, 1) - a.cols;
  int p = 0;
  for (Index col = blockIdx.x; col < a.cols; col += gridDim.x) {
    while (ends(p, 1) <= first_column + col) ++p;
    const int top = ends(p);
    const int height = static_cast<int>(a.rows) - top;
    N* column = &a(top, col);
    const int* source = &sources(top, p);
    const auto permute_through = [&](N* copy) {
      move_entries(copy, height, [&](int i) { return column[i]; });
      __syncthreads();
      move_entries(column, height, [&](int i) { return copy[source[i] - top]; });
      __syncthreads();
    };
    if (height <= shared_rows) {
      permute_through(shared_memory<N>());
    } else {
      permute_through(&scratch(0, blockIdx.x));
    }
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
  const Index threads = std::min<Index>(round_up(moves.rows(), kWarpSize), kMaxMoveThreads);
  const Index blocks = std::min(a.cols(), stream.card().multiprocessors * ceil_div(512, threads));
  launch<move_kernel<Number<T>>>("permute_rows", stream, {blocks, static_cast<int>(threads)},
                                 to_matrix(moves), to_matrix(a));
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
