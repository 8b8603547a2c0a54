// What is timed: calls of the catalogue's entry points, at one size.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "routines/common/catalogue.hpp"

namespace tephra::bench {

using catalogue::Call;

// Where a case's matrices come from. The catalogue makes and checks its own on the CPU, also for
// the parts of a batch of varying size. That is slow, so the other kinds are made in place, and
// checked by probes.hpp.
enum class Input {
  catalogue,
  varying,
  general,
  parallel_columns,
  definite,
  hermitian,
  saddle_point
};

struct Sizes {
  Index m = 0;  // of A, and its leading dimension, so an odd m gives an odd one. m >= n.
  Index n = 0;
  Index columns = 0;  // of a solver's result
  Index members = 0;  // of a batch
};

struct Case : Sizes {
  std::string routine;  // such as lu, solve/getrs or batched/lu
  char precision = 'd';
  Input input = Input::catalogue;
  std::vector<Call> before;  // each contender makes these calls once, outside the time
  std::vector<Call> timed;
  // The members of a batch repeat after this many. It is a prime, so that those which share a warp
  // or a block keep changing places.
  Index distinct = 61;

  // Such as lu/d/4096x4096, solve/getrs/d/4096x4096x1024 or batched/lu/d/8x100000.
  std::string name() const;
  bool calls(std::string_view entry) const { return timed.back().entry->name == entry; }
  double flops() const;
  Index bytes() const;  // of A
};

Case case_of(std::string_view routine, char precision, Sizes sizes);

// The same work by a plainer routine of Tephra's, under the same name.
Case baseline_of(Case task);

// Members of one order, from a batch of varying size.
Case part_of(const Case& task, Index order, Index members);

inline constexpr std::array kFactorizations{"lu", "qr", "chol_lower", "chol_upper"};

// Every solver at one order.
std::vector<Case> solve_cases(Index n);

// Every eigensolver of one matrix, at one order.
std::vector<Case> eigen_cases(Index n);

// The same call through the routine's entry point for a matrix in that memory.
Call with_matrix_in(catalogue::Home home, Call call);

}  // namespace tephra::bench
