// How the blocks that sweep a panel of LDL agree on what a search of a column has found: across a
// cluster by writing into each other's shared memory, and across a grid through tagged words.
#pragma once

#include "magmablas/device/cluster_exchange.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/tagged.cuh"

namespace tephra::magmablas {

// A block's first threads own no rows. Each fetches one value from the other blocks.
inline constexpr int kLdlFetchers = 128;
inline constexpr int kLdlMostOwners = 256;

// The largest entry off the diagonal, in some rows of a column.
struct alignas(16) LdlCandidate {
  double size = -1;  // if there is none
  int place = 0;     // in memory; of equal entries, the first wins
  int row = 0;

  TEPHRA_DEVICE PivotKey key() const { return make_pivot_key(size, place, size >= 0); }
};

struct LdlFinding {
  LdlCandidate largest;
  double diagonal;
};

struct LdlSlots {
  LdlCandidate of_owners[kLdlMostOwners / kWarpSize];
  LdlCandidate of_fetchers[kLdlFetchers / kWarpSize];
  double diagonal;  // the thread that owns it stores it here
  ClusterExchange<LdlFinding> of_blocks;
};

// In global memory. Searches alternate between the two sets.
using LdlMailbox = Tagged<LdlCandidate>[2][kLdlFetchers];

template <class Value>
TEPHRA_DEVICE Value await_tagged(const Tagged<Value>& stored, unsigned tag) {
  Value value;
  while (!stored.load(value, tag)) {
  }
  return value;
}

// All threads call every member, and pass a barrier of the block between two searches.
class LdlExchange {
 public:
  // A cluster has no mailbox.
  TEPHRA_DEVICE LdlExchange(LdlSlots& slots, LdlMailbox* mailbox)
      : slots_(slots), mailbox_(mailbox) {
    if (!in_cluster()) return;
    slots_.of_blocks.begin_open();
    slots_.of_blocks.finish_open();
  }

  TEPHRA_DEVICE void close() const {
    if (!in_cluster()) return;
    slots_.of_blocks.begin_close();
    slots_.of_blocks.finish_close();
  }

  // `own` is an owner's candidate. The diagonal entry is on its way to `diagonal`, under `tag`.
  template <class N>
  TEPHRA_DEVICE LdlFinding combine(const LdlCandidate& own, bool block_has_diagonal,
                                   const Tagged<N>& diagonal, unsigned tag) {
    constexpr int kFirstWarp = kLdlFetchers / kWarpSize;
    if (warp_index() >= kFirstWarp) offer(own, slots_.of_owners[warp_index() - kFirstWarp]);
    __syncthreads();
    ++round_;
    if (gridDim.x == 1) return {best_of_block(), slots_.diagonal};
    return in_cluster() ? across_cluster(block_has_diagonal) : across_grid(diagonal, tag);
  }

 private:
  TEPHRA_DEVICE bool in_cluster() const { return gridDim.x > 1 && mailbox_ == nullptr; }

  TEPHRA_DEVICE static void offer(const LdlCandidate& own, LdlCandidate& of_warp) {
    if (lane_index() == warp_argmax(own.key())) of_warp = own;
  }

  // Where there is no entry at all, an idle lane may come out best.
  template <class At>
  TEPHRA_DEVICE static LdlCandidate best_of(int count, At at) {
    return at(
        min(warp_argmax(lane_index() < count ? at(lane_index()).key() : PivotKey{}), count - 1));
  }

  TEPHRA_DEVICE LdlCandidate best_of_block() const {
    return best_of((static_cast<int>(blockDim.x) - kLdlFetchers) / kWarpSize,
                   [&](int warp) { return slots_.of_owners[warp]; });
  }

  TEPHRA_DEVICE LdlFinding across_cluster(bool block_has_diagonal) const {
    const int blocks = static_cast<int>(gridDim.x);
    const int to = lane_index();
    const ClusterRound<LdlFinding> round = slots_.of_blocks.round(round_);
    if (warp_index() == 0) {
      const LdlCandidate best = best_of_block();
      if (to < blocks) send_to_block(to, &round.inbox[blockIdx.x].largest, best, round.delivered);
    } else if (warp_index() == 1 && block_has_diagonal && to < blocks) {
      send_to_block(to, &round.inbox[0].diagonal, slots_.diagonal, round.delivered);
    } else if (threadIdx.x == 2 * kWarpSize) {
      round.expect(blocks * sizeof(LdlCandidate) + sizeof(double));
    }
    __syncwarp();
    const LdlFinding* const inbox = round.receive();
    return {best_of(blocks, [&](int block) { return inbox[block].largest; }), inbox[0].diagonal};
  }

  template <class N>
  TEPHRA_DEVICE LdlFinding across_grid(const Tagged<N>& diagonal, unsigned tag) const {
    Tagged<LdlCandidate>* const posted = (*mailbox_)[round_ % 2];
    if (threadIdx.x < kLdlFetchers) {
      const LdlCandidate best = best_of_block();
      if (threadIdx.x == 0) posted[blockIdx.x].store(best, tag);
      __syncwarp();
      offer(threadIdx.x < gridDim.x ? await_tagged(posted[threadIdx.x], tag) : LdlCandidate{},
            slots_.of_fetchers[warp_index()]);
    } else if (threadIdx.x == kLdlFetchers) {
      slots_.diagonal = real_part(await_tagged(diagonal, tag));
    }
    __syncthreads();
    return {best_of(kLdlFetchers / kWarpSize, [&](int warp) { return slots_.of_fetchers[warp]; }),
            slots_.diagonal};
  }

  LdlSlots& slots_;
  LdlMailbox* mailbox_;
  int round_ = -1;
};

}  // namespace tephra::magmablas
