// Single-precision products from three half-precision ones, on Hopper's tensor cores. One launch
// splits the operands into blocks, and the next multiplies those.
#include "core/flops.hpp"
#include "magmablas/blas/blas.hpp"
#include "magmablas/blas/gemm_crossovers.hpp"
#include "magmablas/blas/slices.hpp"
#include "magmablas/blas/split_kernel.cuh"
#include "magmablas/device/launch.cuh"

namespace tephra::magmablas {
namespace {

template <class N>
__global__ void __launch_bounds__(SplitBlock::kThreads, 4)
    split_operands_kernel(SplitOperand<N> a, SplitOperand<N> b, int steps) {
  await_previous_kernel();
  PackingTile& tile = *shared_memory<PackingTile>();
  const int block = static_cast<int>(blockIdx.x);
  const int in_b = block - static_cast<int>(b.blocks - a.blocks);
  const SplitOperand<N> operand = in_b < 0 ? a : b;
  const int index = in_b < 0 ? block : in_b;
  load_block(operand, index / steps, index % steps, tile);
  __syncthreads();
  pack_block(tile, operand.blocks[index]);
}

// Its bound on threads tells the host whether the code that a card runs has the instructions.
__global__ void __launch_bounds__(kHasWarpgroupMma ? SplitPipeline::kThreads : kWarpSize, 1)
    split_gemm_kernel(const __grid_constant__ SplitJob job) {
  if constexpr (kHasWarpgroupMma) {
    auto* const bytes = shared_memory<std::byte>();
    reinterpret_cast<SplitPipeline*>(bytes + -shared_address(bytes) % alignof(SplitPipeline))
        ->run(job);
  }
}

bool has_split_kernel() {
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, split_gemm_kernel), "cudaFuncGetAttributes");
  return code.maxThreadsPerBlock == SplitPipeline::kThreads;
}

// A product's size in blocks, with a model of its time in microseconds, measured on an H200. A deep
// product is sliced until its tiles fill the card, if that repays summing the slices.
template <Scalar T>
struct SplitShape {
  static constexpr int kReals = ComplexScalar<T> ? 2 : 1;

  SplitShape(const Capabilities& card, const Product<T>& product)
      : rows(ceil_div(kReals * product.c.rows(), SplitBlock::kLines)),
        cols(ceil_div(product.c.cols(), SplitBlock::kLines)),
        steps(ceil_div(kReals * product.depth(), SplitBlock::kDepth)),
        order(product.part, ceil_div(rows, kReals), cols) {
    const Index side = product.part == Part::all ? 0 : std::min(order.length, order.width);
    const Index tiles = rows * cols - kReals * side * (side - 1) / 2;
    const Index bytes = product.c.rows() * product.c.cols() * Index{sizeof(T)};
    const auto time_of = [&](Index depth) {
      return static_cast<double>(ceil_div(tiles, card.multiprocessors)) *
             (5 + 1.2 * static_cast<double>(depth));
    };
    const Index most =
        std::min({card.multiprocessors / tiles, steps / 4, Scratch::kPartialBytes / bytes});
    const Index sliced_steps = ceil_div(steps, std::max<Index>(most, 1));
    const double sliced_time = time_of(sliced_steps) + 4 + 3e-5 * entries(product.c);
    slice_steps = sliced_time < time_of(steps) ? sliced_steps : steps;
    time = 5 + 0.017 * static_cast<double>(steps * (rows + cols)) +
           std::min(sliced_time, time_of(steps));
  }

  Index slices() const { return ceil_div(steps, slice_steps); }

  Index rows;
  Index cols;
  Index steps;
  TileOrder order;
  Index slice_steps;
  double time;  // with the packing
};

template <Scalar T>
bool is_faster_split(const Capabilities& card, const Product<T>& product) {
  const Index depth = product.depth();
  if (gemm_crossovers(card.architecture).suit_small_tile(product.c.rows(), product.c.cols(), depth))
    return false;
  if (product.part != Part::all) return true;  // cuBLAS does not slice a deep trapezoid
  const double flops = multiply_adds<T>(entries(product.c) * static_cast<double>(depth));
  return SplitShape<T>(card, product).time < 11 + flops / (3.4e5 * card.multiprocessors);
}

