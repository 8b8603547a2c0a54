// The check of the solvers' results accepts true ones and refuses spoilt ones. It runs on the GPU,
// and on cuSOLVER's results too, where Tephra does.
#include <gtest/gtest.h>
#include <magma_v2.h>

#include <limits>

#include "contenders.hpp"
#include "measure.hpp"

namespace tephra::bench {
namespace {

class SolveCheck : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(magma_init(), MAGMA_SUCCESS); }
  void TearDown() override { magma_finalize(); }

  // Hands over each case after a call whose result has passed.
  static void for_each_result(const auto& spoil) {
    for (const Contender contender : {Contender::tephra, Contender::cusolver}) {
      if (contender == Contender::cusolver && !runs_on_gpu(contender)) continue;
      for (const Case& task : solve_cases(37)) {
        SCOPED_TRACE(Trial({task, contender}).name());
        SolveProblem problem(task, open_machine<double>(contender));
        const auto solver = make_solver(contender, problem);
        EXPECT_LT(measure(problem, *solver, 2).residual, support::ratio_limit);
        spoil(problem, *solver);
      }
    }
  }
};

TEST_F(SolveCheck, RefusesOneSlightlyWrongEntryAndNaN) {
  for_each_result([](SolveProblem& problem, Solver<double>& solver) {
    // Off the diagonal, and within potri's triangle.
    const bool lower = problem.task().routine == Routine::chol_lower;
    const auto entry = lower ? problem.result().block(5, 0, 1, 1)
                             : problem.result().block(5, problem.task().columns - 1, 1, 1);
    double value = 0;
    problem.machine().copy(entry, HostView<double>(&value, 1));
    for (const double error : {1e-7, std::numeric_limits<double>::quiet_NaN()}) {
      problem.machine().set_diagonal(value + error, entry);
      EXPECT_THROW(check(problem, solver), Error);
    }
  });
}

TEST_F(SolveCheck, RefusesAResultThatWasNeverWritten) {
  for_each_result([](SolveProblem& problem, Solver<double>& solver) {
    prepare(problem, solver);
    EXPECT_THROW(check(problem, solver), Error);
  });
}

TEST_F(SolveCheck, RefusesAPositiveInfo) {
  for_each_result([](SolveProblem& problem, Solver<double>& /*solver*/) {
    EXPECT_THROW(problem.residual({3, {}, {}, {}}), Error);
  });
}

}  // namespace
}  // namespace tephra::bench
