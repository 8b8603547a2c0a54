// Inline PTX for messages between the blocks of one launch.
#pragma once

#include "magmablas/device/intrinsics.cuh"

namespace tephra::magmablas {

// Counts the bytes that other blocks of the cluster deliver into this block's shared memory.
// Its phases alternate in parity, starting with 0. Hopper only, as is all of the cluster part.
using ByteBarrier = std::uint64_t;

__device__ __forceinline__ void init_barrier(ByteBarrier* barrier) {
#if TEPHRA_ARCH >= 900
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(barrier)) : "memory");
#endif
}

// One thread calls this once per phase.
__device__ __forceinline__ void expect_bytes(ByteBarrier* barrier, unsigned bytes) {
#if TEPHRA_ARCH >= 900
  asm volatile(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
      "r"(bytes)
      : "memory");
#endif
}

__device__ __forceinline__ void await_bytes(ByteBarrier* barrier, unsigned parity) {
#if TEPHRA_ARCH >= 900
  unsigned done = 0;
  do {
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;"
        " selp.u32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(shared_address(barrier)), "r"(parity)
        : "memory");
  } while (done == 0);
#endif
}

// Writes 4, 8 or 16 bytes where `slot` lies in block `rank`, and counts them on its `barrier`.
template <class Value>
__device__ __forceinline__ void send_to_block(int rank, Value* slot, Value value,
                                              ByteBarrier* barrier) {
#if TEPHRA_ARCH >= 900
  const auto remote = [rank](const void* local) {
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(local)), "r"(rank));
    return address;
  };
  unsigned words[sizeof(Value) / 4];
  memcpy(words, &value, sizeof(Value));
#define TEPHRA_ST_ASYNC "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes"
  if constexpr (sizeof(Value) == 4) {
    asm volatile(TEPHRA_ST_ASYNC ".b32 [%0], %2, [%1];" ::"r"(remote(slot)), "r"(remote(barrier)),
                 "r"(words[0])
                 : "memory");
  } else if constexpr (sizeof(Value) == 8) {
    asm volatile(TEPHRA_ST_ASYNC ".v2.b32 [%0], {%2, %3}, [%1];" ::"r"(remote(slot)),
                 "r"(remote(barrier)), "r"(words[0]), "r"(words[1])
                 : "memory");
  } else {
    asm volatile(TEPHRA_ST_ASYNC ".v4.b32 [%0], {%2, %3, %4, %5}, [%1];" ::"r"(remote(slot)),
                 "r"(remote(barrier)), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
                 : "memory");
  }
#undef TEPHRA_ST_ASYNC
#endif
}

// A barrier of all threads of the cluster, in two halves. It orders their memory accesses.
__device__ __forceinline__ void cluster_arrive() {
#if TEPHRA_ARCH >= 900
  asm volatile("barrier.cluster.arrive;" ::: "memory");
#endif
}

// The same, ordering nothing.
__device__ __forceinline__ void cluster_arrive_relaxed() {
#if TEPHRA_ARCH >= 900
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ __forceinline__ void cluster_wait() {
#if TEPHRA_ARCH >= 900
  asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

// Each word is atomic by itself, and orders nothing else.
__device__ __forceinline__ void store_relaxed(std::uint64_t* global, std::uint64_t word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(global), "l"(word) : "memory");
}

__device__ __forceinline__ void store_relaxed(std::uint64_t* global, std::uint64_t first,
                                              std::uint64_t second) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(global), "l"(first), "l"(second)
               : "memory");
}

__device__ __forceinline__ void load_relaxed(const std::uint64_t* global, std::uint64_t& word) {
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(global) : "memory");
}

__device__ __forceinline__ void load_relaxed(const std::uint64_t* global, std::uint64_t& first,
                                             std::uint64_t& second) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(global)
               : "memory");
}

// Eight bytes of a message in global memory. Each half travels in one atomic word with a tag,
// so a reader that sees the tags has the data, with no fence on either side.
struct alignas(16) TaggedWords {
  std::uint64_t halves[2];
};

__device__ __forceinline__ void store_tagged(TaggedWords* global, std::uint64_t data,
                                             unsigned tag) {
  const std::uint64_t mark = std::uint64_t{tag} << 32;
  store_relaxed(global->halves, mark | (data & 0xffffffffU), mark | data >> 32);
}

// Returns whether `data` is what was stored with `tag`.
__device__ __forceinline__ bool load_tagged(const TaggedWords* global, unsigned tag,
                                            std::uint64_t& data) {
  std::uint64_t low;
  std::uint64_t high;
  load_relaxed(global->halves, low, high);
  data = (low & 0xffffffffU) | high << 32;
  return (low >> 32 == tag) & (high >> 32 == tag);
}

}  // namespace tephra::magmablas
