// An all-gather among the blocks of a cluster: in each round every block writes one message into
// the shared memory of all of them. A round costs no barrier of the cluster. Hopper only.
#pragma once

#include "magmablas/device/exchange_intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// One round of a ClusterExchange.
template <class Message>
struct ClusterRound {
  Message* inbox;  // by the sender's rank
  ByteBarrier* delivered;
  int number;

  // Writes a piece of 4, 8 or 16 bytes to `slot`, which lies in inbox[own rank], in every block.
  // One lane in each of the first `warps` warps calls it, and each serves some of the blocks.
  template <class Piece>
  TEPHRA_DEVICE void send(Piece* slot, Piece piece, int blocks, int warps) const {
#pragma unroll 1
    for (int to = warp_index(); to < blocks; to += warps) send_to_block(to, slot, piece, delivered);
  }

  // One thread calls it, with the bytes that all blocks together send to this one.
  TEPHRA_DEVICE void expect(unsigned bytes) const { expect_bytes(delivered, bytes); }

  // Waits for all the messages.
  TEPHRA_DEVICE const Message* receive() const {
    await_bytes(delivered, number / 2 % 2);
    return inbox;
  }
};

// Lives at the same place in every block's shared memory. Rounds count from 0 and alternate between
// two inboxes, so a block must have read all of one round before it sends in the next.
template <class Message>
class ClusterExchange {
 public:
  // All threads call these four, in this order: two before the first round and two after the last.
  // Other work between the two of a pair hides the wait. Closing keeps a block from leaving while a
  // message is under way.
  TEPHRA_DEVICE void begin_open() {
    if (threadIdx.x < 2) init_barrier(&delivered_[threadIdx.x]);
    cluster_arrive();
  }
  TEPHRA_DEVICE static void finish_open() { cluster_wait(); }
  TEPHRA_DEVICE static void begin_close() { cluster_arrive_relaxed(); }
  TEPHRA_DEVICE static void finish_close() { cluster_wait(); }

  TEPHRA_DEVICE ClusterRound<Message> round(int number) {
    return {inboxes_[number % 2], &delivered_[number % 2], number};
  }

 private:
  Message inboxes_[2][kMaxClusterBlocks];
  ByteBarrier delivered_[2];
};

}  // namespace tephra::magmablas
