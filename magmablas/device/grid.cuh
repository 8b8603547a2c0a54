// Reductions over a block, and over a grid whose blocks run at once, for the kernels that sweep the
// columns of a panel in one launch. Each combines in a fixed order, and gives every thread the
// result.
#pragma once

#include <algorithm>

#include "magmablas/device/launch.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {

inline constexpr int kMaxGridBlocks = 256;

// Any plain value from another lane.
template <class Value>
TEPHRA_DEVICE Value words_from_lane(Value value, int lane) {
  static_assert(sizeof(Value) % 4 == 0);
  unsigned words[sizeof(Value) / 4];
  memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (unsigned& word : words) word = __shfl_sync(~0U, word, lane);
  memcpy(&value, words, sizeof(Value));
  return value;
}

// Of the first `count` lanes' values. Lower lanes are always the left operand.
template <class Value, class Combine>
TEPHRA_DEVICE Value reduce_lanes(Value value, Combine combine, int count = kWarpSize) {
  for (int distance = 1; distance < count; distance *= 2) {
    const Value other = words_from_lane(value, lane_index() + distance);
    if (lane_index() + distance < count) value = combine(value, other);
  }
  return words_from_lane(value, 0);
}

// `slots` is shared memory for one value of each warp, and is free again on return.
template <class Value, class Combine>
TEPHRA_DEVICE Value block_reduce(Value value, Combine combine, Value* slots) {
  const int warps = static_cast<int>(blockDim.x) / kWarpSize;
  value = reduce_lanes(value, combine);
  if (lane_index() == 0) slots[warp_index()] = value;
  __syncthreads();
  value = slots[min(lane_index(), warps - 1)];
  __syncthreads();
  return reduce_lanes(value, combine, warps);
}

// Of one value that each block stored in global memory before a sync_grid. The whole warp calls it.
template <class Value, class Combine>
TEPHRA_DEVICE Value reduce_blocks(const Value* stored, Combine combine) {
  const int blocks = static_cast<int>(gridDim.x);
  Value value = stored[min(lane_index(), blocks - 1)];
  for (int block = lane_index() + kWarpSize; block < blocks; block += kWarpSize) {
    value = combine(value, stored[block]);
  }
  return reduce_lanes(value, combine, min(blocks, kWarpSize));
}

// Includes a sync_grid. `stored` is global memory for kMaxGridBlocks values, which must not be
// written again until after the next sync_grid.
template <class Value, class Combine>
TEPHRA_DEVICE Value grid_reduce(Value value, Combine combine, Value* slots, Value* stored) {
  value = block_reduce(value, combine, slots);
  if (threadIdx.x == 0) stored[blockIdx.x] = value;
  sync_grid();
  return reduce_blocks(stored, combine);
}

// For a kernel that works with any number of blocks. It gets at most one for each multiprocessor,
// and fewer if the context refuses that many.
template <auto Kernel, class... Arguments>
void launch_grid(const char* name, Stream& stream, Shape shape, Arguments... arguments) {
  shape.scope = SyncScope::grid;
  shape.blocks =
      std::clamp<Index>(shape.blocks, 1, std::min(stream.card().multiprocessors, kMaxGridBlocks));
  for (; shape.blocks > 1; shape.blocks /= 2) {
    if (try_launch<Kernel>(name, stream, shape, arguments...)) return;
  }
  launch<Kernel>(name, stream, shape, arguments...);
}

}  // namespace tephra::magmablas
