// The SVD in C++. The catalogue's suites check the accuracy of the routines beneath it.
#include <cmath>

#include "support.hpp"

namespace tephra::test {
namespace {

namespace mg = magma;

// Its third column is the sum of the others.
mg::HostMatrix<double> collinear() { return {{1, 2, 3}, {2, 1, 3}, {3, 4, 7}, {4, 2, 6}}; }

TEST(CppSvd, GivesVectorsWhereTheMatrixIs) {
  const mg::HostMatrix<double> a{{3, 0}, {0, -4}, {0, 0}};
  const mg::Svd<double, mg::Space::host> thin = mg::svd(a);
  EXPECT_EQ(printed(thin.values), "4 3\n");
  const mg::HostMatrix<double> values{{4, 0}, {0, 3}};
  EXPECT_LT(mg::norm(thin.u * (values * thin.vt) - a), 1e-14);

  const mg::Svd<double, mg::Space::device> full =
      mg::svd(mg::to_device(a), mg::SingularVectors::full, mg::Queue::create());
  EXPECT_EQ(std::pair(full.u.cols(), full.vt.rows()), std::pair(mg::Index{3}, mg::Index{2}));
  EXPECT_NEAR(std::abs(mg::to_host(full.u)(2, 2)), 1, 1e-15);
  EXPECT_EQ(printed(mg::singular_values(a)), "4 3\n");
}

TEST(CppSvd, TakesEmptyMatrices) {
  const mg::HostMatrix<double> a(2, 0);
  EXPECT_EQ(printed(mg::svd(a, mg::SingularVectors::full).u), "1 0\n0 1\n");
  EXPECT_EQ(mg::rank(a), 0);
  EXPECT_EQ(mg::pseudo_inverse(a).cols(), 2);
  EXPECT_EQ(printed(mg::least_squares(mg::HostMatrix<double>(0, 2), mg::HostVector<double>(0)).x),
            "0 0\n");
}

TEST(CppSvd, SurvivesCollinearColumns) {
  const auto [x, rank, values] =
      mg::least_squares(collinear(), mg::HostVector<double>{21, 15, 45, 30});
  EXPECT_LT(mg::norm(x - mg::HostVector<double>{-1, 5, 4}), 1e-13);
  EXPECT_EQ(rank, 2);
  EXPECT_LT(values[2], 1e-14);
  EXPECT_EQ(mg::rank(collinear()), 2);
  EXPECT_EQ(mg::rank(collinear(), 0.5), 1);

  const mg::HostMatrix<double> wide{{1, 1}};
  const mg::DeviceMatrix<double> both = mg::least_squares(wide, mg::DeviceMatrix<double>{{2, 4}}).x;
  EXPECT_EQ(printed(both), "1 2\n1 2\n");
}

TEST(CppSvd, MeetsPenrosesConditions) {
  using Complex = std::complex<float>;
  const mg::HostMatrix<Complex> tall{{1, {0, 1}}, {{0, 2}, -2}, {3, {0, 3}}};
  const mg::HostMatrix<Complex> wide{{1, {0, 1}, 2}, {{1, 1}, 0, 1}};
  for (const auto* const a : {&tall, &wide}) {
    const mg::HostMatrix<Complex> x = mg::pseudo_inverse(*a);
    EXPECT_LT(mg::norm(*a * (x * *a) - *a), 1e-5);
    EXPECT_LT(mg::norm(x * (*a * x) - x), 1e-5);
    // A projector P is Hermitian if P' P = P.
    for (const auto& p : {x * *a, *a * x}) EXPECT_LT(mg::norm(mg::adjoint(p) * p - p), 1e-5);
  }
}

TEST(CppSvd, NamesWhatIsWrong) {
  EXPECT_ILLEGAL(mg::least_squares(collinear(), mg::HostVector<double>(3)), "4 rows", "b has 3");
  EXPECT_ILLEGAL(mg::rank(collinear(), 0.0), "rank: the cutoff is 0");
  EXPECT_ERROR(mg::svd(mg::HostMatrix<double>{{1, NAN}}), MAGMA_ERR_NAN, "NaN");
}

}  // namespace
}  // namespace tephra::test
