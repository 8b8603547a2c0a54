// Products and triangular solves.
#include <array>
#include <cmath>

#include "unit/conformance/operand.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

constexpr Index kSeedColumns = 7;
constexpr std::array kOps = {Op::none, Op::transpose, Op::adjoint};

struct ProductShape {
  Index rows;
  Index cols;
  Index depth;
};

char letter(auto option) { return static_cast<char>(option); }

// Each addition errs in proportion to the sum so far, and the errors add up as a random walk.
double product_tolerance(const Dense& product, Index depth, double epsilon) {
  const double walk = std::sqrt(static_cast<double>(depth));
  return (8 + walk) * (4 + walk + largest_magnitude(product)) * epsilon;
}

template <Scalar T>
class Products : public KernelTest<T> {
 protected:
  void check_gemm(ProductShape shape, Op op_a, Op op_b, bool overwrite) {
    const auto [m, n, k] = shape;
    SCOPED_TRACE(this->next_case("gemm ", letter(op_a), letter(op_b), " ", m, " x ", n, " x ", k,
                                 overwrite ? ", beta 0" : ""));
    Random& random = this->random_;
    const Dense a_seed = random.matrix(k, kSeedColumns);
    const Dense b_seed = random.matrix(k, kSeedColumns);
    const Dense a_scale = random.matrix(m);
    const Dense b_scale = random.matrix(n);
    const Dense a_adjoint = spread(a_seed, a_scale);
    const Dense product = spread(
        apply(Op::adjoint, spread(multiply(apply(Op::adjoint, b_seed), a_seed), a_scale)), b_scale);
    // Our own kernels take only real ones.
    const bool real = coin();
    const auto scalar = [&] { return real ? random.scalar().real() : random.scalar(); };
    const Wide alpha = scalar();
    const Wide beta = overwrite ? 0 : scalar();
    const Dense before = overwrite ? Dense(m, n, kPoison) : random.matrix(m, n);

    const auto a = this->input(apply(op_a, apply(Op::adjoint, a_adjoint)));
    const auto b = this->input(apply(op_b, spread(b_seed, b_scale)));
    const auto c = this->output(before);
    this->ops_.gemm(op_a, op_b, narrow<T>(alpha), a, b, narrow<T>(beta), c);
    EXPECT_TRUE(agree(c.download(), combine(alpha, product, beta, before),
                      product_tolerance(product, k, this->kEpsilon)));
  }

  // The shape is that of the lower trapezoid.
  void check_herk(ProductShape shape, Uplo uplo, Op op, bool overwrite) {
    const Index k = shape.depth;
    const auto [m, n] =
        uplo == Uplo::lower ? std::pair(shape.rows, shape.cols) : std::pair(shape.cols, shape.rows);
    SCOPED_TRACE(this->next_case("herk ", letter(uplo), letter(op), " ", m, " x ", n, " x ", k,
                                 overwrite ? ", beta 0" : ""));
    Random& random = this->random_;
    const Dense seed = random.matrix(k, kSeedColumns);
    const Dense scale = random.matrix(shape.rows);
    const auto leading = [&](Index count) { return overlay(Part::all, scale, Dense(count, 1)); };
    const Dense product =
        spread(apply(Op::adjoint, spread(multiply(apply(Op::adjoint, seed), seed), leading(m))),
               leading(n));
    const Wide alpha = random.scalar().real();
    const Wide beta = overwrite ? 0 : random.scalar().real();
    Dense before = with_diagonal(random.matrix(m, n), 0.5);
    if (overwrite) before = overlay(part_of(uplo), Dense(m, n, kPoison), before);

    const auto a = this->input(apply(op == Op::none ? Op::adjoint : Op::none, spread(seed, scale)));
    const auto c = this->output(before);
    this->ops_.herk(uplo, op, narrow<Real<T>>(alpha), a, narrow<Real<T>>(beta), c);
    EXPECT_TRUE(agree(c.download(),
                      overlay(part_of(uplo), combine(alpha, product, beta, before), before),
                      product_tolerance(product, k, this->kEpsilon)));
  }

  // The shape is that of the lower staircase, with the depth of the product.
  void check_stairs(ProductShape shape, Stairs stairs, Uplo uplo) {
    const auto [m, n, k] = shape;
    SCOPED_TRACE(this->next_case("stairs ", letter(uplo), " ", m, " x ", n, " x ", k, ", block ",
                                 stairs.block, ", phase ", stairs.phase));
    Random& random = this->random_;
    const Dense seed = random.matrix(k, kSeedColumns);
    const Dense scale = random.matrix(std::max(n, stairs.diagonal(m - 1) + 1));
    const Dense all = spread(seed, scale);
    const Dense gram = multiply(apply(Op::adjoint, seed), seed);
    Dense own(k, m);
    Dense before = random.matrix(m, n);
    Dense expected = before;
    for (Index i = 0; i < m; ++i) {
      const Index row = stairs.diagonal(i);
      for (Index l = 0; l < k; ++l) own(l, i) = all(l, row);
      if (row < n) expected(i, row) = before(i, row) = 0.5;
      for (Index j = 0; j < std::min(n, row + 1); ++j) {
        expected(i, j) -=
            std::conj(scale(row)) * gram(row % kSeedColumns, j % kSeedColumns) * scale(j);
      }
    }
    const Op to_rows = uplo == Uplo::lower ? Op::adjoint : Op::none;
    const Op flip = uplo == Uplo::lower ? Op::none : Op::adjoint;
    const auto a = this->input(apply(to_rows, own));
    const auto b = this->input(apply(to_rows, overlay(Part::all, all, Dense(k, n))));
    const auto c = this->output(apply(flip, before));
    this->ops_.herk_stairs(uplo, stairs, a, b, c);
    EXPECT_TRUE(
        agree(c.download(), apply(flip, expected), product_tolerance(gram, k, this->kEpsilon)));
  }

