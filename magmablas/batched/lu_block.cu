// LU of a member that fits the shared memory of one block, with a thread for each row.
#include "magmablas/batched/lu_steps.cuh"
#include "magmablas/batched/teams.cuh"

namespace tephra::magmablas::batched {
namespace {

template <class N>
TEPHRA_DEVICE void factor_resident(const Batch<N>& batch, const Pivots& pivots,
                                   const BatchReport& report, unsigned member) {
  const Resident<N> whole = Resident<N>::of(batch);
  BatchInt* const own_pivots = pivots.empty() ? nullptr : member_of(pivots, member).data;
  whole.load(member_of(batch, member));
  const int failure = factor_lu_resident(whole, *whole.template following<LuStepState<N>>(),
                                         own_pivots, report.origin);
  whole.store(member_of(batch, member));
  if (threadIdx.x == 0) report.note(member, counted_from_one(failure));
}

template <class N>
__global__ void __launch_bounds__(kMaxResidentRows, sizeof(N) <= 8 ? 2 : 1)
    lu_block_kernel(Batch<N> batch, Pivots pivots, BatchReport report) {
  factor_resident(batch, pivots, report, blockIdx.x);
}

template <class N>
__global__ void __launch_bounds__(kMaxResidentRows, sizeof(N) <= 8 ? 2 : 1)
    varying_lu_block_kernel(SizeClass taken, VaryingBatch<N> members,
                            VaryingBatch<BatchInt> all_pivots, BatchReport report) {
  for_each_in_class(taken, members, [&](unsigned member) {
    factor_resident<N>(alone(members, member), alone(all_pivots, member), report, member);
  });
}

template <class N>
Shape lu_block_shape(Index count, int rows, int cols) {
  const int warps = narrow(ceil_div(rows, kWarpSize));
  return {count, warps * kWarpSize, resident_bytes<N>(rows, cols) + LuStepState<N>::bytes(warps)};
}

}  // namespace

template <Scalar T>
void lu_in_block(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report) {
  using N = Number<T>;
  launch_batch<lu_block_kernel<N>>("batched LU", stream,
                                   lu_block_shape<N>(a.count(), a.rows(), a.cols()), to_numbers(a),
                                   pivots, report);
}

template <Scalar T>
void varying_lu_in_block(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                         VaryingBatch<BatchInt> pivots, BatchReport report) {
  using N = Number<T>;
  const Shape one = lu_block_shape<N>(1, narrow(std::min(a.rows(), taken.most)),
                                      narrow(std::min(a.cols(), taken.most)));
  launch_batch<varying_lu_block_kernel<N>>(
      "vbatched LU", stream, team_shape(stream, a.count(), 1, one.threads, one.shared_bytes), taken,
      to_numbers(a), pivots, report);
}

#define TEPHRA_INSTANTIATE(T)                                                                    \
  template void lu_in_block(Stream&, Batch<T>, Pivots, BatchReport);                             \
  template void varying_lu_in_block(Stream&, SizeClass, VaryingBatch<T>, VaryingBatch<BatchInt>, \
                                    BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
