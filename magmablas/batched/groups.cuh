// Members that live in the registers of a group of Size lanes. A smaller member takes the last
// registers, and the steps for the first ones are passed over, so it costs only its own work.
#pragma once

#include "magmablas/batched/members.cuh"

namespace tephra::magmablas::batched {

inline constexpr int kGroupThreads = 128;

// For launch bounds. Asking for more threads than a multiprocessor holds is an error.
constexpr int blocks_with_registers(int registers) {
  return std::min<int>((TEPHRA_ARCH == 750 ? 1024 : 1536) / kGroupThreads,
                       512 / round_up(registers, 8));
}

// Left alone, the compiler takes so many registers that too few members are under way.
template <class N, int Size, int More = 0>
inline constexpr int kGroupBlocks = blocks_with_registers(Size * sizeof(N) / 4 + More +
                                                          (kIsComplex<N> ? 40 : 30));

// A thread's group, and the member that it takes.
// The groups past the last member keep step with their warp, and touch nothing. The last members
// go first, since whatever made the batch has most likely left those in the cache.
template <int Size>
struct GroupPosition {
  TEPHRA_DEVICE explicit GroupPosition(Index count)
      : group(threadIdx.x / Size),
        lane(threadIdx.x % Size),
        member(Index{gridDim.x - 1 - blockIdx.x} * (kGroupThreads / Size) + group),
        present(member < count) {
    member = present ? member : 0;
  }

  // From 1, the first lane of the group in which `condition` holds; or 0.
  TEPHRA_DEVICE int first_lane_with(bool condition) const {
    return __ffs((__ballot_sync(~0U, condition) & group_mask<Size>()) >> (lane_index() - lane));
  }

  int group;
  int lane;
  Index member;
  bool present;
};

// Registers `begin` to `end` are entries of a row; `slot_0` is where the first register's would be.
template <class N, int Size>
TEPHRA_DEVICE void load_slots(N (&x)[Size], const N* slot_0, Index ld, int begin, int end) {
#pragma unroll
  for (int s = 0; s < Size; ++s, slot_0 += ld) x[s] = (s >= begin) & (s < end) ? *slot_0 : N{};
}

template <class N, int Size>
TEPHRA_DEVICE void store_slots(const N (&x)[Size], N* slot_0, Index ld, int begin, int end) {
#pragma unroll
  for (int s = 0; s < Size; ++s, slot_0 += ld) {
    if ((s >= begin) & (s < end)) store_global(slot_0, x[s]);
  }
}

// Transposes a group's square through shared memory: lanes and registers change places.
template <class N, int Size>
struct TransposeBuffer {
  N entries[Size][Size + 1];

  TEPHRA_DEVICE void transpose(N (&x)[Size], int lane) {
    __syncwarp();
#pragma unroll
    for (int s = 0; s < Size; ++s) entries[s][lane] = x[s];
    __syncwarp();
#pragma unroll
    for (int s = 0; s < Size; ++s) x[s] = entries[lane][s];
  }
};

// A line for a whole group to read. Steps alternate between the two, and the padding keeps the
// groups of a warp in different banks.
template <class N, int Size>
struct alignas(16) BroadcastBuffer {
  N lines[2][Size];
  std::byte padding[16];
};

// Calls visit(size), with the least size of group that holds `order`, as a compile-time constant.
template <class N, int Size = 4, class Visit>
void with_group_size(int order, Visit visit) {
  if constexpr (Size < kTile<N>) {
    if (order > Size) return with_group_size<N, 2 * Size>(order, visit);
  }
  visit(std::integral_constant<int, Size>{});
}

inline Shape group_shape(Index count, int size, std::size_t bytes_per_group = 0) {
  const int groups = kGroupThreads / size;
  return {ceil_div(count, groups), kGroupThreads, groups * bytes_per_group};
}

}  // namespace tephra::magmablas::batched
