// Times a solver's calls, and checks each result.
#pragma once

#include <algorithm>
#include <chrono>

#include "core/error.hpp"
#include "solver.hpp"
#include "support/check.hpp"

namespace tephra::bench {

struct Measurement {
  double seconds = 0;   // the median
  double spread = 0;    // the range over the median
  double residual = 0;  // the largest
};

template <Scalar T>
void prepare(Problem<T>& problem, Solver<T>& solver) {
  problem.restore();
  solver.prepare();
  problem.machine().synchronize();
}

// Returns the residual of the latest call, or throws if it is too large.
template <Scalar T>
double check(Problem<T>& problem, Solver<T>& solver) {
  const double residual = problem.residual(solver.finish());
  if (!support::passes(residual)) throw Error(Status::unknown, "the residual is ", residual);
  return residual;
}

template <Scalar T>
void warm_up(Problem<T>& problem, Solver<T>& solver) {
  prepare(problem, solver);
  solver.warm_up();
  problem.machine().synchronize();
}

template <Scalar T>
Measurement measure(Problem<T>& problem, Solver<T>& solver, int repetitions) {
  std::vector<double> seconds(repetitions);
  double residual = 0;
  for (double& time : seconds) {
    prepare(problem, solver);
    const auto start = std::chrono::steady_clock::now();
    solver.run();
    problem.machine().synchronize();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    residual = std::max(residual, check(problem, solver));
  }
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  return {median, (seconds.back() - seconds.front()) / median, residual};
}

}  // namespace tephra::bench
