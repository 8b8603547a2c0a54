// The check that guards every timing accepts true results and refuses spoilt ones. It runs on the
// GPU, and on cuSOLVER's results too, where Tephra does.
#include <gtest/gtest.h>
#include <magma_v2.h>

#include <limits>

#include "contenders.hpp"
#include "core/error.hpp"
#include "measure.hpp"
#include "support/setting.hpp"

namespace tephra::bench {
namespace {

template <class T>
class ResidualCheck : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(magma_init(), MAGMA_SUCCESS); }
  void TearDown() override { magma_finalize(); }

  static Contender peer() {
    return runs_on_gpu(Contender::cusolver) ? Contender::cusolver : Contender::lapack;
  }

  static Problem<T> problem_of(const char* routine, Index m, Index n) {
    return {case_of(routine, precision_letter<T>, {m, n}), open_machine<T>(peer())};
  }

  Outputs<T> solve(Problem<T>& problem) {
    const auto solver = make_solver(peer(), problem, buffers_);
    problem.restore();
    solver->run();
    return solver->finish();
  }

  HostBuffers buffers_;
};

// The matrix that holds the result.
template <class T>
DeviceView<T> result_of(const Problem<T>& problem) {
  for (const char* name : {"invA", "C", "B"}) {
    if (problem.has(name)) return problem.work(name);
  }
  return problem.work();
}

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(ResidualCheck, Scalars);

TYPED_TEST(ResidualCheck, RefusesOneWrongEntry) {
  for (const char* routine : {"gemm", "lu", "qr", "qr_illcond", "chol_lower", "chol_upper"}) {
    auto problem = this->problem_of(routine, 37, 37);
    SCOPED_TRACE(routine);
    const auto outputs = this->solve(problem);
    EXPECT_LT(problem.residual(outputs), support::ratio_limit);
    problem.machine().set_diagonal(100, result_of(problem).block(5, 5, 1, 1));
    EXPECT_GT(problem.residual(outputs), support::ratio_limit);
  }
}

TYPED_TEST(ResidualCheck, RefusesWrongPivotsAndInfo) {
  auto problem = this->problem_of("lu", 37, 37);
  auto outputs = this->solve(problem);
  outputs.info = 3;
  EXPECT_THROW(problem.residual(outputs), Error);
  outputs.info = 0;
  magma_int_t& pivot = problem.array("ipiv").template as<magma_int_t>()(0);
  pivot = pivot % 37 + 1;
  EXPECT_GT(problem.residual(outputs), support::ratio_limit);
  pivot = 38;
  EXPECT_THROW(problem.residual(outputs), Error);
}

TYPED_TEST(ResidualCheck, RefusesAWrongMultiplierOfATallMatrix) {
  auto problem = this->problem_of("lu", 90, 12);
  const auto outputs = this->solve(problem);
  EXPECT_LT(problem.residual(outputs), support::ratio_limit);
  problem.machine().set_diagonal(2, problem.work().block(80, 5, 1, 1));
  EXPECT_GT(problem.residual(outputs), support::ratio_limit);
}

TYPED_TEST(ResidualCheck, RefusesAWrongReflectorOfATallMatrix) {
  auto problem = this->problem_of("qr", 90, 12);
  auto outputs = this->solve(problem);
  EXPECT_LT(problem.residual(outputs), support::ratio_limit);
  problem.array("tau").template as<TypeParam>()(4) /= 2;
  EXPECT_GT(problem.residual(outputs), support::ratio_limit);
}

// The capped contender is planned only at sizes too large for a test.
TYPED_TEST(ResidualCheck, SeesTheHostMatrixAndNotTheWorkingCopy) {
  const support::Setting small_blocks("MAGMA_NB", "4");
  HostBuffers& buffers = this->buffers_;
  auto problem = this->problem_of("chol_upper", 160, 160);
  for (const Contender contender : {Contender::host_pageable, Contender::host_pinned,
                                    Contender::host_capped, Contender::host_cusolver}) {
    SCOPED_TRACE(Trial({problem.task(), contender}).name());
    const auto solver = make_solver(contender, problem, buffers);
    warm_up(problem, *solver);
    EXPECT_LT(measure(problem, *solver, 1).residual, support::ratio_limit);
    const bool pinned = contender == Contender::host_pinned || contender == Contender::host_capped;
    buffers.matrix<TypeParam>(pinned ? HostMemory::pinned : HostMemory::pageable, problem.task())(
        5, 5) = 100;
    EXPECT_THROW(check(problem, *solver), Error);
  }
}

class ResultCheck : public ResidualCheck<double> {
 protected:
  // Hands over each case after a call whose result has passed.
  void for_each_result(const std::vector<Case>& cases, const auto& spoil) {
    for (const Contender contender : {Contender::tephra, Contender::cusolver}) {
      if (contender == Contender::cusolver && !runs_on_gpu(contender)) continue;
      for (const Case& task : cases) {
        SCOPED_TRACE(Trial({task, contender}).name());
        Problem<double> problem(task, open_machine<double>(contender));
        const auto solver = make_solver(contender, problem, buffers_);
        EXPECT_LT(measure(problem, *solver, 2).residual, support::ratio_limit);
        spoil(problem, *solver);
      }
    }
  }

  static void expect_refusal_of_a_wrong_entry(Problem<double>& problem, const char* name) {
    const Array right = problem.download(problem.array(name));
    const Array wrong = right.copy();
    wrong.as<double>()(1) += 1e-7;
    problem.copy(wrong, problem.array(name));
    EXPECT_FALSE(support::passes(problem.residual({}))) << name;
    problem.copy(right, problem.array(name));
  }

