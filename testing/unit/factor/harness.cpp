#include "unit/factor/harness.hpp"

#include <magma_v2.h>

#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "lapack/lapack.hpp"
#include "support/qr_blocks.hpp"
#include "support/routines.hpp"

namespace tephra::factor_test {
namespace {

using support::Magma;
using support::QrForm;

// Finite, because arithmetic on a NaN can leave its bits as they were.
constexpr int sentinel = -7777;

class Library : public ::testing::Environment {
  void SetUp() override { ASSERT_EQ(magma_init(), MAGMA_SUCCESS); }
  void TearDown() override { EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS); }
};
const auto* const library = ::testing::AddGlobalTestEnvironment(new Library);

// A device matrix with sentinels before it, between its columns and after it.
template <Scalar T>
class Framed {
 public:
  Framed(Index rows, Index cols, const Layout& layout)
      : first_(margin + layout.offset),
        ld_(std::max<Index>(rows + layout.padding, 1)),
        host_(first_ + ld_ * cols + margin, 1),
        device_(host_.rows(), 1),
        inside_(&host_(first_), rows, cols, ld_) {
    std::fill_n(host_.data(), host_.rows(), T{sentinel});
  }

  HostView<T> inside() const { return inside_; }

  DeviceView<T> upload() const {
    Magma<T>::upload(host_, device_);
    return {device_.data() + first_, inside_.rows(), inside_.cols(), ld_};
  }

  void download(const char* name) const {
    Magma<T>::download(device_, host_);
    Index written = 0;
    Index from = 0;
    for (Index j = 0; j <= inside_.cols(); ++j) {
      const Index to = j < inside_.cols() ? first_ + j * ld_ : host_.rows();
      for (Index i = from; i < to; ++i) written += host_(i) != T{sentinel};
      from = to + inside_.rows();
    }
    EXPECT_EQ(written, 0) << "entries outside " << name << " were written";
  }

 private:
  static constexpr Index margin = 1024;
  Index first_;
  Index ld_;
  Matrix<T> host_;
  support::DeviceMatrix<T> device_;
  HostView<T> inside_;
};

template <Scalar T>
bool other_triangle_intact(Uplo uplo, HostView<const T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      if ((uplo == Uplo::lower ? a(i, j) : a(j, i)) != T{sentinel}) return false;
    }
  }
  return true;
}

template <Scalar T>
void call_qr(QrForm form, DeviceView<T> a, Index offset, Result<T>& result) {
  const Index k = std::min(a.rows(), a.cols());
  result.tau.assign(k + 1, T{sentinel});
  if (form == QrForm::lapack) {
    result.info = Magma<T>::geqrf(form, a, result.tau, {});
  } else {
    const Index nb = Magma<T>::geqrf_nb(a.rows(), a.cols());
    const Framed<T> dt(nb, 2 * k + round_up(a.cols(), 32), {.offset = offset});
    result.info = Magma<T>::geqrf(form, a, result.tau, dt.upload());
    dt.download("dT");
    result.dt = Matrix<T>::copy_of(dt.inside().cols({0, 2 * k}));
  }
  EXPECT_TRUE(result.tau.back() == T{sentinel}) << "tau was written past its end";
  result.tau.pop_back();
}

template <Scalar T>
void call_lu(support::LuForm form, DeviceView<T> a, Result<T>& result) {
  const Index count = form == support::LuForm::nopiv ? 0 : std::min(a.rows(), a.cols());
  result.pivots.assign(count + 1, sentinel);
  result.info = Magma<T>::getrf(form, a, result.pivots);
  EXPECT_EQ(result.pivots.back(), sentinel) << "ipiv was written past its end";
  result.pivots.pop_back();
}

bool is_native(const Routine& routine) {
  return routine == getrf_native || routine == potrf_native_lower || routine == potrf_native_upper;
}

void expect_passes(const char* name, double ratio, double limit = support::ratio_limit) {
  EXPECT_LT(ratio, limit) << name;
}

template <Scalar T>
void check_lu(HostView<const T> a, const Result<T>& result, support::Method method) {
  expect_passes("|PA - LU|", support::lu_ratio<T>(a, result.factors, result.pivots, method));
  Index first_zero = 0;
  for (Index j = std::min(a.rows(), a.cols()); j > 0; --j) {
    if (result.factors(j - 1, j - 1) == T{}) first_zero = j;
  }
  EXPECT_EQ(result.info, first_zero);

  // Pivots are chosen by |re| + |im|, so a complex multiplier can reach sqrt(2).
  double largest = 0;
  for (Index j = 0; j < std::ssize(result.pivots); ++j) {
    for (Index i = j + 1; i < a.rows(); ++i) {
      const T entry = result.factors(i, j);
      largest = support::worst(largest, std::real(entry * conjugate(entry)));
    }
  }
  expect_passes("largest |L|^2", largest, ComplexScalar<T> ? 2.001 : 1.001);
}

