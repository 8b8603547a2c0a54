// Where a factorization runs, and the library that provides for it.
#pragma once

#include <array>
#include <ostream>

#include "support/storage.hpp"

namespace tephra::factor_test {

using support::HostMemory;

struct Placement {
  int devices = 1;
  bool peer = true;                          // false sets MAGMA_PEER=off
  HostMemory memory = HostMemory::pageable;  // of a host matrix
  double cap = 0;  // the share of a host matrix that the devices may hold together, or 0 for no cap

  // MAGMA_DEVICE_MEMORY, or 0. A small matrix gets some tens of columns whatever its share.
  Index cap_bytes(Index rows, Index cols, Index element_bytes) const;
};

std::ostream& operator<<(std::ostream& out, const Placement& placement);

// With these, most columns lie on a device other than 0, or in a slab other than the first.
inline constexpr std::array<Placement, 3> shared_placements{{{3}, {2, false}, {2}}};
inline constexpr std::array<Placement, 3> streamed_placements{{
    {1, true, HostMemory::pageable, 0.3},
    {2, false, HostMemory::pinned, 0.5},
    {3, true, HostMemory::pageable, 0.6},
}};

enum class Devices { as_set, eight };

// The current device during a call on Devices::eight. A routine that wrongly uses it, wrongly
// assumes 0, or leaves another one current is then found out.
inline constexpr int current_of_several = 1;

// Restarts the library unless it runs with these settings, and with the present MAGMA_TRACE.
void open_library(Devices devices, Index cap_bytes = 0);
void close_library();

}  // namespace tephra::factor_test
