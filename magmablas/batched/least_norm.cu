// The product with Q, where a warp takes a column, and the adjoint, where a thread takes an entry.
#include "magmablas/batched/least_norm.hpp"
#include "magmablas/batched/members.cuh"
#include "magmablas/batched/reflect_shrunk.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kColumnsOfBlock = 4;
constexpr int kAdjointThreads = 128;

template <class N>
__global__ void __launch_bounds__(kColumnsOfBlock* kWarpSize)
    multiply_by_q_kernel(Batch<const N> factors, Batch<const N> taus, Batch<N> batch, int strips) {
  await_previous_kernel();
  const BlockPosition own(strips);
  const Range cols =
      Range{0, batch.cols()}.piece(Index{own.part} * kColumnsOfBlock, kColumnsOfBlock);
  reflect_shrunk<N, Op::none>(member_of(factors, own.member), member_of(taus, own.member),
                              member_of(batch.cols(cols), own.member));
}

template <class N>
__global__ void __launch_bounds__(kAdjointThreads)
    adjoint_kernel(Batch<const N> from, Batch<N> to) {
  await_previous_kernel();
  const Index entry = Index{blockIdx.x} * kAdjointThreads + threadIdx.x;
  const Index column = entry / to.rows();
  const Index member = column / to.cols();
  if (member >= to.count()) return;
  const Index row = entry - column * to.rows();
  const Index col = column - member * to.cols();
  member_of(to, member)(row, col) = conjugated(member_of(from, member)(col, row));
}

}  // namespace

template <Scalar T>
void multiply_by_q(Stream& stream, Batch<const T> qr, Batch<const T> tau, Batch<T> c) {
  const Index strips = ceil_div(c.cols(), kColumnsOfBlock);
  launch_batch<multiply_by_q_kernel<Number<T>>>(
      "batched product with Q", stream,
      {strips * c.count(), std::min(c.cols(), kColumnsOfBlock) * kWarpSize}, to_numbers(qr),
      to_numbers(tau), to_numbers(c), narrow(strips));
}

template <Scalar T>
void copy_adjoint(Stream& stream, Batch<const T> from, Batch<T> to) {
  const Index entries = Index{to.rows()} * to.cols() * to.count();
  launch_batch<adjoint_kernel<Number<T>>>("batched adjoint", stream,
                                          {ceil_div(entries, kAdjointThreads), kAdjointThreads},
                                          to_numbers(from), to_numbers(to));
}

#define TEPHRA_INSTANTIATE(T)                                                     \
  template void multiply_by_q(Stream&, Batch<const T>, Batch<const T>, Batch<T>); \
  template void copy_adjoint(Stream&, Batch<const T>, Batch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
