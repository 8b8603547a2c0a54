// The eigensolver's kernels. Each gets stale workspace of exactly the size that it asks for.
#include <array>

#include "kernels/band.hpp"
#include "unit/conformance/operand.hpp"

namespace tephra::test {
namespace {

class GuardedWork {
 public:
  explicit GuardedWork(Index bytes)
      : bytes_(bytes),
        words_(kernel_queue(), Layout::aligned, Dense(ceil_div(bytes, Index{sizeof(int)}), 1, 99)) {
  }

  Bytes view() const {
    return {reinterpret_cast<std::byte*>(DeviceView<int>(words_).data()), bytes_};
  }
  void expect_no_overrun() const { words_.download(); }

 private:
  Index bytes_;
  Operand<int> words_;
};

template <Scalar T>
class EigenKernel : public KernelTest<T> {
 protected:
  using R = Real<T>;

  static double tolerance(Index terms) {
    return 30 * static_cast<double>(terms) * KernelTest<T>::kEpsilon;
  }

  // As the arena would place it.
  template <class Element>
  static Operand<Element> aligned(const Dense& values) {
    return {kernel_queue(), Layout::aligned, values};
  }

  // The band of a random Hermitian matrix, and then its `uplo` part with NaNs everywhere else.
  std::pair<Dense, Dense> hermitian(Uplo uplo, Index n, Index width) {
    Dense whole(n, n);
    Dense stored(n, n, kPoison);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < std::min(j + width + 1, n); ++i) {
        const Wide entry = this->random_.scalar();
        whole(i, j) = i == j ? entry.real() : entry;
        whole(j, i) = std::conj(whole(i, j));
        const auto [row, col] = uplo == Uplo::lower ? std::pair(i, j) : std::pair(j, i);
        stored(row, col) = whole(row, col);
      }
    }
    return {whole, stored};
  }

  static Dense tridiagonal(const Dense& d, const Dense& e) {
    Dense t(d.rows(), d.rows());
    for (Index i = 0; i < d.rows(); ++i) {
      t(i, i) = d(i);
      if (i > 0) t(i, i - 1) = t(i - 1, i) = e(i - 1);
    }
    return t;
  }

  // A Q = Q B and Q is unitary, as a random vector sees them.
  template <class TimesQ>
  void expect_similar(const Dense& a, TimesQ times_q, const Dense& b) {
    const Dense x = this->random_.matrix(a.rows());
    const Dense y = times_q(x);
    EXPECT_TRUE(agree(multiply(a, y), times_q(multiply(b, x)), tolerance(a.rows())));
    EXPECT_NEAR(std::abs(dot(y, 0, y, 0) / dot(x, 0, x, 0)), 1, tolerance(a.rows()));
  }

  EigenKernels<T>& eigen_ = EigenKernels<T>::on(kernel_queue());
  BandKernels<T>& band_ = BandKernels<T>::on(kernel_queue());
};
TYPED_TEST_SUITE(EigenKernel, Scalars, PrecisionLetter);

TYPED_TEST(EigenKernel, HermitianProductReadsOneTriangle) {
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const auto& [n, cols, depth] : std::array<std::array<Index, 3>, 4>{
             {{1, 1, 0}, {37, 5, 10}, {128, kBand, 0}, {300, kBand, 64}}}) {
      SCOPED_TRACE(this->next_case(n, " x ", cols, ", depth ", depth));
      const auto [a, stored] = this->hermitian(uplo, n, n);
      const Dense v = this->random_.matrix(n, cols);
      const Dense x = this->random_.matrix(n, depth);
      const Dense c = this->random_.matrix(depth, cols);
      const auto operands =
          std::array{this->input(stored), this->input(v), this->input(x), this->input(c)};
      const auto y = this->output(Dense(n, cols, kPoison));
      this->band_.hermitian_product(uplo, operands[0], operands[1], operands[2], operands[3], y);
      EXPECT_TRUE(agree(y.download(), combine(1, multiply(a, v), 1, multiply(x, c)),
                        this->tolerance(n + depth)));
    }
  }
}

TYPED_TEST(EigenKernel, HermitianUpdateWritesOneTrapezoid) {
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const auto& [n, lines] :
         {std::pair<Index, Index>{1, 1}, {37, 5}, {200, kBand}, {200, 200}}) {
      SCOPED_TRACE(this->next_case(lines, " lines of ", n));
      const Dense x = this->random_.matrix(n, 6);
      Dense y(n, x.cols());
      for (Index j = 0; j < x.cols(); ++j) add_column(1, x, j ^ 1, y, j);
      const Dense shape = uplo == Uplo::lower ? Dense(n, lines) : Dense(lines, n);
      const Dense c = with_diagonal(this->random_.matrix(shape.rows(), shape.cols()), 1);
      const Dense product = overlay(Part::all, multiply(x, apply(Op::adjoint, y)), shape);
      const auto factors = std::array{this->input(x), this->input(y)};
      const auto result = this->output(c);
      this->band_.hermitian_update(uplo, factors[0], factors[1], result);
      EXPECT_TRUE(agree(result.download(), overlay(part_of(uplo), combine(-1, product, 1, c), c),
                        this->tolerance(x.cols())));
    }
  }
}

