// Runs any factorization through the public interface, inside a frame of sentinels, and checks it.
#pragma once

#include <gtest/gtest.h>

#include <span>
#include <string>
#include <vector>

#include "support/check.hpp"
#include "support/generate.hpp"
#include "support/routines.hpp"
#include "unit/factor/placement.hpp"

namespace tephra::factor_test {

using support::Kind;
using support::Matrix;

enum class Family { lu, cholesky, qr };

// Where a routine takes its matrix.
enum class Home { device, distributed, host };

struct Routine {
  const char* name;
  Family family;
  int form;  // a support::LuForm, CholeskyForm or QrForm; for a host matrix, a HostForm
  Uplo uplo = Uplo::lower;
  Home home = Home::device;
};

inline constexpr Routine getrf_gpu{"getrf_gpu", Family::lu, 0};
inline constexpr Routine getrf_native{"getrf_native", Family::lu, 2};
inline constexpr Routine getrf_nopiv{"getrf_nopiv_gpu", Family::lu, 1};
inline constexpr Routine potrf_lower{"potrf_gpu_lower", Family::cholesky, 0, Uplo::lower};
inline constexpr Routine potrf_upper{"potrf_gpu_upper", Family::cholesky, 0, Uplo::upper};
inline constexpr Routine potrf_native_lower{"potrf_native_lower", Family::cholesky, 1, Uplo::lower};
inline constexpr Routine potrf_native_upper{"potrf_native_upper", Family::cholesky, 1, Uplo::upper};
inline constexpr Routine geqrf_gpu{"geqrf_gpu", Family::qr, 0};
inline constexpr Routine geqrf2_gpu{"geqrf2_gpu", Family::qr, 1};
inline constexpr Routine geqrf3_gpu{"geqrf3_gpu", Family::qr, 2};

inline constexpr Routine getrf_mgpu{"getrf_mgpu", Family::lu, 0, Uplo::lower, Home::distributed};
inline constexpr Routine potrf_mgpu_lower{"potrf_mgpu_lower", Family::cholesky, 0, Uplo::lower,
                                          Home::distributed};
inline constexpr Routine potrf_mgpu_upper{"potrf_mgpu_upper", Family::cholesky, 0, Uplo::upper,
                                          Home::distributed};
inline constexpr Routine geqrf2_mgpu{"geqrf2_mgpu", Family::qr, 1, Uplo::lower, Home::distributed};

inline constexpr Routine getrf_host{"getrf", Family::lu, 0, Uplo::lower, Home::host};
inline constexpr Routine getrf_m{"getrf_m", Family::lu, 1, Uplo::lower, Home::host};
inline constexpr Routine potrf_host_lower{"potrf_lower", Family::cholesky, 0, Uplo::lower,
                                          Home::host};
inline constexpr Routine potrf_host_upper{"potrf_upper", Family::cholesky, 0, Uplo::upper,
                                          Home::host};
inline constexpr Routine potrf_m_lower{"potrf_m_lower", Family::cholesky, 1, Uplo::lower,
                                       Home::host};
inline constexpr Routine potrf_m_upper{"potrf_m_upper", Family::cholesky, 1, Uplo::upper,
                                       Home::host};
inline constexpr Routine geqrf_host{"geqrf", Family::qr, 0, Uplo::lower, Home::host};
inline constexpr Routine geqrf_m{"geqrf_m", Family::qr, 1, Uplo::lower, Home::host};
inline constexpr Routine geqrf_ooc{"geqrf_ooc", Family::qr, 2, Uplo::lower, Home::host};

constexpr bool operator==(const Routine& x, const Routine& y) {
  return x.family == y.family && x.form == y.form && x.uplo == y.uplo && x.home == y.home;
}

// The parameter of a test.
struct Variant {
  char precision;
  Routine routine;
  const char* panel;  // MAGMA_PANEL
  Placement placement{};
};

// Each routine in every precision and with each panel kind. A _native routine has only one.
std::vector<Variant> variants_of(std::initializer_list<Routine> routines);
// The same, with each routine's eight variants dealt over the placements. Each routine starts one
// placement further on, so that together they meet many more combinations than they cost.
std::vector<Variant> variants_of(std::initializer_list<Routine> routines,
                                 std::span<const Placement> placements);
std::string name_of(const ::testing::TestParamInfo<Variant>& info);
std::ostream& operator<<(std::ostream& out, const Variant& variant);

struct Layout {
  Index nb = 0;       // MAGMA_NB, or 0 to leave it unset
  Index padding = 0;  // the leading dimension less the number of rows
  Index offset = 0;   // entries between an aligned address and the matrix, unless distributed
};

template <Scalar T>
struct Result {
  Index info = 0;
  Matrix<T> factors;
  std::vector<int> pivots;
  std::vector<T> tau;
  Matrix<T> dt;  // the part before the scratch space, as nb rows
};

// Fails the test if anything outside the results is written, Cholesky's other triangle included, or
// if the current device changes. Threads may call it at once to repeat the settings of the last
// call.
template <Scalar T>
Result<T> factor(const Variant& variant, HostView<const T> a, const Layout& layout = {});

// Also expects LAPACK's ratios to pass and info to be right. QR's factors come back in LAPACK's
// form.
template <Scalar T>
Result<T> factor_and_check(const Variant& variant, HostView<const T> a, const Layout& layout = {});

// The same on a generated matrix: the nearest to `recipe` that the routine can factor.
void check_generated(const Variant& variant, Index rows, Index cols, const Layout& layout,
                     support::Recipe recipe = {});

template <Scalar T>
bool same_bits(HostView<const T> x, HostView<const T> y);

// Calls body(T{}) for the variant's scalar type.
template <class Body>
void with_scalar(const Variant& variant, Body body) {
  if (variant.precision == 's') body(float{});
  if (variant.precision == 'd') body(double{});
  if (variant.precision == 'c') body(std::complex<float>{});
  if (variant.precision == 'z') body(std::complex<double>{});
}

using FactorTest = ::testing::TestWithParam<Variant>;

}  // namespace tephra::factor_test

#define TEPHRA_FACTOR_SUITE(suite, ...) \
  class suite : public FactorTest {};   \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(variants_of({__VA_ARGS__})), name_of)

// Runs a suite on several devices or on a host matrix too. CTest finds these tests by the prefix.
#define TEPHRA_MGPU_VARIANTS(prefix, suite, ...)                                               \
  INSTANTIATE_TEST_SUITE_P(Mgpu##prefix, suite, ::testing::ValuesIn(variants_of(__VA_ARGS__)), \
                           name_of)
