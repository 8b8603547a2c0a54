// Results that can be worked out by hand, and numbers at the ends of the range.
#include <limits>

#include "unit/blas/outcomes.hpp"

namespace tephra::test {
namespace {

using BlasExample = WithLibrary;
using Entries = std::vector<double>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr magma_norm_t kNorms[] = {MagmaOneNorm, MagmaInfNorm, MagmaMaxNorm, MagmaFrobeniusNorm};

magmaDoubleComplex* as_complex(const DeviceArray& pairs) {
  return reinterpret_cast<magmaDoubleComplex*>(pairs.data());
}

double norm_of(magma_norm_t norm, magma_int_t m, const Entries& entries) {
  const DeviceArray a(entries);
  const DeviceArray work(Entries(2));
  const auto n = static_cast<magma_int_t>(entries.size()) / m;
  return magmablas_dlange(norm, m, n, a.data(), m, work.data(), 2, nullptr);
}

TEST_F(BlasExample, GemmDoesNotReadCWhenBetaIsZero) {
  const DeviceArray a({1, 3, 2, 4});
  const DeviceArray b({5, 7, 6, 8});
  const DeviceArray c(Entries(4, kNan));
  EXPECT_ACCEPTED(magma_dgemm(MagmaNoTrans, MagmaTrans, 2, 2, 2, 2, a.data(), 2, b.data(), 2, 0,
                              c.data(), 2, nullptr));
  EXPECT_EQ(c.entries(), (Entries{34, 78, 46, 106}));
}

TEST_F(BlasExample, AProductWithoutTermsScalesItsResultAndTakesNullFactors) {
  const DeviceArray c({1, 2, 3, 4});
  EXPECT_ACCEPTED(magma_dgemm(MagmaTrans, MagmaNoTrans, 2, 2, 0, 1, nullptr, 1, nullptr, 1, 2,
                              c.data(), 2, nullptr));
  EXPECT_ACCEPTED(
      magma_dsyrk(MagmaUpper, MagmaNoTrans, 2, 9, 0, nullptr, 2, -1, c.data(), 2, nullptr));
  EXPECT_ACCEPTED(
      magma_dgemv(MagmaNoTrans, 2, 9, 0, nullptr, 2, nullptr, 1, 10, c.data(), -3, nullptr));
  EXPECT_EQ(c.entries(), (Entries{-20, 4, -6, -80}));
}

TEST_F(BlasExample, GemvOfAnEmptyMatrixLeavesY) {
  const DeviceArray y({1, 2});
  EXPECT_ACCEPTED(
      magma_dgemv(MagmaNoTrans, 2, 0, 1, nullptr, 2, nullptr, 1, 0, y.data(), 1, nullptr));
  EXPECT_EQ(y.entries(), (Entries{1, 2}));
}

TEST_F(BlasExample, TrsmUndoesTrmm) {
  const DeviceArray a({2, 1, kNan, 4});
  const DeviceArray b({1, 2});
  magma_dtrmm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 2, 1, 2, a.data(), 2, b.data(), 2,
              nullptr);
  EXPECT_EQ(b.entries(), (Entries{4, 18}));
  magma_dtrsm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 2, 1, 0.5, a.data(), 2, b.data(),
              2, nullptr);
  EXPECT_EQ(b.entries(), (Entries{1, 2}));
}

TEST_F(BlasExample, ANegativeIncrementRunsBackwardsFromTheLastEntry) {
  const DeviceArray x({1, 2, 3});
  const DeviceArray y({0, 9, 0, 9, 0});
  EXPECT_ACCEPTED(magma_dcopy(3, x.data(), 1, y.data(), -2, nullptr));
  EXPECT_EQ(y.entries(), (Entries{3, 9, 2, 9, 1}));
  EXPECT_EQ(magma_ddot(3, x.data(), -1, x.data(), 1, nullptr), 10);
}

