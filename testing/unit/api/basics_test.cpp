// Constants, complex arithmetic, the host's LAPACK and everything that prints.
#include <set>

#include "fixture.hpp"
#include "magma_lapack.h"
#include "magma_operators.h"

namespace tephra::test {
namespace {

TEST(Constants, VersionIsTheApiLevel) {
  magma_int_t major = 0;
  magma_int_t minor = 0;
  magma_version(&major, &minor, nullptr);
  EXPECT_EQ(major, 2);
  EXPECT_EQ(minor, 9);
}

TEST(Constants, ConvertToLapackAndBack) {
  for (const auto value : {MagmaNoTrans, MagmaTrans, MagmaConjTrans}) {
    EXPECT_EQ(magma_trans_const(lapacke_trans_const(value)), value);
  }
  for (const auto value : {MagmaUpper, MagmaLower, MagmaFull}) {
    EXPECT_EQ(magma_uplo_const(lapacke_uplo_const(value)), value);
  }
  for (const auto value : {MagmaOneNorm, MagmaFrobeniusNorm, MagmaInfNorm, MagmaMaxNorm}) {
    EXPECT_EQ(magma_norm_const(lapacke_norm_const(value)), value);
  }
  EXPECT_EQ(magma_uplo_const('l'), 122);
  EXPECT_EQ(magma_diag_const('U'), 132);
  EXPECT_EQ(magma_side_const('r'), 142);
  EXPECT_STREQ(lapack_diag_const(MagmaNonUnit), "NonUnit");
  EXPECT_STREQ(lapack_side_const(MagmaLeft), "Left");
}

TEST(Constants, UnknownOptionsAreReported) {
  EXPECT_REPORTS(magma_uplo_const('X'), 0, "magma_uplo_const", "'X'");
  EXPECT_REPORTS(lapacke_uplo_const(static_cast<magma_uplo_t>(7)), '?', "lapack_uplo_const", "7");
}

TEST(Constants, EachKindOfCodeHasItsOwnText) {
  const std::vector<int> codes = {3,    0,    -4,   -100, -101, -103, -104,
                                  -105, -112, -113, -115, -116, -117, -999};
  std::set<std::string> texts;
  for (const int code : codes) texts.insert(magma_strerror(code));
  EXPECT_EQ(texts.size(), codes.size());
}

TEST(Constants, RoundingDoesNotOverflowOnTheWay) {
  EXPECT_EQ(magma_roundup(0, 32), 0);
  EXPECT_EQ(magma_roundup(32, 32), 32);
  EXPECT_EQ(magma_roundup(33, 32), 64);
  EXPECT_EQ(magma_ceildiv(2147483647, 2), 1073741824);
}

TEST(Operators, DoComplexArithmetic) {
  const magmaDoubleComplex a = MAGMA_Z_MAKE(3, 4);
  const magmaDoubleComplex b = MAGMA_Z_MAKE(1, -2);
  EXPECT_TRUE(a + b == MAGMA_Z_MAKE(4, 2));
  EXPECT_TRUE(a - b == MAGMA_Z_MAKE(2, 6));
  EXPECT_TRUE(a * b == MAGMA_Z_MAKE(11, -2));
  EXPECT_TRUE(a / b == MAGMA_Z_MAKE(-1, 2));
  EXPECT_TRUE(1 - 2 * a == MAGMA_Z_MAKE(-5, -8));
  EXPECT_TRUE(5 / b == conj(b));
  EXPECT_TRUE(a * conj(a) == 25);
  EXPECT_TRUE(a != b);
  EXPECT_EQ(fabs(a), 5);
  EXPECT_EQ(abs1(-a), 7);

  magmaFloatComplex huge = MAGMA_C_MAKE(1e30F, 1e30F);
  huge /= huge;
  huge += 2;
  EXPECT_EQ(real(huge), 3);
  EXPECT_EQ(imag(huge), 0);
}

TEST(HostLapack, NamesReachTheFortranRoutines) {
  const magma_int_t one = 1;
  const magma_int_t two = 2;
  double a[] = {4, 2, 2, 10};
  magma_int_t info = -1;
  lapackf77_dpotrf(MagmaLowerStr, &two, a, &two, &info);
  EXPECT_EQ(info, 0);
  EXPECT_DOUBLE_EQ(a[3], 3);
  const magmaFloatComplex x = MAGMA_C_MAKE(3, 4);
  EXPECT_FLOAT_EQ(blasf77_scnrm2(&one, &x, &one), 5);
  const magmaFloatComplex unit = MAGMA_C_ONE;
  magmaFloatComplex square = MAGMA_C_ZERO;
  blasf77_csyrk("L", "N", &one, &one, &unit, &x, &one, &unit, &square, &one);
  EXPECT_FLOAT_EQ(square.y, 2 * x.x * x.y);  // where herk would give 0
}

TEST(HostLapack, OnlyComplexEigensolversTakeRwork) {
  const magma_int_t two = 2;
  const magma_int_t length = 8;
  std::vector<double> w(2);
  magma_int_t iwork[length];
  magma_int_t info = -1;
  double a[] = {2, 1, 1, 2};
  double rwork[length];
  lapackf77_dsyevd("N", "L", &two, a, &two, w.data(), rwork, &length, iwork, &length, &info);
  EXPECT_TRUE(info == 0 && near(w, {1, 3}));
  magmaDoubleComplex z[] = {MAGMA_Z_MAKE(3, 0), MAGMA_Z_MAKE(0, 1), {}, MAGMA_Z_MAKE(3, 0)};
  magmaDoubleComplex work[length];
  lapackf77_zheevd("N", "L", &two, z, &two, w.data(), work, &length, rwork, &length, iwork, &length,
                   &info);
  EXPECT_TRUE(info == 0 && near(w, {2, 4}));
}

TEST(Print, ShowsTheSameRowsFromHostAndDevice) {
  const Initialized library;
  const std::vector<double> a = {1, -2.5, 99, 3, 1e-9, 99};
  const std::string expected = "[\n           1           3\n        -2.5       1e-09\n];\n";
  EXPECT_EQ(STDOUT_OF(magma_dprint(2, 2, a.data(), 3)), expected);
  const DeviceArray da(a);
  EXPECT_EQ(STDOUT_OF(magma_dprint_gpu(2, 2, da.data(), 3, nullptr)), expected);
  const magmaFloatComplex z = MAGMA_C_MAKE(1, -2);
  EXPECT_TRUE(mentions(STDOUT_OF(magma_cprint(1, 1, &z, 1)), {" 1-2i\n"}));

  EXPECT_REPORTS(magma_dprint(2, 2, a.data(), 1), -4, "lda");
  EXPECT_REPORTS(magma_dprint(2, 2, da.data(), 3), MAGMA_ERR_INVALID_PTR, "A is in device");
  EXPECT_REPORTS(magma_dprint_gpu(2, 2, a.data(), 3, nullptr), MAGMA_ERR_INVALID_PTR, "dA");
}

TEST(Environment, ListsTheOpenDevicesInCommentLines) {
  const Setting devices("MAGMA_DEVICES", "host:2");
  EXPECT_FALSE(mentions(STDOUT_OF(magma_print_environment()), {"Device 0"}));
  const Initialized library;
  const std::string text = STDOUT_OF(magma_print_environment());
  EXPECT_TRUE(mentions(text, {TEPHRA_VERSION, "2.9.0", "OpenBLAS", "% Device 1  host"}));
  EXPECT_EQ(std::count(text.begin(), text.end(), '%'), std::count(text.begin(), text.end(), '\n'));
}

TEST(MachineDisplay, DescribesTheMachineAndLeavesTheLibraryClosed) {
  magma_int_t code = -1;
  EXPECT_TRUE(mentions(
      STDOUT_OF(code = magma_machine_display()),
      {"MAGMA_ENABLE_CUDA=", "kernel", "threads", "/libopenblas", "/libmagma.so.2", "Device 0"}));
  EXPECT_EQ(code, MAGMA_SUCCESS);
  EXPECT_REPORTS(magma_finalize(), MAGMA_ERR_NOT_INITIALIZED, "magma_init");
}

TEST(MachineDisplay, SaysWhyInitFails) {
  const Setting devices("MAGMA_DEVICES", "abacus");
  magma_int_t code = 0;
  EXPECT_TRUE(mentions(STDOUT_OF(code = magma_machine_display()),
                       {"/libopenblas", "magma_init gives -104", "\"abacus\" is not understood"}));
  EXPECT_EQ(code, MAGMA_ERR_ILLEGAL_VALUE);
}

}  // namespace
}  // namespace tephra::test
