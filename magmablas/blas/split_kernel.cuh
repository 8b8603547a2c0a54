// A block of threads takes one tile of a split product, and one slice of its depth. One warp
// streams the operands' blocks, and then the tile of C, through shared memory. Two warpgroups
// multiply.
#pragma once

#include "magmablas/blas/split_tile.cuh"
#include "magmablas/blas/tile_order.cuh"

namespace tephra::magmablas {

struct SplitJob {
  TileOrder order;     // of square tiles of C
  int rows_per_entry;  // of `c`, which is also the number of real tiles in a square one
  int tiles;           // real ones
  int steps;           // blocks along the depth
  int slice_steps;
  const SplitBlock* a;
  const SplitBlock* b;
  Part part;
  float alpha;
  float beta;
  Matrix<float> c;
  Index slice_stride;  // from one slice's C to the next one's
};

class SplitPipeline {
 public:
  static constexpr int kThreads = (SplitTile::kWarps + 1) * kWarpSize;

  TEPHRA_DEVICE void run(const SplitJob& job) {
    const int slice = static_cast<int>(blockIdx.x) / job.tiles;
    const int tile = static_cast<int>(blockIdx.x) % job.tiles;
    int row = 0;
    int col = 0;
    const bool is_wanted = job.order.locate(tile / job.rows_per_entry, row, col);
    row = row * job.rows_per_entry + tile % job.rows_per_entry;
    const Index top = Index{row} * kEdge;
    const Index left = Index{col} * kEdge;
    if (threadIdx.x < kStages) {
      init_barrier(&filled_[threadIdx.x]);
      init_barrier(&emptied_[threadIdx.x], SplitTile::kWarps);
      fence_bulk_copies();
    }
    __syncthreads();
    await_previous_kernel();
    if (!is_wanted || top >= job.c.rows) return;

    Matrix<float> c = job.c.block(top, left, std::min<Index>(job.c.rows - top, kEdge),
                                  std::min<Index>(job.c.cols - left, kEdge));
    c.data += slice * job.slice_stride;
    const int first = slice * job.slice_steps;
    const int steps = min(job.slice_steps, job.steps - first);
    if (uniform_warp_index() == SplitTile::kWarps) {
      return supply(&job.a[row * job.steps + first], &job.b[col * job.steps + first], steps,
                    job.beta == 0 ? c.block(0, 0, 0, 0) : c);
    }
    store(multiply(steps, job.alpha, job.beta), job, top, left, c);
  }

 private:
  static constexpr int kStages = 3;
  static constexpr int kEdge = SplitBlock::kLines;

  union Stage {
    SplitBlock operands[2];
    SharedResult c;
  };

  TEPHRA_DEVICE Stage& await_empty(int step) {
    await_bytes(&emptied_[step % kStages],
                (step / kStages + 1) % 2);  // at once, in the first round
    return stages_[step % kStages];
  }

  TEPHRA_DEVICE Stage& await_full(int step) {
    await_bytes(&filled_[step % kStages], step / kStages % 2);
    return stages_[step % kStages];
  }

  TEPHRA_DEVICE void supply(const SplitBlock* a, const SplitBlock* b, int steps, Matrix<float> c) {
    constexpr unsigned kBytes = offsetof(SplitBlock, scales) + sizeof(SplitBlock::scales);
    for (int step = 0; step < steps; ++step) {
      Stage& stage = await_empty(step);
      if (lane_index() == 0) {
        ByteBarrier* const filled = &filled_[step % kStages];
        expect_bytes(filled, 2 * kBytes);
        copy_bulk(&stage.operands[0], a + step, kBytes, filled);
        copy_bulk(&stage.operands[1], b + step, kBytes, filled);
      }
      __syncwarp();
    }
    SharedResult& old = await_empty(steps).c;
    const bool is_aligned =
        (reinterpret_cast<std::uintptr_t>(c.data) | c.ld * sizeof(float)) % 16 == 0;
    is_aligned ? fetch<4>(c, old) : fetch<1>(c, old);
    commit_copies();
    await_copies<0>();
    __syncwarp();
    if (lane_index() == 0) arrive(&filled_[steps % kStages]);
  }

  template <int Pack>
  TEPHRA_DEVICE static void fetch(Matrix<float> c, SharedResult& to) {
    for (int row = Pack * lane_index(); row < c.rows; row += Pack * kWarpSize) {
      const int valid = 4 * min(Pack, static_cast<int>(c.rows) - row);
      const float* from = &c(row, 0);
#pragma unroll 8
      for (int col = 0; col < static_cast<int>(c.cols); ++col, from += c.ld) {
        copy_async<4 * Pack>(&to[col][row], from, valid);
      }
    }
  }

  TEPHRA_DEVICE const SharedResult& multiply(int steps, float alpha, float beta) {
    SplitTile tile;
    for (int step = 0; step < steps; ++step) {
      Stage& stage = await_full(step);
      tile.add(stage.operands[0], stage.operands[1]);
      __syncwarp();
      if (lane_index() == 0) arrive(&emptied_[step % kStages]);
    }
    SharedResult& c = await_full(steps).c;
    tile.update(alpha, beta, c);
    sync_warps(SplitTile::kWarps);
    return c;
  }

  // A warp writes whole lines of the cache, which the sums' own layout would not.
  TEPHRA_DEVICE static void store(const SharedResult& from, const SplitJob& job, Index top,
                                  Index left, Matrix<float> c) {
    const int row = static_cast<int>(threadIdx.x) % kEdge;
    if (row >= c.rows) return;
    const Index diagonal = ((top + row) >> (job.rows_per_entry - 1)) - left;
    const auto clamped = [&](Index col) {
      return static_cast<int>(std::clamp<Index>(col, 0, c.cols));
    };
    const int begin = job.part == Part::upper ? clamped(diagonal) : 0;
    const int end = clamped(job.part == Part::lower ? diagonal + 1 : kEdge);
    const int first = static_cast<int>(threadIdx.x) / kEdge;
    float* to = &c(row, first);
#pragma unroll 16
    for (int col = first; col < kEdge + first; col += 2, to += 2 * c.ld) {
      const float entry = from[col][row];
      if ((col >= begin) & (col < end)) *to = entry;
    }
  }

  Stage stages_[kStages];
  ByteBarrier filled_[kStages];
  ByteBarrier emptied_[kStages];
};

}  // namespace tephra::magmablas
