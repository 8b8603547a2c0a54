// Routines that are known only by name and address.
#pragma once

#include <array>
#include <cstdio>

namespace tephra::standin {

struct RoutineName {
  char precision;
  const char* stem;

  std::array<char, 32> spelled(const char* prefix, const char* suffix) const {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%s%c%s%s", prefix, precision, stem, suffix);
    return text;
  }
};

// The arguments must have exactly the routine's types, but for what a pointer points to.
template <class Result = void, class... Arguments>
Result call_at(void* address, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

}  // namespace tephra::standin
