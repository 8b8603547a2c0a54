// magma::ldl.
#include "magma/ldl.hpp"
#include "unit/cpp/support.hpp"

namespace tephra::test {
namespace {

TEST(CppLdl, SolvesAndDescribesAnIndefiniteMatrix) {
  using Z = std::complex<double>;
  const Z i(0, 1);
  const magma::HostMatrix<Z> lower{{0, 99, 99}, {4.0 * i, 0, 99}, {1, 1, 2}};
  const magma::HostMatrix<Z> upper{{0, -4.0 * i, 1}, {99, 0, 1}, {99, 99, 2}};
  for (const auto& f : {magma::ldl(lower), magma::ldl(upper, MagmaUpper)}) {
    const auto x = f.solve(magma::HostVector<Z>{3.0 - 8.0 * i, 3.0 + 4.0 * i, 9});
    for (int k = 0; k < 3; ++k) EXPECT_LT(std::abs(x[k] - Z(k + 1)), 1e-14);
    const auto [positive, negative, zero] = f.inertia();
    EXPECT_EQ(std::vector({positive, negative, zero}), std::vector<magma::Index>({2, 1, 0}));
    EXPECT_NEAR(f.log_determinant(), std::log(32), 1e-14);
    EXPECT_EQ(f.determinant_sign(), Z(-1));
    const auto inverse = magma::to_host(f.inverse());
    EXPECT_LT(std::abs(inverse(2, 2) - 0.5), 1e-15);
    EXPECT_NEAR(f.rcond(), 1 / (5 * magma::norm(inverse, MagmaOneNorm)), 0.1);
  }
}

TEST(CppLdl, ASingularMatrixHasAnInertiaButNoSolution) {
  const auto f = magma::ldl(magma::HostMatrix<double>{{1, 1}, {1, 1}});
  EXPECT_EQ(f.inertia().positive, 1);
  EXPECT_EQ(f.inertia().zero, 1);
  EXPECT_EQ(f.rcond(), 0);
  EXPECT_EQ(f.determinant_sign(), 0);
  EXPECT_ERROR(f.solve(magma::HostVector<double>{1, 2}), 2, "singular", "column 1");
}

TEST(CppLdl, EmptyAndBadMatrices) {
  const auto f = magma::ldl(magma::HostMatrix<double>(0, 0));
  EXPECT_EQ(f.inertia().zero, 0);
  EXPECT_EQ(f.log_determinant(), 0);
  EXPECT_ILLEGAL(magma::ldl(magma::HostMatrix<double>(2, 3)), "ldl", "square");
  EXPECT_ERROR(magma::ldl(magma::HostMatrix<double>{{1, 0}, {std::nan(""), 1}}), MAGMA_ERR_NAN,
               "NaN");
}

}  // namespace
}  // namespace tephra::test
