// Allocation, transfers and the order of queued work.
#include <cstdint>

#include <numeric>

#include "fixture.hpp"

namespace tephra::test {
namespace {

using Memory = WithLibrary;
using Transfers = WithLibrary;
using Entries = std::vector<double>;

TEST_F(Memory, ZeroBytesGiveRealPointersOfEachKind) {
  void* device = nullptr;
  void* pinned = nullptr;
  void* pageable = nullptr;
  ASSERT_EQ(magma_malloc(&device, 0), MAGMA_SUCCESS);
  ASSERT_EQ(magma_malloc_pinned(&pinned, 0), MAGMA_SUCCESS);
  ASSERT_EQ(magma_malloc_cpu(&pageable, 0), MAGMA_SUCCESS);
  EXPECT_TRUE(device != nullptr && pinned != nullptr && pageable != nullptr);
  EXPECT_EQ(magma_is_devptr(device), 1);
  EXPECT_EQ(magma_is_devptr(pinned), 0);
  EXPECT_EQ(magma_is_devptr(pageable), 0);
  EXPECT_EQ(magma_free(device), MAGMA_SUCCESS);
  EXPECT_EQ(magma_free_pinned(pinned), MAGMA_SUCCESS);
  std::free(pageable);
}

TEST_F(Memory, AFailedAllocationGivesNullAndTheNextOneWorks) {
  double entry = 0;
  double* pointer = &entry;
  EXPECT_REPORTS(magma_dmalloc(&pointer, size_t{1} << 47), -113, "magma_dmalloc",
                 "cannot allocate");
  EXPECT_EQ(pointer, nullptr);

  constexpr size_t kWrapsToEightBytes = SIZE_MAX / sizeof(double) + 2;
  EXPECT_REPORTS(magma_dmalloc(&pointer, kWrapsToEightBytes), -113, "address space");
  EXPECT_REPORTS(magma_dmalloc_pinned(&pointer, kWrapsToEightBytes), -112, "address space");
  EXPECT_REPORTS(magma_dmalloc_cpu(&pointer, kWrapsToEightBytes), -112, "address space");
  EXPECT_EQ(DeviceArray({7}).entries(), Entries{7});
}

TEST_F(Memory, FreeTakesNullAndRefusesForeignPointers) {
  EXPECT_EQ(magma_free(nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_free_pinned(nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_free_cpu(nullptr), MAGMA_SUCCESS);
  double local = 0;
  EXPECT_REPORTS(magma_free(&local), MAGMA_ERR_INVALID_PTR, "magma_free", "neither device nor");
  EXPECT_REPORTS(magma_malloc(nullptr, 8), MAGMA_ERR_INVALID_PTR, "pointer is null");
}

TEST_F(Transfers, MatricesKeepToTheirLeadingDimensions) {
  const Entries a = {1, 2, -1, 3, 4, -1};
  const DeviceArray first(Entries(8, 0));
  const DeviceArray second(Entries(4, 0));
  Entries back(6, 9);
  EXPECT_EQ(magma_dsetmatrix(2, 2, a.data(), 3, first.data(), 4, nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(first.entries(), (Entries{1, 2, 0, 0, 3, 4, 0, 0}));
  EXPECT_EQ(magma_dcopymatrix(2, 2, first.data(), 4, second.data(), 2, nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_getmatrix(2, 2, sizeof(double), second.data(), 2, back.data(), 3, nullptr), 0);
  EXPECT_EQ(back, (Entries{1, 2, 9, 3, 4, 9}));
}

TEST_F(Transfers, VectorsKeepToTheirIncrements) {
  const Entries x = {1, -1, 2, -1, 3};
  const DeviceArray first(Entries(3, 0));
  const DeviceArray second(Entries(7, 0));
  EXPECT_EQ(magma_dsetvector(3, x.data(), 2, first.data(), 1, nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_copyvector(3, sizeof(double), first.data(), 1, second.data(), 3, nullptr), 0);
  EXPECT_EQ(second.entries(), (Entries{1, 0, 0, 2, 0, 0, 3}));
}

TEST_F(Transfers, TypedFormsKnowTheirElementSizes) {
  const auto bytes_moved = [](auto typed_null, auto set) {
    const std::vector<magmaDoubleComplex> no_zero_bytes(1, MAGMA_Z_MAKE(0.1, 0.1));
    const DeviceArray target(Entries(3, 0));
    using Pointer = decltype(typed_null);
    set(1, reinterpret_cast<const std::remove_pointer_t<Pointer>*>(no_zero_bytes.data()), 1,
        reinterpret_cast<Pointer>(target.data()), 1, nullptr);
    const Entries after = target.entries();
    const auto* bytes = reinterpret_cast<const char*>(after.data());
    return 24 - static_cast<size_t>(std::count(bytes, bytes + 24, 0));
  };
  EXPECT_EQ(bytes_moved(magmaFloat_ptr{}, magma_ssetvector), 4U);
  EXPECT_EQ(bytes_moved(magmaFloatComplex_ptr{}, magma_csetvector), 8U);
  EXPECT_EQ(bytes_moved(magmaDoubleComplex_ptr{}, magma_zsetvector), 16U);
  EXPECT_EQ(bytes_moved(magmaInt_ptr{}, magma_isetvector), sizeof(magma_int_t));
}

TEST_F(Transfers, BadArgumentsAreCountedAsEachFormListsThem) {
  Entries a(4);
  const DeviceArray da(a);
  EXPECT_REPORTS(magma_dsetmatrix(-1, 2, a.data(), 2, da.data(), 2, nullptr), -1, "(m)");
  EXPECT_REPORTS(magma_dsetmatrix(2, 2, a.data(), 1, da.data(), 2, nullptr), -4, "(lda)");
  EXPECT_REPORTS(magma_setmatrix(2, 2, 0, a.data(), 2, da.data(), 2, nullptr), -3, "element_size");
  EXPECT_REPORTS(magma_setmatrix(2, 2, 8, a.data(), 2, da.data(), 1, nullptr), -7, "(lddb)");
  EXPECT_REPORTS(magma_dgetvector_async(2, da.data(), 1, a.data(), 0, nullptr), -5,
                 "magma_dgetvector_async", "(incy)");
  EXPECT_REPORTS(magma_dsetmatrix(2, 2, da.data(), 2, a.data(), 2, nullptr), -115, "hA");
  EXPECT_REPORTS(magma_dcopyvector(2, da.data(), 1, a.data(), 1, nullptr), -115, "dy");
  EXPECT_EQ(magma_dsetmatrix(0, 2, nullptr, 0, nullptr, 0, nullptr), MAGMA_SUCCESS);
}

TEST_F(Transfers, AnEventOrdersAsynchronousTransfersOnTwoQueues) {
  constexpr magma_int_t kSize = 1 << 20;
  const DeviceArray device(Entries(kSize, 0));
  double* pinned = nullptr;
  magma_queue_t upload = nullptr;
  magma_queue_t download = nullptr;
  magma_event_t event = nullptr;
  ASSERT_EQ(magma_dmalloc_pinned(&pinned, kSize + 1), MAGMA_SUCCESS);
  ASSERT_EQ(magma_queue_create(0, &upload), MAGMA_SUCCESS);
  ASSERT_EQ(magma_queue_create(0, &download), MAGMA_SUCCESS);
  ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
  std::fill_n(pinned, kSize, 5);
  pinned[kSize] = -1;

  magma_dsetvector_async(kSize, pinned, 1, device.data(), 1, upload);
  magma_event_record(event, upload);
  magma_queue_wait_event(download, event);
  magma_dgetvector_async(1, device.data() + kSize - 1, 1, pinned + kSize, 1, download);
  magma_event_record(event, download);
  EXPECT_EQ(magma_event_sync(event), MAGMA_SUCCESS);
  EXPECT_EQ(pinned[kSize], 5);

  pinned[kSize] = -1;
  magma_dgetvector_async(1, device.data(), 1, pinned + kSize, 1, download);
  magma_sync_wtime(download);
  EXPECT_EQ(pinned[kSize], 5);

  EXPECT_REPORTS(magma_event_sync(nullptr), MAGMA_ERR_INVALID_PTR, "event is null");
  magma_event_destroy(event);
  magma_queue_destroy(upload);
  magma_queue_destroy(download);
  magma_free_pinned(pinned);
}

// On a GPU, a grid with a block for each tile would pass 65,535 in y or z.
TEST_F(Transfers, LongOperandsAreCopiedBetweenUnequalStrides) {
  const magma_int_t length = magma_getdevice_arch() != 0 ? 70001 * 32 + 1 : 701;
  std::vector<double> sent(2 * static_cast<std::size_t>(length));
  std::iota(sent.begin(), sent.end(), 1);
  const DeviceArray first(std::vector<double>(2 * sent.size()));
  const DeviceArray second(std::vector<double>(2 * sent.size()));
  for (const auto& [m, n] : {std::pair<magma_int_t, magma_int_t>{2, length}, {length, 2}}) {
    std::vector<double> received(sent.size());
    EXPECT_EQ(magma_dsetmatrix(m, n, sent.data(), m, first.data(), m + 1, nullptr), 0);
    EXPECT_EQ(magma_dcopymatrix(m, n, first.data(), m + 1, second.data(), m + 2, nullptr), 0);
    EXPECT_EQ(magma_dgetmatrix(m, n, second.data(), m + 2, received.data(), m, nullptr), 0);
    EXPECT_TRUE(received == sent) << m << " x " << n;
  }
  sent.resize(length);
  std::vector<double> received(length);
  EXPECT_EQ(magma_dsetvector(length, sent.data(), 1, first.data(), 4, nullptr), 0);
  EXPECT_EQ(magma_dcopyvector(length, first.data(), 4, second.data(), 2, nullptr), 0);
  EXPECT_EQ(magma_dgetvector(length, second.data(), 2, received.data(), 1, nullptr), 0);
  EXPECT_TRUE(received == sent);
}

}  // namespace
}  // namespace tephra::test
