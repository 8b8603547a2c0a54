// Factorizations whose products are split into halves, beside those in plain arithmetic.
#include <magma_v2.h>

#include <iostream>

#include "lapack/lapack.hpp"
#include "unit/hard_inputs/measures.hpp"

namespace tephra::hard_inputs {
namespace {

using Wide = std::complex<double>;

constexpr Index kOrder = 450;
constexpr Route kRoute{Form::device, "gpu", "128"};

// Entry (i, j) of an input, from a uniform one and from i and j as shares of the order.
struct Profile {
  const char* name;
  Wide (*entry)(Wide x, double i, double j);
};

double decades(double count) { return std::pow(10.0, count); }

const std::vector<Profile> kProfiles{
    {"signed", [](Wide x, double, double) { return x; }},
    {"positive",
     [](Wide x, double, double) { return Wide(std::abs(x.real()), std::abs(x.imag())); }},
    // Every term of every update then has the same sign, so truncation would add up.
    {"an M-matrix",
     [](Wide x, double i, double j) { return Wide(i == j ? 0.56 * kOrder : -std::abs(x.real())); }},
    {"graded rows", [](Wide x, double i, double) { return x * decades(15 - 30 * i); }},
    {"graded columns", [](Wide x, double, double j) { return x * decades(30 * j - 15); }},
    {"scattered scales",
     [](Wide x, double i, double j) {
       return x * decades(7 * (std::sin(999 * i) + std::sin(999 * j)));
     }},
    {"slow decay", [](Wide x, double i, double j) { return x * decades(-20 * std::abs(i - j)); }},
    {"decay to subnormals",
     [](Wide x, double i, double j) { return x * decades(-150 * std::abs(i - j)); }},
    {"near underflow", [](Wide x, double, double) { return x * 1e-37; }},
    {"near overflow", [](Wide x, double, double) { return x * 1e33; }},
};

template <class To, class From, class Function>
Matrix<To> mapped(HostView<From> a, Function function) {
  Matrix<To> result(a.rows(), a.cols());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) result(i, j) = function(Wide(a(i, j)), i, j);
  }
  return result;
}

// A definite one is scaled alike on both sides, so it takes the mean of the two profiles.
template <Scalar T>
Matrix<T> input(const Profile& profile, bool definite) {
  const auto uniform = support::generate<T>({}, kOrder, kOrder);
  return mapped<T, T>(uniform, [&](Wide x, Index i, Index j) {
    const double row = static_cast<double>(i) / kOrder;
    const double col = static_cast<double>(j) / kOrder;
    if (definite && i == j) x = kOrder;
    x = profile.entry(x, row, col);
    if (definite)
      x *= std::sqrt(profile.entry(1, col, row).real() / profile.entry(1, row, col).real());
    if constexpr (ComplexScalar<T>) {
      return T(x);
    } else {
      return static_cast<T>(x.real());
    }
  });
}

template <Scalar T>
Matrix<Wide> widened(HostView<T> a, Part part = Part::all) {
  return mapped<Wide, T>(a, [&](Wide x, Index i, Index j) {
    return part == Part::all || (part == Part::lower ? i >= j : i <= j) ? x : 0;
  });
}

Matrix<Wide> times(HostView<Wide> x, HostView<Wide> y) {
  Matrix<Wide> product(kOrder, kOrder);
  Lapack<Wide>::gemm(Op::none, Op::none, 1, x, y, 0, product);
  return product;
}

Matrix<Wide> moduli(HostView<Wide> a) {
  return mapped<Wide, Wide>(a, [](Wide x, Index, Index) { return std::abs(x); });
}

// In units of eps times each entry's bound, or of the least number where sums underflow.
struct Errors {
  double largest = 0;
  double rms = 0;

  Errors(HostView<Wide> a, HostView<Wide> product, HostView<Wide> bound, Part part) {
    for (Index j = 0; j < kOrder; ++j) {
      for (Index i = part == Part::lower ? j : 0; i < kOrder; ++i) {
        const double scale = bound(i, j).real() + std::numeric_limits<float>::min();
        const double error = std::abs(a(i, j) - product(i, j)) / scale / epsilon<float>;
        largest = worst(largest, error);
        rms = std::hypot(rms, error / kOrder);
      }
    }
  }
};

template <Scalar T>
struct Factorization {
  bool definite;
  Result<T> (*factor)(HostView<const T> a);
  Errors (*errors)(HostView<T> a, const Result<T>& factors);
};

