// Prints every function that the catalogue describes.
#include <cstdio>

#include "routines/common/catalogue.hpp"

int main() try {
  for (const tephra::catalogue::Entry* entry : tephra::catalogue::all_entries()) {
    for (const tephra::catalogue::Function& function : entry->functions) {
      if (function) std::puts(function.name);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
