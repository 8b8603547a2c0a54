// Workspace for calls that never wait. It is taken, and given back, in a queue's order.
#pragma once

#include "runtime/arena.hpp"
#include "runtime/queue.hpp"

namespace tephra {

template <class LayOut>
std::size_t measure_workspace(const LayOut& lay_out) {
  Arena arena;
  lay_out(arena);
  return arena.device_bytes();
}

// Holds what lay_out(arena) returns.
template <class LayOut>
struct QueuedWorkspace {
  QueuedWorkspace(Queue& queue, const LayOut& lay_out)
      : memory(queue.allocate(measure_workspace(lay_out))),
        arena(memory.get()),
        views(lay_out(arena)) {}

  QueuedMemory memory;
  Arena arena;
  std::invoke_result_t<LayOut, Arena&> views;
};

}  // namespace tephra