// |PA - LU| against |L||U|.
template <Scalar T>
constexpr Factorization<T> kLu{
    false,
    [](HostView<const T> a) {
      return Calls<T>::gesv(kRoute, a, a.cols({0, 1}));
    },
    [](HostView<T> a, const Result<T>& lu) {
      const auto swapped = widened(a);
      Lapack<Wide>::swap_rows({lu.pivots.data(), kOrder, 1, kOrder}, 1, 0, swapped);
      const auto l = widened<T>(lu.a, Part::lower);
      const auto u = widened<T>(lu.a, Part::upper);
      for (Index i = 0; i < kOrder; ++i) l(i, i) = 1;
      return Errors(swapped, times(l, u), times(moduli(l), moduli(u)), Part::all);
    }};

// |A - LL'| against |L||L'|.
template <Scalar T>
constexpr Factorization<T> kCholesky{
    true, [](HostView<const T> a) { return Calls<T>::potrf(kRoute, Uplo::lower, a); },
    [](HostView<T> a, const Result<T>& factor) {
      const auto l = widened<T>(factor.a, Part::lower);
      const auto u = support::adjoint_of<Wide>(l);
      return Errors(widened(a), times(l, u), times(moduli(l), moduli(u)), Part::lower);
    }};

// |A - QR| against the largest entry of A's column, or of its rows from this one on if that is
// less.
template <Scalar T>
constexpr Factorization<T> kQr{
    false, [](HostView<const T> a) { return Calls<T>::geqrf(kRoute, a); },
    [](HostView<T> a, const Result<T>& qr) {
      const Result<Wide> wide{0, widened<T>(qr.a), {}, widened<T>(qr.tau), {}};
      const auto product = Reference<Wide>::r_of(wide);
      Reference<Wide>::apply_q(wide, product);
      std::vector<double> below(kOrder + 1);
      std::vector<double> in_column(kOrder);
      for (Index i = kOrder - 1; i >= 0; --i) {
        below[i] = std::max(below[i + 1], largest<T>(a.rows({i, i + 1})));
        in_column[i] = largest<T>(a.cols({i, i + 1}));
      }
      const auto bound = mapped<Wide, T>(
          a, [&](Wide, Index i, Index j) { return std::min(below[i], in_column[j]); });
      return Errors(widened(a), product, bound, Part::all);
    }};

template <class T>
class SplitProducts : public testing::Test {
 protected:
  void SetUp() override {
    if (magma_getdevice_arch() != 900) GTEST_SKIP() << "needs a Hopper card";
  }

  static std::vector<Result<T>> factor_all(const char* kernels, const Factorization<T>& method,
                                           const std::vector<Matrix<T>>& inputs) {
    const RestartWith restart("MAGMA_KERNELS", kernels);
    std::vector<Result<T>> results;
    results.reserve(inputs.size());
    for (const Matrix<T>& a : inputs) results.push_back(method.factor(a));
    return results;
  }

  static void expect_as_plain(const Factorization<T>& method) {
    std::vector<Matrix<T>> inputs;
    inputs.reserve(kProfiles.size());
    for (const Profile& profile : kProfiles) inputs.push_back(input<T>(profile, method.definite));
    for (const float special : {INFINITY, NAN}) {
      inputs.push_back(input<T>(kProfiles[0], method.definite));
      inputs.back()(400, method.definite ? 70 : 300) = special;
    }
    inputs.push_back(Matrix<T>::copy_of(inputs[0]));
    const auto plain = factor_all("plain", method, inputs);
    const auto split = factor_all("split", method, inputs);

    EXPECT_FALSE(support::identical<T>(split[0].a, plain[0].a)) << "no product was split";
    EXPECT_TRUE(support::identical<T>(split[0].a, split.back().a)) << "the bits do not repeat";
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      SCOPED_TRACE(i < kProfiles.size() ? kProfiles[i].name : "not finite");
      EXPECT_EQ(split[i].info, plain[i].info);
      EXPECT_EQ(count_non_finite<T>(split[i].a), count_non_finite<T>(plain[i].a));
      if (i >= kProfiles.size()) continue;
      const Errors ours = method.errors(inputs[i], split[i]);
      const Errors usual = method.errors(inputs[i], plain[i]);
      EXPECT_LE(ours.largest, 2 * usual.largest);
      EXPECT_LE(ours.rms, 2 * usual.rms);
      std::cout << kProfiles[i].name << ": " << ours.largest << " against " << usual.largest
                << '\n';
    }
  }
};

using Singles = testing::Types<float, std::complex<float>>;
TYPED_TEST_SUITE(SplitProducts, Singles, PrecisionNames);

TYPED_TEST(SplitProducts, LuIsAsAccurateAsPlain) { this->expect_as_plain(kLu<TypeParam>); }
TYPED_TEST(SplitProducts, QrIsAsAccurateAsPlain) { this->expect_as_plain(kQr<TypeParam>); }
TYPED_TEST(SplitProducts, CholeskyIsAsAccurateAsPlain) {
  this->expect_as_plain(kCholesky<TypeParam>);
}

}  // namespace
}  // namespace tephra::hard_inputs
