// pivoted_qr, of the C++ interface.
#include "support.hpp"

namespace tephra::test {
namespace {

using Columns = std::vector<magma::Index>;

TEST(CppPivotedQr, FindsTheRankOfCollinearColumns) {
  const magma::HostMatrix<double> a{{1, 2, 1}, {1, 2, 0}, {1, 2, 0}, {1, 2, 0}};
  const auto qr = magma::pivoted_qr(a);
  EXPECT_EQ(qr.permutation, (Columns{1, 2, 0}));
  EXPECT_EQ(qr.rank(), 2);
  EXPECT_EQ(qr.rank(0.5), 1);
  EXPECT_EQ(qr.r(2, 1), 0);
  for (const magma::Index j : {0, 1, 2})
    EXPECT_LT(magma::norm(qr.q * qr.r.column(j) - a.column(qr.permutation[j])), 1e-14);
}

TEST(CppPivotedQr, FixesColumnsOfAWideDeviceMatrix) {
  using Complex = std::complex<float>;
  const auto a = magma::to_device(magma::HostMatrix<Complex>{{{0, 1}, 5, 1}, {1, 7, {0, -2}}});
  const magma::PivotedQr<Complex, magma::Space::device> qr =
      magma::pivoted_qr(a, {2}, magma::Queue::create());
  EXPECT_EQ(qr.permutation, (Columns{2, 1, 0}));
  EXPECT_EQ(qr.q.cols(), 2);
  for (const magma::Index j : {0, 1, 2})
    EXPECT_LT(magma::norm(qr.q * qr.r.column(j) - a.column(qr.permutation[j])), 1e-5);
}

TEST(CppPivotedQr, TakesAnEmptyMatrixAndRefusesBadInput) {
  const auto empty = magma::pivoted_qr(magma::HostMatrix<double>(0, 2));
  EXPECT_EQ(empty.permutation, (Columns{0, 1}));
  EXPECT_EQ(empty.rank(), 0);
  const magma::HostMatrix<double> a{{1, NAN}};
  EXPECT_ILLEGAL(magma::pivoted_qr(a, {2}), "column 2 cannot be fixed");
  EXPECT_ERROR(magma::pivoted_qr(a), MAGMA_ERR_NAN, "column 1");
}

}  // namespace
}  // namespace tephra::test