template <Scalar T>
void check_qr(const Variant& variant, HostView<const T> a, const Layout& layout, Result<T>& result,
              support::Method method) {
  EXPECT_EQ(result.info, 0);
  // LAPACK's bound grows with m, and would pass anything in single precision on the tallest.
  const double limit = support::ratio_limit * std::min(1.0, 4096.0 / std::max<Index>(a.rows(), 1));
  if (variant.routine == geqrf3_gpu) {
    EXPECT_TRUE(support::restore_r_blocks<T>(result.dt, result.factors));
  } else if (variant.routine == geqrf_gpu) {
    const auto plain = factor<T>({variant.precision, geqrf3_gpu, variant.panel}, a, layout);
    EXPECT_TRUE(support::restore_r_blocks<T>(plain.dt, result.factors));
    expect_passes("inv(R)", support::inverse_blocks_ratio<T>(result.dt, result.factors));
  }
  if (variant.routine != geqrf2_gpu) {
    expect_passes("T", support::t_blocks_ratio<T>(result.dt, result.factors, result.tau), limit);
  }
  const auto ratios = support::qr_ratios<T>(a, result.factors, result.tau, method);
  expect_passes("|R - Q'A|", ratios.factorization, limit);
  expect_passes("|I - Q'Q|", ratios.orthogonality, limit);
}

}  // namespace

std::vector<Variant> variants_of(std::initializer_list<Routine> routines) {
  std::vector<Variant> variants;
  for (const Routine& routine : routines) {
    for (const char precision : {'s', 'd', 'c', 'z'}) {
      // A _native routine must not follow the setting, so it gets the contrary one.
      variants.push_back({precision, routine, "cpu"});
      if (!is_native(routine)) variants.push_back({precision, routine, "gpu"});
    }
  }
  return variants;
}

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  out << variant.precision << variant.routine.name;
  return is_native(variant.routine) ? out : out << '_' << variant.panel << "_panel";
}

std::string name_of(const ::testing::TestParamInfo<Variant>& info) { return concat(info.param); }

template <Scalar T>
Result<T> factor(const Variant& variant, HostView<const T> a, const Layout& layout) {
  setenv("MAGMA_PANEL", variant.panel, 1);
  unsetenv("MAGMA_NB");
  if (layout.nb > 0) setenv("MAGMA_NB", concat(layout.nb).c_str(), 1);

  const Routine& routine = variant.routine;
  const bool cholesky = routine.family == Family::cholesky;
  const Framed<T> framed(a.rows(), a.cols(), layout);
  Lapack<T>::copy(cholesky ? part_of(routine.uplo) : Part::all, a, framed.inside());
  const DeviceView<T> on_device = framed.upload();
  Result<T> result;
  if (cholesky) {
    const auto form = static_cast<support::CholeskyForm>(routine.form);
    result.info = Magma<T>::potrf(form, routine.uplo, on_device);
  } else if (routine.family == Family::lu) {
    call_lu(static_cast<support::LuForm>(routine.form), on_device, result);
  } else {
    call_qr(static_cast<QrForm>(routine.form), on_device, layout.offset, result);
  }
  framed.download("A");
  EXPECT_TRUE(!cholesky || other_triangle_intact<T>(routine.uplo, framed.inside()));
  result.factors = Matrix<T>::copy_of(framed.inside());
  return result;
}

template <Scalar T>
Result<T> factor_and_check(const Variant& variant, HostView<const T> a, const Layout& layout) {
  SCOPED_TRACE(concat(a.rows(), " x ", a.cols(), ", MAGMA_NB ", layout.nb, ", padding ",
                      layout.padding, ", offset ", layout.offset));
  auto result = factor<T>(variant, a, layout);
  // The full check of a larger matrix would cost several times its factorization.
  const auto method =
      std::max(a.rows(), a.cols()) <= 130 ? support::Method::full : support::Method::sampled;
  if (variant.routine.family == Family::lu) {
    check_lu(a, result, method);
  } else if (variant.routine.family == Family::qr) {
    check_qr(variant, a, layout, result, method);
  } else {
    EXPECT_EQ(result.info, 0);
    expect_passes("|A - LL'|",
                  support::cholesky_ratio<T>(variant.routine.uplo, a, result.factors, method));
  }
  return result;
}

void check_generated(const Variant& variant, Index rows, Index cols, const Layout& layout,
                     support::Recipe recipe) {
  with_scalar(variant, [&]<class T>(T) {
    if (variant.routine.family == Family::cholesky) cols = rows;
    if (variant.routine.family == Family::cholesky || variant.routine == getrf_nopiv) {
      // Without pivots, only a matrix that is safely definite or dominant has stable factors.
      recipe.positive_definite = rows == cols;
      if (rows != cols || recipe.kind == Kind::rank_deficient) recipe.kind = Kind::dominant;
      if (recipe.kind == Kind::conditioned) {
        recipe.condition = std::min(recipe.condition, 1e-2 / support::epsilon<T>);
      }
    }
    SCOPED_TRACE(
        concat(support::name_of(recipe.kind), ", seed ", recipe.seed, ", cond ", recipe.condition));
    factor_and_check<T>(variant, support::generate<T>(recipe, rows, cols), layout);
  });
}

template <Scalar T>
bool same_bits(HostView<const T> x, HostView<const T> y) {
  bool same = x.rows() == y.rows() && x.cols() == y.cols();
  for (Index j = 0; same && j < x.cols(); ++j) {
    same = std::memcmp(&x(0, j), &y(0, j), sizeof(T) * x.rows()) == 0;
  }
  return same;
}

#define TEPHRA_INSTANTIATE(T)                                                               \
  template Result<T> factor<T>(const Variant&, HostView<const T>, const Layout&);           \
  template Result<T> factor_and_check<T>(const Variant&, HostView<const T>, const Layout&); \
  template bool same_bits<T>(HostView<const T>, HostView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::factor_test
