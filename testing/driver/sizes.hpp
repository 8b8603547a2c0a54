// The argument of -n.
#pragma once

#include <string>
#include <vector>

#include "driver/options.hpp"

namespace tephra::tester {

// Reads m[,n[,k]], each a number or start:end:step. Ranges advance together until one ends.
std::vector<Size> parse_sizes(const std::string& text, bool takes_k = false);

}  // namespace tephra::tester
