// Special values in LU and Cholesky: zero, NaN, subnormal and tied pivots.
#include <cmath>
#include <limits>
#include <random>

#include "lapack/lapack.hpp"
#include "unit/factor/harness.hpp"

namespace tephra::factor_test {
namespace {

using support::generate;

template <Scalar T>
const T not_a_number = std::numeric_limits<Real<T>>::quiet_NaN();

template <Scalar T>
Matrix<T> filled(Index rows, Index cols, T value) {
  Matrix<T> a(rows, cols);
  Lapack<T>::fill(Part::all, value, value, a);
  return a;
}

TEPHRA_FACTOR_SUITE(Cholesky, potrf_lower, potrf_upper, potrf_native_lower, potrf_native_upper);
TEPHRA_MGPU_VARIANTS(Distributed, Cholesky, {potrf_mgpu_lower, potrf_mgpu_upper},
                     shared_placements);
TEPHRA_MGPU_VARIANTS(Host, Cholesky, {potrf_host_lower, potrf_m_upper}, streamed_placements);

TEST_P(Cholesky, StopsAtAZeroPivot) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 2}) {
      EXPECT_EQ(factor<T>(GetParam(), filled(2, 2, T{1}), {nb}).info, 2);
      EXPECT_EQ(factor<T>(GetParam(), filled(5, 5, T{}), {nb}).info, 1);
    }
  });
}

// A later negative pivot must not displace the first, and the minor before it is factored.
template <Scalar T>
void expect_stop(const Variant& variant, Index n, Index nb, Index j, T diagonal) {
  const auto a = generate<T>({.positive_definite = true}, n, n);
  a(n - 1, n - 1) = T{-1};
  a(j, j) = diagonal;
  const auto result = factor<T>(variant, a, {nb});
  EXPECT_EQ(result.info, j + 1) << "n " << n << ", MAGMA_NB " << nb;
  const Range done{0, j};
  EXPECT_LT(support::cholesky_ratio<T>(variant.routine.uplo, a.block(done, done),
                                       result.factors.block(done, done), support::Method::sampled),
            support::ratio_limit);
}

TEST_P(Cholesky, NamesTheFirstNegativeOrNanPivot) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const T diagonal : {T{-1}, not_a_number<T>}) {
      for (const Index j : {0, 7, 8, 32, 39}) expect_stop(GetParam(), 40, 8, j, diagonal);
      for (const Index j : {0, 31, 64, 128, 149}) expect_stop(GetParam(), 150, 0, j, diagonal);
    }
  });
}

TEST_P(Cholesky, IgnoresTheImaginaryPartOfTheDiagonal) {
  with_scalar(GetParam(), [&]<class T>(T) {
    const auto a = generate<T>({.positive_definite = true}, 70, 70);
    if constexpr (ComplexScalar<T>) a(39, 39).imag(std::numeric_limits<Real<T>>::quiet_NaN());
    for (const Index nb : {0, 32}) EXPECT_EQ(factor<T>(GetParam(), a, {nb}).info, 0);
  });
}

TEST_P(Cholesky, NamesThePivotThatAnOffDiagonalNanReaches) {
  with_scalar(GetParam(), [&]<class T>(T) {
    const auto a = generate<T>({.positive_definite = true}, 70, 70);
    a(50, 3) = a(3, 50) = not_a_number<T>;
    for (const Index nb : {0, 8}) EXPECT_EQ(factor<T>(GetParam(), a, {nb}).info, 51);
  });
}

TEPHRA_FACTOR_SUITE(Lu, getrf_gpu, getrf_native, getrf_nopiv);
TEPHRA_MGPU_VARIANTS(Distributed, Lu, {getrf_mgpu}, shared_placements);
TEPHRA_MGPU_VARIANTS(Host, Lu, {getrf_host}, streamed_placements);

TEST_P(Lu, NamesTheZeroPivotOfAMatrixOfOnes) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 2}) {
      EXPECT_EQ(factor_and_check<T>(GetParam(), filled(3, 3, T{1}), {nb}).info, 2);
    }
  });
}

template <Scalar T>
void expect_zero_column(const Variant& variant, Index rows, Index cols, Index nb, Index j) {
  const auto a = generate<T>({Kind::dominant}, rows, cols);
  for (Index i = 0; i < rows; ++i) a(i, j) = a(i, cols - 1) = T{};
  EXPECT_EQ(factor_and_check<T>(variant, a, {nb}).info, j + 1);
}

TEST_P(Lu, NamesTheFirstZeroColumn) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index j : {0, 7, 8, 33, 69}) {
      for (const Index nb : {0, 8}) expect_zero_column<T>(GetParam(), 70, 70, nb, j);
    }
  });
}

template <Scalar T>
void expect_pivots_in_range(const Variant& variant, Index rows, Index cols, Index nb) {
  EXPECT_EQ(factor_and_check<T>(variant, filled(rows, cols, T{}), {nb}).info, 1);
  const auto result = factor<T>(variant, filled(rows, cols, not_a_number<T>), {nb});
  EXPECT_TRUE(std::isnan(std::real(result.factors(0, 0))));
  for (Index j = 0; j < std::ssize(result.pivots); ++j) {
    ASSERT_TRUE(result.pivots[j] > j && result.pivots[j] <= rows) << rows << " rows, column " << j;
  }
}

