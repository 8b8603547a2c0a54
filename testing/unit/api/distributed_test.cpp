// The block-cyclic copies, and what the _mgpu entry points check. Accuracy is tested elsewhere.
#include <array>
#include <deque>
#include <numeric>

#include "fixture.hpp"

namespace tephra::test {
namespace {

using Entries = std::vector<double>;

// An array and a queue on each of three devices.
class Shares {
 public:
  explicit Shares(const std::array<Entries, 3>& entries) {
    for (int device = 0; device < 3; ++device) {
      magma_setdevice(device);
      pointers[device] = arrays_.emplace_back(entries[device]).data();
      EXPECT_EQ(magma_queue_create(device, &queues[device]), MAGMA_SUCCESS);
    }
    magma_setdevice(0);
  }
  Shares(const Shares&) = delete;
  Shares& operator=(const Shares&) = delete;
  ~Shares() {
    for (magma_queue_t queue : queues) magma_queue_destroy(queue);
  }

  std::array<Entries, 3> entries() const {
    std::array<Entries, 3> copy;
    for (int device = 0; device < 3; ++device) {
      magma_setdevice(device);
      copy[device] = arrays_[device].entries();
    }
    magma_setdevice(0);
    return copy;
  }

  double* pointers[3] = {};
  magma_queue_t queues[3] = {};

 private:
  std::deque<DeviceArray> arrays_;
};

class MgpuCopies : public ThreeDevices {};

struct Deal {
  int devices, m, n, nb;
  bool by_rows;
};

// Copies there and back, comparing every byte on both sides with the layout's formula. Entries are
// moved and never computed with, so an array of doubles can stand for one of any scalar C.
template <class C>
void expect_round_trip(const Deal& deal, auto set, auto get) {
  const auto [devices, m, n, nb, by_rows] = deal;
  SCOPED_TRACE(testing::Message() << m << " x " << n << ", nb " << nb << ", " << devices
                                  << " devices, " << sizeof(C) << " bytes, by rows " << by_rows);
  const int lda = m + 3;
  const int rows_on_first = m / (nb * devices) * nb + std::min(m % (nb * devices), nb);
  const int ldda = std::max(by_rows ? rows_on_first : m, 1) + n % 2;
  const Entries blank(std::size_t{2} * lda * (n + 1), -1);
  const auto typed = [](Entries& entries) { return reinterpret_cast<C*>(entries.data()); };

  Entries source = blank;
  std::iota(source.begin(), source.end(), 0.1);
  Entries expected_back = blank;
  std::array<Entries, 3> expected{blank, blank, blank};
  Shares shares(expected);
  C* pointers[3] = {};  // stays null for a device that holds nothing
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      const int dealt = by_rows ? i : j;
      const int device = dealt / nb % devices;
      const int local = dealt / nb / devices * nb + dealt % nb;
      const C entry = typed(source)[i + j * lda];
      typed(expected[device])[by_rows ? local + j * ldda : i + local * ldda] = entry;
      typed(expected_back)[i + j * lda] = entry;
      pointers[device] = reinterpret_cast<C*>(shares.pointers[device]);
    }
  }

  magma_setdevice(1);
  Entries back = blank;
  ASSERT_EQ(set(devices, m, n, nb, typed(source), lda, pointers, ldda, shares.queues), 0);
  ASSERT_EQ(get(devices, m, n, nb, pointers, ldda, typed(back), lda, shares.queues), 0);
  EXPECT_TRUE(back == expected_back);
  EXPECT_EQ(current_device(), 1);
  EXPECT_TRUE(shares.entries() == expected);
}

