// The Schur form of hard Hessenberg matrices, with windows so small that sweeps do most of the
// work.
#include "algorithms/schur/schur.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <functional>
#include <random>

#include "algorithms/schur/window_qr.hpp"
#include "kernels/bulge_chase.hpp"
#include "lapack/lapack.hpp"
#include "runtime/resources.hpp"
#include "unit/support/ordering_checker.hpp"
#include "unit/support/test_device.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

// An entry, from its row, its column, the order and a random number.
using Wide = std::complex<double>;
using Entry = std::function<Wide(int, int, int, Wide)>;

Wide random_entry(int /*i*/, int /*j*/, int /*n*/, Wide x) { return x; }
Wide cyclic_entry(int i, int j, int n, Wide /*x*/) { return i == (j + 1) % n ? 1 : 0; }

const std::vector<std::pair<const char*, Entry>>& hard_kinds() {
  static const std::vector<std::pair<const char*, Entry>> kinds = {
      {"random", random_entry},
      {"cyclic", cyclic_entry},
      {"zero", [](int, int, int, Wide) { return 0; }},
      {"ones", [](int, int, int, Wide) { return 1; }},
      {"triangular", [](int i, int j, int, Wide x) { return i <= j ? x : 0; }},
      {"split",
       [](int i, int j, int, Wide x) { return i > j && (i % 17 < 3 || j % 17 < 2) ? 0 : x; }},
      {"companion", [](int i, int j, int, Wide x) { return i == 0 ? x : (i == j + 1 ? 1 : 0); }},
      {"Jordan", [](int i, int j, int, Wide) { return i == j || i == j + 1 ? 1 : 0; }},
      {"nilpotent", [](int i, int j, int, Wide) { return i == j + 1 ? 1 : 0; }},
      {"skew", [](int i, int j, int, Wide) { return std::abs(i - j) == 1 ? i - j : 0; }},
      {"Grcar", [](int i, int j, int, Wide) { return i == j + 1 ? -1 : (j >= i && j < i + 4); }},
      {"Hadamard", [](int i, int j, int, Wide) { return 1 - std::popcount(0U + (i & j)) % 2 * 2; }},
      {"swaps in a cycle",
       [](int i, int j, int n, Wide) { return i == (j ^ 1) ? 1 : (i == (j + 1) % n ? 1e-3 : 0); }},
      {"falling",
       [](int i, int j, int n, Wide x) { return x * std::pow(1e-12, 1.0 * (i + j) / n); }},
      {"rising",
       [](int i, int j, int n, Wide x) { return x * std::pow(1e-6, 2 - 1.0 * (i + j) / n); }},
      {"weakly linked",
       [](int i, int j, int, Wide x) { return i > j ? x * 1e-25 : (i < j ? x : 0); }}};
  return kinds;
}

template <Scalar T>
class Schur : public testing::Test {
 protected:
  using R = Real<T>;
  using Entries = std::vector<T>;

  struct Result {
    Index info;
    Entries t;
    Entries z;
    std::vector<std::complex<R>> values;
  };

  HostView<T> view(Entries& a) const { return {a.data(), n_, n_, n_}; }

  // The Hessenberg form of a matrix that is triangular outside the active rows.
  Entries hessenberg(int n, const Entry& entry, Range active) {
    n_ = n;
    Entries a(n_ * n_);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) {
        if (i > j && (j < active.begin || i >= active.end)) continue;
        const Wide x = entry(i, j, n, {uniform(engine_), uniform(engine_)});
        if constexpr (ComplexScalar<T>) {
          view(a)(i, j) = static_cast<T>(x);
        } else {
          view(a)(i, j) = static_cast<T>(x.real());
        }
      }
    }
    WindowQr<T> qr(view(a), 0);
    qr.to_hessenberg(n_);
    Lapack<T>::copy(Part::all, qr.t(), view(a));
    return a;
  }

  Result solve(Entries h, Range active, std::optional<Index> nb, bool whole_t, bool vectors) {
    Result result{0, h, Entries(h.size()), std::vector<std::complex<R>>(n_)};
    Lapack<T>::fill(Part::all, T{0}, T{1}, view(result.z));
    const DeviceBuffer<T> t(test_device(), n_, n_);
    const DeviceBuffer<T> z(test_device(), n_, n_);
    const Resources resources{.pools = {&pool_}, .overrides = {.panel = {}, .block_size = nb}};
    resources.run([&](DeviceGroup& group) {
      HessenbergQr<T> qr;
      group.claim_workspace([&](Arenas& arenas) {
        qr = {group[0], arenas[0], resources.overrides, n_};
      });
      Queue& queue = group[0].panel_queue();
      queue.copy(view(h), t.view());
      queue.copy(view(result.z), z.view());
      result.info = qr.run(t.view(), active, whole_t, vectors ? z.view() : DeviceView<T>{},
                           {result.values.data(), n_});
      queue.copy(t.view(), view(result.t));
      queue.copy(z.view(), view(result.z));
    });
    return result;
  }

  static double norm(const Entries& a) {
    double sum = 0;
    for (const T x : a) sum += std::norm(Wide(x));
    return std::sqrt(sum);
  }

  void expect_schur_form(Result& r) const {
    const auto t = view(r.t);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = j + 2; i < n_; ++i) ASSERT_EQ(t(i, j), T{0}) << i << ", " << j;
    }
    for (Index i = 0; i < n_; ++i) {
      if (i + 1 == n_ || t(i + 1, i) == T{0}) {
        ASSERT_EQ(r.values[i], std::complex<R>(t(i, i))) << i;
        continue;
      }
      ASSERT_FALSE(ComplexScalar<T>) << i;
      ASSERT_EQ(t(i, i), t(i + 1, i + 1)) << i;
      ASSERT_NE(std::real(t(i + 1, i)) < 0, std::real(t(i, i + 1)) < 0) << i;
      ASSERT_TRUE(i + 2 == n_ || t(i + 2, i + 1) == T{0}) << i;
      const R im = std::sqrt(std::abs(t(i + 1, i))) * std::sqrt(std::abs(t(i, i + 1)));
      ASSERT_EQ(r.values[i], std::complex<R>(std::real(t(i, i)), im)) << i;
      ASSERT_EQ(r.values[i + 1], std::conj(r.values[i])) << i;
      ++i;
    }
  }

  void check(int n, const Entry& entry, std::optional<Index> nb, Index margin = 0) {
    SCOPED_TRACE(concat("order ", n, ", block size ", nb.value_or(0)));
    const Range active{margin, n - margin};
    Entries h = hessenberg(n, entry, active);
    Result r = solve(h, active, nb, true, true);
    ASSERT_EQ(r.info, 0);
    expect_schur_form(r);

    const double tolerance = 10.0 * n * std::numeric_limits<R>::epsilon();
    Entries error(h.size());
    Lapack<T>::gemm(Op::none, Op::none, T{1}, view(h), view(r.z), T{0}, view(error));
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, view(r.z), view(r.t), T{1}, view(error));
    EXPECT_LE(norm(error), tolerance * norm(h));
    Lapack<T>::fill(Part::all, T{0}, T{1}, view(error));
    Lapack<T>::gemm(Op::adjoint, Op::none, T{-1}, view(r.z), view(r.z), T{1}, view(error));
    EXPECT_LE(norm(error), tolerance);

    EXPECT_EQ(solve(h, active, nb, false, false).values, r.values);
  }

  Index n_ = 0;
  std::mt19937_64 engine_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  ContextPool pool_{test_device()};
};

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Schur, Scalars);

