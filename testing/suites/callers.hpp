// What the tests of callers' habits share.
#pragma once

#include <iostream>

#include "suites/case.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {

using test::Initialized;
using test::Setting;

inline constexpr Index kOrder = 71;  // no block size divides it
inline constexpr int kDevices = 2;   // of the routines that take ngpu

// In every precision, each entry point that has finished when it returns.
inline std::vector<Call> every_driver() {
  std::vector<Call> calls;
  for (const Entry* entry : entries_where([](const Entry& e) { return !is_queued(e); })) {
    const std::vector<Call> typical = typical_calls(*entry, kOrder, kOrder);
    for (const char precision : kPrecisions) {
      if (!entry->in(precision)) continue;
      Call& call = calls.emplace_back(typical[calls.size() % typical.size()]);
      call.precision = precision;
      call.ngpu = kDevices;
    }
  }
  return calls;
}

inline Problem problem_of(const Call& call, bool pinned = false) {
  return Problem(call, {.pinned = pinned}, benign_inputs(call));
}

// Each kind of panel, with blocks that are forced, so that no host matrix stays on the CPU.
class EachPanel : public testing::TestWithParam<const char*> {
  Setting devices_{"MAGMA_DEVICES", test::logical_devices(kDevices).c_str()};
  Setting panel_{"MAGMA_PANEL", GetParam()};
  Setting block_{"MAGMA_NB", "32"};
};

#define TEPHRA_FOR_EACH_PANEL(suite)                               \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "gpu"), \
                           [](const auto& test) { return std::string(test.param); })

// Ends a child process, in which GoogleTest would print no failure.
[[noreturn]] inline void exit_with(const std::string& faults) {
  std::cerr << faults;
  std::exit(faults.empty() ? 0 : 1);
}

}  // namespace tephra::suites
