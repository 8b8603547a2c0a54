// Finds the routine that a caller would have reached without the stand-in.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "standin/common/symbols.hpp"

namespace tephra::standin {

// The names of a routine. The OpenBLAS in PyPI's SciPy has scipy_dgesv_, with 32-bit integers, and
// that in its NumPy has scipy_dgesv_64_.
enum class Naming { plain, scipy, scipy64 };

struct Caller {
  const void* return_address;
  Naming naming;
};

// Libraries that were opened with RTLD_LOCAL, such as Python's modules, may each have their own
// LAPACK, so a binding holds for a range of callers.
struct Binding {
  std::uintptr_t first_caller;
  std::uintptr_t last_caller;
  void* address;
  bool has_expected_integers;  // else the caller's arguments cannot even be read
  const Binding* next;

  bool serves_all() const { return first_caller == 0 && last_caller == UINTPTR_MAX; }
};

class UsualRoutine {
 public:
  explicit constexpr UsualRoutine(RoutineName name) : name_(name) {}

  // Ends the process, as the loader would, if there is no LAPACK.
  const Binding& binding_for(Caller caller) {
    const auto place = reinterpret_cast<std::uintptr_t>(caller.return_address);
    const auto& known = known_[static_cast<std::size_t>(caller.naming)];
    for (const Binding* at = known.load(std::memory_order_acquire); at != nullptr; at = at->next) {
      if (at->first_caller <= place && place <= at->last_caller) return *at;
    }
    return bind(place, caller.naming);
  }

 private:
  const Binding& bind(std::uintptr_t caller, Naming naming);

  RoutineName name_;
  std::array<std::atomic<const Binding*>, 3> known_{};  // by Naming
};

}  // namespace tephra::standin