TEST_P(Lu, WritesEveryPivotOfAllZerosAndAllNan) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) {
      expect_pivots_in_range<T>(GetParam(), 70, 70, nb);
      expect_pivots_in_range<T>(GetParam(), 20, 45, nb);
    }
  });
}

// The reciprocal of such a pivot overflows, so the column must be divided by it.
template <Scalar T>
void expect_subnormal_pivot(const Variant& variant, Index rows, Index cols, Index nb, Index j) {
  const auto tiny = static_cast<Real<T>>(sizeof(Real<T>) == sizeof(float) ? 1e-40 : 1e-310);
  const Matrix<T> a(rows, cols);
  for (Index i = 0; i < cols; ++i) a(i, i) = T{1};
  a(j, j) = 2 * tiny;
  a(j + 1, j) = a(rows - 1, j) = tiny;
  a(j, cols - 1) = T{1};
  const auto result = factor_and_check<T>(variant, a, {nb});
  EXPECT_EQ(result.info, 0);
  EXPECT_LT(std::abs(result.factors(rows - 1, j) - T{0.5}), 1e-4);
}

TEST_P(Lu, StaysFiniteWithASubnormalPivot) {
  with_scalar(GetParam(), [&]<class T>(T) {
    expect_subnormal_pivot<T>(GetParam(), 2, 2, 0, 0);
    for (const Index j : {0, 7, 33}) {
      for (const Index nb : {0, 8}) expect_subnormal_pivot<T>(GetParam(), 70, 50, nb, j);
    }
  });
}

TEPHRA_FACTOR_SUITE(Pivots, getrf_gpu, getrf_native);
TEPHRA_MGPU_VARIANTS(Distributed, Pivots, {getrf_mgpu}, shared_placements);
TEPHRA_MGPU_VARIANTS(Host, Pivots, {getrf_host}, streamed_placements);

template <Scalar T>
void expect_lapacks_pivots(const Variant& variant, Index rows, Index cols, Index nb) {
  const auto a = generate<T>({Kind::normal}, rows, cols);
  const auto result = factor<T>(variant, a, {nb});
  std::vector<int> expected(result.pivots.size());
  Lapack<T>::getrf(a, {expected.data(), std::ssize(expected)}, 1);
  EXPECT_EQ(result.pivots, expected) << rows << " x " << cols << ", MAGMA_NB " << nb;
}

TEST_P(Pivots, AreLapacksOnGenericMatrices) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) {
      expect_lapacks_pivots<T>(GetParam(), 100, 100, nb);
      expect_lapacks_pivots<T>(GetParam(), 45, 90, nb);
    }
  });
}

// Each row has one entry of size 1, so nothing is rounded and every column's candidates tie.
// "First" means after the earlier swaps.
template <Scalar T>
void expect_first_of_ties(const Variant& variant, Index rows, Index cols, Index nb) {
  std::vector<T> units{T{1}, T{-1}};
  if constexpr (ComplexScalar<T>) units.insert(units.end(), {T{0, 1}, T{0.5, -0.5}});
  std::mt19937 engine(1);
  const Matrix<T> a(rows, cols);
  std::vector<Index> column_of(rows);
  for (Index i = 0; i < rows; ++i) {
    // Later columns start further down, so that their ties are not settled in the first rows.
    column_of[i] = static_cast<Index>(engine() % std::min(cols, 3 + i * cols / rows));
    a(i, column_of[i]) = units[engine() % units.size()];
  }
  std::vector<int> expected(cols);
  for (Index j = 0; j < cols; ++j) {
    const auto found = std::find(column_of.begin() + j, column_of.end(), j);
    const Index row = found == column_of.end() ? j : found - column_of.begin();
    std::swap(column_of[j], column_of[row]);
    expected[j] = static_cast<int>(row + 1);
  }
  EXPECT_EQ(factor<T>(variant, a, {nb}).pivots, expected) << rows << " x " << cols;
}

TEST_P(Pivots, AreTheFirstOfEqualCandidates) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) {
      expect_first_of_ties<T>(GetParam(), 60, 40, nb);
      expect_first_of_ties<T>(GetParam(), 250, 70, nb);
    }
  });
}

TEPHRA_FACTOR_SUITE(TallLu, getrf_native);

TEST_P(TallLu, ChoosesLapacksPivots) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index rows : {257, 513, 1025, 4097, 8193, 16385, 67601, 135201}) {
      expect_lapacks_pivots<T>(GetParam(), rows, rows < 8192 ? 35 : 4, 0);
      expect_first_of_ties<T>(GetParam(), rows, rows < 8192 ? 35 : 6, 0);
    }
  });
}

TEST_P(TallLu, HandlesZeroNanAndSubnormalPivots) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index rows : {257, 513, 1025, 4097, 8193, 16385, 67601, 135201}) {
      expect_zero_column<T>(GetParam(), rows, 3, 0, 1);
      expect_pivots_in_range<T>(GetParam(), rows, 3, 0);
      expect_subnormal_pivot<T>(GetParam(), rows, 3, 0, 1);
    }
  });
}

}  // namespace
}  // namespace tephra::factor_test
