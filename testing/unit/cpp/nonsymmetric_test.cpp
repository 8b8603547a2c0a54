// The nonsymmetric eigenproblem in C++. Other tests check the accuracy of the routines beneath it.
#include <cmath>
#include <complex>

#include "support.hpp"

namespace tephra::test {
namespace {

namespace mg = magma;

TEST(CppNonsymmetric, GivesComplexVectorsOfARealMatrix) {
  using Complex = std::complex<double>;
  const mg::HostMatrix<double> a{{1, -2, 0}, {2, 1, 0}, {0, 0, 5}};
  const mg::Eig<double, mg::Space::host> found = mg::eig(a);
  const Complex* const w = found.values.data();
  EXPECT_LT(std::abs(w[0] - Complex(1, 2)) + std::abs(w[1] - Complex(1, -2)), 1e-14);
  const mg::HostMatrix<Complex> same{{1, -2, 0}, {2, 1, 0}, {0, 0, 5}};
  const mg::HostMatrix<Complex> values{{w[0], 0, 0}, {0, w[1], 0}, {0, 0, w[2]}};
  EXPECT_LT(mg::norm(same * found.vectors - found.vectors * values), 1e-14);
  EXPECT_EQ(printed(mg::eigvals(a)), printed(found.values));

  const mg::Eig<double, mg::Space::device> on_device = mg::eig(mg::to_device(same));
  EXPECT_NEAR(mg::norm(on_device.vectors), std::sqrt(3.0), 1e-14);
}

TEST(CppNonsymmetric, GivesTheSchurForm) {
  const mg::HostMatrix<double> a{{1, 2}, {3, 4}};
  const mg::Schur<double, mg::Space::host> found = mg::schur(a, mg::Queue::create());
  EXPECT_EQ(found.t(1, 0), 0);
  EXPECT_EQ(found.values.data()[1].real(), found.t(1, 1));
  EXPECT_LT(mg::norm(a * found.z - found.z * found.t), 1e-14);
}

TEST(CppNonsymmetric, TakesOnlyFiniteSquareMatrices) {
  EXPECT_EQ(mg::eig(mg::HostMatrix<double>(0, 0)).vectors.cols(), 0);
  EXPECT_THROW(mg::eigvals(mg::HostMatrix<double>(2, 3)), mg::Error);
  EXPECT_THROW(mg::schur(mg::HostMatrix<double>{{1, NAN}, {0, 1}}), mg::Error);
}

}  // namespace
}  // namespace tephra::test
