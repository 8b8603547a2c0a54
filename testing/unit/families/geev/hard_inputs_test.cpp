// geev, gees and gehrd on hard matrices, with the ratios of LAPACK's own tests.
#include <bit>
#include <complex>
#include <limits>
#include <random>

#include "core/scalar.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

using Wide = std::complex<double>;
using Entries = std::vector<Wide>;

struct Place {
  int i;
  int j;
  int n;
  int reach;  // the exponent of overflow

  double power(double share) const { return std::ldexp(1.0, static_cast<int>(share * reach)); }
};

// An entry of a hard matrix, from that of a random one.
struct Hard {
  const char* name;
  Wide (*entry)(Wide random, Place at);
};

void PrintTo(const Hard& hard, std::ostream* out) { *out << hard.name; }

constexpr std::array kHard{
    Hard{"random", [](Wide x, Place) { return x; }},
    Hard{"zero", [](Wide, Place) -> Wide { return 0; }},
    Hard{"ones", [](Wide, Place) -> Wide { return 1; }},
    Hard{"jordan", [](Wide, Place at) -> Wide { return at.i == at.j || at.i == at.j + 1; }},
    Hard{"nilpotent", [](Wide x, Place at) { return at.i < at.j ? x : 0; }},
    Hard{"repeated_pair",
         [](Wide x, Place at) -> Wide {
           if (at.i / 2 == at.j / 2) return at.i - at.j;
           return at.i < at.j ? x : 0;
         }},
    Hard{"companion", [](Wide x, Place at) -> Wide { return at.i == 0 ? x : at.i == at.j + 1; }},
    Hard{"cyclic", [](Wide, Place at) -> Wide { return at.i == (at.j + 1) % at.n; }},
    Hard{"joined_swaps",
         [](Wide, Place at) -> Wide {
           if (at.i == (at.j ^ 1)) return 1;
           return at.j % 2 == 1 && at.i == (at.j + 1) % at.n ? 1e-3 : 0;
         }},
    Hard{"hadamard",
         [](Wide, Place at) -> Wide {
           return 1 - 2 * (std::popcount(static_cast<unsigned>(at.i & at.j)) % 2);
         }},
    Hard{"reducible",
         [](Wide x, Place at) {
           const auto level = [](int k) { return k % 5 == 0 ? -1 - k : (k % 5 == 1 ? k : 0); };
           return level(at.i) <= level(at.j) ? x : 0;
         }},
    Hard{"unbalanced", [](Wide x, Place at) { return x * at.power(0.2 * (at.i - at.j) / at.n); }},
    Hard{"graded", [](Wide x, Place at) { return x * at.power(-0.2 * (at.i + at.j) / at.n); }},
    Hard{"huge", [](Wide x, Place at) { return x * at.power(0.94); }},
    Hard{"tiny", [](Wide x, Place at) { return x * at.power(-0.9); }},
};

template <Scalar T>
class Square {
 public:
  using R = Real<T>;
  using C = decltype(by_scalar<T>(float{}, double{}, magmaFloatComplex{}, magmaDoubleComplex{}));
  using Array = std::vector<T>;

  struct Result {
    magma_int_t info;
    Entries values;
    Array a;
    Array left;
    Array right;
  };

  Square(const Hard& hard, int n) : n_(n), a_(at(0, n)) {
    std::mt19937 engine(n);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (int k = 0; k < n * n; ++k) {
      const Wide x = hard.entry({uniform(engine), uniform(engine)},
                                {k % n, k / n, n, std::numeric_limits<R>::max_exponent});
      if constexpr (ComplexScalar<T>) {
        a_[k] = T(x);
      } else {
        a_[k] = static_cast<T>(x.real());
      }
      size_ += std::abs(Wide(a_[k])) / n;
    }
  }

