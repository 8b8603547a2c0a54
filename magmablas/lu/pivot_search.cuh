// How the warps of an LU leaf agree on a pivot row: within a block through shared memory, across
// a cluster by writing into each other's, and across a grid through tagged words in the L2 cache.
#pragma once

#include "magmablas/device/exchange_intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas {

inline constexpr int kLuWarps = 8;

// A bid travels with its row, so that one exchange is enough for a column.
template <class N>
struct Candidate {
  Bid bid;
  Divisor<N> divisor;
  alignas(16) N row[kTile<N>];
  uint4 keeps_bids_in_different_banks[sizeof(Divisor<N>) == 16 ? 1 : 2];
};

// Columns alternate between two sets of slots, which saves a barrier.
template <class N>
struct Ballots {
  Candidate<N> of_warps[2][kLuWarps];
  Candidate<N> of_blocks[2][kMaxClusterBlocks];
  ByteBarrier delivered[2];
};

struct Mailbox {
  TaggedWords* words;
  unsigned first_tag;
};

template <class N, bool AcrossGrid>
class Election {
 public:
  TEPHRA_DEVICE explicit Election(Mailbox mail)
      : ballots_(*shared_memory<Ballots<N>>()), mail_(mail) {
    if (!in_cluster()) return;
    if (threadIdx.x < 2) init_barrier(&ballots_.delivered[threadIdx.x]);
    cluster_arrive();
  }

  TEPHRA_DEVICE void open() {
    if (in_cluster()) cluster_wait();
  }

  // No block of a cluster may leave while a message of its own is under way.
  TEPHRA_DEVICE void close() {
    if (in_cluster()) cluster_arrive_relaxed();
  }
  TEPHRA_DEVICE void leave() { open(); }

  TEPHRA_DEVICE Candidate<N>& warp_slot(int col) {
    return ballots_.of_warps[col % 2][warp_index()];
  }

  // All threads call it, once every warp has filled its slot.
  TEPHRA_DEVICE const Candidate<N>& winner(int col) {
    __syncthreads();
    const int warps = static_cast<int>(blockDim.x) / kWarpSize;
    if constexpr (AcrossGrid) {
      if (warp_index() == 0) poll_grid(best_of(ballots_.of_warps[col % 2], warps), col);
      __syncthreads();
      return ballots_.of_blocks[col % 2][0];
    } else {
      const Candidate<N>& own = best_of(ballots_.of_warps[col % 2], warps);
      return in_cluster() ? poll_cluster(own, col, warps) : own;
    }
  }

 private:
  static constexpr int kBytes = offsetof(Candidate<N>, keeps_bids_in_different_banks);
  static constexpr int kWords = kBytes / 8;
  static_assert(2 * kMaxLuBlocks * kWords * sizeof(TaggedWords) <= Scratch::kMailBytes);

  TEPHRA_DEVICE static bool in_cluster() { return !AcrossGrid && gridDim.x > 1; }

  TEPHRA_DEVICE static const Candidate<N>& best_of(const Candidate<N>* candidates, int count) {
    // Where no candidate has a claim, an idle lane may win.
    const int lane = winning_lane(lane_index() < count ? candidates[lane_index()].bid : Bid{});
    return candidates[min(lane, count - 1)];
  }

  TEPHRA_DEVICE const Candidate<N>& poll_cluster(const Candidate<N>& own, int col, int warps) {
    const int blocks = static_cast<int>(gridDim.x);
    Candidate<N>* inbox = ballots_.of_blocks[col % 2];
    ByteBarrier* delivered = &ballots_.delivered[col % 2];
    if (lane_index() < kBytes / 16) {
      const uint4 piece = reinterpret_cast<const uint4*>(&own)[lane_index()];
      uint4* slot = reinterpret_cast<uint4*>(&inbox[blockIdx.x]) + lane_index();
#pragma unroll 1
      for (int to = warp_index(); to < blocks; to += warps)
        send_to_block(to, slot, piece, delivered);
    }
    if (threadIdx.x == 0) expect_bytes(delivered, blocks * kBytes);
    await_bytes(delivered, col / 2 % 2);
    return best_of(inbox, blocks);
  }

  // One warp posts the block's candidate, reads all the bids, and then the winner's row.
  TEPHRA_DEVICE void poll_grid(const Candidate<N>& own, int col) {
    const unsigned tag = mail_.first_tag + col;
    TaggedWords* const posts = mail_.words + col % 2 * kMaxLuBlocks * kWords;
    const int lane = lane_index();
#pragma unroll
    for (int word = 0; word < kWords; word += kWarpSize) {
      if (word + lane >= kWords) break;
      store_tagged(&posts[blockIdx.x * kWords + word + lane],
                   reinterpret_cast<const std::uint64_t*>(&own)[word + lane], tag);
    }

    Bid best;
    int owner = 0;
#pragma unroll 1
    for (int first = 0; first < gridDim.x; first += 2 * kWarpSize) {
      const int last = static_cast<int>(gridDim.x) - 1;
      const int blocks[2] = {min(first + lane, last), min(first + kWarpSize + lane, last)};
      std::uint64_t sizes[2];
      std::uint64_t positions[2];
      while (!(load_tagged(&posts[blocks[0] * kWords], tag, sizes[0]) &
               load_tagged(&posts[blocks[0] * kWords + 1], tag, positions[0]) &
               load_tagged(&posts[blocks[1] * kWords], tag, sizes[1]) &
               load_tagged(&posts[blocks[1] * kWords + 1], tag, positions[1]))) {
      }
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const Bid bid{static_cast<unsigned>(sizes[i]), static_cast<unsigned>(sizes[i] >> 32),
                      static_cast<int>(positions[i])};
        if (!bid.beats(best)) continue;
        best = bid;
        owner = blocks[i];
      }
    }
    const TaggedWords* post = &posts[from_lane(owner, winning_lane(best)) * kWords];

    const int words[2] = {min(lane, kWords - 1), min(lane + kWarpSize, kWords - 1)};
    std::uint64_t data[2];
    while (!(load_tagged(&post[words[0]], tag, data[0]) &
             load_tagged(&post[words[1]], tag, data[1]))) {
    }
    auto* result = reinterpret_cast<std::uint64_t*>(&ballots_.of_blocks[col % 2][0]);
    if (lane < kWords) result[lane] = data[0];
    if (lane + kWarpSize < kWords) result[lane + kWarpSize] = data[1];
  }

  Ballots<N>& ballots_;
  Mailbox mail_;
};

}  // namespace tephra::magmablas
