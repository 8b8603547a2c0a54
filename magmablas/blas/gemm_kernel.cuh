// C <- +-op(A) op(B) + beta C on all of C, a trapezoid or a staircase. A block takes a square tile
// and a slice of the depth, which streams through kStages buffers; a warp takes a part of the tile.
#pragma once

#include "core/cyclic.hpp"
#include "core/options.hpp"
#include "magmablas/blas/tile_order.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/warp_tile.cuh"

namespace tephra::magmablas {

inline constexpr int kStages = 3;

// Tiles are square, and Edge / Cols blocks share one.
template <int Edge, int Cols, int Depth, int WarpRows, int WarpCols, int BlocksPerSm, int Pack = 1>
struct GemmShape {
  static constexpr int kEdge = Edge;
  static constexpr int kCols = Cols;
  static constexpr int kDepth = Depth;
  static constexpr int kWarpRows = WarpRows;
  static constexpr int kWarpCols = WarpCols;
  static constexpr int kBlocksPerTile = Edge / Cols;
  static constexpr int kThreads = Edge / WarpRows * Cols / WarpCols * kWarpSize;
  static constexpr int kBlocksPerSm = BlocksPerSm;
  static constexpr int kPack = Pack;  // entries in one copy, to whose size A and B are aligned
};

template <class N>
using SmallTiling = GemmShape<32, 32, kTile<N>, 16, 16, 4>;
using MediumTiling = GemmShape<64, 64, 16, 32, 32, 3>;
template <int Pack>
using LargeTiling = GemmShape<128, 64, 16, 64, 32, 2, Pack>;
template <class N>
using BatchTiling = std::conditional_t<sizeof(N) == 16, SmallTiling<N>, MediumTiling>;

template <class N>
struct GemmJob {
  TileOrder order;
  int tiles;
  Part part;
  Stairs stairs;  // whose steps are whole tiles
  Matrix<const N> a;
  Matrix<const N> b;
  bool conjugate_a;
  bool conjugate_b;
  Index depth;
  Index slice_depth;
  RealOf<N> sign;
  RealOf<N> beta;
  Matrix<N> c;
  Index slice_stride;  // between the results of two slices
};

enum class Fetch { whole, guarded, nothing };

// One operand's share of a stage: Edge rows of op(A), or columns of op(B), by kDepth. It keeps
// the order of global memory, where either the depth or the edge is contiguous.
template <class N, class Shape, int Edge, bool DepthContiguous>
class OperandStream {
 public:
  static constexpr int kRun = DepthContiguous ? Shape::kDepth : Edge;
  static constexpr int kLines = DepthContiguous ? Edge : Shape::kDepth;
  static constexpr int kEntries = kLines * (kRun + kPadding);

  TEPHRA_DEVICE OperandStream(Matrix<const N> x, Index first_edge, Range depth) : ld_(x.ld) {
    const int edge = DepthContiguous ? line() : offset();
    const int k = DepthContiguous ? offset() : line();
    next_ = DepthContiguous ? &x(depth.begin + k, first_edge + edge)
                            : &x(first_edge + edge, depth.begin + k);
    edge_left_ = static_cast<int>((DepthContiguous ? x.cols : x.rows) - first_edge - edge);
    depth_left_ = static_cast<int>(depth.size() - k);
  }

  // Starts one of `Parts` equal shares of the next stage's copies.
  template <int Parts, Fetch Mode = Fetch::guarded>
  TEPHRA_DEVICE void fetch(N* stage, int part) {
    constexpr int kShare = kLines / Parts;
    static_assert(kShare % kLineStep == 0);
    const int run_left = DepthContiguous ? depth_left_ : edge_left_;
    const int lines_left = run_left > 0 ? (DepthContiguous ? edge_left_ : depth_left_) : 0;
    N* target = stage + line() * (kRun + kPadding) + offset();
#pragma unroll
    for (int at = part * kShare; at < (part + 1) * kShare; at += kLineStep) {
      const int entries =
          Mode == Fetch::whole ? kPack : (at < lines_left ? min(run_left, kPack) : 0);
      copy_async<kPack * sizeof(N)>(target + at * (kRun + kPadding), next_, entries * sizeof(N));
      next_ += kLineStep * ld_;
    }
    if (part + 1 < Parts) return;
    if constexpr (DepthContiguous) next_ += Shape::kDepth - kLines * ld_;
    depth_left_ -= Shape::kDepth;
  }

