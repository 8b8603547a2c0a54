// Tephra's solvers, through the public C interface. Work arrays are allocated beforehand.
#pragma once

#include "solve_problem.hpp"
#include "tephra_calls.hpp"

namespace tephra::bench {

class TephraSolve final : public Solver<double> {
 public:
  explicit TephraSolve(const SolveProblem& problem)
      : pivots_(problem.task().n), tau_(problem.task().n) {
    const Case& task = problem.task();
    const catalogue::Call solve = solve_of(task);
    const catalogue::Place result{problem.result().data(), task.m};
    catalogue::Places places{{"A", {problem.factors().data(), task.m}},
                             {"B", result},
                             {"C", result},
                             {"ipiv", {pivots_.data()}},
                             {"tau", {tau_.data()}},
                             {"info", {&info_}},
                             {"work", {.address = &hwork_, .length = 1}}};
    if (!task.times_factorization()) BoundCall(factorization_of(task, "_gpu"), places)();

    // A routine without right-hand sides works in place, on the result.
    if (!solve.takes("B") && !solve.takes("C")) places["A"] = result;
    if (task.solve == Solve::inverse) {
      factor_ = {factorization_of(task, "_gpu"), places};
      const Index length = catalogue::operands_of(solve).back().rows;
      dwork_ = problem.machine().allocate(length);
      places["work"] = {.address = dwork_.get(), .length = length};
    }
    solve_ = {solve, places};
  }

  void run() override {
    if (factor_) factor_();
    if (info_ == 0) solve_();
  }

  Outputs<double> outputs() override { return {info_, {}, {}, {}}; }

 private:
  std::vector<magma_int_t> pivots_;
  std::vector<double> tau_;
  double hwork_ = 0;
  Buffer dwork_;
  magma_int_t info_ = 0;
  BoundCall factor_;  // where the time includes a call of its own for that
  BoundCall solve_;
};

}  // namespace tephra::bench
