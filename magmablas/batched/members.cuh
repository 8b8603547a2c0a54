// Batches as kernel arguments.
#pragma once

#include <bit>

#include "magmablas/batched/batched.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas::batched {

// Stands for the first column of a failure, counted from 0, until there is one.
inline constexpr int kNoFailure = 1 << 30;

TEPHRA_DEVICE int counted_from_one(int failure) { return failure >= kNoFailure ? 0 : failure + 1; }

template <class T>
auto to_numbers(const Batch<T>& batch) {
  using Plain = Number<std::remove_const_t<T>>;
  return batch.template as<std::conditional_t<std::is_const_v<T>, const Plain, Plain>>();
}

// A pointer that was read from memory could lead anywhere, which would slow every access.
template <class N>
TEPHRA_DEVICE Matrix<N> member_of(const Batch<N>& batch, Index member) {
  N* const data = batch[member].data();
  __builtin_assume(__isGlobal(data));
  return {data, batch.rows(), batch.cols(), batch.ld()};
}

// The compiler loses that knowledge in a loop.
template <class N>
TEPHRA_DEVICE void store_global(N* address, N value) {
  __builtin_assume(__isGlobal(address));
  *address = value;
}

// The stream may be the caller's, and may be under capture, so the launch is an ordinary one.
template <auto Kernel, class... Arguments>
void launch_batch(const char* name, Stream& stream, Shape shape, Arguments... arguments) {
  shape.starts_early = false;
  launch<Kernel>(name, stream, shape, arguments...);
}

// A block's member, and its part of that member. Consecutive blocks take the parts of one.
struct BlockPosition {
  TEPHRA_DEVICE explicit BlockPosition(int parts)
      : member(blockIdx.x / parts), part(blockIdx.x % parts) {}

  int member;
  int part;
};

// A group of lanes takes one line of a member, which has `lines`. The groups past the last keep
// step with their warp.
struct LinePosition {
  static constexpr int kThreads = 128;

  static int lanes_for(int length) {
    return std::clamp<int>(std::bit_ceil<unsigned>(length), 1, kWarpSize);
  }
  static Shape shape(Index count, int lines, int lanes) {
    return {ceil_div(count * lines, kThreads / lanes), kThreads};
  }

  TEPHRA_DEVICE LinePosition(Index count, int lines, int lanes) : lane(threadIdx.x & (lanes - 1)) {
    const Index group = (Index{blockIdx.x} * kThreads + threadIdx.x) >> (__ffs(lanes) - 1);
    member = min(lines == 1 ? group : group / lines, count - 1);
    line = static_cast<int>(group - member * lines);
    present = line < lines;
  }

  // For a whole warp that takes this line of the first member.
  TEPHRA_DEVICE explicit LinePosition(int line)
      : lane(lane_index()), member(0), line(line), present(true) {}

  int lane;
  Index member;
  int line;
  bool present;
};

}  // namespace tephra::magmablas::batched