  void check_trsm(Index order, Index count, Side side, Uplo uplo, Op op, Diag diag) {
    SCOPED_TRACE(this->next_case("trsm ", letter(side), letter(uplo), letter(op), letter(diag),
                                 " of order ", order, ", ", count, " systems"));
    Random& random = this->random_;
    Dense entries = random.weak_coupling(order);
    for (Index i = 0; i < order; ++i) {
      entries(i, i) = diag == Diag::unit ? 1.0 : random.scalar() + (i % 2 == 0 ? 2.0 : -2.0);
    }
    Dense stored = overlay(part_of(uplo), entries, Dense(order, order, kPoison));
    if (diag == Diag::unit) stored = with_diagonal(stored, kPoison);

    // A system on the right is the transpose of one on the left.
    const Op flip = side == Side::left ? Op::none : Op::transpose;
    const Dense left = apply(flip, apply(op, overlay(part_of(uplo), entries, Dense(order, order))));
    const Dense seed = random.matrix(order, std::min<Index>(count, 3));
    const Dense scale = random.matrix(count);

    const Dense product = spread(multiply(left, seed), scale);

    const auto a = this->input(stored);
    const auto b = this->output(apply(flip, product));
    this->ops_.trsm(side, uplo, op, diag, a, b);
    EXPECT_TRUE(agree(b.download(), apply(flip, spread(seed, scale)), 128 * this->kEpsilon));

    this->ops_.trmm(side, uplo, op, diag, T{1}, a, b);
    EXPECT_TRUE(agree(b.download(), apply(flip, product), 512 * this->kEpsilon)) << "trmm";
  }

  bool coin() { return this->random_.within({0, 2}) == 0; }
};

TYPED_TEST_SUITE(Products, Scalars, PrecisionLetter);

TYPED_TEST(Products, GemmAcrossTileEdges) {
  for (const ProductShape shape : {ProductShape{1, 1, 1},
                                   {5, 3, 0},
                                   {15, 17, 3},
                                   {16, 16, 16},
                                   {33, 31, 17},
                                   {32, 64, 32},
                                   {65, 63, 33},
                                   {127, 129, 65},
                                   {128, 128, 128},
                                   {257, 1, 31},
                                   {1, 255, 64}}) {
    for (const Op op_a : kOps) {
      for (const Op op_b : kOps) this->check_gemm(shape, op_a, op_b, this->coin());
    }
  }
}

TYPED_TEST(Products, GemmWithSmallOutputAndGreatDepth) {
  for (const ProductShape shape : {ProductShape{1, 1, 5000},
                                   {16, 16, 4096},
                                   {32, 31, 9001},
                                   {33, 97, 2049},
                                   {128, 130, 1500}}) {
    this->check_gemm(shape, Op::adjoint, Op::none, true);
    this->check_gemm(shape, Op::adjoint, Op::none, false);
    this->check_gemm(shape, Op::none, Op::adjoint, this->coin());
  }
}

TYPED_TEST(Products, GemmDeeperThanThePackingArea) {
  if (sizeof(Real<TypeParam>) == 8 || test_device().properties().backend == Backend::host) {
    GTEST_SKIP() << "only a GPU splits products, in single precision";
  }
  this->check_gemm({5, 3, 300001}, Op::adjoint, Op::none, false);
}

TYPED_TEST(Products, GemmWithLargeOutput) {
  for (const ProductShape shape :
       {ProductShape{300, 257, 300}, {1500, 96, 40}, {130, 1100, 129}, {641, 512, 64}}) {
    this->check_gemm(shape, Op::none, Op::none, false);
    this->check_gemm(shape, Op::none, Op::adjoint, this->coin());
    this->check_gemm(shape, Op::adjoint, Op::none, this->coin());
  }
  this->check_gemm({1281, 1153, 256}, Op::none, Op::none, false);
}

TYPED_TEST(Products, HerkOnTrianglesAndTrapezoids) {
  for (const ProductShape shape : {ProductShape{1, 1, 1},
                                   {4, 4, 0},
                                   {16, 16, 16},
                                   {17, 15, 33},
                                   {33, 33, 7},
                                   {64, 64, 64},
                                   {129, 65, 31},
                                   {257, 257, 40},
                                   {32, 32, 6001},
                                   {65, 65, 2048},
                                   {1500, 129, 64},
                                   {513, 385, 300}}) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      for (const Op op : {Op::none, Op::adjoint}) this->check_herk(shape, uplo, op, this->coin());
    }
  }
  this->check_herk({1153, 1153, 130}, Uplo::lower, Op::none, false);
}

