// Sums, multiples, norms, inverses and determinants.
#include <cmath>
#include <limits>
#include <random>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;
using magma::Index;
using Complex = std::complex<double>;

TEST(Sums, LiveWhereTheFirstTermIsAndLeaveTheTerms) {
  const HostMatrix<double> a{{1, 2}, {3, 4}};
  const DeviceMatrix<double> b{{4, 3}, {2, 1}};
  const HostMatrix<double> on_host = a + b;
  const DeviceMatrix<double> on_device = 2 * b - a * 0.5;
  EXPECT_EQ(printed(on_host), "5 5\n5 5\n");
  EXPECT_EQ(printed(on_device), "7.5 5\n2.5 0\n");
  EXPECT_EQ(printed(-b.row(0) + a.diagonal()), "-3 1\n");
  EXPECT_EQ(printed(a.column(0) - 2 * b * a.row(0)), "-19 -5\n");
  EXPECT_EQ(printed(a), "1 2\n3 4\n");
  EXPECT_EQ(printed(b), "4 3\n2 1\n");
}

TEST(Sums, ReuseTheMemoryOfATemporary) {
  DeviceVector<double> x{1, 2};
  const double* data = x.data();
  const DeviceVector<double> y = 3 * std::move(x) + HostVector<double>{1, 1};
  EXPECT_EQ(y.data(), data);
  EXPECT_EQ(printed(y), "4 7\n");
}

