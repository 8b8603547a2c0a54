// Single-precision products from three half-precision ones, on Hopper's tensor cores. One launch
// splits the operands into blocks. In the next, a block of threads takes a tile of C: one warp
// streams the operands through shared memory, and two warpgroups multiply them. A pair of blocks of
// which one could not be split is multiplied in plain arithmetic.
#include "/tmp/dev/knob.hpp"
#include "magmablas/blas/blas.hpp"
#include "magmablas/blas/split_tile.cuh"
#include "magmablas/blas/tile_order.cuh"
#include "magmablas/device/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kSplitThreads = (SplitTile::kWarps + 1) * kWarpSize;

struct Pipeline {
  static constexpr int kStages = 3;

  SplitBlock a[kStages];
  SplitBlock b[kStages];
  ByteBarrier filled[kStages];
  ByteBarrier emptied[kStages];
};

// Where a thread is in its way round the pipeline.
struct Cursor {
  int stage = 0;
  unsigned parity = 0;

  TEPHRA_DEVICE void advance() {
    stage = stage + 1 == Pipeline::kStages ? 0 : stage + 1;
    parity ^= stage == 0 ? 1 : 0;
  }
};

struct SplitJob {
  TileOrder order;
  int tiles;
  int steps;  // blocks along the depth
  const SplitBlock* a;
  const SplitBlock* b;
  RealResult result;

  // Calls visit(row, col) for each tile of this block of threads.
  template <class Visit>
  TEPHRA_DEVICE void for_each_tile(Visit visit) const {
    const int height = result.rows_per_entry;  // of a square tile of C, in real tiles
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      int row = 0;
      int col = 0;
      if (!order.locate(static_cast<int>(tile) / height, row, col)) continue;
      row = row * height + static_cast<int>(tile) % height;
      if (Index{row} * SplitBlock::kLines < result.c.rows) visit(row, col);
    }
  }
};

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

[[maybe_unused]] TEPHRA_DEVICE void stream_operands(const SplitJob& job, Pipeline& pipeline) {
  constexpr unsigned kBytes = offsetof(SplitBlock, scales) + sizeof(SplitBlock::scales);
  Cursor at;
  job.for_each_tile([&](int row, int col) {
    for (int step = 0; step < job.steps; ++step, at.advance()) {
      ByteBarrier* const filled = &pipeline.filled[at.stage];
      await_bytes(&pipeline.emptied[at.stage], at.parity ^ 1);  // passes at once in the first round
      expect_bytes(filled, 2 * kBytes);
      copy_bulk(&pipeline.a[at.stage], &job.a[row * job.steps + step], kBytes, filled);
      copy_bulk(&pipeline.b[at.stage], &job.b[col * job.steps + step], kBytes, filled);
    }
  });
}

template <int Order>
TEPHRA_DEVICE void multiply_tiles(const SplitJob& job, Pipeline& pipeline) {
  Cursor at;
  if (Order > 0 && warp_index() >= 4) asm volatile("barrier.arrive.aligned 2, 256;" ::: "memory");
  job.for_each_tile([&](int row, int col) {
    const Index top = Index{row} * SplitBlock::kLines;
    const Index left = Index{col} * SplitBlock::kLines;
    SplitTile tile;
    for (int step = 0; step < job.steps; ++step, at.advance()) {
      if (step == max(job.steps - 4, 0) && job.result.beta != 0)
        SplitTile::prefetch(job.result.c, top, left);
      await_bytes(&pipeline.filled[at.stage], at.parity);
      tile.add<Order>(pipeline.a[at.stage], pipeline.b[at.stage]);
      __syncwarp();
      if (lane_index() == 0) arrive(&pipeline.emptied[at.stage]);
    }
    tile.store(job.result, top, left);
  });
  if (Order > 0 && warp_index() < 4) asm volatile("barrier.sync.aligned 2, 256;" ::: "memory");
}

// Its bound on threads tells the host whether the code that a card runs has the instructions.
template <int Order>
__global__ void __launch_bounds__(kHasWarpgroupMma ? kSplitThreads : kWarpSize, 1)
    split_gemm_kernel(const __grid_constant__ SplitJob job) {
  if constexpr (kHasWarpgroupMma) {
    auto* const bytes = shared_memory<std::byte>();
    auto& pipeline =
        *reinterpret_cast<Pipeline*>(bytes + -shared_address(bytes) % alignof(Pipeline));
    if (threadIdx.x < Pipeline::kStages) {
      init_barrier(&pipeline.filled[threadIdx.x]);
      init_barrier(&pipeline.emptied[threadIdx.x], SplitTile::kWarps);
      fence_bulk_copies();
    }
    __syncthreads();
    await_previous_kernel();
    if (uniform_warp_index() < SplitTile::kWarps) {
      multiply_tiles<Order>(job, pipeline);
    } else if (lane_index() == 0) {
      stream_operands(job, pipeline);
    }
  }
}

