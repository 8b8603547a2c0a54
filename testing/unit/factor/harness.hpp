// Runs any factorization through the public interface, inside a frame of sentinels, and checks it.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/check.hpp"
#include "support/generate.hpp"

namespace tephra::factor_test {

using support::Kind;
using support::Matrix;

enum class Family { lu, cholesky, qr };

struct Routine {
  const char* name;
  Family family;
  int form;  // a support::LuForm, CholeskyForm or QrForm
  Uplo uplo = Uplo::lower;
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

constexpr bool operator==(const Routine& x, const Routine& y) {
  return x.family == y.family && x.form == y.form && x.uplo == y.uplo;
}

// The parameter of a test.
struct Variant {
  char precision;
  Routine routine;
  const char* panel;  // MAGMA_PANEL
};

// Each routine in every precision and with each panel kind. A _native routine has only one.
std::vector<Variant> variants_of(std::initializer_list<Routine> routines);
std::string name_of(const ::testing::TestParamInfo<Variant>& info);
std::ostream& operator<<(std::ostream& out, const Variant& variant);

struct Layout {
  Index nb = 0;       // MAGMA_NB, or 0 to leave it unset
  Index padding = 0;  // the leading dimension less the number of rows
  Index offset = 0;   // entries between an aligned address and the matrix
};

template <Scalar T>
struct Result {
  Index info = 0;
  Matrix<T> factors;
  std::vector<int> pivots;
  std::vector<T> tau;
  Matrix<T> dt;  // the part before the scratch space, as nb rows
};

// Fails the test if anything outside the results is written, Cholesky's other triangle included.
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
