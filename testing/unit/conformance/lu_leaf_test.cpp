// The leaves of LU.
#include <cmath>
#include <utility>

#include "unit/conformance/leaves.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

// By which LAPACK compares pivots.
double pivot_size(Wide x) { return std::abs(x.real()) + std::abs(x.imag()); }

enum class Pivoting { partial, none };

struct Lu {
  Dense factors;
  std::vector<Index> pivots;  // less the origin
  Index info = 0;
};

// LAPACK's unblocked algorithm.
Lu reference_lu(const Dense& original) {
  Lu lu{original, {}};
  Dense& a = lu.factors;
  for (Index j = 0; j < a.cols(); ++j) {
    Index pivot = j;
    for (Index i = j; i < a.rows(); ++i) {
      if (pivot_size(a(i, j)) > pivot_size(a(pivot, j))) pivot = i;
    }
    lu.pivots.push_back(pivot);
    swap_rows(lu.pivots, {j, j + 1}, {0, a.cols()}, a);
    if (a(j, j) == 0.0 && lu.info == 0) lu.info = j + 1;
    for (Index i = j + 1; i < a.rows(); ++i) {
      if (a(i, j) == 0.0) continue;
      a(i, j) /= a(j, j);
      for (Index col = j + 1; col < a.cols(); ++col) a(i, col) -= a(i, j) * a(j, col);
    }
  }
  return lu;
}

template <Scalar T>
class LuLeaf : public KernelTest<T> {
 protected:
  static constexpr Index kWidth = leaf_width(precision_letter<T>);
  static constexpr double kTolerance = kRatioLimit * KernelTest<T>::kEpsilon;

  Lu factor(const Dense& a, Pivoting pivoting = Pivoting::partial, Place place = {}) {
    const Index swaps = pivoting == Pivoting::partial ? a.cols() : 0;
    const auto matrix = this->output(a);
    const auto pivots = this->template output<int>(Dense(swaps, 1, -1));
    const auto info = this->template output<int>(Dense(1, 1, static_cast<double>(place.info)));
    this->lu_.lu_leaf(matrix, pivots, place.origin, info);

    Lu lu{matrix.download(), {}, integer(info.download()(0))};
    const Dense found = pivots.download();
    for (Index j = 0; j < swaps; ++j) {
      const Index pivot = integer(found(j)) - place.origin;
      lu.pivots.push_back(std::clamp(pivot, j, a.rows() - 1));
      EXPECT_EQ(pivot, lu.pivots.back()) << "pivot " << j << " is out of range";
    }
    return lu;
  }

  // P A = L U in the columns that A has, and no entry under a pivot was larger than it.
  static void expect_factors(Dense a, const Lu& lu) {
    swap_rows(lu.pivots, {0, std::ssize(lu.pivots)}, {0, a.cols()}, a);
    const Dense l = unit_lower(corner(lu.factors, a.rows(), a.cols()));
    const Dense u = triangle(Part::upper, corner(lu.factors, a.cols(), a.cols()));
    EXPECT_TRUE(agree(multiply(l, u), a, kTolerance * largest_magnitude(u)));
    Index larger = 0;
    for (Index j = 0; j < std::min(a.cols(), std::ssize(lu.pivots)); ++j) {
      for (Index i = j + 1; i < a.rows(); ++i) {
        larger += pivot_size(l(i, j) * u(j, j)) > pivot_size(u(j, j)) * (1 + kTolerance);
      }
    }
    EXPECT_EQ(larger, 0);
  }

  void check_random(Index rows, Index cols, Pivoting pivoting) {
    SCOPED_TRACE(this->next_case(rows, " x ", cols));
    Dense a = this->random_.matrix(rows, cols);
    if (pivoting == Pivoting::none) {
      a = with_diagonal(a, kWidth);
      a(rows - 1, 0) = 2 * kWidth;  // a search would take it
    }
    const Lu lu = factor(a, pivoting);
    EXPECT_EQ(lu.info, 0);
    expect_factors(a, lu);
  }

