// What the warps of the Householder kernel share, and how they reduce its columns. In each round
// the workers call reduce_columns, and the leader calls gather and then broadcast. Round 0 finds
// the columns' scales, round j + 1 serves column j, and the guards may add a last one.
#pragma once

#include "core/qr_limits.hpp"
#include "magmablas/device/cluster_exchange.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/qr/householder.cuh"

namespace tephra::magmablas::householder {

// A worker's lanes are 8 down by 4 across. Each holds kRows rows of kSlots columns.
inline constexpr int kLanesDown = 8;
inline constexpr int kLanesAcross = kWarpSize / kLanesDown;
inline constexpr int kRows = 8;
template <class N>
inline constexpr int kSlots = kTile<N> / kLanesAcross;

inline constexpr int kWorkerRows = kRows * kLanesDown;
inline constexpr int kMaxWorkers = kQrBlockRows / kWorkerRows;

TEPHRA_DEVICE int worker_count() { return static_cast<int>(blockDim.x) / kWarpSize - 1; }

TEPHRA_DEVICE int column_in(int slot) { return slot * kLanesAcross + lane_index() / kLanesDown; }

// The blocks that share a problem. If there are several, they are a cluster.
struct BlockGroup {
  int size;
  int rank;
};

template <class N>
struct alignas(16) SharedState {
  ClusterExchange<N[kTile<N>]> of_blocks;  // first, which saves an addition in every round
  N of_workers[kMaxWorkers][kTile<N>];
  N coefficients[kTile<N>];  // what the leader broadcasts, by column
  N scales[kTile<N>];        // turn each finished column into its reflector
  N top_column[kTile<N>];

  // For the guards and the fallback, which so take no registers until they run.
  Householder<N> job;
  RealOf<N> column_scales[kTile<N>];
  RealOf<N> changes[kTile<N>][kTile<N> + 1];  // that each reflector makes to its pivot row
  RealOf<N> largest_change[kTile<N>];         // of each of those rows
  N original_top[kTile<N>][kTile<N>];         // by rows
  bool may_have_grown;
};

// By every worker. Combines the values down each column, and returns once the leader has broadcast.
template <class N, class Combine>
TEPHRA_DEVICE void reduce_columns(SharedState<N>& shared, const BlockGroup& blocks,
                                  N (&values)[kSlots<N>], int round, Combine combine) {
  constexpr int kCopies = kLanesDown / kSlots<N>;
  const int lane = lane_index();
  const N of_warp = warp_reduce_scatter<kLanesDown>(values, combine);
  if (lane % kCopies == 0) {
    shared.of_workers[warp_index()][column_in(lane % kLanesDown / kCopies)] = of_warp;
  }
  sync_block();
  if (blocks.size > 1 && lane < kTile<N>) {
    const N total = tree_reduce<kMaxWorkers>(shared.of_workers, worker_count(), lane, combine);
    const auto exchange = shared.of_blocks.round(round);
    exchange.send(&exchange.inbox[blocks.rank][lane], total, blocks.size, worker_count());
  }
  sync_block();
}

// By the leader. Returns what all workers of all blocks give for the lane's column.
template <class N, class Combine>
TEPHRA_DEVICE N gather(SharedState<N>& shared, const BlockGroup& blocks, int round,
                       Combine combine) {
  const int col = lane_index() % kTile<N>;
  const auto exchange = shared.of_blocks.round(round);
  if (blocks.size > 1 && lane_index() == 0) exchange.expect(blocks.size * sizeof(N) * kTile<N>);
  sync_block();
  if (blocks.size == 1) {
    return tree_reduce<kMaxWorkers>(shared.of_workers, worker_count(), col, combine);
  }
  return tree_reduce<kMaxClusterBlocks>(exchange.receive(), blocks.size, col, combine);
}

// By the leader. Gives the workers a coefficient for each column, which ends the round.
template <class N>
TEPHRA_DEVICE void broadcast(SharedState<N>& shared, N coefficient) {
  if (lane_index() < kTile<N>) shared.coefficients[lane_index()] = coefficient;
  sync_block();
}

}  // namespace tephra::magmablas::householder