  Result geev(magma_vec_t jobvl, magma_vec_t jobvr) const {
    return solve([&](Result& r, auto*... w) {
      const auto call = [&](auto... rwork) {
        by_scalar<T>(magma_sgeev, magma_dgeev, magma_cgeev, magma_zgeev)(
            jobvl, jobvr, n_, data(r.a), n_, w..., data(r.left), n_, data(r.right), n_, nullptr, 1,
            rwork..., &r.info);
      };
      if constexpr (ComplexScalar<T>) {
        call(nullptr);
      } else {
        call();
      }
    });
  }

  void check_eigenvectors() const {
    const Result both = geev(MagmaVec, MagmaVec);
    ASSERT_EQ(both.info, 0);
    check_vectors(both.values, both.left, true);
    check_vectors(both.values, both.right, false);
  }

  void check_that_jobs_agree() const {
    const Result both = geev(MagmaVec, MagmaVec);
    EXPECT_EQ(geev(MagmaNoVec, MagmaNoVec).values, both.values);
    EXPECT_EQ(geev(MagmaVec, MagmaNoVec).left, both.left);
    EXPECT_EQ(geev(MagmaNoVec, MagmaVec).right, both.right);
  }

  void check_schur_form() const {
    const Result found = solve([&](Result& r, auto*... w) {
      by_scalar<T>(magma_sgees, magma_dgees, magma_cgees, magma_zgees)(
          MagmaVec, n_, data(r.a), n_, w..., data(r.right), n_, &r.info);
    });
    ASSERT_EQ(found.info, 0);
    for (int j = 0; j < n_; ++j) {
      EXPECT_EQ(std::real(found.a[at(j, j)]), found.values[j].real());
      const int below = j + (!ComplexScalar<T> && found.values[j].imag() > 0 ? 2 : 1);
      for (int i = below; i < n_; ++i) ASSERT_EQ(found.a[at(i, j)], T{0});
    }
    check_similarity(a_, found.right, found.a);
  }

  void check_hessenberg_form(int ilo, int ihi) const {
    Array a = a_;
    for (int j = 0; j < n_; ++j) {
      for (int i = j + 1; i < n_; ++i) a[at(i, j)] *= static_cast<R>(j + 1 >= ilo && i < ihi);
    }
    Array h = a;
    Array tau(n_);
    magma_int_t info = 0;
    ASSERT_EQ(0, by_scalar<T>(magma_sgehrd, magma_dgehrd, magma_cgehrd, magma_zgehrd)(
                     n_, ilo, ihi, data(h), n_, data(tau), nullptr, 1, nullptr, &info));
    Array q = h;
    ASSERT_EQ(0, by_scalar<T>(magma_sorghr, magma_dorghr, magma_cunghr, magma_zunghr)(
                     n_, ilo, ihi, data(q), n_, data(tau), nullptr, 0, &info));
    for (int j = 0; j < n_; ++j) {
      for (int i = j + 2; i < n_; ++i) h[at(i, j)] = 0;
    }
    check_similarity(a, q, h);
  }

 private:
  static constexpr double kBound = 20 * std::numeric_limits<R>::epsilon();

  static C* data(Array& a) { return reinterpret_cast<C*>(a.data()); }
  std::size_t at(Index i, Index j) const { return i + j * n_; }

  template <class Call>
  Result solve(Call call) const {
    Result result{0, Entries(n_), a_, Array(a_.size()), Array(a_.size())};
    Array w(n_);
    Array wi(n_);
    if constexpr (ComplexScalar<T>) {
      call(result, data(w));
    } else {
      call(result, data(w), data(wi));
    }
    for (int i = 0; i < n_; ++i) result.values[i] = Wide(w[i]) + Wide(0, 1) * Wide(wi[i]);
    return result;
  }

