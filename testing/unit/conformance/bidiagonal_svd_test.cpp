// The SVD of bidiagonal matrices that are hard for divide and conquer, in stale workspace.
#include "kernels/bidiagonal_svd.hpp"

#include <array>
#include <numbers>

#include "unit/conformance/operand.hpp"
#include "unit/conformance/svd_checks.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test::bidiagonal {
namespace {

// Entry i of d(0), e(0), d(1), ..., from its place t in [0, 1) and a random number r in (-1, 1).
struct Place {
  bool is_d() const { return i % 2 == 0; }

  Index i;
  double t;
  double r;
  double eps;
};

struct Kind {
  const char* name;
  double (*entry)(Place);
};

constexpr std::array<Kind, 16> kKinds{{
    {"random", [](Place p) { return p.r; }},
    {"ones", [](Place) { return 1.0; }},
    {"zero", [](Place) { return 0.0; }},
    {"repeated diagonal", [](Place p) { return p.is_d() ? std::round(2 * p.r) : 0; }},
    {"zero diagonal", [](Place p) { return p.is_d() ? 0 : p.r; }},
    {"scattered zeros", [](Place p) { return std::round(1.5 * p.r); }},
    {"falling", [](Place p) { return p.r * std::pow(p.eps, 2 * p.t); }},
    {"rising", [](Place p) { return std::pow(p.eps, 2 - 2 * p.t); }},
    {"valley", [](Place p) { return std::pow(p.eps, 2 - std::abs(4 * p.t - 2)); }},
    {"random exponents", [](Place p) { return std::pow(p.eps, 2 * std::abs(p.r)); }},
    {"all exponents", [](Place p) { return std::pow(p.eps, 21 * std::abs(p.r)); }},
    {"near the tolerance", [](Place p) { return p.i % 5 == 0 ? 1 : 30 * p.eps * p.r; }},
    {"cluster", [](Place p) { return p.is_d() ? 1 : 100 * p.eps * p.r; }},
    {"loose cluster", [](Place p) { return p.is_d() ? 1 : std::sqrt(p.eps); }},
    {"almost singular", [](Place p) { return p.is_d() ? 0.5 : 1; }},
    {"glued Wilkinson",
     [](Place p) {
       if (p.is_d()) return 1 + std::abs(static_cast<double>(p.i % 22) / 2 - 5);
       return p.i % 22 == 21 ? std::sqrt(p.eps) : 1;
     }},
}};

// How many singular values are under `bound`, by Sturm's count in extended precision.
Index count_under(const Dense& b, long double bound) {
  Index count = -b.rows();
  long double pivot = 1;
  for (Index i = 0; i < 2 * b.rows(); ++i) {
    const long double beside = i == 0 ? 0 : b((i - 1) / 2, i / 2).real();
    pivot = -bound - beside * beside / pivot;
    if (pivot == 0) pivot = -0x1p-8000L;
    count += pivot < 0 ? 1 : 0;
  }
  return count;
}

template <Scalar T>
class BidiagonalSvdKernel : public KernelTest<T> {
 protected:
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;

  Dense matrix(const Kind& kind, Index n, double scale = 1) {
    Dense b(n, n);
    for (Index i = 0; i + 1 < 2 * n; ++i) {
      const double t = static_cast<double>(i) / static_cast<double>(2 * n);
      b(i / 2, (i + 1) / 2) = static_cast<R>(
          scale * kind.entry({i, t, this->random_.scalar().real(), Limits::epsilon()}));
    }
    return b;
  }

  Decomposition decompose(const Dense& b, bool left, bool right, Index leaf) {
    const Index n = b.rows();
    Dense d(n, 1);
    Dense e(n, 1, kPoison);
    for (Index i = 0; i + 1 < 2 * n; ++i) (i % 2 == 0 ? d : e)(i / 2) = b(i / 2, (i + 1) / 2);
    return decompose(d, e, left, right, leaf);
  }

  Decomposition decompose(const Dense& d, const Dense& e, bool left, bool right, Index leaf) {
    const Index n = d.rows();
    auto& kernels = BidiagonalSvdKernels<T>::on(kernel_queue());
    const Index bytes = kernels.work_bytes(n, left || right, leaf);
    const Operand<int> work(kernel_queue(), Layout::aligned, Dense(bytes / 4, 1, -1));
    const auto given = std::array{this->template input<R>(d), this->template input<R>(e)};
    const auto values = this->template output<R>(Dense(n, 1, kPoison));
    const auto u = this->output(Dense(n, left ? n : 0, kPoison));
    const auto v = this->output(Dense(n, right ? n : 0, kPoison));
    const auto info = this->template output<int>(Dense(1, 1, 99));
    kernels.decompose(given[0], given[1], values, u, v, leaf, info,
                      {reinterpret_cast<std::byte*>(DeviceView<int>(work).data()), bytes});
    work.download();
    return {values.download(), u.download(), v.download(), narrow<Index>(info.download()(0))};
  }