TYPED_TEST(Schur, HardMatricesConverge) {
  for (const auto& [name, entry] : hard_kinds()) {
    SCOPED_TRACE(name);
    for (const int n : {1, 2, 3, 8}) this->check(n, entry, 1);
    this->check(is_quick_tier() ? 16 : 32, entry, 4);
  }
}

TYPED_TEST(Schur, LongChainsAndDefaultSizesWork) {
  TEPHRA_LONG_TEST();
  this->check(150, random_entry, std::nullopt, 1);
}

// Neighbouring blocks share a window of the CPU.
TYPED_TEST(Schur, ManySmallBlocksAreSolved) {
  const OrderingChecker checker;
  const auto entry = [](int i, int j, int /*n*/, Wide x) {
    return i / 2 <= j / 2 || j > 20 ? x : 0;
  };
  this->check(36, entry, 4);
  EXPECT_EQ(checker.races(), std::vector<std::string>{});
}

TYPED_TEST(Schur, TheQueuesAreOrderedAndZDoesNotChangeT) {
  const OrderingChecker checker;
  this->check(30, random_entry, 4, 3);
  const auto h = this->hessenberg(24, random_entry, {0, 24});
  EXPECT_EQ(this->solve(h, {0, 24}, 4, true, false).t, this->solve(h, {0, 24}, 4, true, true).t);
  EXPECT_EQ(checker.races(), std::vector<std::string>{});
}

// These can stall an iteration, or cost its vectors their orthogonality.
TYPED_TEST(Schur, EntriesWhoseProductsUnderflowDoNoHarm) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  const double smallest = std::sqrt(Limits::min()) / Limits::epsilon();
  const auto wild = [&](int i, int j, int /*n*/, Wide x) {
    return std::abs(i - j) == 1 ? x * std::pow(smallest, std::fmod(1e4 * x.imag(), 1)) : 0;
  };
  for (int trial = 0; trial < 300; ++trial) this->check(4 + trial % 9, wild, 4);
}

// The rows below a zero must get the same sweep as they would alone.
TYPED_TEST(Schur, ACollapsedBulgeStartsAfresh) {
  using T = TypeParam;
  constexpr int kOrder = 12;
  constexpr Range kLower{5, kOrder};
  auto h = this->hessenberg(kOrder, random_entry, {0, kOrder});
  this->view(h)(kLower.begin, kLower.begin - 1) = 0;
  const auto queue = test_device().create_queue(QueueRole::panel);
  const DeviceBuffer<T> window(test_device(), kOrder, kOrder);
  const DeviceBuffer<T> u(test_device(), kOrder, kOrder);
  const auto swept = [&](Range rows) {
    const Shifts<Real<T>> shifts{{{{1, 1, 1, -1}, {2, 0, -1, 0}}}, 2};
    auto result = h;
    queue->copy(this->view(h), window.view());
    BulgeChaseKernels<T>::on(*queue).chase(shifts, {{rows}, 1}, {{{0, 2, -1, kOrder + 2}}},
                                           window.view(), u.view());
    queue->copy(window.view(), this->view(result));
    queue->sync();
    return result;
  };
  auto whole = swept({0, kOrder});
  auto alone = swept(kLower);
  EXPECT_NE(alone, h);
  for (Index i = kLower.begin; i < kOrder; ++i) {
    EXPECT_LE(std::abs(this->view(whole)(i, i) - this->view(alone)(i, i)),
              1000 * std::numeric_limits<Real<T>>::epsilon());
  }
}

TYPED_TEST(Schur, ANanGivesAPositiveInfo) {
  auto h = this->hessenberg(20, random_entry, {0, 20});
  this->view(h)(3, 5) = std::numeric_limits<Real<TypeParam>>::quiet_NaN();
  EXPECT_GT(this->solve(h, {0, 20}, 4, true, true).info, 0);
}

}  // namespace
}  // namespace tephra::test
