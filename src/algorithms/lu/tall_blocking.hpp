// The blocking of an LU whose leaves do not fit in the card's registers.
#pragma once

#include "/tmp/dev/knob.hpp"
#include "schedule/blocking.hpp"

namespace tephra {

// Such a leaf is factored in strips that fit in shared memory, and each strip reads those before
// it. So the taller the leaf, the narrower it should be. Every product passes over the device's
// memory, which makes it best to halve a panel all the way down.
inline Blocking tall_blocking(const Problem& problem, const DeviceProperties& device,
                              const Overrides& overrides) {
  const Index entry_bytes = problem.precision == 's' ? 4 : problem.precision == 'z' ? 16 : 8;
  const Index bytes_each = problem.rows * entry_bytes / device.multiprocessors;
  const Index leaf = knob("D_LEAF", bytes_each <= 36000 ? 32 : bytes_each <= 100000 ? 16 : 8);
  const Index window = knob("D_WINDOW", leaf);
  if (overrides.block_size) return {PanelKind::gpu, {{{0, *overrides.block_size, window}}}, leaf};
  return {PanelKind::gpu, {{{0, knob("D_PANEL", 1024), window}}}, leaf};
}

}  // namespace tephra