TEST_F(BlasExample, ScalAndIamaxIgnoreAVectorThatDoesNotRunForwards) {
  const DeviceArray x({1, 2});
  for (const magma_int_t incx : {0, -1}) {
    EXPECT_ACCEPTED(magma_dscal(2, 5, x.data(), incx, nullptr));
    EXPECT_EQ(magma_idamax(2, x.data(), incx, nullptr), 0);
  }
  EXPECT_ACCEPTED(magma_daxpy(-1, 5, x.data(), 1, x.data(), 1, nullptr));
  EXPECT_EQ(magma_dnrm2(-1, nullptr, 1, nullptr), 0);
  EXPECT_EQ(x.entries(), (Entries{1, 2}));
}

TEST_F(BlasExample, ScalByZeroKeepsNan) {
  const DeviceArray x({kNan, 2});
  EXPECT_ACCEPTED(magma_dscal(2, 0, x.data(), 1, nullptr));
  EXPECT_TRUE(std::isnan(x.entries()[0]));
  EXPECT_EQ(x.entries()[1], 0);
}

TEST_F(BlasExample, IamaxCountsFromOneAndPrefersTheFirst) {
  const DeviceArray x({1, -7, 7, 0, 4, 4.5});
  EXPECT_EQ(magma_idamax(6, x.data(), 1, nullptr), 2);
  EXPECT_EQ(magma_izamax(3, as_complex(x), 1, nullptr), 3);  // by |re| + |im|, not the modulus
}

TEST_F(BlasExample, DotcConjugatesItsFirstVector) {
  const DeviceArray x({1, 2});
  const DeviceArray y({3, 4});
  const magmaDoubleComplex c = magma_zdotc(1, as_complex(x), 1, as_complex(y), 1, nullptr);
  const magmaDoubleComplex u = magma_zdotu(1, as_complex(x), 1, as_complex(y), 1, nullptr);
  EXPECT_EQ((Entries{c.x, c.y, u.x, u.y}), (Entries{11, -2, -5, 10}));
}

TEST_F(BlasExample, TheFourNorms) {
  const Entries a{1, -2, 4, 10};
  EXPECT_EQ(norm_of(MagmaOneNorm, 2, a), 14);
  EXPECT_EQ(norm_of(MagmaInfNorm, 2, a), 12);
  EXPECT_EQ(norm_of(MagmaMaxNorm, 2, a), 10);
  EXPECT_DOUBLE_EQ(norm_of(MagmaFrobeniusNorm, 2, a), 11);
  for (const magma_norm_t norm : kNorms) {
    EXPECT_EQ(norm_of(norm, 2, Entries(4)), 0);
    EXPECT_EQ(magmablas_dlange(norm, 3, 0, nullptr, 3, nullptr, 0, nullptr), 0);
  }
}

TEST_F(BlasExample, NormsKeepNanAndInfinityWhereverTheyAre) {
  for (const magma_norm_t norm : kNorms) {
    for (const std::size_t at : {0, 1234, 2999}) {
      Entries a(3000, 1);
      a[at] = a[1500] = -kInfinity;
      EXPECT_EQ(norm_of(norm, 300, a), kInfinity) << norm << " at " << at;
      a[at] = kNan;
      EXPECT_TRUE(std::isnan(norm_of(norm, 300, a))) << norm << " at " << at;
    }
  }
}

TEST_F(BlasExample, SquaresNeitherOverflowNorUnderflow) {
  for (const int exponent : {1021, 600, -600, -1060}) {
    const double unit = std::ldexp(1, exponent);
    const Entries a{3 * unit, 0, 0, -4 * unit};
    const DeviceArray x(a);
    const DeviceArray work(Entries(1));
    EXPECT_DOUBLE_EQ(norm_of(MagmaFrobeniusNorm, 2, a) / unit, 5) << exponent;
    EXPECT_DOUBLE_EQ(
        magmablas_zlange(MagmaFrobeniusNorm, 2, 1, as_complex(x), 2, work.data(), 1, nullptr) /
            unit,
        5)
        << exponent;
    EXPECT_DOUBLE_EQ(magma_dnrm2(4, x.data(), 1, nullptr) / unit, 5) << exponent;
  }
}

}  // namespace
}  // namespace tephra::test