  // No row has two entries, so elimination changes no candidate and ties stay exact.
  void check_ties(Index rows, Index cols) {
    SCOPED_TRACE(this->next_case(rows, " x ", cols));
    constexpr std::array<Index, 8> kGaps = {1, 32, 128, 160, 256, 320, 512, 2048};
    Dense a(rows, cols);
    const auto plant = [&](Index row, Index col, Wide value) {
      for (Index j = 0; j < cols; ++j) a(row, j) = j == col ? value : 0;
    };
    for (Index j = 0; j < cols; ++j) {
      const Index row = this->random_.within({cols, rows});
      plant(row, j, -1);
      plant((row + kGaps.at(j % kGaps.size())) % rows, j, ComplexScalar<T> ? Wide{0.5, -0.5} : 1);
      // In some columns the last bit decides.
      plant(this->random_.within({cols, rows}), j, j % 3 == 2 ? 1 + this->kEpsilon : 1);
      // This row has been swapped down by then, and must compete from its new place.
      if (j % 2 == 1) plant(j - 1, j, 1);
    }
    const Lu expected = reference_lu(a);
    const Lu lu = factor(a);
    EXPECT_EQ(lu.pivots, expected.pivots);
    EXPECT_EQ(lu.info, expected.info);
    EXPECT_TRUE(agree(lu.factors, expected.factors, kTolerance));
  }
};
TYPED_TEST_SUITE(LuLeaf, Scalars, PrecisionLetter);

TYPED_TEST(LuLeaf, PivotsOnBothSidesOfEachChangeOfPath) {
  for (const Index rows : Sizes{this->kWidth, 4 * this->kWidth, 4 * this->kWidth + 1, 512, 513,
                                kIdleBlocksHeight, 8192, 8193}) {
    this->check_random(rows, this->kWidth, Pivoting::partial);
  }
}

TYPED_TEST(LuLeaf, TakesASmallMatrixWhole) {
  constexpr Index kOrder = kSmallOrder;
  this->check_random(kOrder, kOrder, Pivoting::partial);
  this->check_random(kOrder - 1, this->kWidth + 1, Pivoting::none);
  this->check_ties(kOrder, this->kWidth + 9);
}

TYPED_TEST(LuLeaf, TakesFewerColumns) {
  this->check_random(1, 1, Pivoting::partial);
  this->check_random(64, 8, Pivoting::partial);
  this->check_random(700, 9, Pivoting::partial);
  this->check_random(8193, 1, Pivoting::partial);
}

TYPED_TEST(LuLeaf, SwapsNothingWithoutPivots) {
  for (const Index rows : kHeightOfEachPath) {
    this->check_random(rows, this->kWidth - 1, Pivoting::none);
  }
}

TYPED_TEST(LuLeaf, TakesTheFirstOfEqualCandidatesAcrossWarpsAndBlocks) {
  for (const Index rows : kHeightOfEachPath) this->check_ties(rows, this->kWidth);
}

TYPED_TEST(LuLeaf, NamesTheFirstZeroPivotAndGoesOn) {
  for (const Index rows : kHeightOfEachPath) {
    SCOPED_TRACE(this->next_case(rows, " rows"));
    Dense a = this->random_.matrix(rows, 11);
    scale_column(a, 3, 0);
    scale_column(a, 8, 0);
    const Lu lu = this->factor(a, Pivoting::partial, {.origin = 1000, .info = 0});
    EXPECT_EQ(lu.info, 1004);
    EXPECT_EQ(lu.pivots[3], 3);
    this->expect_factors(a, lu);
  }
}

TYPED_TEST(LuLeaf, KeepsAnEarlierFailureUnlessItStartsTheMatrix) {
  const Dense ones(3, 3, 1);
  EXPECT_EQ(this->factor(ones).info, 2);
  EXPECT_EQ(this->factor(ones, Pivoting::partial, {.origin = 64, .info = 7}).info, 7);
  EXPECT_EQ(this->factor(ones, Pivoting::none, {.origin = 64, .info = 0}).info, 66);
  EXPECT_EQ(this->factor(Dense(1, 1, 1), Pivoting::partial, {.origin = 64, .info = 7}).info, 7);
}

