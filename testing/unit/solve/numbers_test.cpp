// Singular, ill-conditioned and extreme matrices, and the checks' own power to fail.
#include <numeric>

#include "core/error.hpp"
#include "harness.hpp"
#include "lapack/lapack.hpp"
#include "support/check.hpp"
#include "support/solution_check.hpp"

namespace tephra::solve_test {
namespace {

class Numbers : public test::WithLibrary {
 protected:
  // Calls visit(case) for each call that is `wanted`, in small blocks and in the default ones.
  void for_each_case(const std::function<bool(const SolverCall&)>& wanted,
                     const std::function<void(Case)>& visit) const {
    for (const char* block : {"4", static_cast<const char*>(nullptr)}) {
      block_.set(block);
      for (const Space space : {Space::device, Space::host}) {
        for (const SolverCall& how : every_call(space)) {
          if (!wanted(how)) continue;
          visit(case_for(how, 27, 18));
          if (how.is(gels)) visit(case_for(how, 18, 27));
        }
      }
    }
  }

  Setting block_{"MAGMA_NB", nullptr};
};

bool inverts(const SolverCall& how) { return how.is(getri, potri, trtri); }

TEST_F(Numbers, InfoNamesTheFirstZeroAndTheOutputStays) {
  const auto wanted = [](const SolverCall& how) { return factors(how) || inverts(how); };
  for_each_case(wanted, [](Case test) {
    for (const std::vector<Index>& zeroed : {std::vector<Index>{0, 9}, {7, 8}, {17}}) {
      const Setting panel("MAGMA_PANEL", zeroed[0] == 7 ? "cpu" : "gpu");
      test.zeroed = zeroed;
      test.info = test.how.diag == Diag::unit ? 0 : zeroed[0] + 1;
      expect_solved(test, zeroed[0] == 0 ? "sz" : "dc");
    }
  });
}

TEST_F(Numbers, GelsOfZerosGivesZeros) {
  for_each_case([](const SolverCall& how) { return how.is(gels); },
                [](Case test) {
                  test.zeroed.resize(18);
                  std::iota(test.zeroed.begin(), test.zeroed.end(), 0);
                  expect_solved(test, "sz");
                });
}

// Zero columns give reflectors with a tau of 0, and blocks of R with no inverse.
TEST_F(Numbers, QOfASingularMatrixIsOrthogonal) {
  for_each_case([](const SolverCall& how) { return how.is(orgqr, ormqr); },
                [](Case test) {
                  test.zeroed = {0, 5, 17};
                  expect_solved(test, "dc");
                });
}

TEST_F(Numbers, IllConditioned) {
  const auto wanted = [](const SolverCall& how) {
    return how.pivoting == Pivoting::partial && !how.is(ormqr, lauum);
  };
  for_each_case(wanted, [](Case test) {
    test.recipe = {.kind = Kind::conditioned, .condition = 1e14};
    expect_solved(test, "dz");
    test.recipe.condition = 1e5;
    expect_solved(test, "sc");
    if (!inverts(test.how)) return;
    test.rows = test.cols = 150;
    for (const double condition : {1e8, 1e14}) {
      test.recipe.condition = condition;
      if (std::getenv("MAGMA_NB") == nullptr) expect_solved(test, "d");
    }
  });
}

TEST_F(Numbers, ExtremeNormsAndScalings) {
  for_each_case(
      [](const SolverCall& how) { return how.pivoting == Pivoting::partial && !how.is(ormqr); },
      [](Case test) {
        for (const Kind kind : {Kind::near_overflow, Kind::near_underflow, Kind::graded}) {
          test.recipe = {.kind = kind};
          expect_solved(test, std::getenv("MAGMA_NB") == nullptr ? "sz" : "dc");
        }
      });
}

// The problem's right-hand sides are about the square root of A's norm. These are about that norm.
TEST_F(Numbers, ExtremeRightHandSides) {
  for_each_case([](const SolverCall& how) { return how.is(gels, geqrs); },
                [](Case test) {
                  for (const int sign : {1, -1}) {
                    test.recipe = {.kind = sign > 0 ? Kind::near_overflow : Kind::near_underflow};
                    test.b_exponent = sign * 484;
                    expect_solved(test, "z");
                    test.b_exponent = sign * 51;
                    expect_solved(test, "s");
                  }
                });
}

// Small integers times a power of two are exact even where they are subnormal.
TEST_F(Numbers, GelsReachesTheEndsOfTheRange) {
  for (const auto& [a_exponent, b_exponent] :
       {std::pair(1022, 1021), {-1060, -1060}, {0, 1021}, {-1040, -60}}) {
    for (const bool on_host : {false, true}) {
      SCOPED_TRACE(concat(a_exponent, ", ", b_exponent, on_host ? " on the host" : ""));
      // x = (1, 2) leaves the residual (1, 1, -1).
      std::vector<double> a{3, 0, 3, 0, 1, 1};
      std::vector<double> b{4, 3, 4};
      for (double& entry : a) entry = std::ldexp(entry, a_exponent);
      for (double& entry : b) entry = std::ldexp(entry, b_exponent);
      magma_int_t info = -1;
      if (on_host) {
        magma_dgels(MagmaNoTrans, 3, 2, 1, a.data(), 3, b.data(), 3, nullptr, 0, &info);
      } else {
        const test::DeviceArray da(a);
        const test::DeviceArray db(b);
        magma_dgels_gpu(MagmaNoTrans, 3, 2, 1, da.data(), 3, db.data(), 3, nullptr, 0, &info);
        b = db.entries();
      }
      EXPECT_EQ(info, 0);
      EXPECT_NEAR(std::ldexp(b[0], a_exponent - b_exponent), 1, 1e-14);
      EXPECT_NEAR(std::ldexp(b[1], a_exponent - b_exponent), 2, 1e-14);
      EXPECT_NEAR(std::ldexp(std::abs(b[2]), -b_exponent), std::sqrt(3.0), 1e-4);
    }
  }
}

// LAPACK's output passes, and fails once an entry is off in its sixth digit.
void expect_check_to_notice(const Case& test) {
  SCOPED_TRACE(describe(test, 'z'));
  using T = std::complex<double>;
  const auto original = support::generate_for<T>(test.how, test.recipe, test.rows, test.cols);
  const support::SolverProblem<T> problem(test.how, original, test.count);
  const support::Matrix<T> a(test.rows, test.cols);
  const support::Matrix<T> b(problem.b().rows(), problem.b().cols());
  problem.lapack_call(a, b)();
  const auto worst = [&] {
    const auto ratios = problem.check(a, b, 0);
    return std::accumulate(ratios.begin(), ratios.end(), 0.0, support::worst);
  };
  EXPECT_LT(worst(), support::ratio_limit);
  const bool lower = test.how.uplo == Uplo::lower;
  (test.how.takes_b() ? b(1, 1) : a(lower ? 2 : 1, lower ? 1 : 2)) *= 1 + 1e-6;
  EXPECT_GT(worst(), support::ratio_limit);
}

TEST_F(Numbers, TheChecksNoticeOneWrongEntry) {
  for (const SolverCall& how : every_call(Space::device)) {
    // LAPACK's gesv has pivots of its own.
    if (how.is(gesv) || (how.op == Op::transpose && !how.is(getrs))) continue;
    expect_check_to_notice(case_for(how, 12, 7));
    if (how.is(gels)) expect_check_to_notice(case_for(how, 7, 12));
    // These residuals are sampled.
    if (how.is(orgqr, ormqr)) expect_check_to_notice(case_for(how, 1100, 7, 7));
  }
}

TEST(SampledChecks, NoticeOneWrongEntryOfAnInverseOrAProduct) {
  constexpr Index n = support::full_check_limit + 1;
  const auto a = support::generate<double>({.kind = Kind::triangular}, n, n);
  const auto inverse = support::Matrix<double>::identity(n);
  Lapack<double>::trsm(Side::right, Uplo::upper, Op::none, Diag::non_unit, a, inverse);
  const support::Matrix<double> product(n, n);
  Lapack<double>::gemm(Op::adjoint, Op::none, 1, a, a, 0, product);
  EXPECT_LT(support::inverse_ratio<double>(a, inverse), support::ratio_limit);
  EXPECT_LT(support::gram_ratio<double>(a, product), support::ratio_limit);
  // In the last column, so that the error spreads to no other.
  inverse(300, n - 1) += 1e-8;
  product(300, 700) += 1e-2;
  EXPECT_GT(support::inverse_ratio<double>(a, inverse), support::ratio_limit);
  EXPECT_GT(support::gram_ratio<double>(a, product), support::ratio_limit);
}

}  // namespace
}  // namespace tephra::solve_test
