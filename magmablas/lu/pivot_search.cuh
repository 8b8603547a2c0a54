// How the warps of an LU leaf agree on a pivot row: within a block through shared memory, across
// a cluster by writing into each other's, and across a grid through tagged words in the L2 cache.
#pragma once

#include "magmablas/device/cluster_exchange.cuh"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas {

inline constexpr int kLuWarps = 8;
inline constexpr int kMaxLuBlocks = 2 * kWarpSize;  // of a grid: a lane polls two

// A pivot candidate is published together with its row, so a column costs one exchange.
template <class N>
struct Candidate {
  PivotKey key;
  Divisor<N> divisor;
  alignas(16) N row[kTile<N>];
  uint4 keeps_keys_in_different_banks[sizeof(Divisor<N>) == 16 ? 1 : 2];
};

// Columns alternate between two sets of slots, which saves a barrier.
template <class N>
struct PivotSlots {
  Candidate<N> of_warps[2][kLuWarps];
  ClusterExchange<Candidate<N>> of_blocks;  // a grid keeps only the best, in the first place
};

// Where the blocks of a cooperative grid publish their candidates.
struct GridSlots {
  TaggedWords* words;
  unsigned first_tag;
};

template <class N, bool AcrossGrid>
class PivotSearch {
 public:
  TEPHRA_DEVICE explicit PivotSearch(GridSlots grid)
      : slots_(*shared_memory<PivotSlots<N>>()), grid_(grid) {
    if (in_cluster()) slots_.of_blocks.begin_open();
  }

  // As in ClusterExchange.
  TEPHRA_DEVICE void finish_open() {
    if (in_cluster()) slots_.of_blocks.finish_open();
  }
  TEPHRA_DEVICE void begin_close() {
    if (in_cluster()) slots_.of_blocks.begin_close();
  }
  TEPHRA_DEVICE void finish_close() {
    if (in_cluster()) slots_.of_blocks.finish_close();
  }

  TEPHRA_DEVICE Candidate<N>& warp_slot(int col) { return slots_.of_warps[col % 2][warp_index()]; }

  // All threads call it, once every warp has filled its slot.
  TEPHRA_DEVICE const Candidate<N>& best_candidate(int col) {
    __syncthreads();
    const int warps = static_cast<int>(blockDim.x) / kWarpSize;
    if constexpr (AcrossGrid) {
      if (warp_index() == 0) best_of_grid(best_of(slots_.of_warps[col % 2], warps), col);
      __syncthreads();
      return slots_.of_blocks.round(col).inbox[0];
    } else {
      const Candidate<N>& own = best_of(slots_.of_warps[col % 2], warps);
      return in_cluster() ? best_of_cluster(own, col, warps) : own;
    }
  }

 private:
  static constexpr int kBytes = offsetof(Candidate<N>, keeps_keys_in_different_banks);
  static constexpr int kWords = kBytes / 8;
  static_assert(2 * kMaxLuBlocks * kWords * sizeof(TaggedWords) <= Scratch::kMessageBytes);

  TEPHRA_DEVICE static bool in_cluster() { return !AcrossGrid && gridDim.x > 1; }

  TEPHRA_DEVICE static const Candidate<N>& best_of(const Candidate<N>* candidates, int count) {
    // Where no candidate is eligible, an idle lane may come out best.
    const int lane = warp_argmax(lane_index() < count ? candidates[lane_index()].key : PivotKey{});
    return candidates[min(lane, count - 1)];
  }

  TEPHRA_DEVICE const Candidate<N>& best_of_cluster(const Candidate<N>& own, int col, int warps) {
    const int blocks = static_cast<int>(gridDim.x);
    const ClusterRound<Candidate<N>> round = slots_.of_blocks.round(col);
    if (lane_index() < kBytes / 16) {
      const uint4 piece = reinterpret_cast<const uint4*>(&own)[lane_index()];
      uint4* const slot = reinterpret_cast<uint4*>(&round.inbox[blockIdx.x]) + lane_index();
      round.send(slot, piece, blocks, warps);
    }
    if (threadIdx.x == 0) round.expect(blocks * kBytes);
    return best_of(round.receive(), blocks);
  }

  // One warp publishes the block's candidate, reads all the keys, and then the best one's row.
  TEPHRA_DEVICE void best_of_grid(const Candidate<N>& own, int col) {
    const unsigned tag = grid_.first_tag + col;
    TaggedWords* const published = grid_.words + col % 2 * kMaxLuBlocks * kWords;
    const int lane = lane_index();
#pragma unroll
    for (int word = 0; word < kWords; word += kWarpSize) {
      if (word + lane >= kWords) break;
      store_tagged(&published[blockIdx.x * kWords + word + lane],
                   reinterpret_cast<const std::uint64_t*>(&own)[word + lane], tag);
    }

    const int last = static_cast<int>(gridDim.x) - 1;
    const int blocks[2] = {min(lane, last), min(kWarpSize + lane, last)};
    std::uint64_t sizes[2];
    std::uint64_t positions[2];
    while (!(load_tagged(&published[blocks[0] * kWords], tag, sizes[0]) &
             load_tagged(&published[blocks[0] * kWords + 1], tag, positions[0]) &
             load_tagged(&published[blocks[1] * kWords], tag, sizes[1]) &
             load_tagged(&published[blocks[1] * kWords + 1], tag, positions[1]))) {
    }
    PivotKey best;
    int owner = 0;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const PivotKey key{static_cast<unsigned>(sizes[i]), static_cast<unsigned>(sizes[i] >> 32),
                         static_cast<int>(positions[i])};
      if (!key.beats(best)) continue;
      best = key;
      owner = blocks[i];
    }
    const TaggedWords* chosen = &published[from_lane(owner, warp_argmax(best)) * kWords];

    const int words[2] = {min(lane, kWords - 1), min(lane + kWarpSize, kWords - 1)};
    std::uint64_t data[2];
    while (!(load_tagged(&chosen[words[0]], tag, data[0]) &
             load_tagged(&chosen[words[1]], tag, data[1]))) {
    }
    auto* result = reinterpret_cast<std::uint64_t*>(&slots_.of_blocks.round(col).inbox[0]);
    if (lane < kWords) result[lane] = data[0];
    if (lane + kWarpSize < kWords) result[lane + kWarpSize] = data[1];
  }

  PivotSlots<N>& slots_;
  GridSlots grid_;
};

}  // namespace tephra::magmablas
