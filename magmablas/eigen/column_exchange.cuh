// The all-gather of tridiagonalization. In the round for row `top`, each block of a group has a
// message for each of its columns from `top` on, and every block that has a later column needs all.
// The blocks of a cluster write into each other's shared memory, and those of a grid into global
// memory.
#pragma once

#include "magmablas/device/launch.cuh"
#include "magmablas/device/tagged.cuh"

namespace tephra::magmablas {

template <class N>
struct alignas(sizeof(N) == 4 ? 8 : 16) ColumnMessage {
  N product;  // of A x
  N next;     // of the next column
};

// Of a grid, which uses each place once.
constexpr Index message_count(Index order) { return round_up(order * order / 2, 8); }

// Columns are dealt to the group's blocks in turn.
struct BlockGroup {
  int blocks;
  SyncScope scope;
  int rank;
  int order;

  TEPHRA_DEVICE int column(int own) const { return rank + own * blocks; }
};

template <class N>
class ColumnExchange {
 public:
  using Message = ColumnMessage<N>;

  // A cluster needs two barriers and 2 `order` messages of shared memory. A grid needs
  // message_count places of global memory.
  TEPHRA_DEVICE ColumnExchange(const BlockGroup& group, ByteBarrier* delivered, Message* inboxes,
                               WriteOnce<Message>* places)
      : group_(group),
        delivered_(delivered),
        inboxes_(inboxes),
        places_(places),
        fan_out_(group.scope == SyncScope::cluster ? log_blocks(group) : 0),
        target_column_(group.order - 1 - static_cast<int>(threadIdx.x & ((1U << fan_out_) - 1))),
        target_(target_column_ % group.blocks) {}

  // All threads call these two, before the first round and after their last.
  TEPHRA_DEVICE void open() const {
    if (group_.scope != SyncScope::cluster) return;
    if (threadIdx.x < 2) init_barrier(&delivered_[threadIdx.x]);
    cluster_arrive();
    cluster_wait();
  }
  TEPHRA_DEVICE void close() const {
    if (group_.scope != SyncScope::cluster) return;
    cluster_arrive_relaxed();
    cluster_wait();
  }

  // Sends make(own) for the block's columns before `count`. In a cluster, a thread serves one
  // block.
  template <class Make>
  TEPHRA_DEVICE void send(int top, int count, Make make) const {
    if (group_.scope == SyncScope::none) return;
    if (target_column_ < max(min(top + 1, group_.order - 1), group_.order - group_.blocks)) return;
#pragma unroll 1
    for (int own = threadIdx.x >> fan_out_; own < count; own += blockDim.x >> fan_out_) {
      const int row = group_.column(own);
      if (row < top) continue;
      const Message message = make(own);
      if (group_.scope == SyncScope::grid) {
        places_[row].store(message);
      } else if constexpr (sizeof(Message) <= 16) {
        send_to_block(target_, &inbox(top)[row], message, barrier(top));
      } else {
        send_to_block(target_, &inbox(top)[row].product, message.product, barrier(top));
        send_to_block(target_, &inbox(top)[row].next, message.next, barrier(top));
      }
    }
  }

  // The threads that will receive call it, and thread 0 must be among them.
  TEPHRA_DEVICE void await(int top) const {
    if (group_.scope == SyncScope::cluster) {
      if (threadIdx.x == 0) expect_bytes(barrier(top), (group_.order - top) * sizeof(Message));
      await_bytes(barrier(top), (top - 1) / 2 % 2);
    } else if (group_.scope == SyncScope::grid) {
      // Polling a line of the L2 cache holds up the stores to it, so give those a start.
      pause(300 + 5 * group_.blocks);
    }
  }

  // For two rows, which may be the same. A lone block makes its own messages.
  template <class Make>
  TEPHRA_DEVICE void receive(int top, const int (&rows)[2], Message (&messages)[2],
                             Make make) const {
    if (group_.scope == SyncScope::grid) {
      while (!(places_[rows[0]].load(messages[0]) &
               (rows[1] == rows[0] || places_[rows[1]].load(messages[1])))) {
      }
      return;
    }
    const bool is_alone = group_.scope == SyncScope::none;
    messages[0] = is_alone ? make(rows[0]) : inbox(top)[rows[0]];
    if (rows[1] != rows[0]) messages[1] = is_alone ? make(rows[1]) : inbox(top)[rows[1]];
  }

  TEPHRA_DEVICE void end_round(int top) { places_ += group_.order - top - 1; }

 private:
  TEPHRA_DEVICE static int log_blocks(const BlockGroup& group) {
    return kWarpSize - __clz(group.blocks - 1);
  }

  // A block reads all of one round before it sends in the next, so two of each do.
  TEPHRA_DEVICE Message* inbox(int top) const { return inboxes_ + top % 2 * group_.order; }
  TEPHRA_DEVICE ByteBarrier* barrier(int top) const { return &delivered_[top % 2]; }

  BlockGroup group_;
  ByteBarrier* delivered_;
  Message* inboxes_;
  WriteOnce<Message>* places_;  // of this round, by row
  int fan_out_;                 // the logarithm of the threads that send one message
  int target_column_;           // the last one of the block that this thread sends to
  int target_;
};

}  // namespace tephra::magmablas
