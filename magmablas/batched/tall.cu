// LU and QR of panels that are too tall for shared memory: a block works on a member in place, a
// column at a time. At most kTile columns.
#include "magmablas/batched/elimination.cuh"
#include "magmablas/batched/teams.cuh"
#include "magmablas/device/unblocked_qr.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kAtOnce = 8;  // entries that a thread loads together

template <class N>
struct SharedState {
  PivotKey keys[kWarps];
  N pivot_row[kTile<N>];
};

// Threads take rows, and a column costs two barriers.
template <class N>
TEPHRA_DEVICE void factor_lu_tall(const Batch<N>& batch, const Pivots& pivots,
                                  const BatchReport& report, unsigned member) {
  SharedState<N>& shared = *shared_memory<SharedState<N>>();
  const Matrix<N> a = member_of(batch, member);
  const bool pivoting = !pivots.empty();
  int failure = 0;
  for (int col = 0; col < min(batch.rows(), batch.cols()); ++col) {
    PivotKey best;
    for (Index row = col + threadIdx.x; row < (pivoting ? a.rows : col + 1); row += kThreads) {
      const PivotKey key = make_pivot_key(a(row, col), static_cast<int>(row), true);
      best = key.beats(best) ? key : best;
    }
    if (lane_index() == warp_argmax(best)) shared.keys[warp_index()] = best;
    __syncthreads();
    const PivotKey pivot =
        shared.keys[warp_argmax(lane_index() < kWarps ? shared.keys[lane_index()] : PivotKey{})];
    if (failure == 0 && is_unusable<N>(pivot)) failure = col + 1;
    if (pivoting && threadIdx.x == 0) {
      member_of(pivots, member)(col) = report.origin + pivot.position + 1;
    }
    if (threadIdx.x < a.cols) {
      const N entry = a(pivot.position, threadIdx.x);
      a(pivot.position, threadIdx.x) = a(col, threadIdx.x);
      a(col, threadIdx.x) = shared.pivot_row[threadIdx.x] = entry;
    }
    __syncthreads();
    const Divisor<N> divisor = make_divisor(shared.pivot_row[col]);
    // The next column's search reads only what its own thread wrote.
    for (Index row = col + 1 + threadIdx.x; row < a.rows; row += kThreads) {
      const N factor = a(row, col) = divisor.divide(a(row, col));
      for (int left = col + 1; left < a.cols; left += kAtOnce) {
        const int count = batch.cols() - left;
        N x[kAtOnce];
        load_line(x, &a(row, left), a.ld, count);
#pragma unroll
        for (int k = 0; k < kAtOnce; ++k) {
          if (k < count) x[k] = multiply_add(-factor, shared.pivot_row[left + k], x[k]);
        }
        store_line(x, &a(row, left), a.ld, count);
      }
    }
  }
  if (threadIdx.x == 0) report.note(member, failure);
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    lu_tall_kernel(Batch<N> batch, Pivots pivots, BatchReport report) {
  factor_lu_tall(batch, pivots, report, blockIdx.x);
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    varying_lu_tall_kernel(SizeClass taken, VaryingBatch<N> batch, VaryingBatch<BatchInt> pivots,
                           BatchReport report) {
  for_each_in_class(taken, batch, [&](unsigned member) {
    factor_lu_tall(alone(batch, member), alone(pivots, member), report, member);
  });
}

// Warps take columns.
template <class N>
__global__ void __launch_bounds__(kThreads)
    qr_tall_kernel(Batch<N> batch, Batch<N> taus, BatchReport report) {
  const int failure = unblocked_qr<kAtOnce, Threads::block>(
      Stacked<N>{member_of(batch, blockIdx.x)}, member_of(taus, blockIdx.x).data);
  if (threadIdx.x == 0) report.note(blockIdx.x, failure);
}

}  // namespace

template <Scalar T>
void lu_in_place(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report) {
  using N = Number<T>;
  launch_batch<lu_tall_kernel<N>>("batched LU", stream,
                                  {a.count(), kThreads, sizeof(SharedState<N>)}, to_numbers(a),
                                  pivots, report);
}

template <Scalar T>
void varying_lu_in_place(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                         VaryingBatch<BatchInt> pivots, BatchReport report) {
  using N = Number<T>;
  launch_batch<varying_lu_tall_kernel<N>>(
      "vbatched LU", stream, team_shape(stream, a.count(), 1, kThreads, sizeof(SharedState<N>)),
      taken, to_numbers(a), pivots, report);
}

template <Scalar T>
void qr_in_place(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report) {
  launch_batch<qr_tall_kernel<Number<T>>>("batched QR", stream, {a.count(), kThreads},
                                          to_numbers(a), to_numbers(tau), report);
}

#define TEPHRA_INSTANTIATE(T)                                                                    \
  template void lu_in_place(Stream&, Batch<T>, Pivots, BatchReport);                             \
  template void varying_lu_in_place(Stream&, SizeClass, VaryingBatch<T>, VaryingBatch<BatchInt>, \
                                    BatchReport);                                                \
  template void qr_in_place(Stream&, Batch<T>, Batch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
