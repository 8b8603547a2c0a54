// A logical device: memory, queues and events. Several may share one card.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "runtime/queue.hpp"

namespace tephra {

enum class Backend { cuda, host };

enum class Memory { device, pinned };

// Where a pointer leads. Queues can reach all but `pageable`, the host all but `device`.
enum class Residence { pageable, pinned, managed, device };

enum class QueueRole {
  user,    // made for the caller; ordered with the default queue as CUDA's blocking streams are
  update,  // the library's bulk work
  panel,   // the critical path, which overtakes the others

  // These only copy: to and from other devices, and from and to the host.
  send,
  receive,
  upload,
  download,
};

inline constexpr std::array kQueueRoleNames{"user",    "update", "panel",   "send",
                                            "receive", "upload", "download"};

constexpr const char* name_of(QueueRole role) {
  return kQueueRoleNames.at(static_cast<std::size_t>(role));
}

enum class Timing { off, on };

struct DeviceProperties {
  Backend backend = Backend::host;
  std::string name;
  int ordinal = 0;       // CUDA's number for the card; logical devices may share one
  int context = 0;       // 0 for the card's primary context, and else a number of our own
  int architecture = 0;  // 900 for sm_90, and 0 on the host
  int multiprocessors = 0;
  int double_slowdown = 2;  // how many times faster single precision is than double
  std::size_t memory_bytes = 0;
  std::size_t overhead_bytes = 0;  // about what a call's queues, handles and code take of that
  bool keeps_leaves_in_registers = false;  // else a leaf of any height is as quick for its size
  bool shares_managed_memory = true;       // the host may touch it while kernels run
};

// What it takes to free a back end's memory, which may outlive all of its devices.
class MemoryOwner {
 public:
  MemoryOwner() = default;
  MemoryOwner(const MemoryOwner&) = delete;
  MemoryOwner& operator=(const MemoryOwner&) = delete;
  virtual ~MemoryOwner() = default;

  // Takes memory of any device of this back end, once the work that uses it is done.
  virtual void release(Memory kind, void* pointer) = 0;

  virtual Residence locate(const void* pointer) const = 0;
};

class Device : public MemoryOwner {
 public:
  int index() const { return index_; }
  const DeviceProperties& properties() const { return properties_; }

  // Does the costly set-up that first use would do. Throws, with the cause and the remedy, if the
  // device cannot run this build's kernels.
  virtual void start() {}

  // Zero bytes gives a real pointer. Throws device_alloc or host_alloc.
  virtual void* allocate(Memory kind, std::size_t bytes) = 0;

  // Whether device memory is that of another card or, on the host, of another logical device.
  virtual bool is_foreign(const void* pointer) const = 0;

  // False for the memory of another card to which this one has no peer access.
  virtual bool can_reach(const void* /*pointer*/) const { return true; }

  // Of the card, which other logical devices may share.
  virtual std::size_t free_memory() = 0;

  // Lets this device's queues write into the peer's memory. False if the hardware cannot.
  virtual bool connect(Device& peer) = 0;

  virtual std::unique_ptr<Queue> create_queue(QueueRole role) = 0;

  // The handles are never freed. A null stream is the default one; a null BLAS handle is replaced.
  virtual std::unique_ptr<Queue> borrow_queue(NativeHandles handles) = 0;

  // Its work waits for earlier work on every QueueRole::user queue of the device.
  virtual Queue& default_queue() = 0;

  // Waits for the default queue, after which the host may touch managed memory on any card.
  virtual void yield_managed_memory() const {}

  virtual std::unique_ptr<Event> create_event(Timing timing) = 0;

  // The calling thread's current card, as cudaSetDevice and cudaGetDevice see it.
  virtual void make_current() {}
  virtual bool is_current() const { return true; }

  // Whether the calling thread is in a context that the program made, such as a green one.
  virtual bool caller_has_own_context() const { return false; }

  // This device again, working in that context. Null if the context is on another card.
  virtual std::unique_ptr<Device> open_in_callers_context() const { return nullptr; }

  // Whether its context has been destroyed, or was left behind by a fork.
  virtual bool is_lost() const { return false; }

 protected:
  Device(int index, DeviceProperties properties)
      : index_(index), properties_(std::move(properties)) {}

 private:
  int index_;
  DeviceProperties properties_;
};

}  // namespace tephra
