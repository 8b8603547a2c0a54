// The tester of a solver, an inverse or a product with Q.
#pragma once

#include "driver/run.hpp"
#include "support/solver_call.hpp"

namespace tephra::tester {

// `versions` are the calls that --version chooses from, before the flags set their options. The
// first names the tester. `ratios` label those of SolverProblem::check.
int run_solver(const std::vector<support::SolverCall>& versions, const std::vector<Ratio>& ratios,
               char precision, const Arguments& arguments);

}  // namespace tephra::tester
