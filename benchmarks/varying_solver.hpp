// The contenders on a batch of varying size. Its members of one order lie together, in a problem of
// their own, and are made and checked as those of any other batch.
#pragma once

#include "solver.hpp"
#include "trials.hpp"

namespace tephra::bench {

std::unique_ptr<Solver<double>> make_varying_solver(Contender contender, const Case& task);

}  // namespace tephra::bench
