// Products of matrices, and of a matrix and a vector, on members of varying size and any shape.
#include "magmablas/batched/teams.cuh"
#include "magmablas/blas/gemm_kernel.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas::batched {
namespace {

// A real factor leaves the two parts of x apart, so that a NaN in one stays there.
template <class N>
TEPHRA_DEVICE N times(N factor, N x) {
  return imaginary_part(factor) == 0 ? x * real_part(factor) : factor * x;
}

template <class N>
__host__ TEPHRA_DEVICE TileOrder tiles_of(Part part, Index rows, Index cols) {
  return {part, ceil_div(rows, BatchTiling<N>::kEdge), ceil_div(cols, BatchTiling<N>::kEdge)};
}

// An empty factor is null, so member_of's promise to the compiler would not hold.
template <class N>
TEPHRA_DEVICE Matrix<const N> factor_of(DeviceView<const N> a) {
  return {a.data(), a.rows(), a.cols(), a.ld()};
}

// The walk over the parts takes registers, which complex tiles do not have to spare.
template <class N>
constexpr int kProductBlocks = BatchTiling<N>::kBlocksPerSm - (kIsComplex<N> ? 1 : 0);

// A part is a tile of C, for the code of gemm_kernel.cuh. That takes an alpha of 1 or -1 with a
// real beta; any other pair is applied to the finished sums.
template <class N, bool TransposeA, bool TransposeB>
__global__ void __launch_bounds__(BatchTiling<N>::kThreads, kProductBlocks<N>)
    varying_product_kernel(VaryingProduct<N> p) {
  const bool is_plain =
      fabs(real_part(p.alpha)) == 1 && imaginary_part(p.alpha) == 0 && imaginary_part(p.beta) == 0;
  const auto parts_of = [&](Index member) {
    const Index rows = p.c.rows_of(member);
    const Index cols = p.c.cols_of(member);
    const bool stays = p.depth_of(member) == 0 && is_zero(p.beta - from_real<N>(1));
    return rows == 0 || stays || p.c.has_failed(member) ? 0
                                                        : tiles_of<N>(p.part, rows, cols).count();
  };
  for_each_part(p.c.count(), parts_of, [&](Index member, int tile) {
    const Matrix<N> c = member_of(alone(p.c, member), 0);
    const Index depth = p.depth_of(member);
    const GemmJob<N> job{.order = tiles_of<N>(p.part, c.rows, c.cols),
                         .tiles = std::numeric_limits<int>::max(),  // there is one slice
                         .part = p.part,
                         .stairs = {},
                         .a = factor_of(p.a[member]),
                         .b = factor_of(p.b[member]),
                         .conjugate_a = p.op_a == Op::adjoint,
                         .conjugate_b = p.op_b == Op::adjoint,
                         .depth = depth,
                         .slice_depth = depth,
                         .sign = is_plain ? real_part(p.alpha) : 1,
                         .beta = is_plain ? real_part(p.beta) : 0,
                         .c = c,
                         .slice_stride = 0};
    multiply_tile<N, BatchTiling<N>, TransposeA, TransposeB>(job, tile, [&](auto for_each_sum) {
      if (is_plain) return;
      for_each_sum([&](N& sum, const N* stored) {
        sum = (depth > 0 ? times(p.alpha, sum) : N{}) +
              (is_zero(p.beta) ? N{} : times(p.beta, *stored));
      });
    });
    int row = 0;
    int col = 0;
    if (kIsComplex<N> && p.is_hermitian && job.order.locate(tile, row, col) && row == col) {
      __syncthreads();
      const Index i = Index{row} * BatchTiling<N>::kEdge + threadIdx.x;
      if (threadIdx.x < BatchTiling<N>::kEdge && i < c.rows)
        c(i, i) = from_real<N>(real_part(c(i, i)));
    }
  });
}

constexpr int kGemvWarps = 4;

template <class N>
using GemvSums = N[kGemvWarps][kWarpSize];

// A vector's entries as a column, from the first on.
template <class N>
TEPHRA_DEVICE Strided<N> vector_of(const VaryingBatch<N>& batch, Index member) {
  Strided<N> x(member_of(alone(batch, member), 0));
  x.transpose();
  if (x.row_stride < 0) x.data -= (x.rows - 1) * x.row_stride;
  return x;
}

// Leaves in sums[.][i] the pieces of entry first + i of op(A) x. Lanes always run down A's columns.
template <class N>
TEPHRA_DEVICE void sum_products(Op op, Matrix<const N> a, Strided<const N> x, Index first,
                                GemvSums<N>& sums) {
  N own{};
  if (op == Op::none) {
    const Index row = first + lane_index();
#pragma unroll 8
    for (Index col = warp_index(); col < (row < a.rows ? a.cols : 0); col += kGemvWarps) {
      own = multiply_add(a(row, col), x(col, 0), own);
    }
  } else {
    constexpr int kCols = kWarpSize / kGemvWarps;
    const Index left = first + warp_index() * kCols;
    N totals[kCols] = {};
    for (Index row = lane_index(); row < a.rows && left < a.cols; row += kWarpSize) {
      N line[kCols];
      load_line(line, &a(row, left), a.ld, static_cast<int>(a.cols - left));
      const N factor = x(row, 0);
#pragma unroll
      for (int j = 0; j < kCols; ++j) {
        totals[j] = multiply_add(conj_if(op == Op::adjoint, line[j]), factor, totals[j]);
      }
    }
    const N total =
        from_lane(warp_reduce_scatter<kWarpSize>(totals, Sum{}), lane_index() % kCols * kGemvWarps);
    own = lane_index() / kCols == warp_index() ? total : N{};
  }
  sums[warp_index()][lane_index()] = own;
}

// A part is 32 entries of y.
template <class N>
__global__ void __launch_bounds__(kGemvWarps* kWarpSize)
    varying_gemv_kernel(Op op, N alpha, VaryingBatch<const N> a, VaryingBatch<const N> x, N beta,
                        VaryingBatch<N> y) {
  GemvSums<N>& sums = *shared_memory<GemvSums<N>>();
  const auto parts_of = [&](Index member) {
    return x.cols_of(member) > 0 ? ceil_div(y.cols_of(member), kWarpSize) : 0;
  };
  for_each_part(y.count(), parts_of, [&](Index member, Index part) {
    if (!is_zero(alpha)) {
      sum_products(op, member_of(alone(a, member), 0), vector_of(x, member), part * kWarpSize,
                   sums);
    }
    __syncthreads();
    const Strided<N> result = vector_of(y, member);
    const Index row = part * kWarpSize + threadIdx.x;
    if (threadIdx.x >= kWarpSize || row >= result.rows) return;
    N& stored = result(row, 0);
    const N sum =
        is_zero(alpha)
            ? N{}
            : times(alpha, tree_reduce<kGemvWarps>(sums, kGemvWarps, lane_index(), Sum{}));
    stored = is_zero(beta) ? sum : sum + times(beta, stored);
  });
}

}  // namespace

