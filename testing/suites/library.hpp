// Where a routine runs, and the library that provides for it.
#pragma once

#include <array>
#include <ostream>

#include "core/scalar.hpp"

namespace tephra::suites {

struct Placement {
  int devices = 1;
  bool peer = true;     // false sets MAGMA_PEER=off
  bool pinned = false;  // the memory of a host matrix
  double cap = 0;  // the share of a host matrix that the devices may hold together, or 0 for no cap
  Index fixed_cap = 0;  // the cap in bytes instead

  // MAGMA_DEVICE_MEMORY, or 0. A small matrix gets some tens of columns whatever its share.
  Index cap_bytes(Index rows, Index cols, Index element_bytes) const;
};

std::ostream& operator<<(std::ostream& out, const Placement& placement);

// With these, most columns lie on a device other than 0, or in a slab other than the first.
inline constexpr std::array<Placement, 3> kSharedPlacements{{{3}, {2, false}, {2}}};
inline constexpr std::array<Placement, 3> kStreamedPlacements{
    {{1, true, false, 0.3}, {2, false, true, 0.5}, {3, true, false, 0.6}}};

enum class Devices { as_set, eight };

// The current device during a call on Devices::eight. A routine that wrongly uses it, wrongly
// assumes 0, or leaves another one current is then found out.
inline constexpr int kCurrentOfSeveral = 1;

// Restarts the library unless it runs with these settings, and with the present MAGMA_TRACE. A
// restart is slow on a GPU, so the library stays open from one test to the next.
void open_library(Devices devices = Devices::as_set, Index cap_bytes = 0);
void close_library();

// Whether the back end under test is a GPU's.
bool on_gpu();

// Skips the test unless it is, and has room for this many bytes.
#define TEPHRA_NEEDS_GPU(...)                     \
  if (!::tephra::suites::has_gpu(__VA_ARGS__))    \
  GTEST_SKIP() << "needs a GPU with enough free " \
                  "memory"
bool has_gpu(Index free_bytes = 0);

}  // namespace tephra::suites
