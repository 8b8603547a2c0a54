// What the factorizations' entry points check and pass on, beyond what testing/suites asks of all.
#include <cmath>

#include "fixture.hpp"

namespace tephra::test {
namespace {

using Entries = std::vector<double>;

class Factorizations : public WithLibrary {
 protected:
  const Entries original_ = {1, 2, 2, 8};
  const DeviceArray device_{original_};
  double* const da_ = device_.data();
  magma_int_t ipiv_[2] = {};
  double tau_[2] = {};
  magma_int_t info_ = 99;
};

#ifdef MAGMA_ILP64
TEST_F(Factorizations, ADimensionBeyond32BitsIsRefusedAndNeverTruncated) {
  constexpr magma_int_t kLargest = 2147483647;
  constexpr magma_int_t kWraps = (1LL << 32) + 2;
  Entries host = original_;
  EXPECT_REPORTS(magma_dgetrf_gpu(kWraps, 2, da_, kWraps, ipiv_, &info_), -1, "(m) is 4294967298",
                 "at most 2147483647");
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 2, da_, kLargest + 1, &info_), -4, "(ldda)");
  EXPECT_REPORTS(magma_dgesv_gpu(2, kWraps, da_, 2, ipiv_, da_, 2, &info_), -2, "(nrhs)");
  EXPECT_REPORTS(magma_dsetmatrix(2, 2, host.data(), kWraps, da_, 2, nullptr), -4, "(lda)");
  const magma_int_t pivots[] = {kWraps, 2};
  EXPECT_REPORTS(magma_dgetrs_gpu(MagmaNoTrans, 2, 1, da_, 2, pivots, da_, 2, &info_), -6, "ipiv");
  EXPECT_EQ(device_.entries(), original_);
  EXPECT_EQ(magma_dgetrf_gpu(kLargest, 0, nullptr, kLargest, nullptr, &info_), 0);
}

TEST_F(Factorizations, TheLengthOfAnArrayMayExceed32Bits) {
  constexpr magma_int_t kLong = 1LL << 31;
  Entries host = original_;
  Entries work(1024);  // more than LAPACK uses for two columns
  EXPECT_EQ(magma_dgeqrf(2, 2, host.data(), 2, tau_, work.data(), kLong, &info_), 0);
  EXPECT_NEAR(std::abs(host[0]), std::sqrt(5), 1e-14);
  // Pointers are checked after sizes.
  EXPECT_REPORTS(magma_dsetvector(kLong, nullptr, 1, da_, 1, nullptr), -115, "hx is null");
}

TEST_F(Factorizations, LapackOnTheCpuFillsEveryBitOfEachPivot) {
  Entries host = original_;
  magma_int_t pivots[] = {-1, -1};
  EXPECT_EQ(magma_dgetrf(2, 2, host.data(), 2, pivots, &info_), 0);
  EXPECT_TRUE(pivots[0] == 2 && pivots[1] == 2);
}
#endif

TEST_F(Factorizations, DoubleComplexEntriesAreAlignedTo16Bytes) {
  auto* const misaligned = reinterpret_cast<magmaDoubleComplex*>(da_ + 1);
  EXPECT_REPORTS(magma_zpotrf_gpu(MagmaLower, 1, misaligned, 1, &info_), -115, "aligned to 16");
}

TEST_F(Factorizations, OnlyTheNopivFormKeepsTheRowsInPlace) {
  for (const auto getrf : {magma_dgetrf_gpu, magma_dgetrf_native}) {
    const DeviceArray a(original_);
    EXPECT_EQ(getrf(2, 2, a.data(), 2, ipiv_, &info_), 0);
    EXPECT_EQ(a.entries(), (Entries{2, 0.5, 8, -2}));
    EXPECT_TRUE(ipiv_[0] == 2 && ipiv_[1] == 2);
  }
  EXPECT_EQ(magma_dgetrf_nopiv_gpu(2, 2, da_, 2, &info_), 0);
  EXPECT_EQ(device_.entries(), (Entries{1, 2, 2, 4}));
}

TEST_F(Factorizations, ANumericalFailureIsAQuietPositiveInfo) {
  const DeviceArray singular(Entries(4, 1));
  const DeviceArray indefinite({1, 2, 2, 1});
  testing::internal::CaptureStderr();
  EXPECT_EQ(magma_dgetrf_gpu(2, 2, singular.data(), 2, ipiv_, &info_), 2);
  EXPECT_EQ(magma_dpotrf_native(MagmaUpper, 2, indefinite.data(), 2, &info_), 2);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(info_, 2);
}

TEST_F(Factorizations, PanelAndBlockSizeAreReadAtEachCall) {
  const Setting nb("MAGMA_NB", "7");
  EXPECT_EQ(magma_get_sgetrf_nb(100, 50), 7);
  EXPECT_EQ(magma_get_cpotrf_nb(100), 7);
  nb.set("1");
  EXPECT_REPORTS(magma_get_dgeqrf_nb(100, 50), -104, "magma_get_dgeqrf_nb", "MAGMA_NB");
  nb.set(nullptr);
  for (const magma_int_t n : {0, 1, 1000, 100000}) {
    EXPECT_GE(magma_get_zgeqrf_nb(n, n), 32);
    EXPECT_LE(magma_get_zgeqrf_nb(n, n), 512);
  }

  const Setting panel("MAGMA_PANEL", "fast");
  EXPECT_REPORTS(magma_dgetrf_gpu(2, 2, da_, 2, ipiv_, &info_), -104, "MAGMA_PANEL");
}

}  // namespace
}  // namespace tephra::test