TYPED_TEST(Products, HerkOnStaircases) {
  for (const auto& [shape, stairs] : {std::pair(ProductShape{1, 1, 1}, Stairs{}),
                                      {{70, 40, 9}, {4, 0, 1, 3}},
                                      {{21, 70, 5}, {4, 8, 3, 0}},
                                      {{50, 11, 33}, {8, 8, 0, 8}},
                                      {{9, 5, 3}, {2, 14, 0, 12}},
                                      {{300, 560, 17}, {128, 128, 0, 0}},
                                      {{500, 1100, 200}, {256, 256, 128, 100}}}) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) this->check_stairs(shape, stairs, uplo);
  }
  // Only a GPU has a kernel of its own for this size.
  if (test_device().properties().backend == Backend::host) return;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    this->check_stairs({1401, 2500, 600}, {512, 512, 0, 0}, uplo);
  }
}

TYPED_TEST(Products, TrsmInEveryForm) {
  for (const auto& [order, count] : {std::pair(1, 1),
                                     {15, 33},
                                     {16, 16},
                                     {17, 1},
                                     {32, 129},
                                     {33, 65},
                                     {64, 7},
                                     {65, 300},
                                     {127, 17},
                                     {128, 64},
                                     {129, 31},
                                     {257, 35},
                                     {65, 1},
                                     {128, 2},
                                     {323, 3}}) {
    for (const Side side : {Side::left, Side::right}) {
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        for (const Op op : kOps) {
          this->check_trsm(order, count, side, uplo, op,
                           this->coin() ? Diag::unit : Diag::non_unit);
        }
      }
    }
  }
}

TYPED_TEST(Products, TrsmAsTheFactorizationsCallIt) {
  TEPHRA_LONG_TEST();
  for (const auto& [order, count] :
       {std::pair(32, 5001), {135, 8500}, {256, 700}, {512, 40}, {600, 67}, {520, 130}}) {
    this->check_trsm(order, count, Side::left, Uplo::lower, Op::none, Diag::unit);
    this->check_trsm(order, count, Side::left, Uplo::upper, Op::adjoint, Diag::non_unit);
    this->check_trsm(order, count, Side::left, Uplo::upper, Op::none, Diag::non_unit);
    this->check_trsm(order, count, Side::right, Uplo::lower, Op::adjoint, Diag::non_unit);
    this->check_trsm(order, count, Side::right, Uplo::upper, Op::none, Diag::non_unit);
  }
}

TYPED_TEST(Products, ApplyTEqualsOneReflectorAfterAnother) {
  for (const auto& [order, count] : {std::pair(1, 1),
                                     {15, 33},
                                     {16, 16},
                                     {17, 1},
                                     {32, 3001},
                                     {33, 65},
                                     {64, 64},
                                     {65, 130},
                                     {128, 9},
                                     {200, 2},
                                     {129, 31},
                                     {256, 300},
                                     {257, 17},
                                     {600, 45}}) {
    SCOPED_TRACE(this->next_case("order ", order, ", ", count, " columns"));
    Random& random = this->random_;
    const Dense gram =
        overlay(Part::upper, Dense(order, order, kPoison), random.weak_coupling(order));
    Dense tau = random.matrix(order);
    for (Index i = 2; i < order; i += 11) tau(i) = 0;  // the reflector is the identity
    const Dense seed = random.matrix(order, kSeedColumns);
    const Dense scale = random.matrix(count);

    const auto gram_operand = this->input(gram);
    const auto tau_operand = this->input(tau);
    for (const bool forward : {true, false}) {
      // Reflector i meets C less what those before it took from it.
      Dense expected = seed;
      for (Index col = 0; col < seed.cols(); ++col) {
        for (Index step = 0; step < order; ++step) {
          const Index i = forward ? step : order - 1 - step;
          for (Index j = forward ? 0 : i + 1; j < (forward ? i : order); ++j) {
            expected(i, col) -= (forward ? gram(i, j) : std::conj(gram(j, i))) * expected(j, col);
          }
          expected(i, col) *= forward ? std::conj(tau(i)) : tau(i);
        }
      }
      // A product on the right is the adjoint of one on the left.
      const Side side = count < 1000 && this->coin() ? Side::right : Side::left;
      const Op flip = side == Side::left ? Op::none : Op::adjoint;
      const auto w = this->output(apply(flip, spread(seed, scale)));
      this->householder_.apply_t(side, forward == (side == Side::left) ? Op::adjoint : Op::none,
                                 gram_operand, tau_operand, w);
      EXPECT_TRUE(agree(w.download(), apply(flip, spread(expected, scale)), 128 * this->kEpsilon));
    }
  }
}

}  // namespace
}  // namespace tephra::test
