// What the entry points for a matrix in host memory check, beyond what testing/suites asks of all.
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
  double tau_[3] = {};
  double work_[3] = {};
  magma_int_t info_ = 99;
};

TEST_F(MgpuHostArguments, QrNeedsWorkOfARow) {
  for (const auto geqrf : {magma_dgeqrf, magma_dgeqrf_ooc}) {
    EXPECT_REPORTS(geqrf(3, 3, a_, 3, tau_, work_, 2, &info_), -7, "(lwork)", "3");
    EXPECT_REPORTS(geqrf(3, -1, a_, 3, tau_, work_, -1, &info_), -2, "(n)");
    for (const int n : {0, 5000}) {
      double size = 0;
      EXPECT_EQ(geqrf(7, n, nullptr, 7, nullptr, &size, -1, &info_), 0);
      EXPECT_GE(size, std::max(n, 1));
    }
  }
  EXPECT_REPORTS(magma_dgeqrf_m(2, 3, 3, a_, 3, tau_, work_, 2, &info_), -8, "(lwork)");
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
