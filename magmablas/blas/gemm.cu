// Chooses the tile and the slices for a product. Slices are summed in a fixed order, so the result
// is the same from run to run.
#include "magmablas/blas/blas.hpp"
#include "magmablas/blas/gemm_crossovers.hpp"
#include "magmablas/blas/gemm_kernel.cuh"
#include "magmablas/blas/slices.hpp"
#include "magmablas/device/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kSumWarps = 8;

// C <- the sum of the slices + beta C. A block takes 32 entries, and a warp every kSumWarps-th
// slice.
template <class N>
__global__ void __launch_bounds__(kSumWarps* kWarpSize)
    sum_slices_kernel(Part part, const N* slices, int count, RealOf<N> beta, Matrix<N> c) {
  await_previous_kernel();
  admit_next_kernel();
  N* sums = shared_memory<N>();
  const int entries = static_cast<int>(c.rows * c.cols);
  const int entry = blockIdx.x * kWarpSize + lane_index();
  const int row = entry % static_cast<int>(c.rows);
  const int col = entry / static_cast<int>(c.rows);
  const bool active = entry < entries && in_part(part, row, col);
  N sum{};
#pragma unroll 8
  for (int slice = warp_index(); active && slice < count; slice += kSumWarps) {
    sum = sum + slices[slice * entries + entry];
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  if (!active || warp_index() != 0) return;
  for (int warp = 1; warp < kSumWarps; ++warp) sum = sum + sums[warp * kWarpSize + lane_index()];
  c(row, col) = beta == 0 ? sum : sum + c(row, col) * beta;
}

// A block takes one tile of C and one slice of the depth. Any shape is fine.
template <class N, class Tiling, bool TransposeA, bool TransposeB>
__global__ void __launch_bounds__(Tiling::kThreads, Tiling::kBlocksPerSm)
    gemm_kernel(GemmJob<N> job) {
  multiply_tile<N, Tiling, TransposeA, TransposeB>(job, blockIdx.x);
}

template <class Tiling, Scalar T>
void multiply(Stream& stream, const Product<T>& product) {
  using N = Number<T>;
  const Matrix<N> c = to_matrix(product.c);
  const Index depth = product.depth();
  const bool stairs = product.stairs.gap > 0;
  const TileOrder order(stairs ? Part::all : product.part, ceil_div(c.rows, Tiling::kEdge),
                        ceil_div(c.cols, Tiling::kEdge));
  GemmJob<N> job{order,
                 order.count(),
                 product.part,
                 product.stairs,
                 to_matrix(product.a),
                 to_matrix(product.b),
                 product.op_a == Op::adjoint,
                 product.op_b == Op::adjoint,
                 depth,
                 depth,
                 std::real(product.alpha),
                 std::real(product.beta),
                 c,
                 0};

  // Slice a deep product until its blocks fill the card.
  const GemmCrossovers crossovers = gemm_crossovers(stream.card().architecture);
  const Index wanted =
      std::min({Index{stream.card().multiprocessors} * Tiling::kBlocksPerSm /
                    (job.tiles * Tiling::kBlocksPerTile),
                depth / crossovers.min_slice_depth,
                Scratch::kPartialBytes / static_cast<Index>(c.rows * c.cols * sizeof(N))});
  if (!stairs && wanted > 1 && depth > crossovers.max_unsliced_depth) {
    job.slice_depth = round_up(ceil_div(depth, wanted), Tiling::kDepth);
    job.beta = 0;
    job.c = to_matrix(first_slice(stream, product.c));
    job.slice_stride = c.rows * c.cols;
  }
  const Index slices = ceil_div(depth, job.slice_depth);

  with_transposes(product.op_a, product.op_b, [&](auto transpose_a, auto transpose_b) {
    launch<gemm_kernel<N, Tiling, transpose_a, transpose_b>>(
        "gemm", stream,
        {job.tiles * slices * Tiling::kBlocksPerTile, Tiling::kThreads,
         stage_bytes<N, Tiling, transpose_a, transpose_b>(job.slice_depth)},
        job);
  });
  if (job.slice_stride != 0) sum_slices(stream, product, slices);
}

}  // namespace

template <Scalar T>
void sum_slices(Stream& stream, const Product<T>& product, Index count) {
  using N = Number<T>;
  constexpr int kThreads = kSumWarps * kWarpSize;
  const Matrix<N> c = to_matrix(product.c);
  launch<sum_slices_kernel<N>>(
      "sum_slices", stream, {ceil_div(c.rows * c.cols, kWarpSize), kThreads, kThreads * sizeof(N)},
      product.part, static_cast<const N*>(to_matrix(first_slice(stream, product.c)).data),
      static_cast<int>(count), std::real(product.beta), c);
}

template <Scalar T>
bool try_multiply(Stream& stream, const Product<T>& product) {
  const Index depth = product.depth();
  if (depth == 0 || (product.alpha != T{1} && product.alpha != T{-1}) ||
      std::imag(product.beta) != 0 || (product.op_a != Op::none && product.op_b != Op::none)) {
    return false;
  }
  const Stairs& stairs = product.stairs;
  if (stairs.gap > 0 && (stairs.block | stairs.phase) % LargeTiling<1>::kEdge != 0) return false;
  const Index rows = product.c.rows();
  const Index cols = product.c.cols();
  const GemmCrossovers crossovers = gemm_crossovers(stream.card().architecture);
  if (crossovers.suit_small_tile(rows, cols, depth)) {
    multiply<SmallTiling<Number<T>>>(stream, product);
    return true;
  }
  if constexpr (std::same_as<T, double>) {
    if (!crossovers.large) return false;
    const double work = static_cast<double>(rows) * cols * depth;
    const LargeGemmCrossovers& large = *crossovers.large;
    const bool aligned = is_aligned(product.a) && is_aligned(product.b) && is_aligned(product.c);
    if (aligned && (product.part == Part::all || work > large.max_aligned_trapezoid_work)) {
      return false;
    }
    if (work < large.min_large_tile_work || std::min(rows, cols) < large.min_large_tile_edge) {
      multiply<MediumTiling>(stream, product);
    } else if (aligned) {
      multiply<LargeTiling<2>>(stream, product);
    } else {
      multiply<LargeTiling<1>>(stream, product);
    }
    return true;
  }
  return false;
}

#define TEPHRA_INSTANTIATE(T)                                  \
  template void sum_slices(Stream&, const Product<T>&, Index); \
  template bool try_multiply(Stream&, const Product<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
