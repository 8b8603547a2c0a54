// A device that counts what is created on it, and can refuse memory.
#pragma once

#include <optional>

#include "runtime/device.hpp"

namespace tephra::test {

class CountingDevice final : public Device {
 public:
  explicit CountingDevice(Device& real) : Device(real.index(), real.properties()), real_(real) {}

  // Queues, events and allocations.
  int created() const { return created_; }
  int live_allocations() const { return live_allocations_; }

  // Allocations of this kind fail until another is given.
  void exhaust(std::optional<Memory> kind) { exhausted_ = kind; }

  void* allocate(Memory kind, std::size_t bytes) override;
  void release(Memory kind, void* pointer) override;
  Residence locate(const void* pointer) const override { return real_.locate(pointer); }
  std::unique_ptr<Queue> create_queue(QueueRole role) override;
  std::unique_ptr<Queue> borrow_queue(NativeHandles handles) override;
  Queue& default_queue() override { return real_.default_queue(); }
  std::unique_ptr<Event> create_event(Timing timing) override;

 private:
  Device& real_;
  int created_ = 0;
  int live_allocations_ = 0;
  std::optional<Memory> exhausted_;
};

}  // namespace tephra::test
