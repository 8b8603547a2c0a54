// What the process holds.
#pragma once

#include <cstdint>
#include <ostream>

namespace tephra::test {

struct Footprint {
  // The library must be open.
  static Footprint now();

  std::int64_t heap_bytes = 0;      // with the host back end's device and pinned memory
  std::int64_t resident_bytes = 0;  // with a GPU's pinned memory; 0 under a sanitizer
  std::int64_t card_bytes = 0;      // of the current GPU, or 0
  std::int64_t threads = 0;
};

Footprint operator-(const Footprint& after, const Footprint& before);
std::ostream& operator<<(std::ostream& out, const Footprint& footprint);

}  // namespace tephra::test
