// Brings a block of a device matrix to the CPU and takes it back.
#pragma once

#include "runtime/context.hpp"

namespace tephra {

// Calls `work(copy)` on this thread once the panel queue has brought `block` into `buffer`, and
// submits the copy back. `output` is any other memory that `work` writes and a queue reads.
template <class T, class Work>
void through_host(Context& context, const char* name, DeviceView<T> block, HostView<T> buffer,
                  Region output, Work&& work) {
  // Packed, so that a short block is as compact in the caches as it can be.
  const HostView<T> copy(buffer.data(), block.rows(), block.cols(),
                         std::min(buffer.ld(), round_up(block.rows(), 16) + 8));
  Queue& queue = context.panel_queue();
  Event& arrived = context.event(Context::Signal::leaf_arrived);
  queue.copy(block, copy);
  queue.record(arrived);
  arrived.sync();
  on_host({name, {copy, {output, true}}}, [&] { work(copy); });
  queue.copy(copy, block);
}

// The buffer for blocks of up to `rows` by `cols`. Its columns are not a power of two apart.
template <class T>
HostView<T> staging_buffer(Arena& arena, Index rows, Index cols) {
  return arena.pinned<T>(round_up(rows, 16) + 8, cols);
}

}  // namespace tephra
