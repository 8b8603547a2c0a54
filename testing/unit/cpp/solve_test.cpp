// Products and factorizations.
#include <cmath>
#include <limits>
#include <random>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;
using magma::Index;

TEST(Products, TakeOperandsFromEitherSpace) {
  const HostMatrix<double> a{{1, 2, 3}, {4, 5, 6}};
  const DeviceMatrix<double> da = to_device(a);
  const DeviceMatrix<double> square = a * transposed(da);
  EXPECT_EQ(printed(square), "14 32\n32 77\n");
  HostVector<double> y = da * a.row(0);
  EXPECT_EQ(printed(y), "14 32\n");
  multiply(2, square, da.column(0), -1, y);
  EXPECT_EQ(printed(y), "270 648\n");
  EXPECT_EQ(dot(a.row(0), da.row(1)), 32);
}

TEST(Products, AnEmptySumStillScalesItsTarget) {
  DeviceMatrix<double> c{{1, 2}, {3, 4}};
  multiply(1, DeviceMatrix<double>(2, 0), DeviceVector<double>(), 10, c.row(1));
  EXPECT_EQ(printed(c), " 1  2\n30 40\n");
  EXPECT_EQ(printed(DeviceMatrix<double>(2, 0) * DeviceVector<double>()), "0 0\n");
}

TEST(Products, AdjointAndDotConjugate) {
  const DeviceMatrix<std::complex<float>> a{{{1, 2}}};
  EXPECT_EQ(to_host(adjoint(a) * a)(0, 0), std::complex<float>(5, 0));
  EXPECT_EQ(to_host(transposed(a) * a)(0, 0), std::complex<float>(-3, 4));
  EXPECT_EQ(dot(a.row(0), DeviceVector<std::complex<float>>{1}), std::complex<float>(1, -2));
}

TEST(Factorizations, CopyTheirMatrixUnlessItIsMovedIn) {
  DeviceMatrix<double> a{{1, 2}, {2, 2}};
  const auto copied = lu(a);
  EXPECT_EQ(printed(a), "1 2\n2 2\n");
  EXPECT_EQ(printed(copied.factors()), "  2 2\n0.5 1\n");
  EXPECT_EQ(copied.pivots(), (std::vector<magma_int_t>{2, 2}));
  const double* data = a.data();
  EXPECT_EQ(lu(std::move(a)).factors().data(), data);
}

TEST(Factorizations, SolveWhereTheRightHandSideIs) {
  const HostMatrix<double> upper{{4, 2}, {NAN, 5}};
  const auto factors = cholesky(upper, MagmaUpper);
  const HostMatrix<double> b{{8, 12}, {12, 14}};
  const HostVector<double> from_a_row = factors.solve(b.row(0));
  EXPECT_EQ(printed(from_a_row), "1 2\n");
  const DeviceMatrix<double> on_device = factors.solve(to_device(b));
  EXPECT_EQ(printed(on_device), "1 2\n2 2\n");
}

TEST(Factorizations, AnEmptySystemHasAZeroSolution) {
  EXPECT_EQ(lu(DeviceMatrix<double>()).solve(HostVector<double>()).size(), 0);
  EXPECT_EQ(printed(qr(DeviceMatrix<double>(0, 2)).solve(HostVector<double>())), "0 0\n");
  EXPECT_EQ(qr(DeviceMatrix<double>(2, 0)).solve(HostVector<double>(2)).size(), 0);
}

template <class T>
class RandomSystems : public testing::Test {
 protected:
  using Real = decltype(std::abs(T{}));

  Index from_1_to(Index most) { return 1 + static_cast<Index>(random_() % most); }

  // Well conditioned, whatever its shape.
  HostMatrix<T> random_matrix(Index m, Index n) {
    HostMatrix<T> a(m, n);
    auto* parts = reinterpret_cast<Real*>(a.data());
    std::generate_n(parts, m * n * sizeof(T) / sizeof(Real),
                    [&] { return std::uniform_real_distribution<Real>(-1, 1)(random_); });
    for (Index i = 0; i < std::min(m, n); ++i) a(i, i) += 4 * std::sqrt(Real(m + n));
    return a;
  }

  // a b or a' b, without the library.
  static HostMatrix<T> times(const HostMatrix<T>& a, magma_trans_t trans, const HostMatrix<T>& b) {
    HostMatrix<T> c(trans == MagmaNoTrans ? a.rows() : a.cols(), b.cols());
    for (Index k = 0; k < a.rows() * a.cols(); ++k) {
      Index i = k % a.rows();
      Index j = k / a.rows();
      T entry = a.data()[k];
      if (trans == MagmaConjTrans) {
        std::swap(i, j);
        if constexpr (!std::is_same_v<T, Real>) entry = std::conj(entry);
      }
      for (Index l = 0; l < b.cols(); ++l) c(i, l) += entry * b(j, l);
    }
    return c;
  }

  static testing::AssertionResult close(const HostMatrix<T>& found, const HostMatrix<T>& expected) {
    if (found.rows() != expected.rows() || found.cols() != expected.cols()) {
      return testing::AssertionFailure() << "the shape is wrong";
    }
    Real error = 0;
    Real size = 0;
    for (Index k = 0; k < found.rows() * found.cols(); ++k) {
      error += std::abs(found.data()[k] - expected.data()[k]);
      size += std::abs(expected.data()[k]);
    }
    const Real ratio = error / (size * std::numeric_limits<Real>::epsilon());
    return ratio < 100 ? testing::AssertionSuccess() : testing::AssertionFailure() << ratio;
  }

  std::mt19937 random_{11};
};

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(RandomSystems, Scalars, );

TYPED_TEST(RandomSystems, AreSolvedOnAQueue) {
  const Queue queue = Queue::create();
  for (int trial = 0; trial < 12; ++trial) {
    const Index n = this->from_1_to(24);
    const Index m = n + this->from_1_to(16);
    const Index nrhs = this->from_1_to(4);
    SCOPED_TRACE(testing::Message() << m << " x " << n << ", " << nrhs << " right-hand sides");
    const auto x = this->random_matrix(n, nrhs);

    const auto square = this->random_matrix(n, n);
    EXPECT_TRUE(
        this->close(lu(square, queue).solve(this->times(square, MagmaNoTrans, x), queue), x));

    const auto tall = this->random_matrix(m, n);
    const auto gram = this->times(tall, MagmaConjTrans, tall);
    EXPECT_TRUE(this->close(product(adjoint(tall), tall, queue), gram));
    const auto normal = cholesky(gram, queue);
    EXPECT_TRUE(this->close(normal.solve(this->times(gram, MagmaNoTrans, x), queue), x));

    // Least squares agrees with the normal equations.
    const auto b = this->random_matrix(m, nrhs);
    EXPECT_TRUE(this->close(qr(tall, queue).solve(b, queue),
                            normal.solve(this->times(tall, MagmaConjTrans, b), queue)));

    // The solution of least norm is the one in the range of A'.
    const auto wide = this->random_matrix(n, m);
    const auto least = this->times(wide, MagmaConjTrans, x);
    EXPECT_TRUE(
        this->close(qr(wide, queue).solve(this->times(wide, MagmaNoTrans, least), queue), least));
  }
}

}  // namespace
}  // namespace tephra::test
