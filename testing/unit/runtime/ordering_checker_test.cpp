#include "unit/support/ordering_checker.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bitset>

#include "backend/host/host_backend.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {
namespace {

TEST(Overlap, AgreesWithComparingEveryByte) {
  std::array<std::byte, 64> memory{};
  std::vector<std::pair<Region, std::bitset<64>>> regions;
  for (const Index start : {0, 1, 2, 5, 9, 20}) {
    for (Index width = 0; width <= 3; ++width) {
      for (Index columns = 0; columns <= 4; ++columns) {
        for (const Index pitch : {3, 4, 7}) {
          std::bitset<64> bytes;
          for (Index i = 0; i < width * columns; ++i)
            bytes.set(start + i / width * pitch + i % width);
          regions.emplace_back(Region{memory.data() + start, width, columns, pitch}, bytes);
        }
      }
    }
  }
  for (const auto& [a, bytes_of_a] : regions) {
    for (const auto& [b, bytes_of_b] : regions) {
      ASSERT_EQ(overlap(a, b), (bytes_of_a & bytes_of_b).any()) << bytes_of_a << '\n' << bytes_of_b;
    }
  }
}

TEST(Ownership, AnOperandOfAnotherDeviceIsRejectedUnlessItIsSentThere) {
  const auto here = host::open_device(0);
  const auto there = host::open_device(1);
  const DeviceBuffer<int> own(*here, 4);
  const DeviceBuffer<int> foreign(*there, 4);
  const auto queue = here->create_queue(QueueRole::send);
  const auto strays = [&](const DeviceBuffer<int>& from, const DeviceBuffer<int>& to,
                          Device* peer) {
    const OrderingChecker checker;
    observed(queue.get(), {"copy", {DeviceView<const int>(from.view()), to.view()}, 0, peer},
             [] {});
    return checker.strays().size();
  };
  EXPECT_EQ(strays(own, own, nullptr), 0U);
  EXPECT_EQ(strays(own, foreign, nullptr), 1U);
  EXPECT_EQ(strays(own, foreign, there.get()), 0U);
  EXPECT_EQ(strays(foreign, own, there.get()), 2U);
}

// The operations are only declared, so a race here harms nothing.
class Checker : public testing::Test {
 protected:
  static void write(Queue* queue, HostView<int> view) {
    observed(queue, {"write", {view}}, [] {});
  }

  static void read(Queue* queue, HostView<const int> view) {
    observed(queue, {"read", {view}}, [] {});
  }

  void order(Queue& earlier, Queue& later) {
    earlier.record(*event_);
    later.wait(*event_);
  }

  std::unique_ptr<Device> device_ = host::open_device(0);
  std::unique_ptr<Queue> first_ = device_->create_queue(QueueRole::panel);
  std::unique_ptr<Queue> second_ = device_->create_queue(QueueRole::update);
  std::unique_ptr<Event> event_ = device_->create_event(Timing::off);
  std::array<int, 16> storage_{};
  HostView<int> matrix_{storage_.data(), 4, 4, 4};
  OrderingChecker checker_;
};

TEST_F(Checker, NamesBothSidesOfARace) {
  write(first_.get(), matrix_);
  read(second_.get(), matrix_.block(3, 3, 1, 1));
  EXPECT_EQ(checker_.races(),
            std::vector<std::string>{"read (operation 0 of host 0 update) is not ordered after "
                                     "write (operation 0 of host 0 panel)"});
}

TEST_F(Checker, AcceptsSharedReadsAndInterleavedRows) {
  read(first_.get(), matrix_.top(1));
  read(second_.get(), matrix_.top(1));
  write(first_.get(), matrix_.rows({1, 2}));
  write(first_.get(), matrix_.rows({1, 2}));
  write(second_.get(), matrix_.rows_from(2));
  EXPECT_TRUE(checker_.races().empty());
}

TEST_F(Checker, AnEventCoversOnlyWhatCameBeforeItsRecording) {
  write(first_.get(), matrix_.top(2));
  first_->record(*event_);
  write(first_.get(), matrix_.rows_from(2));
  second_->wait(*event_);
  write(second_.get(), matrix_.top(2));
  EXPECT_TRUE(checker_.races().empty());
  write(second_.get(), matrix_.rows_from(2));
  EXPECT_EQ(checker_.races().size(), 1U);
}

TEST_F(Checker, OrderPassesThroughAThirdQueueAndThroughTheCaller) {
  write(first_.get(), matrix_);
  order(*first_, device_->default_queue());
  order(device_->default_queue(), *second_);
  write(second_.get(), matrix_);
  second_->sync();
  write(first_.get(), matrix_);
  EXPECT_TRUE(checker_.races().empty());
}

TEST_F(Checker, TheCallerMustWaitBeforeItReusesABuffer) {
  write(nullptr, matrix_);
  read(first_.get(), matrix_);
  first_->record(*event_);
  event_->sync();
  write(nullptr, matrix_);
  read(first_.get(), matrix_);
  EXPECT_TRUE(checker_.races().empty());
  write(nullptr, matrix_);
  EXPECT_EQ(checker_.races().size(), 1U);
}

TEST_F(Checker, IgnoresOnlyTheChosenWait) {
  const OrderingChecker without_second_wait(1);
  write(first_.get(), matrix_);
  order(*first_, *second_);
  read(second_.get(), matrix_);
  EXPECT_TRUE(without_second_wait.races().empty());
  order(*second_, *first_);
  write(first_.get(), matrix_);
  EXPECT_EQ(without_second_wait.races().size(), 1U);
  EXPECT_EQ(without_second_wait.waits().at(1), "host 0 panel waits for host 0 update");
  EXPECT_TRUE(checker_.races().empty());
}

}  // namespace
}  // namespace tephra::test
