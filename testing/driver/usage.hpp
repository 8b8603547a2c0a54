// How many of the chosen devices a problem reaches.
#pragma once

#include <string>

#include "driver/routine.hpp"

namespace tephra::tester {

struct Usage {
  int devices = 0;
  std::string note;  // why, if the header alone would mislead
};

Usage usage_of(const Routine& routine, char precision, Size size,
               const support::Distribution& distribution);

}  // namespace tephra::tester