TYPED_TEST(EigenKernel, ChaseMakesABandTridiagonal) {
  using T = TypeParam;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const auto& [order, width] : {std::pair<Index, Index>{13, 4}, {65, kBand}, {131, kBand}}) {
      const Index n = order;
      SCOPED_TRACE(this->next_case("order ", n, ", width ", width));
      const auto [band, stored] = this->hermitian(uplo, n, width);
      const auto a = this->input(stored);
      const auto d = this->template aligned<Real<T>>(Dense(n, 1));
      const auto e = this->template aligned<Real<T>>(Dense(n, 1));
      const DeviceBuffer<T> tiles(test_device(), ChaseTiles::kEntries, ChaseTiles(n).count());
      const GuardedWork work(this->band_.chase_bytes(n));
      this->ops_.fill(Part::all, T{0}, T{0}, tiles.view());
      this->band_.chase(uplo, width, a, {d, e}, tiles.view(), work.view());
      work.expect_no_overrun();

      const auto z = this->template aligned<T>(with_diagonal(Dense(round_up(n, kBand), n), 1));
      const GuardedWork apply_work(this->band_.apply_chase_bytes(n, n));
      this->band_.apply_chase(tiles.view(), z, apply_work.view());
      apply_work.expect_no_overrun();
      const Dense q = overlay(Part::all, z.download(), Dense(n, n));
      this->expect_similar(
          band, [&](const Dense& x) { return multiply(q, x); },
          this->tridiagonal(d.download(), e.download()));
    }
  }
}

// On a GPU, the orders take one block, a cluster and a grid.
TYPED_TEST(EigenKernel, TridiagonalizeLeavesQAsQrDoes) {
  using T = TypeParam;
  for (const Index n : {1, 2, 45, 130, test_device().properties().architecture > 0 ? 1000 : 33}) {
    const Uplo uplo = n % 2 == 0 ? Uplo::lower : Uplo::upper;
    SCOPED_TRACE(this->next_case("order ", n));
    const auto [whole, stored] = this->hermitian(uplo, n, n);
    const auto a = this->output(stored);
    const auto d = this->template aligned<Real<T>>(Dense(n, 1, kPoison));
    const auto e = this->template aligned<Real<T>>(Dense(n, 1, kPoison));
    const auto tau = this->template aligned<T>(Dense(n, 1, kPoison));
    const GuardedWork work(this->eigen_.tridiagonalize_bytes(n, 1));
    this->eigen_.tridiagonalize(uplo, Batch<T>::of(DeviceView<T>(a)), {d, e}, tau, work.view());
    work.expect_no_overrun();

    const Dense v = with_diagonal(overlay(Part::lower, a.download(), Dense(n, n)), 1);
    const Dense scales = tau.download();
    const auto times_q = [&](Dense x) {
      for (Index j = n - 1; j >= 0; --j) add_column(-scales(j) * dot(v, j, x, 0), v, j, x, 0);
      return x;
    };
    this->expect_similar(whole, times_q, this->tridiagonal(d.download(), e.download()));
  }
}

TYPED_TEST(EigenKernel, DivideAndConquerDiagonalizesATridiagonal) {
  using T = TypeParam;
  using R = Real<T>;
  Random reals(std::numeric_limits<R>::digits, false);
  for (const auto& [n, leaf] : {std::pair<Index, Index>{1, 0}, {17, 0}, {45, 4}, {131, 0}}) {
    SCOPED_TRACE(concat("order ", n, ", leaf ", leaf));
    const TridiagonalShape shape{n, 1, true, leaf};
    const std::array entries{reals.matrix(n), reals.matrix(n)};
    const auto d = this->template aligned<R>(entries[0]);
    const auto e = this->template aligned<R>(entries[1]);
    const auto factor = this->template aligned<R>(Dense(1, 1, 1));
    const auto values = this->template aligned<R>(Dense(n, 1, kPoison));
    const auto z = this->template aligned<T>(Dense(n, n, kPoison));
    const auto info = this->template aligned<int>(Dense(2, 1));  // room for any BatchInt
    const GuardedWork work(this->eigen_.tridiagonal_solve_bytes(shape));
    this->eigen_.find_values(
        shape, {d, e}, DeviceView<R>(factor), Batch<R>::of(DeviceView<R>(values)),
        reinterpret_cast<BatchInt*>(DeviceView<int>(info).data()), work.view());
    this->eigen_.find_vectors(shape, 0, Batch<T>::of(DeviceView<T>(z)), work.view());
    work.expect_no_overrun();

    EXPECT_EQ(largest_magnitude(info.download()), 0);
    const Dense vectors = z.download();
    this->expect_similar(
        this->tridiagonal(entries[0], entries[1]),
        [&](const Dense& x) { return multiply(vectors, x); },
        this->tridiagonal(values.download(), Dense(n, 1)));
  }
}

}  // namespace
}  // namespace tephra::test
