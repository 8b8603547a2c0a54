#include "unit/factor/harness.hpp"

#include <magma_v2.h>

#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "lapack/lapack.hpp"
#include "support/qr_blocks.hpp"
#include "unit/api/fixture.hpp"
#include "unit/factor/frames.hpp"

namespace tephra::factor_test {
namespace {

using support::Magma;
using support::QrForm;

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
Index call_qr(QrForm form, DeviceView<T> a, Index offset, Result<T>& result) {
  if (form == QrForm::lapack) return Magma<T>::geqrf(form, a, result.tau, {});
  const Index k = std::min(a.rows(), a.cols());
  const Index nb = Magma<T>::geqrf_nb(a.rows(), a.cols());
  const Frame<T> dt(nb, 2 * k + round_up(a.cols(), 32), {.before = margin + offset});
  const Index info = on_device_copy(
      dt, [&](DeviceView<T> blocks) { return Magma<T>::geqrf(form, a, result.tau, blocks); });
  dt.expect_intact("dT");
  result.dt = Matrix<T>::copy_of(dt.inside().cols({0, 2 * k}));
  return info;
}

template <Scalar T>
Index call_on_device(const Routine& routine, const Frame<T>& frame, Index offset,
                     Result<T>& result) {
  return on_device_copy(frame, [&](DeviceView<T> a) {
    if (routine.family == Family::lu) {
      return Magma<T>::getrf(static_cast<support::LuForm>(routine.form), a, result.pivots);
    }
    if (routine.family == Family::cholesky) {
      return Magma<T>::potrf(static_cast<support::CholeskyForm>(routine.form), routine.uplo, a);
    }
    return call_qr(static_cast<QrForm>(routine.form), a, offset, result);
  });
}

template <Scalar T>
Index call_distributed(const Variant& variant, HostView<T> a, Index padding, Result<T>& result) {
  const Routine& routine = variant.routine;
  support::Distribution layout{.devices = variant.placement.devices, .padding = padding};
  if (routine.family == Family::lu) {
    layout.nb = Magma<T>::getrf_nb(a.rows(), a.cols());
    return on_distributed_copy(a, layout,
                               [&](auto& da) { return Magma<T>::getrf(da, result.pivots); });
  }
  if (routine.family == Family::cholesky) {
    layout.nb = Magma<T>::potrf_nb(a.rows());
    if (routine.uplo == Uplo::lower) layout.blocks = support::Blocks::rows;
    return on_distributed_copy(a, layout,
                               [&](auto& da) { return Magma<T>::potrf(routine.uplo, da); });
  }
  layout.nb = Magma<T>::geqrf_nb(a.rows(), a.cols());
  return on_distributed_copy(a, layout, [&](auto& da) { return Magma<T>::geqrf(da, result.tau); });
}

template <Scalar T>
Index call_on_host(const Variant& variant, HostView<T> a, Result<T>& result) {
  const Routine& routine = variant.routine;
  const support::HostCall how{static_cast<support::HostForm>(routine.form),
                              variant.placement.devices};
  if (routine.family == Family::lu) return Magma<T>::getrf(how, a, result.pivots);
  if (routine.family == Family::cholesky) return Magma<T>::potrf(how, routine.uplo, a);
  return Magma<T>::geqrf(how, a, result.tau);
}

// Leaves a variable that already has the value alone, so that concurrent callers only read.
void set_variable(const char* name, const std::string& value) {
  const char* now = std::getenv(name);
  if (now == nullptr || value != now) setenv(name, value.c_str(), 1);
}

void apply_settings(const Variant& variant, Index nb, Index cap_bytes) {
  const Routine& routine = variant.routine;
  set_variable("MAGMA_PANEL", variant.panel);
  set_variable("MAGMA_NB", nb > 0 ? concat(nb) : "");
  set_variable("MAGMA_PEER", variant.placement.peer ? "auto" : "off");
  // A routine that takes ngpu must not follow the setting, so it gets a contrary one.
  const bool follows = routine.home == Home::host &&
                       static_cast<support::HostForm>(routine.form) != support::HostForm::m;
  const int devices = variant.placement.devices;
  set_variable("MAGMA_NUM_GPUS",
               concat(follows || routine.home == Home::device ? devices : devices % 2 + 1));
  open_library(routine.home == Home::device ? Devices::as_set : Devices::eight, cap_bytes);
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
  if (variant.routine == geqrf_gpu || variant.routine == geqrf3_gpu) {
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

std::vector<Variant> variants_of(std::initializer_list<Routine> routines,
                                 std::span<const Placement> placements) {
  const std::vector<Variant> all = variants_of(routines);
  std::vector<Variant> variants;
  for (std::size_t i = 0; i < all.size(); ++i) {
#ifdef __SANITIZE_ADDRESS__
    // Restarts and threads are slow here. A period of 5 mixes precisions, panels and placements.
    if (i % 5 >= 2) continue;
#endif
    const std::size_t turn = i / 8 + i % 8;
    variants.emplace_back(all[i]).placement = placements[turn % placements.size()];
  }
  return variants;
}

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  out << variant.precision << variant.routine.name;
  if (!is_native(variant.routine)) out << '_' << variant.panel << "_panel";
  return variant.routine.home == Home::device ? out : out << '_' << variant.placement;
}

std::string name_of(const ::testing::TestParamInfo<Variant>& info) { return concat(info.param); }

template <Scalar T>
Result<T> factor(const Variant& variant, HostView<const T> a, const Layout& layout) {
  const Routine& routine = variant.routine;
  apply_settings(variant, layout.nb, variant.placement.cap_bytes(a.rows(), a.cols(), sizeof(T)));
  const magma_device_t current = routine.home == Home::device ? 0 : current_of_several;
  magma_setdevice(current);

  const bool cholesky = routine.family == Family::cholesky;
  const Frame<T> frame(a.rows(), a.cols(),
                       {layout.padding, margin + layout.offset, margin, variant.placement.memory});
  Lapack<T>::copy(cholesky ? part_of(routine.uplo) : Part::all, a, frame.inside());
  const Index k = std::min(a.rows(), a.cols());
  Result<T> result;
  result.pivots.assign(routine.family == Family::lu && routine != getrf_nopiv ? k + 1 : 1,
                       sentinel);
  result.tau.assign(routine.family == Family::qr ? k + 1 : 1, T{sentinel});

  if (routine.home == Home::device) {
    result.info = call_on_device(routine, frame, layout.offset, result);
  } else if (routine.home == Home::distributed) {
    result.info = call_distributed(variant, frame.inside(), layout.padding, result);
  } else {
    result.info = call_on_host(variant, frame.inside(), result);
  }

  EXPECT_EQ(test::current_device(), current);
  frame.expect_intact("A");
  EXPECT_TRUE(!cholesky || other_triangle_intact<T>(routine.uplo, frame.inside()));
  EXPECT_EQ(result.pivots.back(), sentinel) << "ipiv was written past its end";
  EXPECT_TRUE(result.tau.back() == T{sentinel}) << "tau was written past its end";
  result.pivots.pop_back();
  result.tau.pop_back();
  result.factors = Matrix<T>::copy_of(frame.inside());
  return result;
}

template <Scalar T>
Result<T> factor_and_check(const Variant& variant, HostView<const T> a, const Layout& layout) {
  SCOPED_TRACE(concat(variant, ", ", a.rows(), " x ", a.cols(), ", MAGMA_NB ", layout.nb,
                      ", padding ", layout.padding, ", offset ", layout.offset));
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
