// The refusals that are particular to one routine of BLAS, and what is returned after an error.
#include "unit/blas/outcomes.hpp"

namespace tephra::test {
namespace {

class BlasError : public WithLibrary {
 protected:
  void TearDown() override { EXPECT_EQ(array_.entries(), std::vector<double>(18, 1)); }

  DeviceArray array_{std::vector<double>(18, 1)};
  double* a = array_.data();
  magmaDoubleComplex* z = reinterpret_cast<magmaDoubleComplex*>(a);
};

TEST_F(BlasError, ABatchsVectorMayNotRunBackwardsPast32Bits) {
  constexpr auto kNo = MagmaNoTrans;
  auto** const list = reinterpret_cast<double**>(a);
  EXPECT_REFUSED(
      magmablas_dgemv_batched(kNo, 1, 4, 1, list, 1, list, -(1 << 30), 0, list, 1, 1, nullptr),
      MAGMA_ERR_NOT_SUPPORTED, "dx_array runs backwards");
}

TEST_F(BlasError, AVectorThatIsWrittenNeedsAnIncrement) {
  EXPECT_REFUSED(magma_daxpy(2, 1, a, 1, a, 0, nullptr), -6, "magma_daxpy", "(incy)", "nonzero");
  EXPECT_REFUSED(magma_dcopy(2, a, 1, a, 0, nullptr), -5, "(incy)");
  EXPECT_REFUSED(magma_dswap(2, a, 0, a, 1, nullptr), -3, "(incx)");
}

TEST_F(BlasError, ComplexRankUpdatesEachTakeOneKindOfTranspose) {
  EXPECT_REFUSED(magma_zherk(MagmaLower, MagmaTrans, 1, 1, 1, z, 1, 1, z, 1, nullptr), -2,
                 "MagmaNoTrans or MagmaConjTrans");
  EXPECT_REFUSED(
      magma_zsyrk(MagmaLower, MagmaConjTrans, 1, 1, MAGMA_Z_ONE, z, 1, MAGMA_Z_ONE, z, 1, nullptr),
      -2, "MagmaNoTrans or MagmaTrans");
}

TEST_F(BlasError, ARoutineReturnsVoidAsInMagmaAndLeavesItsLine) {
  const auto client = []() -> void { return magma_dscal(2, 2, nullptr, 1, nullptr); };
  EXPECT_EQ(held_code(client), MAGMA_ERR_INVALID_PTR);
  EXPECT_TRUE(mentions(magma_last_error(), {"magma_dscal", "dx is null"}));
}

TEST_F(BlasError, AValueBecomesNanAndAnIndexZero) {
  EXPECT_REPORTS(std::isnan(magma_ddot(2, a, 1, nullptr, 1, nullptr)), true, "dy is null");
  EXPECT_REPORTS(std::isnan(magma_zdotc(2, nullptr, 1, z, 1, nullptr).y), true, "dx is null");
  EXPECT_REPORTS(std::isnan(magma_dnrm2(2, nullptr, 1, nullptr)), true, "(error -115)");
  EXPECT_REPORTS(magma_idamax(2, nullptr, 1, nullptr), 0, "magma_idamax");
  EXPECT_REPORTS(std::isnan(magmablas_dlange(static_cast<magma_norm_t>(MagmaLower), 2, 2, a, 2, a,
                                             1, nullptr)),
                 true, "(norm)", "(error -1)");
  EXPECT_REPORTS(std::isnan(magmablas_dlange(MagmaMaxNorm, 2, 2, a, 2, nullptr, 1, nullptr)), true,
                 "dwork is null");
  EXPECT_REPORTS(std::isnan(magmablas_dlange(MagmaMaxNorm, 2, 2, a, 2, a, 0, nullptr)), true,
                 "(lwork)", "(error -7)");
}

TEST_F(BlasError, WhatPasses32BitsIsRefused) {
  EXPECT_REFUSED(magma_daxpy(4, 1, a, -(1 << 30), a, 1, nullptr), MAGMA_ERR_NOT_SUPPORTED, "dx",
                 "32 bits");
#ifdef MAGMA_ILP64
  constexpr magma_int_t kHuge = magma_int_t{1} << 32;
  EXPECT_REFUSED(magma_dscal(kHuge, 2, a, 1, nullptr), -1, "(n)", "MAGMA_ILP64");
  EXPECT_REFUSED(magma_dcopy(1, a, -kHuge, a, 1, nullptr), -3, "(incx)");
  EXPECT_REFUSED(magmablas_dgeadd(1, 1, 1, a, kHuge, a, 1, nullptr), -5, "(ldda)");
#endif
}

}  // namespace
}  // namespace tephra::test
