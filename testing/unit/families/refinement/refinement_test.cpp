// The mixed-precision solvers on hard inputs: each must end as accurate as a solver in double
// precision, and say how it got there.
#include <gtest/gtest.h>

#include "magma/refinement.hpp"
#include "support/check.hpp"
#include "support/generate.hpp"
#include "support/setting.hpp"
#include "support/solution_check.hpp"
#include "unit/cpp/support.hpp"

namespace tephra::test {
namespace {

using magma::Refinement;
using support::Kind;
using support::Matrix;
using Z = std::complex<double>;

constexpr Index kOrder = 70;

template <class T>
magma::HostMatrixView<const T> cpp_view(const Matrix<T>& a) {
  return {a.data(), a.rows(), a.cols()};
}

template <class T>
HostView<const T> core_view(const magma::HostMatrix<T>& a) {
  return {a.data(), a.rows(), a.cols(), a.ld()};
}

template <class T>
void scale(HostView<T> a, auto factor_at) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) *= factor_at(i, j);
  }
}

template <class T>
class Refining : public testing::Test {
 protected:
  static void for_each_method(auto test) {
    for (const Refinement method :
         {Refinement::lu, Refinement::cholesky, Refinement::gmres, Refinement::half}) {
      SCOPED_TRACE(testing::Message() << "method " << static_cast<int>(method));
      if (method != Refinement::half || !ComplexScalar<T>) test(method);
    }
  }

  static Matrix<T> matrix(Refinement method, double condition) {
    return support::generate<T>({Kind::conditioned, 1, condition, method == Refinement::cholesky},
                                kOrder, kOrder);
  }

  static Matrix<T> sides(Index columns) {
    return support::generate<T>({.seed = 2}, kOrder, columns);
  }

  static auto solve(const Matrix<T>& a, const Matrix<T>& b, Refinement method) {
    return magma::solve_refined(cpp_view(a), cpp_view(b), method);
  }

  // Expects a residual of double precision, and returns the steps.
  static Index steps(const Matrix<T>& a, const Matrix<T>& b, Refinement method) {
    const auto result = solve(a, b, method);
    EXPECT_LT(support::system_ratio<T>(Op::none, a, core_view(result.x), b), 1);
    return result.steps;
  }

  support::Setting panels_{"MAGMA_NB", "16"};  // so that there are trailing updates
};

using Doubles = testing::Types<double, Z>;
TYPED_TEST_SUITE(Refining, Doubles);

TYPED_TEST(Refining, ConvergesAtAnyScale) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    for (const double factor : {1.0, 1e40, 1e-40, 1e280, 1e-280}) {
      const Matrix<T> a = this->matrix(method, 1e3);
      scale<T>(a, [&](Index, Index) { return factor; });
      const Index steps = this->steps(a, this->sides(1), method);
      EXPECT_GT(steps, 0) << factor;
      EXPECT_LE(steps, method == Refinement::half ? 20 : 5) << factor;
    }
  });
}

// The row sums overflow, and so would LU in double precision. X is near 1, or near underflow.
TYPED_TEST(Refining, ConvergesAtTheTopOfTheRange) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    const bool definite = method == Refinement::cholesky;
    const Matrix<T> a = support::generate<T>({.positive_definite = definite}, kOrder, kOrder);
    const double unit = 1.9 / (definite ? magma::norm(cpp_view(a), MagmaMaxNorm) : 1);
    scale<T>(a, [&](Index, Index) { return unit; });
    const Matrix<T> b = this->sides(2);
    const auto expected = magma::lu(cpp_view(a)).solve(cpp_view(b));
    scale<T>(a, [](Index, Index) { return 0x1p1023; });
    scale<T>(b, [](Index, Index j) { return j == 0 ? 0x1p1023 : 1; });
    const auto result = this->solve(a, b, method);
    EXPECT_GT(result.steps, 0);
    for (Index i = 0; i < kOrder; ++i) {
      ASSERT_LT(std::abs(result.x(i, 0) - expected(i, 0)), 1e-10) << i;
      ASSERT_LT(std::abs(result.x(i, 1) * 0x1p1023 - expected(i, 1)), 1e-10) << i;
    }
  });
}

TYPED_TEST(Refining, FallsBackOnAnIllConditionedMatrix) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    const Matrix<T> a = this->matrix(method, 1e10);
    const Index steps = this->steps(a, this->sides(2), method);
    if (method != Refinement::gmres) {
      EXPECT_EQ(steps, method == Refinement::cholesky ? -3 : -31);
    }
  });
}

TYPED_TEST(Refining, GmresConvergesWherePlainRefinementStalls) {
  const auto a = this->matrix(Refinement::lu, 1e9);
  EXPECT_EQ(this->steps(a, this->sides(1), Refinement::lu), -31);
  EXPECT_GT(this->steps(a, this->sides(1), Refinement::gmres), 0);
}

