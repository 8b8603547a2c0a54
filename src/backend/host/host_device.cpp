#include <algorithm>
#include <string>
#include <thread>

#include "backend/host/host_backend.hpp"
#include "backend/host/host_memory.hpp"
#include "backend/host/host_queue.hpp"
#include "core/error.hpp"
#include "core/processor.hpp"

namespace tephra::host {
namespace {

DeviceProperties describe_host() {
  return {.backend = Backend::host,
          .name = processor_name(),
          .multiprocessors = static_cast<int>(std::max(1U, std::thread::hardware_concurrency())),
          .memory_bytes = physical_memory_bytes()};
}

class HostMemoryOwner final : public MemoryOwner {
 public:
  void release(Memory kind, void* pointer) override {
    HostQueue::drain_all();
    release_registered(kind, pointer);
  }

  Residence locate(const void* pointer) const override {
    return locate_registered(pointer).residence;
  }
};

class HostDevice final : public Device {
 public:
  explicit HostDevice(int index)
      : Device(index, describe_host()),
        default_worker_(std::make_shared<Worker>()),
        default_queue_(*this, default_worker_) {}

  void* allocate(Memory kind, std::size_t bytes) override {
    return allocate_registered(kind, bytes, index());
  }

  void release(Memory kind, void* pointer) override { memory_.release(kind, pointer); }
  Residence locate(const void* pointer) const override { return memory_.locate(pointer); }

  bool is_foreign(const void* pointer) const override {
    const Location location = locate_registered(pointer);
    return location.residence == Residence::device && location.device != index();
  }

  // The matrix itself is in the same memory, and the system would grant more than it has.
  std::size_t free_memory() override { return physical_memory_bytes() / 4; }

  bool connect(Device& /*peer*/) override { return true; }

  std::unique_ptr<Queue> create_queue(QueueRole role) override {
    return std::make_unique<HostQueue>(*this, role);
  }

  std::unique_ptr<Queue> borrow_queue(NativeHandles handles) override {
    if (handles.stream != nullptr) {
      throw Error(Status::not_supported, "device ", index(),
                  " is on the host and cannot use a CUDA stream; set MAGMA_DEVICES=cuda");
    }
    return std::make_unique<HostQueue>(*this, default_worker_);
  }

  Queue& default_queue() override { return default_queue_; }

  std::unique_ptr<Event> create_event(Timing timing) override { return create_host_event(timing); }

 private:
  HostMemoryOwner memory_;
  std::shared_ptr<Worker> default_worker_;
  HostQueue default_queue_;
};

}  // namespace

std::unique_ptr<MemoryOwner> open_memory_owner() { return std::make_unique<HostMemoryOwner>(); }

std::unique_ptr<Device> open_device(int index) { return std::make_unique<HostDevice>(index); }

}  // namespace tephra::host
