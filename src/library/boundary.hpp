// Where exceptions end: each becomes a code and one line on stderr.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "library/fork_gate.hpp"
#include "magma_types.h"

namespace tephra::api {

// An entry point and, where its macro passes them, the place that called it.
struct Call {
  Call(const char* routine) : routine(routine) {}  // NOLINT(google-explicit-constructor)
  Call(const char* routine, const char* function, const char* file, int line)
      : routine(routine), function(function), file(file), line(line) {}

  const char* routine;
  const char* function = nullptr;
  const char* file = nullptr;
  int line = 0;
};

magma_int_t code_of(const std::exception& failure) noexcept;

// Each writes one line on stderr. `report` returns the failure's code, keeps the line for
// magma_last_error, and writes nothing while the thread holds its errors.
magma_int_t report(const Call& call, const std::exception& failure) noexcept;
void notify(const char* routine, std::string_view message) noexcept;

// Of the calling thread; see the magma_ routines of these names.
const char* last_error() noexcept;
void hold_errors() noexcept;
magma_int_t release_errors() noexcept;

// Returns what `body` returns, MAGMA_SUCCESS if that is nothing, or the code of what it throws.
template <class Body>
magma_int_t guarded(const Call& call, Body&& body) noexcept {
  const ForkGate gate;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return MAGMA_SUCCESS;
    } else {
      return static_cast<magma_int_t>(body());
    }
  } catch (const std::exception& failure) {
    return report(call, failure);
  }
}

// For routines whose result cannot be a code.
template <class Result, class Body>
Result guarded_or(Result after_failure, const Call& call, Body&& body) noexcept {
  Result result = after_failure;
  guarded(call, [&] { result = body(); });
  return result;
}

}  // namespace tephra::api
