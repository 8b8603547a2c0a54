// The generator and the checks, against LAPACK's own factors.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/check.hpp"
#include "support/flops.hpp"
#include "support/generate.hpp"

namespace tephra::support {
namespace {

template <class T>
class Support : public ::testing::Test {};
using Scalars = ::testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(Support, Scalars, );

template <Scalar T>
std::vector<Real<T>> singular_values(HostView<T> a) {
  std::vector<Real<T>> values(std::min(a.rows(), a.cols()));
  std::vector<Real<T>> unused(values.size());
  const auto gesvd = by_scalar<T>(LAPACKE_sgesvd, LAPACKE_dgesvd, LAPACKE_cgesvd, LAPACKE_zgesvd);
  gesvd(LAPACK_COL_MAJOR, 'N', 'N', a.rows(), a.cols(), a.data(), a.ld(), values.data(), nullptr, 1,
        nullptr, 1, unused.data());
  return values;
}

TYPED_TEST(Support, EntriesDependOnlyOnSeedAndPosition) {
  using T = TypeParam;
  const auto small = generate<T>({.seed = 7}, 30, 20);
  const auto large = generate<T>({.seed = 7}, 1500, 800);
  EXPECT_TRUE(small(29, 19) == large(29, 19) && small(0, 3) == large(0, 3));
  EXPECT_TRUE(small(29, 19) != generate<T>({.seed = 8}, 30, 20)(29, 19));
  EXPECT_TRUE(large(1499, 799) != T{});
}

TYPED_TEST(Support, MatricesHaveTheConditionAndRankAskedFor) {
  using T = TypeParam;
  for (const auto& [rows, cols] : {std::pair(70, 33), std::pair(33, 70), std::pair(33, 33)}) {
    auto sigma =
        singular_values<T>(generate<T>({Kind::conditioned, 1, 1e3, rows == cols}, rows, cols));
    EXPECT_NEAR(sigma.front(), 1, 1e-4);
    EXPECT_NEAR(sigma.back(), 1e-3, 1e-6);
    sigma = singular_values<T>(generate<T>({Kind::rank_deficient}, rows, cols));
    EXPECT_NEAR(sigma[16], 1, 1e-4);
    EXPECT_LT(sigma[17], 30 * epsilon<T>);
  }
}

TYPED_TEST(Support, ScaledMatricesReachTheirExtremes) {
  using T = TypeParam;
  const auto norm = [](Kind kind) { return one_norm<T>(generate<T>({kind}, 20, 20)); };
  const double tiny = std::numeric_limits<Real<T>>::min() / epsilon<T>;
  EXPECT_NEAR(norm(Kind::near_underflow) / tiny, norm(Kind::uniform), 1e-3);
  EXPECT_NEAR(norm(Kind::near_overflow) * tiny, norm(Kind::uniform), 1e-3);
  const auto graded = generate<T>({Kind::graded, 1, 1e6}, 20, 20);
  EXPECT_NEAR(std::abs(graded(19, 19) / generate<T>({}, 20, 20)(19, 19)), 1e-6, 1e-9);
}

// A matrix, LAPACK's factors of it, and their ratio by either method.
template <Scalar T>
struct Factored {
  Matrix<T> a;
  Matrix<T> factors;
  std::vector<int> pivots;
  std::vector<T> tau;
  char routine;  // 'P' for LU, 'Q' for QR, or Cholesky's triangle

  Factored(char routine, Kind kind, Index rows, Index cols, Real<T> scale = 1) : routine(routine) {
    const bool cholesky = routine == 'L' || routine == 'U';
    a = generate<T>({kind, 1, 0, cholesky}, rows, cholesky ? rows : cols);
    for (Index i = 0; i < a.rows() * a.cols(); ++i) a(i) *= scale;
    factors = Matrix<T>::copy_of(a);
    const Index k = std::min(rows, cols);
    pivots.resize(k);
    tau.resize(k);
    if (routine == 'P') Lapack<T>::getrf(factors, {pivots.data(), k}, 1);
    if (routine == 'Q') Lapack<T>::geqrf(factors, {tau.data(), k}, Matrix<T>(64 * cols, 1));
    if (cholesky) Lapack<T>::potrf(static_cast<Uplo>(routine), factors);
  }

