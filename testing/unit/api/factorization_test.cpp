// What the factorizations' entry points check and pass on. Accuracy is tested elsewhere.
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

TEST_F(Factorizations, ABadArgumentGivesItsPosition) {
  EXPECT_REPORTS(magma_dgetrf_gpu(-1, 2, da_, 2, ipiv_, &info_), -1, "magma_dgetrf_gpu", "(m)");
  EXPECT_REPORTS(magma_dgetrf_native(2, -1, da_, 2, ipiv_, &info_), -2, "(n) is -1");
  EXPECT_REPORTS(magma_dgetrf_nopiv_gpu(2, 2, da_, 1, &info_), -4, "(ldda) is 1", "at least 2");
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaFull, 2, da_, 2, &info_), -1, "(uplo)");
  EXPECT_REPORTS(magma_zpotrf_native(MagmaUpper, -1, nullptr, 2, &info_), -2,
                 "magma_zpotrf_native");
  EXPECT_REPORTS(magma_sgeqrf2_gpu(-1, 2, nullptr, 2, nullptr, &info_), -1, "(m)");
  EXPECT_REPORTS(magma_cgeqrf_gpu(0, 0, nullptr, 0, nullptr, nullptr, &info_), -4, "at least 1");
  EXPECT_EQ(info_, -4);
  EXPECT_EQ(device_.entries(), original_);
}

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

TEST_F(Factorizations, APointerInTheWrongMemoryIsNamed) {
  Entries host = original_;
  auto* const device_integers = reinterpret_cast<magma_int_t*>(da_);
  auto* const misaligned = reinterpret_cast<magmaDoubleComplex*>(da_ + 1);
  EXPECT_REPORTS(magma_dgetrf_gpu(2, 2, host.data(), 2, ipiv_, &info_), -115, "dA is in pageable");
  EXPECT_REPORTS(magma_dgetrf_gpu(2, 2, da_, 2, device_integers, &info_), -115,
                 "ipiv is in device");
  EXPECT_REPORTS(magma_dgetrf_gpu(2, 2, da_, 2, nullptr, &info_), -115, "ipiv is null");
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 2, da_, 2, device_integers), -115, "info is in");
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 2, da_, 2, nullptr), -115, "info is null");
  EXPECT_REPORTS(magma_zpotrf_gpu(MagmaLower, 1, misaligned, 1, &info_), -115, "aligned to 16");
  EXPECT_REPORTS(magma_dgeqrf2_gpu(2, 2, da_, 2, da_, &info_), -115, "tau is in device");
  EXPECT_REPORTS(magma_dgeqrf3_gpu(2, 2, da_, 2, tau_, host.data(), &info_), -115, "dT is in");
  EXPECT_EQ(info_, MAGMA_ERR_INVALID_PTR);
  EXPECT_EQ(device_.entries(), original_);
}

TEST_F(Factorizations, EmptyMatricesNeedNoArrays) {
  EXPECT_EQ(magma_sgetrf_gpu(0, 3, nullptr, 1, nullptr, &info_), 0);
  EXPECT_EQ(magma_cpotrf_gpu(MagmaUpper, 0, nullptr, 1, &info_), 0);
  EXPECT_EQ(magma_zgeqrf_gpu(3, 0, nullptr, 3, nullptr, nullptr, &info_), 0);
  EXPECT_EQ(info_, 0);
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

TEST_F(Factorizations, EachQrFormPutsTheFirstDiagonalEntryWhereTheManualSays) {
  const Setting nb("MAGMA_NB", "2");
  const Entries a = {0, 4, 0, 1, 1, 1, 0, 2, 7};
  constexpr int kFirstRBlock = 3 * 2;
  double tau[3];
  const DeviceArray dt(Entries((2 * 3 + 32) * 2));

  const DeviceArray lapack(a);
  EXPECT_EQ(magma_dgeqrf2_gpu(3, 3, lapack.data(), 3, tau, &info_), 0);
  const double r = lapack.entries()[0];
  EXPECT_NEAR(std::abs(r), 4, 1e-14);

  const DeviceArray moved(a);
  EXPECT_EQ(magma_dgeqrf3_gpu(3, 3, moved.data(), 3, tau, dt.data(), &info_), 0);
  EXPECT_EQ(moved.entries()[0], 1);
  EXPECT_NEAR(dt.entries()[0], tau[0], 1e-14);
  EXPECT_NEAR(dt.entries()[kFirstRBlock], r, 1e-14);

  const DeviceArray inverted(a);
  EXPECT_EQ(magma_dgeqrf_gpu(3, 3, inverted.data(), 3, tau, dt.data(), &info_), 0);
  EXPECT_NEAR(dt.entries()[kFirstRBlock], 1 / r, 1e-14);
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

TEST(MemoryCap, RefusesACallAndLeavesItsMatrix) {
  const Setting cap("MAGMA_DEVICE_MEMORY", "1");
  const Initialized library;
  const Entries original(64 * 64, 1);
  const DeviceArray a(original);
  Entries tau(64);
  magma_int_t info = 0;
  EXPECT_REPORTS(magma_dgeqrf2_gpu(64, 64, a.data(), 64, tau.data(), &info), -113,
                 "MAGMA_DEVICE_MEMORY");
  EXPECT_EQ(a.entries(), original);
}

}  // namespace
}  // namespace tephra::test
