// Memory, queues, events and transfers.
#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "kernels/blas.hpp"
#include "unit/support/test_device.hpp"
#include "unit/support/thrown.hpp"

namespace tephra::test {
namespace {

class DeviceTest : public testing::Test {
 protected:
  // Enough work that a reader which did not wait would find an earlier value.
  void slowly_write(Queue& queue, double value) {
    Blas<double>& ops = Blas<double>::on(queue);
    for (int i = 0; i < 20; ++i) ops.fill(Part::all, -1, -1, data_.view());
    ops.fill(Part::all, value, value, data_.view());
  }

  void start_reading(Queue& queue) {
    result_.view()(0) = 0;
    queue.copy(data_.view().block(data_.view().rows() - 1, data_.view().cols() - 1, 1, 1),
               result_.view());
  }

  double read(Queue& queue) {
    start_reading(queue);
    queue.sync();
    return result();
  }

  double result() const { return result_.view()(0); }

  Device& device_ = test_device();

 private:
  DeviceBuffer<double> data_{device_, 1024, 1024};
  PinnedBuffer<double> result_{device_, 1};
};

TEST_F(DeviceTest, LocatesEveryByteOfEachKindOfMemory) {
  const DeviceBuffer<char> on_device(device_, 1000);
  const PinnedBuffer<char> pinned(device_, 1000);
  const std::vector<char> pageable(1000);
  for (const Index offset : {0, 1, 999}) {
    EXPECT_EQ(device_.locate(on_device.view().data() + offset), Residence::device);
    EXPECT_EQ(device_.locate(pinned.view().data() + offset), Residence::pinned);
    EXPECT_EQ(device_.locate(pageable.data() + offset), Residence::pageable);
  }
  EXPECT_EQ(device_.locate(nullptr), Residence::pageable);
}

TEST_F(DeviceTest, ZeroBytesGiveARealAlignedPointer) {
  for (const Memory kind : {Memory::device, Memory::pinned}) {
    void* pointer = device_.allocate(kind, 0);
    EXPECT_NE(device_.locate(pointer), Residence::pageable);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pointer) % 256, 0U);
    device_.release(kind, pointer);
  }
}

TEST_F(DeviceTest, AnImpossibleAllocationFailsAndLeavesTheDeviceWorking) {
  constexpr std::size_t kPetabyte = std::size_t{1} << 50;
  EXPECT_EQ(status_thrown_by([&] { device_.allocate(Memory::device, kPetabyte); }),
            Status::device_alloc);
  EXPECT_EQ(status_thrown_by([&] { device_.allocate(Memory::pinned, kPetabyte); }),
            Status::host_alloc);
  slowly_write(device_.default_queue(), 1);
  EXPECT_EQ(read(device_.default_queue()), 1);
}

TEST_F(DeviceTest, RefusesToReleaseForeignMemory) {
  std::vector<char> pageable(64);
  for (const Memory kind : {Memory::device, Memory::pinned}) {
    EXPECT_EQ(status_thrown_by([&] { device_.release(kind, pageable.data()); }),
              Status::invalid_pointer);
  }
}

TEST_F(DeviceTest, ReleasesMemoryOfAnotherLogicalDevice) {
  const auto other = open_test_device(1);
  void* pointer = other->allocate(Memory::device, 100);
  EXPECT_EQ(other->index(), 1);
  EXPECT_EQ(device_.locate(pointer), Residence::device);
  EXPECT_NO_THROW(device_.release(Memory::device, pointer));
}

TEST_F(DeviceTest, EveryKindOfQueueWorksInOrder) {
  double value = 0;
  for (const auto& queue :
       {device_.create_queue(QueueRole::user), device_.create_queue(QueueRole::update),
        device_.create_queue(QueueRole::panel), device_.borrow_queue({})}) {
    slowly_write(*queue, ++value);
    EXPECT_EQ(read(*queue), value) << queue->name();
    EXPECT_EQ(&queue->device(), &device_);
  }
}

TEST_F(DeviceTest, AnEventOrdersOneQueueAfterAnother) {
  const auto other_device = open_test_device(1);
  const auto writer = device_.create_queue(QueueRole::update);
  const auto event = device_.create_event(Timing::off);
  double value = 0;
  for (Device* device : {&device_, other_device.get()}) {
    const auto reader = device->create_queue(QueueRole::panel);
    slowly_write(*writer, ++value);
    writer->record(*event);
    reader->wait(*event);
    EXPECT_EQ(read(*reader), value);
  }
}

TEST_F(DeviceTest, AWaitKeepsTheRecordingThatItFound) {
  const auto writer = device_.create_queue(QueueRole::update);
  const auto reader = device_.create_queue(QueueRole::panel);
  const auto idle = device_.create_queue(QueueRole::panel);
  auto event = device_.create_event(Timing::off);
  slowly_write(*writer, 1);
  writer->record(*event);
  reader->wait(*event);
  idle->record(*event);
  event.reset();
  EXPECT_EQ(read(*reader), 1);
}

