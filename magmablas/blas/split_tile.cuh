// One thread's part of a 128 x 128 tile of a split product. Each of two warpgroups has 64 rows.
#pragma once

#include "magmablas/blas/split_block.cuh"
#include "magmablas/device/warpgroup.cuh"

namespace tephra::magmablas {

// A tile of C by columns. The padding puts a warp's entries in different banks.
using SharedResult = float[SplitBlock::kLines][SplitBlock::kLines + 4];

// All threads of both warpgroups call each member together.
class SplitTile {
 public:
  static constexpr int kWarps = 2 * kWarpgroupSize / kWarpSize;

  // Adds A B'. It may change the blocks.
  TEPHRA_DEVICE void add(SplitBlock& a, SplitBlock& b) {
    const bool a_is_plain = a.scales[0] == 0;
    const bool b_is_plain = b.scales[0] == 0;
    if (!a_is_plain && !b_is_plain) return add_split(a, b);
    if (!a_is_plain) restore(a, static_cast<int>(threadIdx.x));
    if (!b_is_plain) restore(b, static_cast<int>(threadIdx.x));
    fence_bulk_copies();
    sync_warps(kWarps);
    add_plain(a, b);
  }

  // C <- alpha (the sum) + beta C.
  TEPHRA_DEVICE void update(float alpha, float beta, SharedResult& c) const {
#pragma unroll
    for (int entry = 0; entry < 64; ++entry) {
      float& stored = c[8 * (entry / 4) + 2 * pair_ + entry % 2][row_ + 8 * (entry / 2 % 2)];
      stored = fmaf(alpha, total_[entry], beta == 0 ? 0 : beta * stored);
    }
  }

 private:
  static constexpr int kGroups = SplitBlock::kLines / 8;  // of columns

  // The tensor core truncates, so it sums only one block, and the small terms first. The product
  // of the low halves is below rounding.
  TEPHRA_DEVICE void add_split(const SplitBlock& a, const SplitBlock& b) {
    const int first = uniform_warp_index() / 4 * 64 * SplitBlock::kChunks;
    WarpgroupSum sum{};
    begin_products(sum);
    start_product(sum, describe_lines(a.high + first), describe_lines(b.low));
    start_product(sum, describe_lines(a.low + first), describe_lines(b.high));
    await_products(sum);
#pragma unroll
    for (float& entry : sum) entry *= 1 / SplitBlock::kLowScale;
    begin_products(sum);
    start_product(sum, describe_lines(a.high + first), describe_lines(b.high));
    const float row_scales[2]{a.scales[row_], a.scales[row_ + 8]};
    await_products(sum);
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      const float2 col_scales = reinterpret_cast<const float2*>(b.scales)[4 * group + pair_];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        total_[4 * group + i] =
            fmaf(sum[4 * group + i] * row_scales[i / 2], i % 2 == 0 ? col_scales.x : col_scales.y,
                 total_[4 * group + i]);
      }
    }
  }

  // In IEEE double precision, whose matrix instruction lays out its sums in the same way, and is
  // as fast as single precision without one. A thread supplies two chunks of each of its lines.
  TEPHRA_DEVICE void add_plain(const SplitBlock& a, const SplitBlock& b) {
    constexpr int kAtOnce = 4;  // groups; more would not fit in the registers
#pragma unroll 1
    for (int step = 0; step < 2 * kGroups; step += kAtOnce) {
      const int place = SplitBlock::place(row_ % 8, 2 * pair_ + step / kGroups);
      const auto chunk = [&](const SplitBlock& block, int group) {
        return load_plain(block, place + 8 * group * SplitBlock::kChunks);
      };
      const Chunk x[2]{chunk(a, row_ / 8), chunk(a, row_ / 8 + 1)};
      float updated[4 * kAtOnce];
#pragma unroll
      for (int group = 0; group < kAtOnce; ++group) {
        const Chunk y = chunk(b, step % kGroups + group);
        double sum[4]{};
#pragma unroll
        for (int k = 0; k < SplitBlock::kChunk; k += 2) {
          double_mma(sum[0], sum[1], sum[2], sum[3], {x[0][k], x[1][k], x[0][k + 1], x[1][k + 1]},
                     {y[k], y[k + 1]});
        }
#pragma unroll
        for (int i = 4 * group; i < 4 * group + 4; ++i)
          updated[i] = total_[i] + static_cast<float>(sum[i % 4]);
      }
      // Registers cannot be indexed, so the totals go round.
#pragma unroll
      for (int i = 0; i < 64; ++i)
        total_[i] = i < 64 - 4 * kAtOnce ? total_[i + 4 * kAtOnce] : updated[i % (4 * kAtOnce)];
    }
  }

  int row_ = 16 * warp_index() + lane_index() / 4;
  int pair_ = lane_index() % 4;  // of columns, in each group
  WarpgroupSum total_{};
};

}  // namespace tephra::magmablas