template <Scalar T>
Strided<const Number<T>> lines_of(DeviceView<const T> x, bool are_columns) {
  Strided<const Number<T>> lines(to_matrix(x));
  if (are_columns) lines.transpose();
  return lines;
}

// The operands must fit in `blocks`.
template <Scalar T>
void multiply_at_once(Stream& stream, const Product<T>& product, SplitBlock* blocks) {
  using N = Number<T>;
  constexpr int kReals = SplitShape<T>::kReals;
  const SplitShape<T> shape(stream.card(), product);
  const SplitOperand<N> a{lines_of(product.a, product.op_a != Op::none),
                          product.op_a == Op::adjoint, kIsComplex<N>, blocks};
  const SplitOperand<N> b{lines_of(product.b, product.op_b == Op::none),
                          product.op_b == Op::adjoint, false, blocks + shape.rows * shape.steps};
  launch<split_operands_kernel<N>>(
      "split_operands", stream,
      {(shape.rows + shape.cols) * shape.steps, SplitBlock::kThreads, sizeof(PackingTile)}, a, b,
      narrow(shape.steps));

  const bool is_sliced = shape.slices() > 1;
  const DeviceView<T> c = is_sliced ? first_slice(stream, product.c) : product.c;
  const SplitJob job{
      shape.order,
      kReals,
      shape.order.count() * kReals,
      narrow(shape.steps),
      narrow(shape.slice_steps),
      a.blocks,
      b.blocks,
      product.part,
      std::real(product.alpha),
      is_sliced ? 0 : std::real(product.beta),
      {reinterpret_cast<float*>(c.data()), kReals * c.rows(), c.cols(), kReals * c.ld()},
      kReals * c.rows() * c.cols()};
  launch<split_gemm_kernel>("split_gemm", stream,
                            {job.tiles * shape.slices(), SplitPipeline::kThreads,
                             sizeof(SplitPipeline) + alignof(SplitPipeline)},
                            job);
  if (is_sliced) sum_slices(stream, product, shape.slices());
}

}  // namespace

template <Scalar T>
bool try_multiply_split(Stream& stream, const Product<T>& product) {
  constexpr Index kLeastSteps = 8;  // for each pass over C
  const Capabilities& card = stream.card();
  if (card.architecture != Architecture::sm_90 || card.choice == KernelChoice::plain ||
      product.depth() == 0 || product.c.empty() || std::imag(product.alpha) != 0 ||
      std::imag(product.beta) != 0 || product.stairs.gap > 0) {
    return false;
  }
  if (card.choice != KernelChoice::split && !is_faster_split(card, product)) return false;
  if (!has_split_kernel()) return false;
  const std::span<std::byte> area = stream.packing_area();

  // As much of the depth at a time as there is room for.
  const SplitShape<T> shape(card, product);
  const Index room =
      static_cast<Index>(area.size() / sizeof(SplitBlock)) / (shape.rows + shape.cols);
  if (room < std::min(shape.steps, kLeastSteps)) return false;
  const Index width = ceil_div(shape.steps, ceil_div(shape.steps, room)) * SplitBlock::kDepth /
                      SplitShape<T>::kReals;
  const Range depth{0, product.depth()};
  for (Index k = 0; k < depth.end; k += width) {
    const Range part = depth.piece(k, width);
    Product<T> piece = product;
    piece.a = product.op_a == Op::none ? product.a.cols(part) : product.a.rows(part);
    piece.b = product.op_b == Op::none ? product.b.rows(part) : product.b.cols(part);
    if (k > 0) piece.beta = 1;
    multiply_at_once(stream, piece, reinterpret_cast<SplitBlock*>(area.data()));
  }
  return true;
}

template bool try_multiply_split(Stream&, const Product<float>&);
template bool try_multiply_split(Stream&, const Product<std::complex<float>>&);

}  // namespace tephra::magmablas