TEST_F(DeviceTest, TheCallerCanWaitForAnEvent) {
  const auto queue = device_.create_queue(QueueRole::panel);
  const auto event = device_.create_event(Timing::off);
  event->sync();  // never recorded, so complete
  queue->wait(*event);
  slowly_write(*queue, 1);
  start_reading(*queue);
  queue->record(*event);
  event->sync();
  EXPECT_EQ(result(), 1);
}

TEST_F(DeviceTest, TimedEventsFollowTheOrderOfTheQueue) {
  Queue& queue = device_.default_queue();
  const auto before = device_.create_event(Timing::on);
  const auto after = device_.create_event(Timing::on);
  queue.record(*before);
  slowly_write(queue, 1);
  queue.record(*after);
  after->sync();
  EXPECT_GT(after->seconds_since(*before), 0);
}

TEST_F(DeviceTest, TheDefaultQueueAndUserQueuesWaitForEachOther) {
  const auto user = device_.create_queue(QueueRole::user);
  slowly_write(*user, 1);
  EXPECT_EQ(read(device_.default_queue()), 1);
  slowly_write(device_.default_queue(), 2);
  EXPECT_EQ(read(*user), 2);
  slowly_write(*user, 3);
  EXPECT_EQ(read(*device_.borrow_queue({})), 3);
}

// This is how a routine without a queue argument waits for its caller.
TEST_F(DeviceTest, AnEventOnTheDefaultQueueCoversUserQueues) {
  const auto user = device_.create_queue(QueueRole::user);
  const auto library = device_.create_queue(QueueRole::panel);
  const auto event = device_.create_event(Timing::off);
  slowly_write(*user, 1);
  device_.default_queue().record(*event);
  library->wait(*event);
  EXPECT_EQ(read(*library), 1);
}

TEST_F(DeviceTest, ABorrowedQueueLeavesItsHandlesAlive) {
  const auto owner = device_.create_queue(QueueRole::user);
  slowly_write(*device_.borrow_queue(owner->native_handles()), 1);
  EXPECT_EQ(read(*owner), 1);
}

// Up, across and down again, with another leading dimension at each stop.
void expect_round_trip(Queue& queue, HostView<int> source, HostView<int> target, Index padding) {
  const Index m = source.rows();
  const Index n = source.cols();
  const DeviceBuffer<int> first(queue.device(), m + padding, n);
  const DeviceBuffer<int> second(queue.device(), m + 2 * padding, n);
  queue.copy(source, first.view().rows_from(padding));
  queue.copy(first.view().rows_from(padding), second.view().top(m));
  queue.copy(second.view().top(m), target);
  queue.sync();
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < target.ld(); ++i) {
      ASSERT_EQ(target(i, j), i < m ? source(i, j) : -1) << "entry " << i << ", " << j;
    }
  }
}

TEST_F(DeviceTest, CopiesMatricesFromAndToBothKindsOfHostMemory) {
  const auto queue = device_.create_queue(QueueRole::user);
  for (const auto& [m, n] : {std::pair(1, 1), {1, 300}, {300, 1}, {33, 65}, {0, 4}}) {
    for (const Index padding : {0, 3}) {
      SCOPED_TRACE(concat(m, " x ", n, ", padding ", padding));
      const Index ld = std::max<Index>(m + padding, 1);
      std::vector<int> pageable(ld * n);
      const PinnedBuffer<int> pinned(device_, ld, n);
      HostView<int> source(pageable.data(), m, n, ld);
      HostView<int> target = pinned.view().top(m);
      for (int direction = 0; direction < 2; ++direction, std::swap(source, target)) {
        std::iota(source.data(), source.data() + ld * n, 1000 * direction);
        std::fill_n(target.data(), ld * n, -1);
        expect_round_trip(*queue, source, target, padding);
      }
    }
  }
}

TEST_F(DeviceTest, CopiesColumnsThatAreMoreThanTwoGibibytesApart) {
  constexpr Index kLd = (Index{1} << 29) + 3;
  if (device_.properties().memory_bytes < std::size_t{6} << 30) GTEST_SKIP() << "too little memory";
  const DeviceBuffer<int> storage(device_, kLd + 2);
  const DeviceView<int> far_apart(storage.view().data(), 2, 2, kLd);
  std::vector<int> values = {1, 2, 3, 4};
  std::vector<int> second_column(2);
  Queue& queue = device_.default_queue();
  queue.copy(HostView<int>(values.data(), 2, 2, 2), far_apart);
  queue.copy(far_apart.cols_from(1), HostView<int>(second_column.data(), 2));
  queue.sync();
  EXPECT_EQ(second_column, (std::vector{3, 4}));
}

}  // namespace
}  // namespace tephra::test
