// The testers' command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "routines/common/catalogue.hpp"

namespace tephra::tester {

using catalogue::Call;
using catalogue::Home;
using catalogue::Role;

// A tester in one precision.
struct Program {
  std::string routine;  // such as "getrf_gpu"
  char precision;
  std::vector<const catalogue::Entry*> versions;  // which all take the same options

  std::string name() const { return "testing_" + (precision + routine); }
};

struct Options {
  Call call;                // without its sizes
  std::vector<Call> calls;  // one for each size; none with `file`
  std::string file;
  support::Recipe recipe;
  bool pinned = false;
  int device = 0;
  std::optional<int> device_count;  // none: MAGMA_NUM_GPUS decides
  int alignment = 32;
  int iterations = 1;
  double tolerance = support::ratio_limit;
  bool check = true;
  bool warm_up = true;
  bool solve = false;
  bool lapack = false;
  bool json = false;
};

inline bool is_blas(const Call& call) { return call.routine().role == Role::blas; }

// So that -c2 can solve with its result.
inline bool only_factors(const Call& call) {
  return call.routine().role == Role::factorization && !call.is_batched();
}

// Gives nothing after printing the help. A flag that is wrong or does not apply is an Error.
std::optional<Options> parse_options(const Program& program, const std::vector<std::string>& words);

// The call for a file's matrix. It is an Error if the routine does not take that size.
Call call_for_matrix(const Options& options, catalogue::Size size);

}  // namespace tephra::tester