  static std::vector<Case> batches() {
    std::vector<Case> cases;
    for (const char* routine :
         {"lu", "qr", "chol_upper", "getrs", "potrs_lower", "getri", "copy"}) {
      cases.push_back(case_of(concat("batched/", routine), 'd', {9, 9, 1, 70}));
    }
    return cases;
  }
};

TEST_F(ResultCheck, RefusesAWrongLastMember) {
  for_each_result(batches(), [](Problem<double>& problem, Solver<double>& solver) {
    const DeviceView<double> result = result_of(problem);
    problem.machine().set_diagonal(100, result.block(8, result.cols() - 1, 1, 1));
    EXPECT_THROW(check(problem, solver), Error);
  });
}

TEST_F(ResultCheck, RefusesOneSlightlyWrongEntryAndNaN) {
  for_each_result(solve_cases(37), [](Problem<double>& problem, Solver<double>& solver) {
    // Off the diagonal, and within potri's triangle.
    const bool lower = problem.task().routine.ends_with("_lower");
    const auto entry = result_of(problem).block(5, lower ? 0 : problem.task().columns - 1, 1, 1);
    const Outputs<double> outputs = solver.finish();
    double value = 0;
    problem.machine().copy(entry, HostView<double>(&value, 1));
    for (const double error : {1e-7, std::numeric_limits<double>::quiet_NaN()}) {
      problem.machine().set_diagonal(value + error, entry);
      EXPECT_FALSE(support::passes(problem.residual(outputs)));
    }
  });
}

TEST_F(ResultCheck, RefusesACallThatDidNothingAndAPositiveInfo) {
  for (const std::vector<Case>& cases : {solve_cases(37), batches()}) {
    for_each_result(cases, [](Problem<double>& problem, Solver<double>& solver) {
      EXPECT_THROW(problem.residual({3}), Error);
      prepare(problem, solver);
      EXPECT_THROW(check(problem, solver), Error);
    });
  }
}

TEST_F(ResultCheck, RefusesASlightlyWrongEigenvalueOrVectorAndACallThatDidNothing) {
  std::vector<Case> cases = eigen_cases(37);
  std::erase_if(cases, [](const Case& task) { return task.precision != 'd'; });
  cases.push_back(case_of("eigen/syevd_batched", 'd', {9, 9, 0, 70}));
  for_each_result(cases, [](Problem<double>& problem, Solver<double>& solver) {
    expect_refusal_of_a_wrong_entry(problem, "w");
    if (problem.task().timed.back().jobz == 'V') expect_refusal_of_a_wrong_entry(problem, "A");
    prepare(problem, solver);
    EXPECT_THROW(check(problem, solver), Error);
  });
}

TEST_F(ResultCheck, RefusesOneSlightlyWrongEntryOfEachResultOfADriver) {
  const std::pair<const char*, std::vector<const char*>> drivers[] = {
      {"svd/gesvd", {"U", "s", "VT"}}, {"svd/gesvd_values", {"s"}}, {"geev/geev", {"w", "VR"}},
      {"geev/geev_values", {"w"}},     {"ldl/sytrf", {"A"}},        {"ldl/sytrf_saddle", {"A"}},
      {"mixed/dsgesv", {"X"}}};
  for (const auto& [routine, results] : drivers) {
    for_each_result({case_of(routine, 'd', {17, 17, 1})},
                    [&results = results](Problem<double>& problem, Solver<double>& solver) {
                      for (const char* name : results)
                        expect_refusal_of_a_wrong_entry(problem, name);
                      prepare(problem, solver);
                      EXPECT_ANY_THROW(check(problem, solver));
                    });
  }
}

TEST_F(ResultCheck, RefusesColumnsInTheWrongOrder) {
  Problem<double> problem(case_of("svd/geqp3", 'd', {17, 17}),
                          open_machine<double>(Contender::tephra));
  const auto solver = make_solver(Contender::tephra, problem, buffers_);
  EXPECT_LT(measure(problem, *solver, 2).residual, support::ratio_limit);
  const HostView<magma_int_t> order = problem.array("jpvt").as<magma_int_t>();
  std::swap(order(3), order(4));
  EXPECT_THROW(check(problem, *solver), Error);
}

TEST_F(ResultCheck, RefusesABatchOfJacobiOrOfVaryingSizeThatWasNotTouched) {
  for_each_result({case_of("svd/gesvj_batched", 'd', {16, 16, 0, 9}),
                   case_of("varying/gemm_vbatched_outliers", 'd', {16, 16, 0, 9})},
                  [](Problem<double>& problem, Solver<double>& solver) {
                    prepare(problem, solver);
                    EXPECT_THROW(check(problem, solver), Error);
                  });
}

TEST_F(ResultCheck, RefusesAWrongOrMissingEstimate) {
  for (const char* routine : {"solve/gecon", "solve/pocon", "solve/trcon"}) {
    SCOPED_TRACE(routine);
    Problem<double> problem(case_of(routine, 'd', {37, 37, 1}),
                            open_machine<double>(Contender::tephra));
    const auto solver = make_solver(Contender::tephra, problem, buffers_);
    EXPECT_LT(measure(problem, *solver, 2).residual, support::ratio_limit);
    problem.array("rcond").as<double>()(0) *= 100;
    EXPECT_THROW(check(problem, *solver), Error);
    prepare(problem, *solver);
    EXPECT_THROW(check(problem, *solver), Error);
  }
}

}  // namespace
}  // namespace tephra::bench
