// Zero, NaN, subnormal and tied pivots in LU and in its solvers.
#include "edits.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"

namespace tephra::suites {
namespace {

void expect_zero_column(const Case& c, Index j) {
  expect_info(c.with_matrix({Kind::dominant}).edited(zero_column(j)), j + 1);
}

void expect_pivots_in_range(const Case& c) {
  expect_info(c.edited(filled_with(0)), 1);
  const Problem problem = run_unchecked(c.edited(filled_with(kNan)));
  if (!is_factorization(c.entry())) {
    EXPECT_EQ(problem.first_info(), 0) << c;
  }
  EXPECT_TRUE(std::isnan(problem.result()["A"].at(0, 0).real())) << c;
  for (Index j = 0; const int pivot : problem.result()["ipiv"].integers()) {
    ASSERT_TRUE(pivot >= ++j && pivot <= c.call.m) << "column " << j << " of " << c;
  }
}

void expect_subnormal_pivot(const Case& c, Index j) {
  const Problem problem = run(c.edited(subnormal_pivot(j, subnormal(c.call))));
  EXPECT_LT(std::abs(problem.result()["A"].at(c.call.m - 1, j) - 0.5), 1e-4) << c;
}

void expect_lapacks_pivots(const Case& c) {
  const Problem problem = run_unchecked(c.with_matrix({Kind::normal}));
  const auto expected = catalogue::lapacks_factors("getrf", problem.call(), problem.input());
  EXPECT_EQ(problem.result()["ipiv"].integers(), expected.at("ipiv").integers()) << c;
}

class Lu : public Variants {};
TEPHRA_FOR_ENTRIES(, Lu,
                   entries_named({"getrf_gpu", "getrf_native", "getrf_nopiv_gpu", "gesv_gpu",
                                  "gesv_nopiv_gpu"}));
TEPHRA_FOR_ENTRIES(Mgpu, Lu, entries_named({"getrf_mgpu", "getrf", "gesv"}));

TEST_P(Lu, NamesTheZeroPivotOfAMatrixOfOnes) {
  for (const Case& c : variants(2)) {
    for (const Index n : {2, 3}) expect_info(c.sized(n, n).edited(filled_with(1)), 2);
  }
}

TEST_P(Lu, NamesTheFirstZeroColumn) {
  for (const Case& c : variants(8)) {
    for (const Index j : {0, 7, 8, 33, 69}) expect_zero_column(c.sized(70, 70), j);
  }
}

TEST_P(Lu, WritesEveryPivotOfAllZerosAndAllNan) {
  for (const Case& c : variants(8)) {
    expect_pivots_in_range(c.sized(70, 70));
    expect_pivots_in_range(c.sized(20, 45));
  }
}

TEST_P(Lu, TakesTheFirstOfEqualCandidates) {
  Dice dice;
  for (const Case& c : lacks_pivots(entry()) ? std::vector<Case>() : variants(8)) {
    expect_first_of_equal_candidates(c.sized(60, 40), dice);
    expect_first_of_equal_candidates(c.sized(250, 70), dice);
  }
}

class LuFactors : public Variants {};
TEPHRA_FOR_ENTRIES(, LuFactors, entries_named({"getrf_gpu", "getrf_native", "getrf_nopiv_gpu"}));
TEPHRA_FOR_ENTRIES(Mgpu, LuFactors, entries_named({"getrf_mgpu", "getrf"}));

TEST_P(LuFactors, StayFiniteWithASubnormalPivot) {
  for (const Case& c : variants(8)) {
    expect_subnormal_pivot(c.sized(2, 2), 0);
    for (const Index j : {0, 7, 33}) expect_subnormal_pivot(c.sized(70, 50), j);
  }
}

TEST_P(LuFactors, HaveLapacksPivotsOnGenericMatrices) {
  for (const Case& c : lacks_pivots(entry()) ? std::vector<Case>() : variants(8)) {
    expect_lapacks_pivots(c.sized(100, 100));
    expect_lapacks_pivots(c.sized(45, 90));
  }
}

TEST(TallLu, ChoosesLapacksPivots) {
  Dice dice;
  for (const Case& c : every_variant(entry_named("getrf_native"))) {
    for (const Index rows : kPanelHeights) {
      expect_lapacks_pivots(c.sized(rows, rows < 8192 ? 35 : 4));
      expect_first_of_equal_candidates(c.sized(rows, rows < 8192 ? 35 : 6), dice);
    }
  }
}

TEST(TallLu, HandlesZeroNanAndSubnormalPivots) {
  for (const Case& c : every_variant(entry_named("getrf_native"))) {
    for (const Index rows : kPanelHeights) {
      expect_zero_column(c.sized(rows, 3), 1);
      expect_pivots_in_range(c.sized(rows, 3));
      expect_subnormal_pivot(c.sized(rows, 3), 1);
    }
  }
}

class LuSolvers : public Variants {};
TEPHRA_FOR_ENTRIES(, LuSolvers,
                   entries_named({"gesv_gpu", "gesv_nopiv_gpu", "gesv", "getrs_gpu",
                                  "getrs_nopiv_gpu", "getrs"}));

// The last equation and unknown but one stand alone, with a subnormal coefficient. The matrix is
// its own LU, and one, few and many right-hand sides take different kernels.
TEST_P(LuSolvers, GiveAFiniteSolutionWithASubnormalPivot) {
  constexpr Index n = 70;
  for (const Case& variant : variants(8)) {
    for (const Index count : {1, 5, on_gpu() ? 9000 : 33}) {
      const support::Matrix<Number> x(n, count);
      fill(x, 3, 5);
      Case c = variant.sized(n, n, count).edited([&](AnyMatrix a) {
        fill(a, 0, 2);
        a(n - 2, n - 2) = is_single(variant.call) ? 0x1p-133 : 0x1p-1030;
        a(n - 3, n - 1) = 1;
      });
      c.inputs.first.edit_inputs = [&](catalogue::Arrays& in) {
        in["B"] = in["B"].edited([&](AnyMatrix b) {
          Lapack<Number>::gemm(c.call.trans, Op::none, 1, in["original"].numbers(), x, 0, b);
        });
      };
      const Problem problem = run_unchecked(c);
      ASSERT_EQ(problem.first_info(), 0) << c;
      const Array solution = problem.result()["B"];
      for (const Index j : {Index{0}, count - 1}) {
        for (Index i = 0; i < n; ++i) ASSERT_LT(std::abs(solution.at(i, j) - x(i, j)), 1e-5) << c;
      }
    }
  }
}

}  // namespace
}  // namespace tephra::suites