  double ratio(Method method) const {
    if (routine == 'P') return lu_ratio<T>(a, factors, pivots, method);
    if (routine == 'Q') return qr_ratios<T>(a, factors, tau, method).worst();
    return cholesky_ratio<T>(static_cast<Uplo>(routine), a, factors, method);
  }
};

constexpr std::array routines{'P', 'Q', 'L', 'U'};
constexpr std::array methods{Method::full, Method::sampled};

TYPED_TEST(Support, BothMethodsPassLapacksFactors) {
  for (const char routine : routines) {
    for (const auto& [name, kind] : kinds) {
      if (kind == Kind::rank_deficient && (routine == 'L' || routine == 'U')) continue;
      for (const auto& [rows, cols] : {std::pair(90, 70), std::pair(70, 90)}) {
        const Factored<TypeParam> f(routine, kind, rows, cols);
        for (const Method method : methods) EXPECT_LT(f.ratio(method), 5) << routine << ' ' << name;
      }
    }
  }
}

// The error is raised until the full check just fails; the sampled one must see as much.
TYPED_TEST(Support, TheSampledCheckIsAsSharpAsTheFullOne) {
  using T = TypeParam;
  for (const char routine : routines) {
    for (const Kind kind : {Kind::uniform, Kind::near_overflow, Kind::near_underflow}) {
      for (auto [i, j] : {std::pair(0, 0), {89, 3}, {3, 69}, {69, 69}, {65, 64}}) {
        if ((routine == 'L' && i < j) || (routine == 'U' && i > j)) std::swap(i, j);
        const Factored<T> f(routine, kind, 90, 70);
        const T entry = f.factors(i, j);
        double full = 0;
        for (Real<T> error = 1024 * epsilon<T>; passes(full); error *= 8) {
          f.factors(i, j) = entry * (1 + error);
          full = f.ratio(Method::full);
        }
        EXPECT_NEAR(f.ratio(Method::sampled) / full, 1, 0.3)
            << routine << ' ' << name_of(kind) << " at " << i << ", " << j;
      }
    }
  }
}

TYPED_TEST(Support, NanAndInfinityFail) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  for (const char routine : routines) {
    for (const auto value : {Limits::quiet_NaN(), Limits::infinity()}) {
      const Factored<TypeParam> f(routine, Kind::uniform, 80, 80);
      (routine == 'U' ? f.factors(5, 70) : f.factors(70, 5)) = value;
      for (const Method method : methods) EXPECT_FALSE(passes(f.ratio(method))) << routine;
    }
  }
}

TYPED_TEST(Support, WrongPivotsAndTauFail) {
  for (const Method method : methods) {
    Factored<TypeParam> lu('P', Kind::uniform, 80, 80);
    for (const int pivot : {lu.pivots[40] == 80 ? 79 : 80, 0, 81}) {
      lu.pivots[40] = pivot;
      EXPECT_FALSE(passes(lu.ratio(method))) << pivot;
    }
    Factored<TypeParam> qr('Q', Kind::uniform, 80, 80);
    qr.tau[40] *= 0.99F;
    EXPECT_FALSE(passes(qr_ratios<TypeParam>(qr.a, qr.factors, qr.tau, method).orthogonality));
  }
}

TYPED_TEST(Support, ANormThatOverflowsHidesNoError) {
  using T = TypeParam;
  const Factored<T> f('P', Kind::uniform, 400, 3, std::numeric_limits<Real<T>>::max() / 32);
  EXPECT_LT(f.ratio(Method::full), 5);
  f.factors(200, 1) += T{0.5};
  EXPECT_FALSE(passes(f.ratio(Method::full)));
}

TEST(Flops, FollowTheLeadingTerms) {
  EXPECT_NEAR(lu_flops<double>(3000, 3000) / 18e9, 1, 1e-2);
  EXPECT_NEAR(qr_flops<float>(3000, 3000) / 36e9, 1, 1e-2);
  EXPECT_NEAR(qr_flops<float>(1000000, 1000) / 2e12, 1, 1e-2);
  EXPECT_NEAR(cholesky_flops<std::complex<float>>(3000) / 36e9, 1, 1e-2);
}

}  // namespace
}  // namespace tephra::support
