// One thread's part of a 128 x 128 tile of a split product. Each of two warpgroups has 64 rows.
#pragma once

#include "magmablas/blas/split_block.cuh"
#include "magmablas/device/warpgroup.cuh"

namespace tephra::magmablas {

// The part of C that a product writes, as a real matrix.
struct RealResult {
  Matrix<float> c;
  Part part;
  int rows_per_entry;
  float alpha;
  float beta;
};

class SplitTile {
 public:
  static constexpr int kWarps = 2 * kWarpgroupSize / kWarpSize;

  // Adds A B'. All threads of both warpgroups call it. It may change the blocks.
  template <int Order>
  TEPHRA_DEVICE void add(SplitBlock& a, SplitBlock& b) {
    const float row_scales[2]{a.scales[row_], a.scales[row_ + 8]};
    const bool a_is_plain = row_scales[0] == 0;
    const bool b_is_plain = b.scales[0] == 0;
    if (!a_is_plain && !b_is_plain) return add_split<Order>(a, b, row_scales);
    if (!a_is_plain) restore(a, static_cast<int>(threadIdx.x));
    if (!b_is_plain) restore(b, static_cast<int>(threadIdx.x));
    fence_bulk_copies();
    sync_warps(kWarps);
    add_plain(a, b);
  }

  TEPHRA_DEVICE static void prefetch(const Matrix<float>& c, Index top, Index left) {
    constexpr int kLine = 128 / sizeof(float);
    const Index col = left + threadIdx.x / 2;
    for (Index row = top + threadIdx.x % 2 * kLine; row < top + SplitBlock::kLines;
         row += 2 * kLine) {
      if (row < c.rows && col < c.cols) prefetch_to_l2(&c(row, col));
    }
  }

  TEPHRA_DEVICE void store(const RealResult& result, Index top, Index left) const {
    WarpgroupSum old{};
    if (result.beta != 0) {
      for_each_written(result, top, left, [&](int entry, const float* c) { old[entry] = *c; });
    }
    for_each_written(result, top, left, [&](int entry, float* c) {
      *c = fmaf(result.alpha, total_[entry], result.beta * old[entry]);
    });
  }

 private:
  template <class Visit>
  TEPHRA_DEVICE static void for_each_pair_of_columns(Visit visit) {
#pragma unroll
    for (int j = 0; j < SplitBlock::kLines / 8; ++j) visit(8 * j, 4 * j);
  }

  TEPHRA_DEVICE static void take_turn() {
    asm volatile("barrier.sync.aligned %0, 256;" ::"r"(2 + uniform_warp_index() / 4) : "memory");
  }
  TEPHRA_DEVICE static void pass_turn() {
    asm volatile("barrier.arrive.aligned %0, 256;" ::"r"(3 - uniform_warp_index() / 4) : "memory");
  }

  // The tensor core truncates, so it sums only one block, and the small terms first. The product
  // of the low halves is below rounding.
  template <int Order>
  TEPHRA_DEVICE void add_split(const SplitBlock& a, const SplitBlock& b,
                               const float (&row_scales)[2]) {
    const int first = uniform_warp_index() / 4 * 64 * SplitBlock::kChunks;
    WarpgroupSum sum;
    if (Order > 0) take_turn();
    begin_products(sum);
    start_product(sum, describe_lines(a.high + first), describe_lines(b.low), false);
    start_product(sum, describe_lines(a.low + first), describe_lines(b.high), true);
    if (Order > 0) pass_turn();
    await_products(sum);
#pragma unroll
    for (float& entry : sum) entry *= 1 / SplitBlock::kLowScale;
    if (Order == 2) take_turn();
    begin_products(sum);
    start_product(sum, describe_lines(a.high + first), describe_lines(b.high), true);
    if (Order == 2) pass_turn();
    await_products(sum);
    for_each_pair_of_columns([&](int col, int entry) {
      const float2 col_scales = *reinterpret_cast<const float2*>(b.scales + col_ + col);
#pragma unroll
      for (int i = 0; i < 2; ++i, entry += 2) {
        total_[entry] = fmaf(sum[entry] * row_scales[i], col_scales.x, total_[entry]);
        total_[entry + 1] = fmaf(sum[entry + 1] * row_scales[i], col_scales.y, total_[entry + 1]);
      }
    });
  }

  TEPHRA_DEVICE void add_plain(const SplitBlock& a, const SplitBlock& b) {
#pragma unroll 1
    for (int step = 0; step < 2 * SplitBlock::kChunks; ++step) {
      const float4* const a_part = step % 2 == 0 ? a.high : a.low;
      const float4* const b_part = step % 2 == 0 ? b.high : b.low;
      const float4* const a_line = a_part + SplitBlock::place(row_, step / 2);
      const float4 x[2]{a_line[0], a_line[8 * SplitBlock::kChunks]};
      for_each_pair_of_columns([&](int col, int entry) {
#pragma unroll
        for (int e = 0; e < 2; ++e) {
          const float4 y =
              b_part[SplitBlock::place(col_ + e, step / 2) + col * SplitBlock::kChunks];
#pragma unroll
          for (int i = 0; i < 2; ++i) {
            float& total = total_[entry + 2 * i + e];
            total =
                fmaf(x[i].w, y.w, fmaf(x[i].z, y.z, fmaf(x[i].y, y.y, fmaf(x[i].x, y.x, total))));
          }
        }
      });
    }
  }

  template <class Visit>
  TEPHRA_DEVICE void for_each_written(const RealResult& result, Index top, Index left,
                                      Visit visit) const {
    const auto column = [&](Index col) {
      return static_cast<int>(std::clamp<Index>(col - left - col_, 0, SplitBlock::kLines));
    };
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const Index row = top + row_ + 8 * i;
      const Index diagonal = row >> (result.rows_per_entry - 1);
      const int begin = result.part == Part::upper ? column(diagonal) : 0;
      int end = row < result.c.rows ? column(result.c.cols) : 0;
      if (result.part == Part::lower) end = min(end, column(diagonal + 1));
      float* c = &result.c(row, left + col_);
      for_each_pair_of_columns([&](int col, int entry) {
        if ((col >= begin) & (col < end)) visit(entry + 2 * i, c);
        if ((col + 1 >= begin) & (col + 1 < end)) visit(entry + 2 * i + 1, c + result.c.ld);
        c += 8 * result.c.ld;
      });
    }
  }

  int row_ = 16 * warp_index() + lane_index() / 4;
  int col_ = 2 * (lane_index() % 4);
  WarpgroupSum total_{};
};

}  // namespace tephra::magmablas
