// The BLAS testers' command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blas/case.hpp"
#include "driver/options.hpp"

namespace tephra::blas {

struct Tester {
  std::string program;
  char precision;
  std::vector<Routine> versions;  // which all take the same options
};

struct Request {
  tester::Options options;  // only those about the device, the runs and the output
  std::vector<Case> cases;  // at least one, and the same but for their sizes
};

// Gives nothing after printing the help. A flag that is wrong or does not apply is an Error.
std::optional<Request> parse_request(const Tester& tester, const std::vector<std::string>& words);

}  // namespace tephra::blas