  // Without vectors, each value is accurate beside itself until its square would underflow.
  void expect_right(const Dense& b, Index leaf) {
    const Index n = b.rows();
    const double tolerance = allowed_error(n) * Limits::epsilon();
    expect_decomposes(b, decompose(b, true, true, leaf), tolerance, Limits::denorm_min());
    const Decomposition alone = decompose(b, false, false, leaf);
    EXPECT_EQ(alone.info, 0);
    expect_descending(alone.values);
    const long double floor =
        alone.values(0).real() * std::sqrt(Limits::min()) + Limits::denorm_min();
    for (Index j = 0; j < n; ++j) {
      const long double value = alone.values(j).real();
      const long double error = 4 * tolerance * value + floor;
      ASSERT_TRUE(count_under(b, value + error) >= n - j &&
                  (value <= error || count_under(b, value - error) < n - j))
          << "value " << j << " is not " << value;
    }
  }

  void try_all_kinds(Index n, Index leaf) {
    for (const Kind& kind : kKinds) {
      SCOPED_TRACE(this->next_case(kind.name, ", order ", n, ", leaf ", leaf));
      expect_right(matrix(kind, n), leaf);
    }
  }
};
using RealsAndOneComplex = testing::Types<float, double, std::complex<double>>;
TYPED_TEST_SUITE(BidiagonalSvdKernel, RealsAndOneComplex, PrecisionLetter);

TYPED_TEST(BidiagonalSvdKernel, SolvesHardMatricesAroundTheLeafSize) {
  for (const auto& [n, leaf] : std::array<std::array<Index, 2>, 8>{
           {{1, 0}, {2, 0}, {3, 0}, {13, 1}, {17, 2}, {32, 0}, {33, 0}, {41, 32}}}) {
    this->try_all_kinds(n, leaf);
  }
}

TYPED_TEST(BidiagonalSvdKernel, DISABLED_SolvesHardMatricesOfManyOrders) {
  for (Index n = 2; n < 400; n += 1 + n / 5) {
    for (const Index leaf : {0, 1, 3}) this->try_all_kinds(n, leaf);
  }
}

// Nothing deflates, and the order is one at which bisection takes fewer lanes.
TYPED_TEST(BidiagonalSvdKernel, FindsTheValuesOfOnes) {
  TEPHRA_LONG_TEST();
  if (ComplexScalar<TypeParam>) GTEST_SKIP() << "it would repeat the real precision's work";
  constexpr Index kOrder = 4100;
  const Dense ones(kOrder, 1, 1);
  Dense ratios = this->decompose(ones, ones, false, false, 0).values;
  for (Index j = 0; j < kOrder; ++j) {
    ratios(j) /= 2 * std::sin(std::numbers::pi * static_cast<double>(2 * (kOrder - j) - 1) /
                              (4 * kOrder + 2));
  }
  EXPECT_TRUE(agree(ratios, ones, 2 * allowed_error(kOrder) * this->kEpsilon));
}

TYPED_TEST(BidiagonalSvdKernel, TakesBothEndsOfTheRange) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  for (const double scale : {Limits::max() / 4, Limits::min(), 1024 * Limits::denorm_min()}) {
    SCOPED_TRACE(this->next_case("scale ", scale));
    this->expect_right(this->matrix(kKinds[0], 21, scale), 4);
  }
}

TYPED_TEST(BidiagonalSvdKernel, FindsEitherSideAlone) {
  const Dense b = this->matrix(kKinds[0], 37);
  const auto both = this->decompose(b, true, true, 4);
  EXPECT_TRUE(agree(this->decompose(b, true, false, 4).u, both.u));
  EXPECT_TRUE(agree(this->decompose(b, false, true, 4).v, both.v));
}

TYPED_TEST(BidiagonalSvdKernel, ReportsAnEntryThatIsNotFinite) {
  for (const Wide entry : {kPoison, Wide(HUGE_VAL)}) {
    Dense b = this->matrix(kKinds[1], 20);
    b(18, 19) = entry;
    for (const bool vectors : {false, true}) {
      EXPECT_EQ(this->decompose(b, vectors, vectors, 4).info, kNotFinite);
    }
  }
}

}  // namespace
}  // namespace tephra::test::bidiagonal
