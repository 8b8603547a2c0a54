// Brings a block of a device matrix to the CPU.
#pragma once

#include "runtime/context.hpp"

namespace tephra {

// Never a power of two, which would put all columns in the same cache sets.
constexpr Index staging_height(Index rows) { return round_up(rows, 16) + 8; }

// Returns a copy of `block` in `buffer`, once the panel queue has brought it there.
template <class T>
HostView<T> bring_to_host(Context& context, DeviceView<T> block, HostView<T> buffer) {
  // Packed, so that a short block is as compact in the caches as it can be.
  const HostView<T> copy(buffer.data(), block.rows(), block.cols(), staging_height(block.rows()));
  Queue& queue = context.panel_queue();
  queue.copy(block, copy);
  queue.mark().sync();
  return copy;
}

// The buffer for blocks of up to `rows` by `cols`.
template <class T>
HostView<T> staging_buffer(Arena& arena, Index rows, Index cols) {
  return arena.pinned<T>(staging_height(rows), cols);
}

}  // namespace tephra
