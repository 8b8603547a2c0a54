// Finds the routine that a caller would have reached without the stand-in.
#pragma once

#include <atomic>
#include <cstdint>

#include "standin/common/symbols.hpp"

namespace tephra::standin {

// Libraries that were opened with RTLD_LOCAL, such as Python's modules, may each have their own
// LAPACK, so a binding holds for a range of callers.
struct Binding {
  std::uintptr_t first_caller;
  std::uintptr_t last_caller;
  void* address;
  bool has_our_integers;  // else the caller's arguments cannot even be read
  const Binding* next;

  bool serves_all() const { return first_caller == 0 && last_caller == UINTPTR_MAX; }
};

class UsualRoutine {
 public:
  explicit constexpr UsualRoutine(RoutineName name) : name_(name) {}

  // `caller` is a return address. Ends the process, as the loader would, if there is no LAPACK.
  const Binding& binding_for(const void* caller) {
    const auto place = reinterpret_cast<std::uintptr_t>(caller);
    for (const Binding* at = known_.load(std::memory_order_acquire); at != nullptr; at = at->next) {
      if (at->first_caller <= place && place <= at->last_caller) return *at;
    }
    return bind(place);
  }

 private:
  const Binding& bind(std::uintptr_t caller);

  RoutineName name_;
  std::atomic<const Binding*> known_ = nullptr;
};

}  // namespace tephra::standin
