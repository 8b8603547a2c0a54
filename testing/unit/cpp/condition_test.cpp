// Condition estimates. The catalogue's suites compare them with the true value on random matrices.
#include <cmath>
#include <limits>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;

TEST(Rcond, IsExactForSmallExamples) {
  // The inverse is {{-1, 1}, {1, -0.5}}, so the 1-norms are 4 and 2.
  EXPECT_DOUBLE_EQ(lu(HostMatrix<double>{{1, 2}, {2, 2}}).rcond(), 1.0 / 8);
  EXPECT_DOUBLE_EQ(cholesky(HostMatrix<double>{{4, 0}, {0, 0.25}}).rcond(), 1.0 / 16);
  EXPECT_DOUBLE_EQ(qr(HostMatrix<double>{{3, 0}, {4, 0}, {0, 0.5}}).rcond(), 0.1);
  EXPECT_DOUBLE_EQ(qr(HostMatrix<double>{{3, 4, 0}, {0, 0, 0.5}}).rcond(), 0.1);
  EXPECT_EQ(lu(DeviceMatrix<float>()).rcond(), 1);
}

TEST(Rcond, DoesNotDependOnTheScale) {
  for (const int exponent : {-1020, -500, 500, 1020}) {
    const double unit = std::ldexp(1, exponent);
    const HostMatrix<double> a{{2 * unit, unit}, {unit, unit}};
    EXPECT_NEAR(lu(a).rcond(), 1.0 / 9, 1e-14) << exponent;
    EXPECT_NEAR(cholesky(a).rcond(), 1.0 / 9, 1e-14) << exponent;
  }
}

double of_triangle(const DeviceMatrix<double>& a, magma_norm_t norm, magma_diag_t diag) {
  double rcond = -1;
  magma_int_t info = -1;
  magma_dtrcon_gpu(norm, MagmaUpper, diag, a.rows(), a.data(), a.ld(), &rcond, &info);
  EXPECT_EQ(info, 0);
  return rcond;
}

TEST(Rcond, OfATriangleReadsOnlyTheTriangle) {
  const DeviceMatrix<double> a{{NAN, -1, -1}, {NAN, NAN, 0}, {NAN, NAN, NAN}};
  EXPECT_DOUBLE_EQ(of_triangle(a, MagmaOneNorm, MagmaUnit), 1.0 / 4);
  EXPECT_DOUBLE_EQ(of_triangle(a, MagmaInfNorm, MagmaUnit), 1.0 / 9);
}

TEST(Rcond, IsZeroIfTheMatrixIsSingularOrNotFinite) {
  for (const double corner : {0.0, 1e-320, double{NAN}, double{INFINITY}}) {
    EXPECT_EQ(of_triangle({{1, 1}, {0, corner}}, MagmaOneNorm, MagmaNonUnit), 0) << corner;
  }
}

TEST(Rcond, OfAHugeMatrixMayBeTiny) {
  EXPECT_NEAR(of_triangle({{1e300, 1e300}, {0, 1e20}}, MagmaOneNorm, MagmaNonUnit) / 5e-281, 1,
              1e-12);
}

// Wilkinson's matrix has the condition number n, but its U grows to 2^(n - 1).
TEST(Rcond, SurvivesTheGrowthOfLu) {
  constexpr int n = 70;
  HostMatrix<double> a(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) a(i, j) = -1;
    a(i, i) = a(i, n - 1) = 1;
  }
  EXPECT_GT(lu(a).rcond(), 0.1 / n);
}

TEST(Rcond, RefusesANormThatIsNegativeOrNaN) {
  const DeviceMatrix<double> a{{2}};
  for (const double anorm : {-2.0, double{NAN}}) {
    double rcond = 7;
    magma_int_t info = 0;
    magma_dgecon_gpu(MagmaOneNorm, 1, a.data(), a.ld(), anorm, &rcond, &info);
    EXPECT_EQ(info, -5);
    EXPECT_EQ(rcond, 7);
  }
}

}  // namespace
}  // namespace tephra::test
