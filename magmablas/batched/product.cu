// C <- C - op(A) op(B) on each member of a batch, of any shape. A block takes one tile of a member,
// with the code of gemm_kernel.cuh.
#include "magmablas/batched/members.cuh"
#include "magmablas/blas/gemm_kernel.cuh"

namespace tephra::magmablas::batched {
namespace {

template <class N, bool TransposeA, bool TransposeB>
__global__ void __launch_bounds__(BatchTiling<N>::kThreads, BatchTiling<N>::kBlocksPerSm)
    product_kernel(GemmJob<N> job, Batch<const N> a, Batch<const N> b, Batch<N> c) {
  const BlockPosition own(job.tiles);
  if (c.has_failed(own.member)) return;
  job.a = member_of(a, own.member);
  job.b = member_of(b, own.member);
  job.c = member_of(c, own.member);
  multiply_tile<N, BatchTiling<N>, TransposeA, TransposeB>(job, own.part);
}

}  // namespace

template <Scalar T>
void subtract_product(Stream& stream, Part part, Op op_a, Op op_b, Batch<const T> a,
                      Batch<const T> b, Batch<T> c) {
  using N = Number<T>;
  const Index depth = op_a == Op::none ? a.cols() : a.rows();
  const TileOrder order(part, ceil_div(c.rows(), BatchTiling<N>::kEdge),
                        ceil_div(c.cols(), BatchTiling<N>::kEdge));
  const GemmJob<N> job{.order = order,
                       .tiles = order.count(),
                       .part = part,
                       .stairs = {},
                       .a = {},
                       .b = {},
                       .conjugate_a = op_a == Op::adjoint,
                       .conjugate_b = op_b == Op::adjoint,
                       .depth = depth,
                       .slice_depth = depth,
                       .sign = -1,
                       .beta = 1,
                       .c = {},
                       .slice_stride = 0};
  with_transposes(op_a, op_b, [&](auto transpose_a, auto transpose_b) {
    launch_batch<product_kernel<N, transpose_a, transpose_b>>(
        "batched product", stream,
        {Index{job.tiles} * c.count(), BatchTiling<N>::kThreads,
         stage_bytes<N, BatchTiling<N>, transpose_a, transpose_b>(depth)},
        job, to_numbers(a), to_numbers(b), to_numbers(c));
  });
}

#define TEPHRA_INSTANTIATE(T) \
  template void subtract_product(Stream&, Part, Op, Op, Batch<const T>, Batch<const T>, Batch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
