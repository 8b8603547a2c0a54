// What a user of cuSOLVER and cuBLAS calls in place of each of Tephra's entry points. All workspace
// is allocated beforehand, pivots, tau and info stay on the device, and nothing waits between
// calls.
#pragma once

#include "solver.hpp"
#include "trials.hpp"

namespace tephra::bench {

template <Scalar T>
std::unique_ptr<Solver<T>> make_nvidia_solver(Contender contender, Problem<T>& problem);

}  // namespace tephra::bench
