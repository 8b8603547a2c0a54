// The quick tier, which the sanitizers run. TEPHRA_QUICK=1 chooses it.
#pragma once

#include <cstdlib>

namespace tephra::test {

inline bool is_quick_tier() { return std::getenv("TEPHRA_QUICK") != nullptr; }

}  // namespace tephra::test

// Starts a test that only repeats, at greater length, the paths that shorter ones take.
#define TEPHRA_LONG_TEST() \
  if (::tephra::test::is_quick_tier()) GTEST_SKIP() << "it is too long for the quick tier"
