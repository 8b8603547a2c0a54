// The mixed-precision solver of the C++ interface. families/refinement has its hard inputs.
#include "magma/refinement.hpp"
#include "unit/cpp/support.hpp"

namespace tephra::test {
namespace {

TEST(SolveRefined, LeavesXWhereBIs) {
  const magma::HostMatrix<double> a{{4, 99}, {2, 5}};
  const auto result = magma::solve_refined(magma::to_device(a), magma::DeviceVector<double>{8, 12},
                                           magma::Refinement::cholesky);
  static_assert(std::is_same_v<decltype(result.x), magma::DeviceVector<double>>);
  EXPECT_FALSE(result.fell_back());
  EXPECT_EQ(printed(result.x), printed(magma::HostVector<double>{1, 2}));
}

TEST(SolveRefined, TakesEmptyProblemsAndRefusesWrongShapes) {
  using Host = magma::HostMatrix<double>;
  EXPECT_EQ(magma::solve_refined(Host(0, 0), Host(0, 3)).x.cols(), 3);
  EXPECT_EQ(magma::solve_refined(Host{{2}}, Host(1, 0), magma::Refinement::gmres).steps, 0);
  EXPECT_ILLEGAL(magma::solve_refined(Host(2, 3), Host(2, 1)), "solve_refined", "2 x 3");
  EXPECT_ILLEGAL(magma::solve_refined(Host(2, 2), Host(3, 1)), "2 rows", "b has 3");
  EXPECT_ILLEGAL(
      magma::solve_refined(magma::HostMatrix<std::complex<double>>(2, 2),
                           magma::HostVector<std::complex<double>>(2), magma::Refinement::half),
      "only for a real matrix");
}

}  // namespace
}  // namespace tephra::test
