// The argument of -n.
#pragma once

#include <string>
#include <vector>

#include "driver/options.hpp"

namespace tephra::tester {

// Reads m[,n], each a number or start:end:step. Two ranges advance together until either ends.
std::vector<Size> parse_sizes(const std::string& text);

}  // namespace tephra::tester
