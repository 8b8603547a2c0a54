// What became of a call that returns nothing.
#pragma once

#include <functional>

#include "unit/api/fixture.hpp"

namespace tephra::test {

inline magma_int_t held_code(const std::function<void()>& call) {
  magma_hold_errors();
  call();
  return magma_release_errors();
}

// Calls twice: once for the line on stderr, and once for the code.
inline magma_int_t reported_code(const std::function<void()>& call) {
  call();
  return held_code(call);
}

}  // namespace tephra::test

#define EXPECT_ACCEPTED(call) \
  EXPECT_EQ(held_code([&] { call; }), MAGMA_SUCCESS) << magma_last_error()
#define EXPECT_REFUSED(call, ...) EXPECT_REPORTS(reported_code([&] { call; }), __VA_ARGS__)