bool has_split_kernel() {
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, split_gemm_kernel<0>), "cudaFuncGetAttributes");
  return code.maxThreadsPerBlock == kSplitThreads;
}

// A product's size in blocks.
template <Scalar T>
struct SplitShape {
  static constexpr int kReals = sizeof(T) / sizeof(float);

  explicit SplitShape(const Product<T>& product)
      : rows(ceil_div(kReals * product.c.rows(), SplitBlock::kLines)),
        cols(ceil_div(product.c.cols(), SplitBlock::kLines)),
        steps(ceil_div(kReals * product.depth(), SplitBlock::kDepth)),
        order(product.part, ceil_div(rows, kReals), cols) {}

  Index tiles() const { return Index{order.count()} * kReals; }

  Index rows;
  Index cols;
  Index steps;
  TileOrder order;
};

// By a model of both times in microseconds, measured on an H100.
template <Scalar T>
bool is_faster_split(const Capabilities& card, const Product<T>& product) {
  const SplitShape<T> shape(product);
  const auto steps = static_cast<double>(shape.steps);
  const auto tiles = static_cast<double>(shape.tiles());
  const double waves = std::ceil(tiles / card.multiprocessors);
  const double split =
      6 + 0.03 * steps * static_cast<double>(shape.rows + shape.cols) + waves * (3 + 1.1 * steps);
  const double filled = static_cast<double>(product.c.rows()) /
                        round_up(product.c.rows(), 128 / SplitShape<T>::kReals) * product.c.cols() /
                        round_up(product.c.cols(), 128);
  const double plain = 4 + 6.0 * steps * tiles * filled / card.multiprocessors;
  return split * 100 < plain * knob("SPLIT_BIAS", 100);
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
  const SplitShape<T> shape(product);
  const SplitOperand<N> a{lines_of(product.a, product.op_a != Op::none),
                          product.op_a == Op::adjoint, kIsComplex<N>, blocks};
  const SplitOperand<N> b{lines_of(product.b, product.op_b == Op::none),
                          product.op_b == Op::adjoint, false, blocks + shape.rows * shape.steps};
  launch<split_operands_kernel<N>>(
      "split_operands", stream,
      {(shape.rows + shape.cols) * shape.steps, SplitBlock::kThreads, sizeof(PackingTile)}, a, b,
      narrow(shape.steps));

  const DeviceView<T> c = product.c;
  const RealResult result{
      {reinterpret_cast<float*>(c.data()), kReals * c.rows(), c.cols(), kReals * c.ld()},
      product.part,
      kReals,
      std::real(product.alpha),
      std::real(product.beta)};
  const Index each = std::clamp<Index>(shape.tiles() / (4 * stream.card().multiprocessors), 1,
                                       std::max<Index>(knob("SPLIT_STEPS", 1) / shape.steps, 1));
  const Shape grid{ceil_div(shape.tiles(), each), kSplitThreads,
                   sizeof(Pipeline) + alignof(Pipeline)};
  const SplitJob job{shape.order, narrow(shape.tiles()), narrow(shape.steps), a.blocks, b.blocks,
                     result};
  switch (knob("SPLIT_ORDER", 0)) {
    case 0:
      return launch<split_gemm_kernel<0>>("split_gemm", stream, grid, job);
    case 1:
      return launch<split_gemm_kernel<1>>("split_gemm", stream, grid, job);
    default:
      return launch<split_gemm_kernel<2>>("split_gemm", stream, grid, job);
  }
}

}  // namespace

template <Scalar T>
bool try_multiply_split(Stream& stream, const Product<T>& product) {
  constexpr Index kLeastSteps = 8;  // for each pass over C
  const Capabilities& card = stream.card();
  if (card.architecture != Architecture::sm_90 || card.choice == KernelChoice::plain ||
      product.depth() == 0 || std::imag(product.alpha) != 0 || std::imag(product.beta) != 0 ||
      product.stairs.gap > 0) {
    return false;
  }
  if (card.choice != KernelChoice::split && !is_faster_split(card, product)) return false;
  if (!has_split_kernel()) return false;
  const std::span<std::byte> area = stream.packing_area();

  const SplitShape<T> shape(product);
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
