// Workspace for steps that follow each other on a queue, and so can share their memory.
#pragma once

#include "runtime/arena.hpp"

namespace tephra {

// Returns lay_out(), whose device memory the arena then hands out again.
template <class LayOut>
auto as_phase(Arena& arena, LayOut&& lay_out) {
  const Arena::Scope phase(arena);
  return lay_out();
}

inline DeviceView<std::byte> phase_bytes(Arena& arena, Index count) {
  return as_phase(arena, [&] { return arena.device<std::byte>(count); });
}

}  // namespace tephra
