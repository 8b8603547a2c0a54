// The leaves of Cholesky.
#include <cmath>
#include <utility>

#include "unit/conformance/leaves.hpp"

namespace tephra::test {
namespace {

template <Scalar T>
class CholeskyLeaf : public KernelTest<T> {
 protected:
  static constexpr Index kTile = leaf_width(precision_letter<T>);
  static constexpr std::array kTriangles = {Uplo::lower, Uplo::upper};

  // Only its lower triangle counts.
  Dense definite(Index order) { return with_diagonal(this->random_.weak_coupling(order), 2); }

  // Returns info, and expects the factor of the leading minor of order `valid`.
  Index check(Uplo uplo, const Dense& a, Index valid, Place place = {.info = 0}) {
    SCOPED_TRACE(this->next_case("order ", a.rows(), ", uplo ", static_cast<char>(uplo)));
    const Op op = uplo == Uplo::lower ? Op::none : Op::adjoint;
    const Dense other(a.rows(), a.cols(), kStale);
    const auto matrix = this->output(apply(op, overlay(Part::lower, a, other)));
    const PinnedBuffer<int> info(kernel_queue().device(), 1);
    info.view()(0) = static_cast<int>(place.info);
    this->cholesky_.cholesky_leaf(uplo, matrix, place.origin, info.view());

    const Dense factors = apply(op, matrix.download());
    EXPECT_TRUE(agree(overlay(Part::lower, other, factors), other)) << "the other triangle";
    const Dense l = triangle(Part::lower, corner(factors, valid, valid));
    EXPECT_TRUE(agree(triangle(Part::lower, multiply(l, apply(Op::adjoint, l))),
                      triangle(Part::lower, corner(a, valid, valid)),
                      kRatioLimit * this->kEpsilon));
    for (Index j = 0; j < valid; ++j) {
      EXPECT_TRUE(l(j, j).real() > 0 && l(j, j).imag() == 0) << "column " << j;
    }
    return info.view()(0);
  }
};
TYPED_TEST_SUITE(CholeskyLeaf, Scalars, PrecisionLetter);

TYPED_TEST(CholeskyLeaf, FactorsOneTileOrMany) {
  for (const Uplo uplo : this->kTriangles) {
    for (const Index order : Sizes{1, 8, 9, 16, 17, 32, 33, 6 * this->kTile - 1}) {
      EXPECT_EQ(this->check(uplo, this->definite(order), order), 0);
    }
  }
}

TYPED_TEST(CholeskyLeaf, NamesTheFirstPivotThatIsNotPositive) {
  const Index order = 3 * this->kTile + 5;
  for (const Uplo uplo : this->kTriangles) {
    for (const auto& [j, diagonal] :
         {std::pair<Index, Wide>{0, 0}, {this->kTile - 1, -1}, {2 * this->kTile, kPoison}}) {
      Dense a = this->definite(order);
      a(j, j) = diagonal;
      a(order - 1, order - 1) = -1;
      EXPECT_EQ(this->check(uplo, a, j), j + 1);
    }
  }
}

TYPED_TEST(CholeskyLeaf, NamesThePivotThatAnOffDiagonalNanReaches) {
  const Index row = this->kTile + 3;
  for (const Uplo uplo : this->kTriangles) {
    Dense a = this->definite(2 * this->kTile + 1);
    a(row, 1) = kPoison;
    EXPECT_EQ(this->check(uplo, a, row), row + 1);
  }
}

TYPED_TEST(CholeskyLeaf, DividesByTheRootOfASubnormalPivot) {
  const double root = std::sqrt(std::numeric_limits<Real<TypeParam>>::min()) / 16;
  Dense a(2, 2, 3 * root);
  a(0, 0) = root * root;
  a(1, 1) = 25;
  const auto matrix = this->output(a);
  const PinnedBuffer<int> info(kernel_queue().device(), 1);
  info.view()(0) = 0;
  this->cholesky_.cholesky_leaf(Uplo::lower, matrix, 0, info.view());
  const Dense l = matrix.download();
  EXPECT_EQ(info.view()(0), 0);
  EXPECT_NEAR(l(1, 0).real(), 3, kRatioLimit * this->kEpsilon);
  EXPECT_NEAR(l(1, 1).real(), 4, kRatioLimit * this->kEpsilon);
}

TYPED_TEST(CholeskyLeaf, KeepsAnEarlierFailureAndCountsFromTheOrigin) {
  const Dense ones(2, 2, 1);
  EXPECT_EQ(this->check(Uplo::lower, ones, 1, {.origin = 500, .info = 0}), 502);
  EXPECT_EQ(this->check(Uplo::upper, ones, 1, {.origin = 500, .info = 7}), 7);
  EXPECT_EQ(this->check(Uplo::lower, this->definite(3), 3, {.origin = 500, .info = 7}), 7);
}

}  // namespace
}  // namespace tephra::test
