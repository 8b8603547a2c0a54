// The leaves of QR.
#include <cmath>
#include <utility>

#include "core/qr_limits.hpp"
#include "unit/conformance/leaves.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

enum class Extras { none, v_and_gram };

template <Scalar T>
class QrLeaf : public KernelTest<T> {
 protected:
  static constexpr Index kWidth = leaf_width(precision_letter<T>);
  static constexpr double kTolerance = kRatioLimit * KernelTest<T>::kEpsilon;

  // Rows under the top square that one block holds.
  static constexpr Index kBlockRows = 448;

  // Column j is factored times scales[j], a power of two. Each must be right for its own norm.
  void check(const Dense& a, Extras extras = Extras::v_and_gram, std::vector<double> scales = {}) {
    const Index rows = a.rows();
    const Index cols = a.cols();
    SCOPED_TRACE(this->next_case(rows, " x ", cols));
    scales.resize(cols, 1);
    Dense scaled = a;
    for (Index j = 0; j < cols; ++j) scale_column(scaled, j, scales[j]);

    const Index kept = extras == Extras::none ? 0 : cols;
    const auto matrix = this->output(scaled);
    const auto tau = this->output(Dense(cols, 1, kPoison));
    const auto v = this->output(Dense(rows, kept, kPoison));
    const auto gram = this->output(Dense(kept, kept, kPoison));
    const auto scratch =
        this->output(Dense(qr_scratch_rows(rows), qr_scratch_cols(precision_letter<T>), kPoison));
    this->householder_.qr_leaf(matrix, tau, v, gram, scratch);
    scratch.download();

    const Dense factors = matrix.download();
    const Dense reflectors = unit_lower(factors);
    Dense r = triangle(Part::upper, factors);
    for (Index j = 0; j < cols; ++j) scale_column(r, j, 1 / scales[j]);
    expect_factors(a, reflectors, tau.download(), r);
    EXPECT_TRUE(agree(v.download(), corner(reflectors, rows, kept)));
    expect_gram(gram.download(), reflectors);
  }

  void check_random(Index rows, Index cols, Extras extras = Extras::v_and_gram) {
    check(this->random_.matrix(rows, cols), extras);
  }

  // Some columns are zero, and others repeat, so that only rounding errors remain of them.
  Dense rank_deficient(Index rows, Index cols) {
    Dense a = this->random_.matrix(rows, cols);
    for (Index j = 0; j < cols; ++j) {
      if (j % 5 == 0) scale_column(a, j, 0);
      if (j % 5 != 3) continue;
      for (Index i = 0; i < rows; ++i) a(i, j) = a(i, 1);
    }
    return a;
  }

 private:
  static void expect_factors(const Dense& a, const Dense& v, const Dense& tau, Dense r) {
    for (Index j = a.cols() - 1; j >= 0; --j) {
      EXPECT_EQ(r(j, j).imag(), 0) << "column " << j;
      // LAPACK's choice of sign, and a unitary reflector.
      EXPECT_TRUE(tau(j) == 0.0 || tau(j).real() >= 1 - kTolerance) << "column " << j;
      EXPECT_NEAR(std::norm(tau(j)) * dot(v, j, v, j).real(), 2 * tau(j).real(), 2 * kTolerance)
          << "column " << j;
      for (Index col = j; col < a.cols(); ++col) {
        add_column(-tau(j) * dot(v, j, r, col), v, j, r, col);
      }
    }
    const Dense residual = combine(1, r, -1, a);
    for (Index j = 0; j < a.cols(); ++j) {
      EXPECT_LE(std::sqrt(dot(residual, j, residual, j).real()),
                kTolerance * std::sqrt(dot(a, j, a, j).real()))
          << "column " << j;
    }
  }

  static void expect_gram(const Dense& gram, const Dense& v) {
    Dense expected = gram;
    for (Index j = 0; j < gram.cols(); ++j) {
      for (Index i = j + 1; i < gram.rows(); ++i) expected(i, j) = dot(v, i, v, j);
    }
    EXPECT_TRUE(agree(gram, expected, kTolerance));
  }
};
TYPED_TEST_SUITE(QrLeaf, Scalars, PrecisionLetter);

TYPED_TEST(QrLeaf, FactorsOnBothSidesOfEachChangeOfPath) {
  const Index block = this->kBlockRows;
  for (const Index below : Sizes{0, 1, block, block + 1, 16 * block, 16 * block + 1}) {
    this->check_random(this->kWidth + below, this->kWidth);
  }
  this->check_random(kIdleBlocksHeight, this->kWidth);
}

TYPED_TEST(QrLeaf, TakesASmallMatrixWhole) {
  constexpr Index kOrder = kSmallOrder;
  this->check_random(kOrder, kOrder, Extras::none);
  this->check(this->rank_deficient(kOrder - 1, this->kWidth + 1));
}

TYPED_TEST(QrLeaf, ReducesALastChunkOfFewerRowsThanColumns) {
  const Index cols = this->kWidth;
  this->check_random(cols + 16 * (cols + this->kBlockRows) + 5, cols);
}

TYPED_TEST(QrLeaf, TakesFewerColumnsAndEmptyV) {
  this->check_random(1, 1);
  for (const Index rows : kHeightOfEachPath) this->check_random(rows, 5, Extras::none);
}

TYPED_TEST(QrLeaf, FactorsRankDeficientColumns) {
  for (const Index rows : kHeightOfEachPath) {
    this->check(this->rank_deficient(rows, this->kWidth - 1));
  }
  this->check(this->rank_deficient(50, this->kWidth), Extras::none);
}

TYPED_TEST(QrLeaf, FactorsColumnsThatAreAlreadyTriangular) {
  for (const Index rows : kHeightOfEachPath) {
    this->check(triangle(Part::upper, this->random_.matrix(rows, 6)));
  }
}

TYPED_TEST(QrLeaf, FactorsColumnsWhoseSquaresAreOutOfRange) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  const double huge = std::ldexp(1.0, Limits::max_exponent - 12);
  const double tiny = Limits::min() / Limits::epsilon();
  const std::vector<double> scales = {tiny, huge, 1, tiny, huge};
  for (const Index rows : kHeightOfEachPath) {
    this->check(this->random_.matrix(rows, 5), Extras::v_and_gram, scales);
  }
  this->check(this->random_.matrix(50, 5), Extras::none, scales);
}

TYPED_TEST(QrLeaf, TallAndThin) { this->check_random(50001, 3); }

// The stack of triangles is itself reduced, and its chunks start in the middle of a triangle.
TYPED_TEST(QrLeaf, TallEnoughToBeReducedTwice) {
  TEPHRA_LONG_TEST();
  const Index cols = this->kWidth - 1;
  const Index chunks = 16 * this->kBlockRows / cols + 2;
  this->check(this->rank_deficient(chunks * (cols + this->kBlockRows), cols));
}

}  // namespace
}  // namespace tephra::test
