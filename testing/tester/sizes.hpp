// The argument of -n.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scalar.hpp"

namespace tephra::tester {

struct Dimensions {
  Index m = 0;
  Index n = 0;
  std::optional<Index> k = std::nullopt;
};

// Reads m[,n[,k]], each a number or start:end:step. Ranges advance together until one ends.
std::vector<Dimensions> parse_sizes(const std::string& text, bool takes_k);

}  // namespace tephra::tester
