// What the entry points for a matrix in host memory check. Accuracy is tested elsewhere.
#include <thread>

#include "fixture.hpp"

namespace tephra::test {
namespace {

using Entries = std::vector<double>;

Entries diagonal(int n, double value) {
  Entries a(static_cast<std::size_t>(n) * n);
  for (int j = 0; j < n; ++j) a[j + j * n] = value;
  return a;
}

class MgpuHostArguments : public ThreeDevices {
 protected:
  void TearDown() override { EXPECT_EQ(matrix_, diagonal(3, 4)); }

  Entries matrix_ = diagonal(3, 4);
  double* const a_ = matrix_.data();
  magma_int_t ipiv_[3] = {};
  double tau_[3] = {};
  double work_[3] = {};
  magma_int_t info_ = 99;
};

TEST_F(MgpuHostArguments, ABadOneGivesItsPosition) {
  EXPECT_REPORTS(magma_dgetrf(-1, 3, a_, 3, ipiv_, &info_), -1, "magma_dgetrf:", "(m)");
  EXPECT_REPORTS(magma_sgetrf(3, -1, nullptr, 3, ipiv_, &info_), -2, "(n)");
  EXPECT_REPORTS(magma_dgetrf(3, 3, a_, 2, ipiv_, &info_), -4, "(lda)", "at least 3");
  EXPECT_REPORTS(magma_dpotrf(MagmaFull, 3, a_, 3, &info_), -1, "(uplo)");
  EXPECT_REPORTS(magma_zpotrf(MagmaLower, -1, nullptr, 3, &info_), -2, "(n)");
  EXPECT_REPORTS(magma_dpotrf(MagmaLower, 3, a_, 2, &info_), -4, "(lda)");
  for (const auto geqrf : {magma_dgeqrf, magma_dgeqrf_ooc}) {
    EXPECT_REPORTS(geqrf(-1, 3, a_, 3, tau_, work_, 3, &info_), -1, "(m)");
    EXPECT_REPORTS(geqrf(3, -1, a_, 3, tau_, work_, -1, &info_), -2, "(n)");
    EXPECT_REPORTS(geqrf(0, 3, a_, 0, tau_, work_, 3, &info_), -4, "(lda)", "at least 1");
    EXPECT_REPORTS(geqrf(3, 3, a_, 3, tau_, work_, 2, &info_), -7, "(lwork)", "3");
    EXPECT_REPORTS(geqrf(3, 3, a_, 3, tau_, work_, -2, &info_), -7, "(lwork)");
  }
  EXPECT_EQ(info_, -7);
}

TEST_F(MgpuHostArguments, PositionsCountNgpu) {
  for (const int ngpu : {-1, 0, 4, 9}) {
    const char* cause = "from 1 to 3, the devices that MAGMA_DEVICES";
    EXPECT_REPORTS(magma_dgetrf_m(ngpu, 3, 3, a_, 3, ipiv_, &info_), -1, "(ngpu)", cause);
    EXPECT_REPORTS(magma_dpotrf_m(ngpu, MagmaUpper, 3, a_, 3, &info_), -1, "(ngpu)", cause);
    EXPECT_REPORTS(magma_dgeqrf_m(ngpu, 3, 3, a_, 3, tau_, work_, 3, &info_), -1, "(ngpu)", cause);
  }
  EXPECT_REPORTS(magma_dgetrf_m(2, -1, 3, a_, 3, ipiv_, &info_), -2, "magma_dgetrf_m", "(m)");
  EXPECT_REPORTS(magma_cgetrf_m(2, 3, -1, nullptr, 3, ipiv_, &info_), -3, "(n)");
  EXPECT_REPORTS(magma_dgetrf_m(2, 3, 3, a_, 2, ipiv_, &info_), -5, "(lda)");
  EXPECT_REPORTS(magma_dpotrf_m(2, MagmaFull, 3, a_, 3, &info_), -2, "(uplo)");
  EXPECT_REPORTS(magma_dpotrf_m(2, MagmaLower, -1, a_, 3, &info_), -3, "(n)");
  EXPECT_REPORTS(magma_dpotrf_m(2, MagmaLower, 3, a_, 2, &info_), -5, "(lda)");
  EXPECT_REPORTS(magma_dgeqrf_m(2, -1, 3, a_, 3, tau_, work_, 3, &info_), -2, "(m)");
  EXPECT_REPORTS(magma_dgeqrf_m(2, 3, -1, a_, 3, tau_, work_, 3, &info_), -3, "(n)");
  EXPECT_REPORTS(magma_dgeqrf_m(2, 3, 3, a_, 2, tau_, work_, 3, &info_), -5, "(lda)");
  EXPECT_REPORTS(magma_dgeqrf_m(2, 3, 3, a_, 3, tau_, work_, 2, &info_), -8, "(lwork)");
}

TEST_F(MgpuHostArguments, APointerInTheWrongMemoryIsNamed) {
  const DeviceArray device(matrix_);
  double* const da = device.data();
  auto* const device_integers = reinterpret_cast<magma_int_t*>(da);
  EXPECT_REPORTS(magma_dgetrf(3, 3, da, 3, ipiv_, &info_), -115, "A is in device");
  EXPECT_REPORTS(magma_dpotrf_m(2, MagmaLower, 3, da, 3, &info_), -115, "A is in device");
  EXPECT_REPORTS(magma_dgeqrf(3, 3, nullptr, 3, tau_, work_, 3, &info_), -115, "A is null");
  EXPECT_REPORTS(magma_dgetrf_m(3, 3, 3, a_, 3, nullptr, &info_), -115, "ipiv is null");
  EXPECT_REPORTS(magma_dgetrf(3, 3, a_, 3, device_integers, &info_), -115, "ipiv is in device");
  EXPECT_REPORTS(magma_dgeqrf(3, 3, a_, 3, nullptr, work_, 3, &info_), -115, "tau is null");
  EXPECT_REPORTS(magma_dgeqrf_ooc(3, 3, a_, 3, da, work_, 3, &info_), -115, "tau is in device");
  EXPECT_REPORTS(magma_dgeqrf(3, 3, a_, 3, tau_, nullptr, -1, &info_), -115, "work is null");
  EXPECT_REPORTS(magma_dgeqrf_m(2, 3, 3, a_, 3, tau_, da, 3, &info_), -115, "work is in device");
  EXPECT_REPORTS(magma_dpotrf(MagmaUpper, 3, a_, 3, nullptr), -115, "info is null");
  EXPECT_REPORTS(magma_dpotrf(MagmaUpper, 3, a_, 3, device_integers), -115, "info is in device");
  EXPECT_EQ(device.entries(), matrix_);
}

TEST_F(MgpuHostArguments, EmptyMatricesNeedNoArrays) {
  EXPECT_EQ(magma_sgetrf(0, 3, nullptr, 1, nullptr, &info_), 0);
  EXPECT_EQ(magma_zpotrf_m(3, MagmaUpper, 0, nullptr, 1, &info_), 0);
  EXPECT_EQ(magma_dgeqrf(3, 0, nullptr, 3, nullptr, work_, 1, &info_), 0);
  EXPECT_EQ(info_, 0);
}

TEST_F(MgpuHostArguments, AWorkspaceQueryOnlyAnswers) {
  for (const auto geqrf : {magma_dgeqrf, magma_dgeqrf_ooc}) {
    for (const int n : {0, 3, 5000}) {
      double size = 0;
      EXPECT_EQ(geqrf(7, n, nullptr, 7, nullptr, &size, -1, &info_), 0);
      EXPECT_GE(size, std::max(n, 1));
    }
    EXPECT_EQ(geqrf(3, 3, a_, 3, tau_, work_, -1, &info_), 0);
  }
  magmaDoubleComplex size = MAGMA_Z_MAKE(0, 1);
  EXPECT_EQ(magma_zgeqrf_m(2, 9, 9, nullptr, 9, nullptr, &size, -1, &info_), 0);
  EXPECT_TRUE(MAGMA_Z_REAL(size) >= 9 && MAGMA_Z_IMAG(size) == 0);
}

TEST_F(MgpuHostArguments, ASinglePrecisionQueryRoundsUp) {
  constexpr magma_int_t kRoundsDown = (1 << 24) + 1;
  float size = 0;
  EXPECT_EQ(magma_sgeqrf(1, kRoundsDown, nullptr, 1, nullptr, &size, -1, &info_), 0);
  EXPECT_GE(static_cast<double>(size), kRoundsDown);
}

class MgpuHostCalls : public ThreeDevices {
 protected:
  static constexpr int kOrder = 200;  // too large to be left to the CPU
  magma_int_t info_ = 99;
};

TEST_F(MgpuHostCalls, WarnOfTooManyDevicesAndUseThoseThatExist) {
  const Setting gpus("MAGMA_NUM_GPUS", "5");
  Entries a = diagonal(kOrder, 4);
  EXPECT_REPORTS(magma_dpotrf(MagmaLower, kOrder, a.data(), kOrder, &info_), 0, "asks for 5",
                 "using the 3");
  EXPECT_TRUE(near(a, diagonal(kOrder, 2)));

  gpus.set("many");
  EXPECT_REPORTS(magma_dpotrf(MagmaLower, kOrder, a.data(), kOrder, &info_), -104,
                 "MAGMA_NUM_GPUS");
  EXPECT_EQ(magma_dpotrf_m(2, MagmaLower, kOrder, a.data(), kOrder, &info_), 0);
}

// The smaller order stays on the CPU, which must wait all the same.
TEST_F(MgpuHostCalls, WaitForADownloadOfTheirMatrix) {
  magma_setdevice(1);
  magma_queue_t own = nullptr;
  ASSERT_EQ(magma_queue_create(1, &own), MAGMA_SUCCESS);
  for (const int n : {4, kOrder}) {
    for (const int ngpu : {1, 2}) {
      for (magma_queue_t queue : {own, magma_queue_t{}}) {
        const DeviceArray source(diagonal(n, 4));
        const PinnedArray a(diagonal(n, 0));
        const Backlog backlog(queue);
        magma_dgetmatrix_async(n, n, source.data(), n, a.data(), n, queue);
        EXPECT_EQ(magma_dpotrf_m(ngpu, MagmaUpper, n, a.data(), n, &info_), 0) << "order " << n;
        EXPECT_TRUE(near(a.entries(), diagonal(n, 2)));
      }
    }
  }
  magma_queue_destroy(own);
}

TEST_F(MgpuHostCalls, TooSmallACapLeavesTheMatrixAndTheNextCallWorks) {
  const Setting cap("MAGMA_DEVICE_MEMORY", "64K");
  library_.reset();
  library_.emplace();
  constexpr int kRows = 10000;  // one column is over the cap
  constexpr int kCols = 20;
  Entries tall(kRows * kCols, 3);
  magma_int_t ipiv[kCols];
  double tau[kCols];
  double work[kCols];
  for (const int ngpu : {1, 3}) {
    EXPECT_REPORTS(magma_dgetrf_m(ngpu, kRows, kCols, tall.data(), kRows, ipiv, &info_), -113,
                   "MAGMA_DEVICE_MEMORY");
    EXPECT_REPORTS(magma_dgeqrf_m(ngpu, kRows, kCols, tall.data(), kRows, tau, work, kCols, &info_),
                   -113, "MAGMA_DEVICE_MEMORY");
    EXPECT_TRUE(tall == Entries(kRows * kCols, 3));

    Entries a = diagonal(kOrder, 4);
    EXPECT_EQ(magma_dpotrf_m(ngpu, MagmaLower, kOrder, a.data(), kOrder, &info_), 0);
    EXPECT_TRUE(near(a, diagonal(kOrder, 2)));
  }

  cap.set("1");
  library_.reset();
  library_.emplace();
  Entries a = diagonal(kOrder, 4);
  EXPECT_REPORTS(magma_dpotrf(MagmaUpper, kOrder, a.data(), kOrder, &info_), -113,
                 "MAGMA_DEVICE_MEMORY");
  EXPECT_TRUE(a == diagonal(kOrder, 4));
}

TEST(MgpuConcurrent, CallersThatDoNotFitTogetherTakeTurns) {
  const Setting cap("MAGMA_DEVICE_MEMORY", "1M");
  const Initialized library;
  std::array<std::jthread, 12> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      // A few of the smaller ones fit at once.
      for (const int n : {140, 400, 140, 140}) {
        Entries a = diagonal(n, 4);
        magma_int_t info = 99;
        EXPECT_EQ(magma_dpotrf(MagmaLower, n, a.data(), n, &info), 0);
        EXPECT_TRUE(near(a, diagonal(n, 2)));
      }
    });
  }
}

}  // namespace
}  // namespace tephra::test
