// eigh and eigvalsh. The catalogue's suites check the accuracy of the routines beneath them.
#include <cmath>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;

// Its eigenvalues are 1, 3 and 5, and its upper triangle must not be read.
HostMatrix<double> with_odd_values() { return {{2, NAN, NAN}, {1, 2, NAN}, {0, 0, 5}}; }

TEST(Eigh, GivesVectorsWhereTheMatrixIs) {
  using Complex = std::complex<float>;
  const HostMatrix<Complex> a{{2, {0, -1}}, {{0, 1}, 2}};
  const Eigenpairs<Complex, Space::host> on_host = eigh(a);
  const Eigenpairs<Complex, Space::device> on_device = eigh(to_device(a), {}, Queue::create());
  EXPECT_EQ(printed(on_device.values), "1 3\n");
  for (const Index j : {0, 1}) {
    EXPECT_NEAR(norm(on_host.vectors.column(j)), 1, 1e-6);
    const auto x = on_device.vectors.column(j);
    EXPECT_LT(norm(a * x - on_host.values[j] * x), 1e-5);
  }
}

TEST(Eigh, WorksInAMatrixThatIsMovedInAndOtherwiseKeepsIt) {
  DeviceMatrix<double> a = to_device(with_odd_values());
  EXPECT_EQ(printed(eigvalsh(a)), "1 3 5\n");
  EXPECT_EQ(printed(eigh(a).values), "1 3 5\n");
  const double* const memory = a.data();
  EXPECT_EQ(eigh(std::move(a)).vectors.data(), memory);
}

TEST(Eigh, FindsSubsets) {
  const HostMatrix<double> a = with_odd_values();
  EXPECT_EQ(printed(eigvalsh(a, Subset::smallest(2))), "1 3\n");
  EXPECT_EQ(printed(eigvalsh(a, Subset::by_index(1, 1))), "3\n");
  EXPECT_EQ(printed(eigvalsh(a, Subset::by_value(2, INFINITY))), "3 5\n");
  const auto [values, vectors] = eigh(a, Subset::largest(1));
  EXPECT_EQ(printed(values), "5\n");
  ASSERT_EQ(vectors.cols(), 1);
  EXPECT_NEAR(std::abs(vectors(2, 0)), 1, 1e-15);
  for (const Subset& none : {Subset::largest(0), Subset::by_value(6, 7)}) {
    const auto pairs = eigh(a, none);
    EXPECT_EQ(pairs.values.size(), 0);
    EXPECT_EQ(std::pair(pairs.vectors.rows(), pairs.vectors.cols()),
              (std::pair<Index, Index>(3, 0)));
  }
  EXPECT_EQ(eigh(DeviceMatrix<float>()).values.size(), 0);
}

TEST(Eigh, ComparesSingleValuesWithTheBoundsAsGiven) {
  const HostMatrix<float> a{{1}};
  EXPECT_EQ(eigvalsh(a, Subset::by_value(1 - 1e-12, 1 + 1e-12)).size(), 1);
  EXPECT_EQ(eigvalsh(a, Subset::by_value(0, 1 - 1e-12)).size(), 0);
  EXPECT_EQ(eigvalsh(a, Subset::by_value(1, 1 + 1e-12)).size(), 0);
  EXPECT_EQ(eigvalsh(a, Subset::by_value(-1e300, 1e300)).size(), 1);
}

TEST(Eigh, SolvesAGeneralizedProblem) {
  const HostMatrix<double> stiffness{{6, -2}, {-2, 4}};
  const DeviceMatrix<double> mass{{2, 0}, {0, 1}};
  EXPECT_EQ(printed(eigvalsh(stiffness, mass)), "2 5\n");
  const auto [values, vectors] = eigh(stiffness, mass, Subset::largest(1));
  const auto x = vectors.column(0);
  EXPECT_LT(norm(stiffness * x - values[0] * (mass * x)), 1e-14);
  EXPECT_NEAR(dot(x, mass * x), 1, 1e-14);
}

TEST(Eigh, NamesWhatIsWrong) {
  const HostMatrix<double> a = with_odd_values();
  const HostMatrix<double> ones{{1, 1}, {1, 1}};
  const HostMatrix<double> infinite{{INFINITY}};
  EXPECT_ILLEGAL(eigh(HostMatrix<double>(2, 3)), "eigh", "must be square");
  EXPECT_ILLEGAL(eigvalsh(a, ones), "eigvalsh", "but B is 2 x 2");
  EXPECT_ILLEGAL(eigh(a, Subset::largest(4)), "4", "eigenvalues");
  EXPECT_ILLEGAL(Subset::by_value(1, 1), "no values");
  EXPECT_ERROR(eigh(infinite), MAGMA_ERR_NAN, "NaN or infinite");
  EXPECT_ERROR(eigh(ones, ones), 2, "B is not positive definite at column 1");
}

}  // namespace
}  // namespace tephra::test
