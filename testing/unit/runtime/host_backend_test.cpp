// What the conformance suite cannot ask of a GPU: tasks that block or fail, and strict releases.
#include "backend/host/host_backend.hpp"

#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "backend/host/host_queue.hpp"
#include "unit/api/child.hpp"
#include "unit/support/thrown.hpp"

namespace tephra::test {
namespace {

class HostBackend : public testing::Test {
 protected:
  std::unique_ptr<Device> device_ = host::open_device(0);
  host::HostQueue queue_{*device_, QueueRole::panel};
  host::HostQueue other_{*device_, QueueRole::update};
};

TEST_F(HostBackend, ABusyLibraryQueueHoldsUpNeitherTheCallerNorOtherQueues) {
  std::promise<void> gate;
  const std::future<void> opened = gate.get_future();
  bool passed_gate = false;
  queue_.submit([&] {
    opened.wait();
    passed_gate = true;
  });
  other_.submit([] {});
  other_.sync();
  device_->default_queue().sync();
  EXPECT_FALSE(passed_gate);
  gate.set_value();
  queue_.sync();
  EXPECT_TRUE(passed_gate);
}

TEST_F(HostBackend, AFailureSkipsLaterWorkAndIsReportedOnce) {
  int completed = 0;
  queue_.submit([] { throw Error(Status::host_alloc, "injected"); });
  queue_.submit([&] { ++completed; });
  EXPECT_EQ(status_thrown_by([&] { queue_.sync(); }), Status::host_alloc);
  queue_.submit([&] { ++completed; });
  queue_.sync();
  EXPECT_EQ(completed, 1);
}

TEST_F(HostBackend, AFailureReachesWhoeverWaitsForIt) {
  const auto before = device_->create_event(Timing::off);
  const auto after = device_->create_event(Timing::off);
  queue_.record(*before);
  queue_.submit([] { throw Error(Status::unknown, "injected"); });
  queue_.record(*after);
  other_.wait(*after);
  EXPECT_EQ(status_thrown_by([&] { after->sync(); }), Status::unknown);
  EXPECT_EQ(status_thrown_by([&] { other_.sync(); }), Status::unknown);
  EXPECT_NO_THROW(before->sync());
}

TEST_F(HostBackend, WorkBehindAFailureIsSkippedEvenIfThatIsReportedFirst) {
  std::promise<void> gate;
  const std::future<void> opened = gate.get_future();
  bool ran = false;
  queue_.submit([] { throw Error(Status::unknown, "injected"); });
  other_.submit([&] { opened.wait(); });
  other_.follow(queue_);
  other_.submit([&] { ran = true; });
  EXPECT_EQ(status_thrown_by([&] { queue_.sync(); }), Status::unknown);
  gate.set_value();
  EXPECT_EQ(status_thrown_by([&] { other_.sync(); }), Status::unknown);
  EXPECT_FALSE(ran);
  other_.follow(queue_);
  EXPECT_NO_THROW(other_.sync());
}

TEST_F(HostBackend, ReleaseWaitsForTheWorkThatUsesTheMemory) {
  constexpr int kTasks = 1000;
  auto* memory = static_cast<int*>(device_->allocate(Memory::device, sizeof(int)));
  int last_written = 0;
  for (int i = 1; i <= kTasks; ++i) queue_.submit([&, i] { last_written = *memory = i; });
  device_->release(Memory::device, memory);
  EXPECT_EQ(last_written, kTasks);
}

TEST_F(HostBackend, ReleaseTakesOnlyTheStartOfALiveAllocationOfItsKind) {
  auto* memory = static_cast<char*>(device_->allocate(Memory::device, 100));
  const auto release = [&](Memory kind, char* pointer) {
    return status_thrown_by([&] { device_->release(kind, pointer); });
  };
  EXPECT_EQ(device_->locate(memory + 100), Residence::pageable);
  EXPECT_EQ(release(Memory::device, memory + 1), Status::invalid_pointer);
  EXPECT_EQ(release(Memory::pinned, memory), Status::invalid_pointer);
  EXPECT_EQ(release(Memory::device, memory), std::nullopt);
  EXPECT_EQ(release(Memory::device, memory), Status::invalid_pointer);
  EXPECT_EQ(release(Memory::device, nullptr), std::nullopt);
}

// A fork does not wait for a thread that is starting the library, and so is listing its first
// queue.
TEST_F(HostBackend, TheExitHandlerOfAChildIgnoresTheParentsOtherThreads) {
  std::promise<void> started;
  const std::future<void> running = started.get_future();
  const std::jthread busy([&](const std::stop_token& stop) {
    started.set_value();
    while (!stop.stop_requested()) host::HostQueue::drain_all();
  });
  running.wait();
  for (int round = 0; round < 20; ++round) {
    ASSERT_TRUE(passes_in_a_child([] {
      alarm(10);
      host::HostQueue::drain_all();
    }));
  }
}

TEST_F(HostBackend, RefusesACudaStream) {
  int stream = 0;
  EXPECT_EQ(status_thrown_by([&] { device_->borrow_queue({.stream = &stream}); }),
            Status::not_supported);
}

}  // namespace
}  // namespace tephra::test