template <Scalar T>
void varying_product(Stream& stream, const VaryingProduct<T>& p) {
  using N = Number<T>;
  const VaryingProduct<N> job{p.part,
                              p.op_a,
                              p.op_b,
                              to_number(p.alpha),
                              to_numbers(p.a),
                              to_numbers(p.b),
                              to_number(p.beta),
                              to_numbers(p.c),
                              p.is_hermitian};
  const Index tiles =
      ceil_div(p.c.rows(), BatchTiling<N>::kEdge) * ceil_div(p.c.cols(), BatchTiling<N>::kEdge);
  const Index depth = p.op_a == Op::none ? p.a.cols() : p.a.rows();
  const auto run = [&](auto transpose_a, auto transpose_b) {
    launch_batch<varying_product_kernel<N, transpose_a, transpose_b>>(
        "vbatched product", stream,
        team_shape(stream, p.c.count(), tiles, BatchTiling<N>::kThreads,
                   stage_bytes<N, BatchTiling<N>, transpose_a, transpose_b>(depth)),
        job);
  };
  if (p.op_a != Op::none && p.op_b != Op::none) return run(std::true_type{}, std::true_type{});
  with_transposes(p.op_a, p.op_b, run);
}

template <Scalar T>
void varying_gemv(Stream& stream, Op op, T alpha, VaryingBatch<const T> a, VaryingBatch<const T> x,
                  T beta, VaryingBatch<T> y) {
  using N = Number<T>;
  launch_batch<varying_gemv_kernel<N>>("vbatched gemv", stream,
                                       team_shape(stream, y.count(), ceil_div(y.cols(), kWarpSize),
                                                  kGemvWarps * kWarpSize, sizeof(GemvSums<N>)),
                                       op, to_number(alpha), to_numbers(a), to_numbers(x),
                                       to_number(beta), to_numbers(y));
}

#define TEPHRA_INSTANTIATE(T)                                                                 \
  template void varying_product(Stream&, const VaryingProduct<T>&);                           \
  template void varying_gemv(Stream&, Op, T, VaryingBatch<const T>, VaryingBatch<const T>, T, \
                             VaryingBatch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