template <class Array>
void expect_updates_in_place() {
  const Queue queue = Queue::create();
  Array a{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  a.diagonal() += HostVector<double>{1, 1, 1};
  a.block(1, 0, 2, 2) *= 2;
  a.row(0) -= DeviceVector<double>{1, 1, 1};
  EXPECT_EQ(printed(a), " 1  1  2\n 8 12  6\n14 16 10\n");
  add(-1, a.block(0, 0, 2, 3), a.block(1, 0, 2, 3), queue);  // these overlap
  a += a;
  EXPECT_EQ(printed(a), " 2  2 4\n14 22 8\n12  8 8\n");
  symmetrize(a, MagmaUpper, queue);
  add(0, HostVector<double>{NAN, NAN, NAN}, a.row(0));
  fill(a.row(1), NAN);
  scale(0, a.row(1), queue);
  EXPECT_EQ(printed(a), "2 2 4\n0 0 0\n4 8 8\n");
}

TEST(Sums, UpdateSlicesInPlaceInEitherSpace) {
  expect_updates_in_place<HostMatrix<double>>();
  expect_updates_in_place<DeviceMatrix<double>>();
}

TEST(Norms, OfAMatrixAndOfVectorsWithAnyStride) {
  const DeviceMatrix<Complex> a{{{3, 4}, 12}, {{0, -12}, 0}};
  EXPECT_DOUBLE_EQ(norm(a), std::sqrt(313.0));
  EXPECT_DOUBLE_EQ(norm(a.block(0, 0, 2, 1), MagmaOneNorm), 17);
  EXPECT_DOUBLE_EQ(norm(a.block(0, 0, 2, 1), MagmaInfNorm), 12);
  EXPECT_DOUBLE_EQ(norm(to_host(a), MagmaMaxNorm), 12);
  for (const auto x : {a.row(0), a.column(0)}) {
    EXPECT_DOUBLE_EQ(norm(x), 13);
    EXPECT_DOUBLE_EQ(norm(x, MagmaTwoNorm), 13);
    EXPECT_DOUBLE_EQ(norm(x, MagmaOneNorm), 17);
    EXPECT_DOUBLE_EQ(norm(x, MagmaInfNorm), 12);
  }
  EXPECT_EQ(norm(HostVector<float>{1, -2}, MagmaOneNorm, Queue::create()), 3);
  EXPECT_DOUBLE_EQ(norm(HostVector<double>{3e300, 4e300}), 5e300);
  EXPECT_EQ(norm(DeviceMatrix<float>(0, 3)), 0);
  for (const auto kind : {MagmaOneNorm, MagmaTwoNorm, MagmaInfNorm}) {
    EXPECT_TRUE(std::isnan(norm(HostVector<double>{1, NAN, 2}, kind)));
  }
}

TEST(Arithmetic, NamesABadShapeOrOption) {
  DeviceMatrix<double> wide{{1, 2, 3}, {4, 5, 7}};
  EXPECT_ILLEGAL(wide + HostMatrix<double>(3, 2), "cannot add 3 x 2 to 2 x 3");
  EXPECT_ILLEGAL(norm(wide, MagmaTwoNorm), "for vectors");
  EXPECT_ERROR(norm(wide.row(0), static_cast<magma_norm_t>(0)), -1, "(norm)");
  EXPECT_ILLEGAL(symmetrize(wide), "symmetrize", "2 x 3", "square");
  EXPECT_ILLEGAL(qr(wide).inverse(), "inverse", "2 x 3", "square");
  EXPECT_ILLEGAL(qr(wide).log_determinant(), "log_determinant", "square");
  auto factors = lu(wide.block(0, 0, 2, 2));
  const auto taken = std::move(factors);
  EXPECT_ILLEGAL(factors.inverse(), "moved from");  // NOLINT(bugprone-use-after-move)
}

TEST(Determinants, StayInRangeAndAreOneForAnEmptyMatrix) {
  const auto huge = lu(HostMatrix<double>{{0, 1e300}, {1e300, 0}});
  EXPECT_NEAR(huge.log_determinant(), 600 * std::log(10.0), 1e-11);
  EXPECT_EQ(huge.determinant_sign(), -1);
  const auto empty = lu(DeviceMatrix<double>());
  EXPECT_EQ(empty.log_determinant(), 0);
  EXPECT_EQ(empty.determinant_sign(), 1);
  EXPECT_EQ(empty.inverse().rows(), 0);
}

template <class T>
class KnownDeterminant : public testing::Test {
 protected:
  using Real = decltype(std::abs(T{}));

  // Well conditioned, with the product of its diagonal in `determinant`.
  HostMatrix<T> random_triangle(Index n, Complex& determinant) {
    HostMatrix<T> a(n, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) a(i, j) = random_entry() / static_cast<Real>(n);
      a(j, j) += random_() % 2 == 0 ? T(2) : T(-2);
      determinant *= Complex(a(j, j));
    }
    return a;
  }

  template <class Factors>
  static void expect_of(const Factors& factors, const HostMatrix<T>& a, Complex determinant) {
    const double tolerance = 30.0 * a.rows() * std::numeric_limits<Real>::epsilon();
    EXPECT_NEAR(factors.log_determinant(), std::log(std::abs(determinant)), tolerance);
    EXPECT_LT(std::abs(Complex(factors.determinant_sign()) - determinant / std::abs(determinant)),
              tolerance);
    HostMatrix<T> identity(a.rows(), a.rows());
    fill(identity.diagonal(), 1);
    EXPECT_LT(norm(factors.inverse() * a - identity, MagmaMaxNorm), tolerance);
  }

  std::mt19937 random_{11};

 private:
  T random_entry() {
    std::uniform_real_distribution<Real> part(-1, 1);
    T entry = part(random_);
    if constexpr (!std::is_same_v<T, Real>) entry.imag(part(random_));
    return entry;
  }
};

using AllScalars = testing::Types<float, double, std::complex<float>, Complex>;
TYPED_TEST_SUITE(KnownDeterminant, AllScalars);

TYPED_TEST(KnownDeterminant, EveryFactorizationFindsItAndTheInverse) {
  for (const Index n : {1, 2, 7, 70}) {
    SCOPED_TRACE(n);
    Complex of_l = 1;
    Complex of_u = 1;
    const auto l = this->random_triangle(n, of_l);
    const auto u = this->random_triangle(n, of_u);
    const HostMatrix<TypeParam> product = l * transposed(u);

    // Moving the first row to the end takes n - 1 swaps, and makes LU pivot.
    HostMatrix<TypeParam> a(n, n);
    for (Index i = 0; i < n; ++i) copy(product.row((i + 1) % n), a.row(i));
    const Complex determinant = of_l * of_u * (n % 2 == 0 ? -1.0 : 1.0);
    this->expect_of(lu(a), a, determinant);
    this->expect_of(qr(a), a, determinant);

    const HostMatrix<TypeParam> positive = l * adjoint(l);
    for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
      this->expect_of(cholesky(positive, uplo), positive, std::norm(of_l));
    }
  }
}

}  // namespace
}  // namespace tephra::test
