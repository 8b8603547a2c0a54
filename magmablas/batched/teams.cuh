// Shares out the work on members of varying size, with no plan and no workspace. Each member has
// some number of parts, such as tiles. A team of blocks takes 32 members, counts their parts with a
// lane for each, and deals those out among its blocks. So a member that is small or finished costs
// one lane's look at its sizes, and a large one is spread over the whole team.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/batched/varying.hpp"

namespace tephra::magmablas::batched {

template <class T>
auto to_numbers(const VaryingBatch<T>& batch) {
  using Plain = Number<std::remove_const_t<T>>;
  return batch.template as<std::conditional_t<std::is_const_v<T>, const Plain, Plain>>();
}

// One member, as a batch whose every member is that one.
template <class N>
TEPHRA_DEVICE Batch<N> alone(const VaryingBatch<N>& batch, Index member) {
  return Batch<N>::of(batch[member]);
}

// The launch for `count` members of at most `parts` parts. The teams fill the card several times,
// so that it stays busy to the end. Each is also large enough to spread one member over the card,
// unless there are so many teams that their idle blocks would cost more than that gains.
inline Shape team_shape(const Stream& stream, Index count, Index parts, int threads,
                        std::size_t bytes = 0) {
  constexpr Index kWaves = 8;
  constexpr Index kMostIdleWaves = 256;
  const Index teams = ceil_div(count, kWarpSize);
  const Index resident = std::clamp<Index>(stream.card().shared_bytes / (Index(bytes) + 1), 1,
                                           std::max(1024 / threads, 1));
  const Index wave = resident * stream.card().multiprocessors;
  const Index spread = std::min({parts, wave, std::max<Index>(kMostIdleWaves * wave / teams, 16)});
  const Index blocks = std::min(std::max({ceil_div(kWaves * wave, teams), spread, Index{4}}),
                                std::min(parts, wave) * ceil_div(count, teams));
  return {teams * std::max<Index>(blocks, 1), threads, bytes};
}

// The whole block calls work(member, part) for each of its parts, with a barrier after each.
template <class PartsOf, class Work>
TEPHRA_DEVICE void for_each_part(Index count, PartsOf parts_of, Work work) {
  await_previous_kernel();
  const auto teams = static_cast<unsigned>(ceil_div(count, kWarpSize));
  const unsigned blocks = gridDim.x / teams;
  // The members are scattered, in case the large ones come together or at regular steps.
  const unsigned lane = lane_index();
  const unsigned own =
      lane * teams + (blockIdx.x / blocks + (lane * lane * 2654435761U >> 8)) % teams;
  const unsigned parts = own < count ? static_cast<unsigned>(parts_of(own)) : 0;
  unsigned end = parts;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned before = __shfl_up_sync(~0U, end, distance);
    if (lane >= distance) end += before;
  }
#pragma unroll 1
  for (unsigned item = blockIdx.x % blocks;; item += blocks) {
    const int holder = __popc(__ballot_sync(~0U, end <= item));
    if (holder == kWarpSize) return;
    work(from_lane(own, holder), static_cast<int>(item - from_lane(end - parts, holder)));
    __syncthreads();
  }
}

// The same where a block takes a whole member, if that is in the class.
template <class N, class Work>
TEPHRA_DEVICE void for_each_in_class(SizeClass taken, const VaryingBatch<N>& batch, Work work) {
  for_each_part(
      batch.count(), [&](Index member) { return taken.includes(batch, member); },
      [&](unsigned member, int) { work(member); });
}

}  // namespace tephra::magmablas::batched
