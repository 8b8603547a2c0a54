// Runs a solver among sentinels and checks all that it promises. The precision is a value, so that
// only the harness is compiled four times.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/solver_problem.hpp"
#include "unit/factor/frames.hpp"

namespace tephra::solve_test {

using factor_test::Border;
using factor_test::Frame;
using support::Kind;
using support::Setting;
using support::Solver;
using support::SolverCall;
using enum support::Solver;

inline constexpr const char* all_precisions = "sdcz";

struct Case {
  SolverCall how;
  Index rows = 0;
  Index cols = 0;
  Index count = 2;  // as SolverProblem takes it
  support::Recipe recipe = {};
  Border border = {.padding = 3, .before = 33, .after = 32};  // so that A and B are unaligned
  std::vector<Index> zeroed = {};                             // rows and columns of A
  int b_exponent = 0;  // the right-hand sides are multiplied by this power of two
  Index info = 0;
};

// Every routine with every combination of its options. Real routines take both Op::transpose and
// Op::adjoint; the harness passes over a complex one that refuses the first.
std::vector<SolverCall> every_call(Space space);

constexpr bool factors(const SolverCall& how) { return how.is(gesv, posv, gels); }

// A matrix of this shape that the routine takes, of a kind in which a wrong entry stands out.
// Routines for square matrices get the order `cols`, and those for tall ones may exchange the two.
Case case_for(const SolverCall& how, Index rows, Index cols, Index count = 2);

std::string describe(const Case& test, char precision);

// Expects LAPACK's ratios and the case's info, with nothing else read or written.
void expect_solved(const Case& test, std::string_view precisions = all_precisions);

// Expects gels to leave LAPACK's factors in A, and residuals of LAPACK's norms below X.
void expect_output_of_lapack(const Case& test, std::string_view precisions = all_precisions);

}  // namespace tephra::solve_test
