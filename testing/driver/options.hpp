// The testers' command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "support/check.hpp"
#include "support/generate.hpp"

namespace tephra::tester {

struct Routine;

struct Size {
  Index rows = 0;
  Index cols = 0;
};

struct Options {
  std::vector<Size> sizes;  // empty with `file`
  std::string file;
  support::Recipe recipe;
  int version = 1;
  Uplo uplo = Uplo::lower;
  int device = 0;
  int alignment = 32;
  int iterations = 1;
  int right_hand_sides = 1;
  double tolerance = support::ratio_limit;
  bool check = true;
  bool solve = false;
  bool lapack = false;
  bool json = false;
};

// Gives nothing after printing the help. A flag that is wrong or does not apply is an Error.
std::optional<Options> parse_options(const Routine& routine, char precision,
                                     std::vector<std::string> arguments);

// Throws unless the routine, as the options use it, takes a matrix of this size.
void require_suitable(const Routine& routine, const Options& options, Size size);

}  // namespace tephra::tester