#define EXPECT_ROUND_TRIPS(x, C, devices, m, n, nb)                                     \
  expect_round_trip<C>({devices, m, n, nb, false}, magma_##x##setmatrix_1D_col_bcyclic, \
                       magma_##x##getmatrix_1D_col_bcyclic);                            \
  expect_round_trip<C>({devices, m, n, nb, true}, magma_##x##setmatrix_1D_row_bcyclic,  \
                       magma_##x##getmatrix_1D_row_bcyclic)

TEST_F(MgpuCopies, PutEachEntryWhereTheLayoutSays) {
  for (const int devices : {1, 2, 3}) {
    for (const int size : {0, 1, 3, 4, 5, 12, 13, 30}) {
      EXPECT_ROUND_TRIPS(d, double, devices, size, 17, 4);
      EXPECT_ROUND_TRIPS(d, double, devices, 17, size, 4);
    }
    for (const int nb : {1, 100}) {
      EXPECT_ROUND_TRIPS(d, double, devices, 9, 8, nb);
    }
  }
}

TEST_F(MgpuCopies, KnowTheirElementSizes) {
  EXPECT_ROUND_TRIPS(s, float, 3, 23, 19, 3);
  EXPECT_ROUND_TRIPS(c, magmaFloatComplex, 3, 23, 19, 3);
  EXPECT_ROUND_TRIPS(z, magmaDoubleComplex, 3, 23, 19, 3);
}

// A 6 x 6 matrix in blocks of 2.
class MgpuArguments : public ThreeDevices {
 protected:
  void TearDown() override { EXPECT_EQ(shares_.entries(), original_); }

  const Setting nb_{"MAGMA_NB", "2"};
  const std::array<Entries, 3> original_{Entries(36, 1), Entries(36, 2), Entries(36, 3)};
  Shares shares_{original_};
  double** const da_ = shares_.pointers;
  magma_queue_t* const queues_ = shares_.queues;
  double host_[36] = {};
  magma_int_t ipiv_[6] = {};
  magma_int_t info_ = 99;
};

TEST_F(MgpuArguments, ADeviceCountThatCannotBeMetIsRefusedWithTheCause) {
  for (const int ngpu : {-1, 0, 4, 9}) {
    const char* cause = "from 1 to 3, the devices that MAGMA_DEVICES";
    EXPECT_REPORTS(magma_dsetmatrix_1D_col_bcyclic(ngpu, 6, 6, 2, host_, 6, da_, 6, queues_), -1,
                   "(ngpu)", cause);
    EXPECT_REPORTS(magma_dgetmatrix_1D_row_bcyclic(ngpu, 6, 6, 2, da_, 6, host_, 6, queues_), -1,
                   "(ngpu)", cause);
  }
}

TEST_F(MgpuArguments, TheCopiesCountTheirsAsTheyListThem) {
  const auto set_cols = magma_dsetmatrix_1D_col_bcyclic;
  const auto set_rows = magma_dsetmatrix_1D_row_bcyclic;
  const auto get_cols = magma_dgetmatrix_1D_col_bcyclic;
  const auto get_rows = magma_dgetmatrix_1D_row_bcyclic;
  EXPECT_REPORTS(set_cols(3, -1, 6, 2, host_, 6, da_, 6, queues_), -2, "1D_col_bcyclic", "(m)");
  EXPECT_REPORTS(get_rows(3, 6, -1, 2, da_, 6, host_, 6, queues_), -3, "1D_row_bcyclic", "(n)");
  EXPECT_REPORTS(set_rows(3, 6, 6, 0, host_, 6, da_, 6, queues_), -4, "(nb)");
  EXPECT_REPORTS(set_rows(3, 6, 6, 2, host_, 5, da_, 6, queues_), -6, "(lda)");
  EXPECT_REPORTS(set_cols(3, 6, 6, 2, host_, 6, da_, 5, queues_), -8, "(ldda)", "at least 6");
  EXPECT_REPORTS(set_rows(2, 6, 6, 2, host_, 6, da_, 3, queues_), -8, "(ldda)", "at least 4");
  EXPECT_REPORTS(get_rows(3, 6, 6, 2, da_, 1, host_, 6, queues_), -6, "(ldda)", "at least 2");
  EXPECT_REPORTS(get_cols(3, 6, 6, 2, da_, 6, host_, 5, queues_), -8, "(lda)");

  EXPECT_REPORTS(set_cols(3, 6, 6, 2, nullptr, 6, da_, 6, queues_), -115, "hA is null");
  EXPECT_REPORTS(get_cols(3, 6, 6, 2, da_, 6, da_[0], 6, queues_), -115, "hA is in device");
  EXPECT_REPORTS(set_cols(3, 6, 6, 2, host_, 6, nullptr, 6, queues_), -115, "dA is null");
  EXPECT_REPORTS(set_cols(3, 6, 6, 2, host_, 6, da_, 6, nullptr), -115, "queues is null");
  magma_queue_t last_is_null[] = {queues_[0], queues_[1], nullptr};
  EXPECT_REPORTS(set_cols(3, 6, 6, 2, host_, 6, da_, 6, last_is_null), -115, "queues[2] is null");
  double* last_is_pageable[] = {da_[0], da_[1], host_};
  EXPECT_REPORTS(set_rows(3, 6, 6, 2, host_, 6, last_is_pageable, 6, queues_), -115, "dA[2] is in");
}

TEST_F(MgpuArguments, MemoryOfAnotherDeviceIsRefused) {
  if (logical_devices(2) == logical_devices(1) + ',' + logical_devices(1).substr(5)) {
    GTEST_SKIP() << "devices 0 and 1 share a card, and so its memory";
  }
  double* exchanged[] = {da_[1], da_[0]};
  EXPECT_REPORTS(magma_dgetrf_mgpu(2, 6, 6, exchanged, 6, ipiv_, &info_), -115, "dA[0]");
  EXPECT_REPORTS(magma_dsetmatrix_1D_col_bcyclic(2, 6, 6, 2, host_, 6, exchanged, 6, queues_), -115,
                 "dA[0]");
}

TEST_F(MgpuArguments, EmptyMatricesNeedNoArrays) {
  EXPECT_EQ(magma_dsetmatrix_1D_row_bcyclic(3, 0, 3, 2, nullptr, 1, nullptr, 1, nullptr), 0);
}

TEST_F(MgpuArguments, ABadPeerSettingIsNamed) {
  const Setting peer("MAGMA_PEER", "sometimes");
  EXPECT_REPORTS(magma_dgetrf_mgpu(3, 6, 6, da_, 6, ipiv_, &info_), -104, "MAGMA_PEER", "off");
}

class MgpuCalls : public ThreeDevices {};

// A multiple of the identity, whose Cholesky factor is plain to see. Device d holds columns 2d and
// 2d + 1.
std::array<Entries, 3> dealt_diagonal(double value) {
  std::array<Entries, 3> shares{Entries(12), Entries(12), Entries(12)};
  for (int j = 0; j < 6; ++j) shares[j / 2][j + j % 2 * 6] = value;
  return shares;
}

TEST_F(MgpuCalls, WaitForEarlierWorkOnEveryDevice) {
  const Setting nb("MAGMA_NB", "2");
  for (int late = 0; late < 3; ++late) {
    for (const bool default_stream : {false, true}) {
      std::array<Entries, 3> before = dealt_diagonal(4);
      const PinnedArray arriving(std::exchange(before[late], Entries(12)));
      Shares a(before);
      magma_setdevice(late);
      magma_queue_t queue = default_stream ? nullptr : a.queues[late];
      const Backlog backlog(queue);
      magma_dsetvector_async(12, arriving.data(), 1, a.pointers[late], 1, queue);
      magma_setdevice(0);
      magma_int_t info = -1;
      EXPECT_EQ(magma_dpotrf_mgpu(3, MagmaUpper, 6, a.pointers, 6, &info), 0) << "device " << late;
      EXPECT_TRUE(near(a.entries()[late], dealt_diagonal(2)[late]));
    }
  }
}

}  // namespace
}  // namespace tephra::test