TYPED_TEST(LuLeaf, DividesByASubnormalPivot) {
  constexpr double kTiny = std::numeric_limits<Real<TypeParam>>::min() / 4096;
  for (const Index rows : kHeightOfEachPath) {
    SCOPED_TRACE(this->next_case(rows, " rows"));
    Dense a = this->random_.matrix(rows, 3);
    for (Index i = 0; i < rows; ++i) a(i, 0) = std::round(64 * a(i, 0).real()) / 64;
    Dense scaled = a;
    scale_column(scaled, 0, kTiny);
    Lu lu = this->factor(scaled);
    EXPECT_EQ(lu.info, 0);
    lu.factors(0, 0) /= kTiny;
    this->expect_factors(a, lu);
  }
}

TYPED_TEST(LuLeaf, KeepsPivotsInRangeAndEarlierColumnsRightWithNan) {
  for (const Index rows : kHeightOfEachPath) {
    SCOPED_TRACE(this->next_case(rows, " rows"));
    Dense a = this->random_.matrix(rows, 6);
    scale_column(a, 2, kPoison.real());
    const Lu lu = this->factor(a);
    EXPECT_EQ(lu.info, 0);
    EXPECT_TRUE(std::isnan(lu.factors(2, 2).real()));
    this->expect_factors(corner(a, rows, 2), lu);
  }
}

// More rows than the registers of any card hold.
TYPED_TEST(LuLeaf, TallerThanAGrid) {
  this->check_random(82001, 3, Pivoting::partial);
  this->check_random(82001, 2, Pivoting::none);
  this->check_ties(82001, 3);
}

// On a large card, a column of this height takes about a tenth of the shared memory.
TYPED_TEST(LuLeaf, TallEnoughForSeveralStrips) {
  TEPHRA_LONG_TEST();
  const Index rows = 2800000 / sizeof(TypeParam) + 1;
  this->check_random(rows, 13, Pivoting::partial);
  this->check_ties(rows, 12);
}

// No card's shared memory holds a column.
TYPED_TEST(LuLeaf, TallerThanAStrip) {
  TEPHRA_LONG_TEST();
  if (sizeof(TypeParam) < 16) GTEST_SKIP() << "it would take too long";
  this->check_random(2400001, 2, Pivoting::partial);
}

// So many blocks that a lane polls two of them.
TYPED_TEST(LuLeaf, TallGrid) { this->check_ties(20000, 6); }

template <Scalar T>
using LuInfinities = KernelTest<T>;
using ComplexScalars = testing::Types<std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(LuInfinities, ComplexScalars, PrecisionLetter);

TYPED_TEST(LuInfinities, OnlyALoneOneIsRecordedAndRestored) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr Wide kLone{1, -kInfinity};
  for (const Index rows : Sizes{3, 129, 1025, 2100}) {
    SCOPED_TRACE(this->next_case(rows, " rows"));
    const Index last = rows - 1;
    const Index other = last % 128 == 0 ? 0 : 1;  // read by the same thread, or by another
    const Dense finite = this->random_.matrix(rows, 6);
    Dense a = finite;
    for (const Index col : Sizes{1, 2, 3, 4}) a(last, col) = kLone;
    a(other, 3) = kInfinity;
    a(other, 4) = kPoison;
    a(last, 5) = {kInfinity, kPoison.real()};
    const auto records = this->output(Dense(a.cols(), 1, kStale));
    this->lu_.record_infinities(this->input(a), records);
    const Dense recorded = records.download();
    for (Index j = 0; j < a.cols(); ++j) EXPECT_EQ(recorded(j), j == 1 || j == 2 ? kLone : 0) << j;

    Dense spoiled = finite;
    for (Index j = 0; j < a.cols(); ++j) spoiled(other, j) = kPoison;
    spoiled(last, 2) = kPoison;
    const auto matrix = this->output(spoiled);
    this->lu_.restore_infinities(DeviceView<TypeParam>(records), matrix);
    Dense restored = matrix.download();
    EXPECT_EQ(std::exchange(restored(other, 1), kPoison), kLone);
    EXPECT_TRUE(agree(restored, spoiled));
  }
}

}  // namespace
}  // namespace tephra::test