  void check_vectors(const Entries& values, const Array& vectors, bool left) const {
    for (int j = 0; j < n_; ++j) {
      const Wide value = values[j];
      const bool is_pair = !ComplexScalar<T> && value.imag() != 0;
      ASSERT_TRUE(!is_pair || (value.imag() > 0 && values.at(j + 1) == std::conj(value)));
      Entries x(&vectors[at(0, j)], &vectors[at(0, j)] + n_);
      for (int i = 0; is_pair && i < n_; ++i) x[i].imag(std::real(vectors[at(i, j + 1)]));
      double residual = 0;
      double squares = 0;
      std::array<double, 2> largest{};  // of the complex entries and of the real ones
      for (int i = 0; i < n_; ++i) {
        Wide sum = -(left ? std::conj(value) : value) * x[i];
        for (int k = 0; k < n_; ++k)
          sum += (left ? std::conj(Wide(a_[at(k, i)])) : Wide(a_[at(i, k)])) * x[k];
        residual += std::abs(sum) / n_;
        squares += std::norm(x[i]);
        double& peak = largest.at(x[i].imag() == 0);
        peak = std::max(peak, std::abs(x[i]));
      }
      ASSERT_LE(residual, kBound * size_) << "vector " << j << (left ? " on the left" : "");
      ASSERT_NEAR(std::sqrt(squares), 1, kBound);
      ASSERT_GE(largest[1], largest[0] * (1 - kBound / 10));
      if (is_pair) ++j;
    }
  }

  // A Q = Q B, and Q is unitary.
  void check_similarity(const Array& a, const Array& q, const Array& b) const {
    for (int j = 0; j < n_; ++j) {
      double residual = 0;
      double departure = 0;
      for (int i = 0; i < n_; ++i) {
        Wide difference = 0;
        Wide product = i == j ? -1 : 0;
        for (int k = 0; k < n_; ++k) {
          difference +=
              Wide(a[at(i, k)]) * Wide(q[at(k, j)]) - Wide(q[at(i, k)]) * Wide(b[at(k, j)]);
          product += std::conj(Wide(q[at(k, i)])) * Wide(q[at(k, j)]);
        }
        residual += std::abs(difference) / n_;
        departure += std::abs(product) / n_;
      }
      ASSERT_LE(residual, kBound * size_) << "column " << j;
      ASSERT_LE(departure, kBound) << "column " << j;
    }
  }

  int n_;
  Array a_;
  double size_ = 0;  // the mean norm of a column
};

template <Scalar T>
void check_all(const Hard& hard, int n) {
  SCOPED_TRACE(testing::Message() << precision_letter<T> << ", order " << n);
  const Square<T> square(hard, n);
  square.check_eigenvectors();
  square.check_schur_form();
  square.check_hessenberg_form(1, n);
}

class GeevOn : public testing::TestWithParam<Hard> {};

TEST_P(GeevOn, TheDevice) {
  const Setting block_size("MAGMA_NB", "4");
  const Initialized library;
  check_all<float>(GetParam(), 8);
  check_all<std::complex<double>>(GetParam(), 11);
  Square<double>(GetParam(), 12).check_that_jobs_agree();
}

// These have several panels, and several steps of the substitution.
TEST_P(GeevOn, TheDeviceInBlocks) {
  TEPHRA_LONG_TEST();
  const Setting block_size("MAGMA_NB", "32");
  const Initialized library;
  check_all<double>(GetParam(), 38);
  Square<std::complex<float>>(GetParam(), 35).check_eigenvectors();
}

TEST_P(GeevOn, TheCpu) {
  const Initialized library;
  check_all<float>(GetParam(), 9);
  check_all<std::complex<double>>(GetParam(), 6);
}

INSTANTIATE_TEST_SUITE_P(Hard, GeevOn, testing::ValuesIn(kHard), testing::PrintToStringParamName());

TEST(Geev, GivesTheSameBitsForEveryJob) {
  TEPHRA_LONG_TEST();
  const Initialized library;
  const Square<double> square(kHard[0], 133);
  square.check_eigenvectors();
  square.check_that_jobs_agree();
}

TEST(Geev, TakesTheSmallestOrders) {
  const Setting block_size("MAGMA_NB", "4");
  const Initialized library;
  for (const int n : {1, 2, 3}) {
    check_all<double>(kHard[0], n);
    check_all<std::complex<float>>(kHard[0], n);
  }
}