TYPED_TEST(Refining, TooManyColumnsForGmresTakePlainSteps) {
  const auto b = this->sides(32768 / kOrder + 1);
  EXPECT_GT(this->steps(this->matrix(Refinement::lu, 100), b, Refinement::gmres), 0);
  EXPECT_EQ(this->steps(this->matrix(Refinement::lu, 1e9), b, Refinement::gmres), -31);
}

// The normwise residual of such a system is tiny long before its solution is accurate.
TYPED_TEST(Refining, GradedRowsAndColumnsCostNoDigits) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    for (const bool rows : {false, true}) {
      const bool both = method == Refinement::cholesky;
      const auto grade = [](Index i) { return std::ldexp(1.0, narrow(i * 37 % kOrder * 9 - 300)); };
      const auto left = [&](Index i) { return rows || both ? grade(i) : 1; };
      const auto right = [&](Index j) { return !rows || both ? grade(j) : 1; };
      const Matrix<T> a = this->matrix(method, 10);
      const Matrix<T> b = this->sides(1);
      const auto expected = magma::lu(cpp_view(a)).solve(cpp_view(b));
      scale<T>(a, [&](Index i, Index j) { return left(i) * right(j); });
      scale<T>(b, [&](Index i, Index) { return left(i); });
      const auto result = this->solve(a, b, method);
      EXPECT_GT(result.steps, 0);
      for (Index i = 0; i < kOrder; ++i) {
        ASSERT_LT(std::abs(result.x(i, 0) * right(i) - expected(i, 0)), 1e-11) << i;
      }
    }
  });
}

TYPED_TEST(Refining, EachColumnHasItsOwnScale) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    const Matrix<T> b = this->sides(6);
    scale<T>(b, [](Index, Index j) { return std::array{1e-200, 0.0, 1e200, 1.0, 1e-50, 1e50}[j]; });
    EXPECT_GT(this->steps(this->matrix(method, 100), b, method), 0);
  });
}

TYPED_TEST(Refining, WhatSinglePrecisionCannotFactorGoesToDouble) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    const magma::HostMatrix<T> a{{1, 1}, {1, 1 + 0x1p-40}};
    const auto result = magma::solve_refined(a, magma::HostVector<T>{3, 3 + 0x1p-39}, method);
    EXPECT_EQ(result.steps, -3);
    EXPECT_TRUE(result.fell_back());
    EXPECT_EQ(result.x[0], T{1});
    EXPECT_EQ(result.x[1], T{2});
    EXPECT_ERROR(magma::solve_refined(magma::HostMatrix<T>{{1, 1}, {1, 1}},
                                      magma::HostVector<T>{1, 2}, method),
                 2, "solve_refined", "at column 1");
  });
}

// Elimination is exact in double precision, and ends with a zero. The entries have too many digits
// for single precision, whose last pivot is a rounding error. B is consistent.
TYPED_TEST(Refining, ASingularMatrixGoesToDouble) {
  using T = TypeParam;
  this->for_each_method([&](Refinement method) {
    for (int k = 1; k < 16; k += 2) {
      const double s = (0x1p25 + 1234567 * k) * 0x1p-26;
      const magma::HostMatrix<T> a{{1, s}, {s, s * s}};
      EXPECT_ERROR(magma::solve_refined(a, magma::HostVector<T>{1, s}, method), 2, "solve_refined",
                   "at column 1");
    }
  });
}

TYPED_TEST(Refining, WhatIsNotFiniteGoesToDouble) {
  using T = TypeParam;
  using Limits = std::numeric_limits<double>;
  this->for_each_method([&](Refinement method) {
    const auto pinned = magma::solve_refined(magma::HostMatrix<T>{{Limits::infinity(), 1}, {1, 4}},
                                             magma::HostVector<T>{1, 8}, method);
    EXPECT_EQ(pinned.steps, -2);
    EXPECT_EQ(pinned.x[0], T{0});
    EXPECT_EQ(pinned.x[1], T{2});

    const auto spoiled =
        magma::solve_refined(magma::HostMatrix<T>{{4, 0}, {0, 4}},
                             magma::HostMatrix<T>{{Limits::quiet_NaN(), 4}, {1, 8}}, method);
    EXPECT_EQ(spoiled.steps, -2);
    EXPECT_TRUE(std::isnan(std::abs(spoiled.x(0, 0))));
    EXPECT_EQ(spoiled.x(1, 1), T{2});
  });
}

using RefiningFromHalf = Refining<double>;

TEST_F(RefiningFromHalf, TakesMoreStepsThanFromSingle) {
  const auto a = matrix(Refinement::half, 100);
  EXPECT_GT(steps(a, sides(1), Refinement::half), steps(a, sides(1), Refinement::gmres));
}

// The last column of U doubles from row to row.
TEST_F(RefiningFromHalf, FallsBackIfUOutgrowsHalfPrecision) {
  const Matrix<double> a(40, 40);
  const Matrix<double> b(40, 1);
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < i; ++j) a(i, j) = -1;
    a(i, i) = a(i, a.cols() - 1) = b(i) = 1;
  }
  EXPECT_EQ(steps(a, b, Refinement::half), -2);
}

}  // namespace
}  // namespace tephra::test