  TEPHRA_DEVICE static N entry(const N* stage, int edge, int k) {
    return stage[DepthContiguous ? edge * (kRun + kPadding) + k : k * (kRun + kPadding) + edge];
  }

 private:
  static constexpr int kPack = Shape::kPack;
  static constexpr int kRunThreads = kRun / kPack;
  static constexpr int kLineStep = Shape::kThreads / kRunThreads;

  TEPHRA_DEVICE static int line() { return static_cast<int>(threadIdx.x) / kRunThreads; }
  TEPHRA_DEVICE static int offset() { return static_cast<int>(threadIdx.x) % kRunThreads * kPack; }

  const N* next_;
  Index ld_;
  int edge_left_;
  int depth_left_;
};

template <class N, class Shape, bool TransposeA, bool TransposeB>
inline constexpr int kStageEntries = OperandStream<N, Shape, Shape::kEdge, TransposeA>::kEntries +
                                     OperandStream<N, Shape, Shape::kCols, !TransposeB>::kEntries;

template <class N, class Shape, bool TransposeA, bool TransposeB>
std::size_t stage_bytes(Index depth) {
  return std::min<Index>(kStages, ceil_div(depth, Shape::kDepth)) *
         kStageEntries<N, Shape, TransposeA, TransposeB> * sizeof(N);
}

// Calls visit(transpose_a, transpose_b) with compile-time constants. At most one op transposes.
template <class Visit>
void with_transposes(Op op_a, Op op_b, Visit visit) {
  if (op_a != Op::none) return visit(std::true_type{}, std::false_type{});
  if (op_b != Op::none) return visit(std::false_type{}, std::true_type{});
  visit(std::false_type{}, std::false_type{});
}

// Before the sums are stored, finish(for_each) may change them. for_each(visit) calls
// visit(sum, its address in C).
template <class N, class Shape, bool TransposeA, bool TransposeB, class Finish = std::nullptr_t>
TEPHRA_DEVICE void multiply_tile(const GemmJob<N>& job, unsigned block,
                                 [[maybe_unused]] Finish finish = nullptr) {
  using StreamA = OperandStream<N, Shape, Shape::kEdge, TransposeA>;
  using StreamB = OperandStream<N, Shape, Shape::kCols, !TransposeB>;
  using Tile = WarpTile<N, Shape::kWarpRows, Shape::kWarpCols>;
  constexpr int kParts = Shape::kDepth / Tile::kDepth;
  constexpr int kWarpsDown = Shape::kEdge / Shape::kWarpRows;

  const int tile = static_cast<int>(block) / Shape::kBlocksPerTile;
  int tile_row = 0;
  int tile_col = 0;
  bool has_work = job.order.locate(tile % job.tiles, tile_row, tile_col);
  const Index slice = tile / job.tiles;
  const Index block_top = Index{tile_row} * Shape::kEdge;
  const Index block_left =
      Index{tile_col} * Shape::kEdge + block % Shape::kBlocksPerTile * Shape::kCols;
  int skipped = 0;  // how far the diagonal has moved to the right, or less than 0 if down
  if (job.stairs.gap > 0) {
    const bool lower = job.part == Part::lower;
    skipped = static_cast<int>(job.stairs.skipped(lower ? block_top : block_left));
    has_work = lower ? block_left < block_top + skipped + Shape::kEdge
                     : block_top < block_left + skipped + Shape::kCols;
    if (!lower) skipped = -skipped;
  }
  const Range depth = Range{0, job.depth}.piece(slice * job.slice_depth, job.slice_depth);
  const int steps = static_cast<int>(ceil_div(depth.size(), Shape::kDepth));
  StreamA a(job.a, block_top, depth);
  StreamB b(job.b, block_left, depth);
  const auto stage = [](int index) {
    return shared_memory<N>() + index * kStageEntries<N, Shape, TransposeA, TransposeB>;
  };
  await_previous_kernel();
  if (!has_work) return;

#pragma unroll
  for (int step = 0; step < kStages - 1; ++step) {
    if (step < steps) {
      a.template fetch<1>(stage(step), 0);
      b.template fetch<1>(stage(step) + StreamA::kEntries, 0);
    }
    commit_copies();
  }

  const int warp_row = warp_index() % kWarpsDown * Shape::kWarpRows;
  const int warp_col = warp_index() / kWarpsDown * Shape::kWarpCols;
  const Index top = block_top + warp_row;
  const Index left = block_left + warp_col;
  N* const corner = &job.c(top, left) + slice * job.slice_stride;
  const int rows = static_cast<int>(job.c.rows - top);
  const int cols = static_cast<int>(job.c.cols - left);
  // An entry is written where first_skew <= i - j <= last_skew.
  const int diagonal = static_cast<int>(left - top) - skipped;
  const int first_skew = job.part == Part::lower ? diagonal : -Shape::kEdge;
  const int last_skew = job.part == Part::upper ? diagonal : Shape::kEdge;
  const auto for_each_written = [&](Tile& tile, auto visit) {
    if (rows >= Shape::kWarpRows && cols >= Shape::kWarpCols && first_skew <= -Shape::kWarpCols &&
        last_skew >= Shape::kWarpRows) {
      tile.for_each_in(corner, 1, job.c.ld,
                       [&](N& entry, N* stored, int, int) { visit(entry, stored); });
    } else {
      tile.for_each_in(corner, 1, job.c.ld, [&](N& entry, N* stored, int i, int j) {
        if ((i < rows) & (j < cols) & (i - j >= first_skew) & (i - j <= last_skew)) {
          visit(entry, stored);
        }
      });
    }
  };

  // The sum starts from C, whose loads then overlap the first copies.
  Tile sum{};
  if (job.beta != 0) {
    for_each_written(sum, [](N& entry, const N* stored) { entry = *stored; });
    sum.for_each([&](N& entry, int, int) { entry = entry * (job.beta * job.sign); });
  }

  int current = 0;
  const auto run_step = [&](auto mode) {
    await_copies<kStages - 2>();
    __syncthreads();
    const N* ready = stage(current);
    N* vacant = stage(current == 0 ? kStages - 1 : current - 1);
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      sum.add_product(
          [&](int i, int k) {
            return conj_if(job.conjugate_a, StreamA::entry(ready, warp_row + i, k));
          },
          [&](int k, int j) {
            return conj_if(job.conjugate_b,
                           StreamB::entry(ready + StreamA::kEntries, warp_col + j, k));
          },
          part * Tile::kDepth);
      if constexpr (mode != Fetch::nothing) {
        a.template fetch<kParts, mode>(vacant, part);
        b.template fetch<kParts, mode>(vacant + StreamA::kEntries, part);
      }
    }
    commit_copies();
    current = current == kStages - 1 ? 0 : current + 1;
  };
  int step = 0;
  const auto run_until = [&](int end, auto mode) {
#pragma unroll 1
    for (; step < end; ++step) run_step(mode);
  };
  if constexpr (Shape::kEdge >= 64) {
    const bool inside =
        block_top + Shape::kEdge <= job.c.rows && block_left + Shape::kCols <= job.c.cols;
    const int whole_steps = inside ? static_cast<int>(depth.size() / Shape::kDepth) : 0;
    run_until(whole_steps - (kStages - 1), std::integral_constant<Fetch, Fetch::whole>{});
  }
  run_until(steps - (kStages - 1), std::integral_constant<Fetch, Fetch::guarded>{});
  admit_next_kernel();
  run_until(steps, std::integral_constant<Fetch, Fetch::nothing>{});

  if constexpr (!std::is_null_pointer_v<Finish>) {
    finish([&](auto visit) { for_each_written(sum, visit); });
  }
  for_each_written(sum, [&](N entry, N* stored) { *stored = entry * job.sign; });
}

}  // namespace tephra::magmablas
