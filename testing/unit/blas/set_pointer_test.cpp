// The lists of a batch's members that set_pointer makes.
#include <bit>
#include <cstring>

#include "core/scalar.hpp"
#include "unit/blas/outcomes.hpp"

namespace tephra::test {
namespace {

using SetPointer = WithLibrary;

// The members are never read, so they need not exist.
template <class Entry, class Routine>
void expect_list(Routine set_pointer, magma_int_t count, magma_int_t stride, bool pinned) {
  const magma_int_t slots = count + 2;
  const std::vector<double> zeros(slots);
  const DeviceArray on_device(zeros);
  const PinnedArray on_host(zeros);
  static_assert(sizeof(double) == sizeof(Entry*));
  auto* const base = reinterpret_cast<Entry*>(on_device.data());
  auto** const list = reinterpret_cast<Entry**>(pinned ? on_host.data() : on_device.data());
  set_pointer(list + 1, base, 100000, 3, 50000, stride, count, nullptr);
  ASSERT_EQ(magma_queue_sync(nullptr), 0);

  std::vector<Index> expected(slots);
  for (Index i = 0; i < count; ++i) {
    expected[i + 1] = reinterpret_cast<Index>(base) + (5000000003 + i * stride) * sizeof(Entry);
  }
  const std::vector<double> listed = pinned ? on_host.entries() : on_device.entries();
  EXPECT_EQ(std::memcmp(listed.data(), expected.data(), slots * sizeof(Index)), 0)
      << count << " members of " << sizeof(Entry) << " bytes, stride " << stride;
}

TEST_F(SetPointer, ListsTheMembers) {
  expect_list<float>(magma_sset_pointer, 1, 7, false);
  expect_list<double>(magma_dset_pointer, 70001, 100000, false);
  expect_list<double>(magma_dset_pointer, 0, 5, false);
  expect_list<magmaFloatComplex>(magma_cset_pointer, 129, 0, true);
  expect_list<magmaDoubleComplex>(magma_zset_pointer, 33, -9, false);
  expect_list<magma_int_t>(magma_iset_pointer, 128, 3, true);
}

TEST_F(SetPointer, AListNeedsNoSync) {
  const DeviceArray a({0, 4, 0, 9, 0, 16});
  const DeviceArray list(std::vector<double>(3));
  const DeviceArray info(std::vector<double>(3));
  auto** const members = reinterpret_cast<double**>(list.data());
  magma_dset_pointer(members, a.data(), 1, 1, 0, 2, 3, nullptr);
  EXPECT_EQ(magma_dpotrf_batched(MagmaUpper, 1, members, 1,
                                 reinterpret_cast<magma_int_t*>(info.data()), 3, nullptr),
            0);
  EXPECT_TRUE(near(a.entries(), {0, 2, 0, 3, 0, 4}));
}

TEST_F(SetPointer, FillsAListThatHasNoRoomToSpare) {
  const DeviceArray list(std::vector<double>(3));
  magma_dset_pointer(reinterpret_cast<double**>(list.data()), list.data(), 1, 0, 0, 1, 3, nullptr);
  EXPECT_EQ(std::bit_cast<double*>(list.entries().back()), list.data() + 2);
}

TEST_F(SetPointer, RefusesBadArguments) {
  double entry = 0;
  double* pageable = nullptr;
  EXPECT_REFUSED(magma_dset_pointer(&pageable, &entry, 1, 0, 0, 1, -1, nullptr), -7, "argument 7");
  EXPECT_ACCEPTED(magma_dset_pointer(nullptr, &entry, 1, 0, 0, 1, 0, nullptr));
  EXPECT_REFUSED(magma_dset_pointer(&pageable, &entry, 1, 0, 0, 1, 1, nullptr),
                 MAGMA_ERR_INVALID_PTR, "output_array is in pageable");
  EXPECT_EQ(pageable, nullptr);
}

TEST(SetPointerUninitialized, SaysToCallMagmaInit) {
  EXPECT_REFUSED(magma_iset_pointer(nullptr, nullptr, 1, 0, 0, 1, 1, nullptr),
                 MAGMA_ERR_NOT_INITIALIZED, "magma_init");
}

}  // namespace
}  // namespace tephra::test