// Without balancing, the large entries would hide these eigenvalues, which are the roots of 1.
TEST(Geev, BalancesTheMatrix) {
  const Setting block_size("MAGMA_NB", "4");
  const Initialized library;
  const Hard cycle{"cycle", [](Wide, Place at) -> Wide {
                     return at.i == (at.j + 1) % at.n ? std::ldexp(1.0, 30 * (at.i - at.j)) : 0;
                   }};
  for (const Wide value : Square<double>(cycle, 7).geev(MagmaNoVec, MagmaNoVec).values)
    EXPECT_LT(std::abs(std::pow(value, 7) - 1.0), 1e-12);
}

// Unbounded balancing would make one entry 2^800, and then a left vector wrong.
TEST(Geev, KeepsBalancedEntriesFromOverflow) {
  const Setting block_size("MAGMA_NB", "4");
  const Initialized library;
  static const std::vector<std::tuple<int, int, double>> entries{
      {0, 4, -1.7861591505071434e+222}, {0, 6, -1.5188174515556707e-73},
      {0, 7, 3.5308396558859803e+86},   {0, 8, 8.470571462962992e-205},
      {1, 2, 9.383050425744978e-78},    {1, 4, -8.89292711040476e-10},
      {1, 6, -5.81521742463492e-147},   {1, 7, -3.1706130668231314e-147},
      {3, 4, 2.1859047970575197e-223},  {3, 5, 1.7804359307845278e-169},
      {4, 2, -2.1778327063036867e+272}, {4, 6, 7.197344862485683e+20},
      {5, 2, -8.652191365253376e+161},  {5, 6, 2.5326537463964027e-150},
      {6, 0, 3.552130843553089e+100},   {7, 0, 2.1487651093334112e+240},
      {7, 4, -8.426106416316144e-72},   {7, 5, 4.628740348765217e+146},
      {8, 4, 5.972133568345545e-11},    {8, 8, 7.568105492740814e+50}};
  const auto entry = [](Wide, Place at) -> Wide {
    for (const auto& [i, j, value] : entries) {
      if (i == at.i && j == at.j) return value;
    }
    return 0;
  };
  Square<double>({"scattered", entry}, 9).check_eigenvectors();
}

// Products of these entries underflow.
TEST(Gees, KeepsSmallComplexSchurVectorsOrthogonal) {
  const Initialized library;
  const Hard spread{"spread", [](Wide x, Place at) {
                      return std::abs(at.i - at.j) == 1 ? x * at.power(0.45 * x.imag()) : 0;
                    }};
  for (int n = 4; n <= 24; ++n) Square<std::complex<double>>(spread, n).check_schur_form();
}

TEST(Geev, RefusesWhatIsNotFinite) {
  for (const Hard& hard :
       {Hard{"nan", [](Wide x, Place at) { return at.i == 3 && at.j == 1 ? std::nan("") : x; }},
        Hard{"inf", [](Wide x, Place at) { return at.i == 0 && at.j == 4 ? -HUGE_VAL : x; }}}) {
    for (const int n : {5, 80}) {
      const Initialized library;
      const auto result = Square<double>(hard, n).geev(MagmaVec, MagmaVec);
      EXPECT_EQ(result.info, MAGMA_ERR_NAN);
      EXPECT_EQ(result.values, Entries(n));
      EXPECT_EQ(result.right, std::vector<double>(result.right.size()));
    }
  }
}

TEST(Gehrd, ReducesOnlyTheActiveRange) {
  const Setting block_size("MAGMA_NB", "4");
  const Initialized library;
  for (const auto& [ilo, ihi] : {std::pair{3, 12}, {1, 6}, {5, 14}, {7, 7}, {14, 14}}) {
    Square<std::complex<double>>(kHard[0], 14).check_hessenberg_form(ilo, ihi);
    Square<float>(kHard.back(), 14).check_hessenberg_form(ilo, ihi);
  }
}

}  // namespace
}  // namespace tephra::test
