// libmagma, which is opened and started by the first call that wants it.
#pragma once

#include <cstddef>

#include "magma_types.h"
#include "standin/common/crossover.hpp"
#include "standin/common/problem.hpp"

namespace tephra::standin {

struct LoadedLibrary {
  void* handle = nullptr;
  void (*hold_errors)() = nullptr;
  magma_int_t (*release_errors)() = nullptr;
  const char* (*last_error)() = nullptr;
  bool (*call_writes)(void (*call)(void*), void* argument, const void* a, std::size_t a_bytes,
                      const void* b, std::size_t b_bytes) = nullptr;
  magma_int_t (*describe_device)(int* architecture, int* multiprocessors,
                                 int* double_slowdown) = nullptr;
  Card card;

  // For a problem that reaches the crossover of the settings: whether it reaches the card's too.
  bool pays_for(const Problem& problem, char precision, int cores) const;
};

// Null if this process cannot use it. The reason was then given once, on stderr. Call it, and use
// the library, only under an ExitGuard that was admitted.
const LoadedLibrary* running_library();

// Each stand-in defines how it starts the library that has been opened.
magma_int_t initialize(void* library);

// Says, the first time, why a call goes to the usual library after all.
void decline(const char* reason);

// After a call that has lost its matrix: makes running_library return null from now on, and gives
// the reason, unless that is null.
void retire_after_loss(const char* routine, magma_int_t info, const char* reason);

// For fork's handlers: whether this fork began after the library's start had ended.
bool fork_reaches_library();

// For the child of a fork. The library goes on working there, or refuses each call before any
// write. But one that was still starting may not have learnt of the fork, and is given up.
void inherit_library();

}  // namespace tephra::standin
