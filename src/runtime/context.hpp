// What one call needs on one device, kept across calls so that a warm call creates nothing.
#pragma once

#include <array>
#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/device.hpp"
#include "runtime/thread_pool.hpp"
#include "runtime/worker.hpp"

namespace tephra {

class ContextPool;

inline bool is_shortage(const Error& error) {
  return error.status() == Status::device_alloc || error.status() == Status::host_alloc;
}

// There was no memory for a call's workspace, queues or threads, which it takes before its first
// write. So the caller's data is as it was.
struct Unprepared : Error {
  using Error::Error;
};

// What was lacking is device workspace.
struct WorkspaceUnavailable : Unprepared {
  template <class... Pieces>
  explicit WorkspaceUnavailable(const Pieces&... message)
      : Unprepared(Status::device_alloc, message...) {}
};

class Context {
 public:
  Context(Device& device, ContextPool& pool);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Device& device() const { return device_; }
  ContextPool& pool() const { return pool_; }

  // Created at the first call, so ask before the first write to the caller's data.
  Queue& queue(QueueRole role);
  Queue& panel_queue() { return queue(QueueRole::panel); }
  Queue& update_queue() { return queue(QueueRole::update); }

  // The thread that feeds the upload or the download queue. Its current card is this device's.
  Worker& copy_thread(QueueRole role);

  // Waits for every queue. `settle` is for clean-up after a failure, and ignores further ones.
  void sync();
  void settle() noexcept;

  // The largest device workspace to plan for, if `sharers` contexts are about to take one from this
  // card. It respects the cap, and leaves room for the card's overhead.
  std::size_t room(int sharers) const;

  // Gives back a device workspace that is too large to keep. The queues must be idle.
  void trim();

  // Gives back all workspace, ignoring failures. The queues must be idle.
  void shed() noexcept;

  // Ends a call's claim. The queues must be idle.
  void rest() { is_claimed_ = false; }

  // Memory for what `measure` has laid out, which stays valid for this call. A call claims once.
  Arena claim(const Arena& measure);

 private:
  struct Buffer {
    Memory kind;
    std::byte* data = nullptr;
    std::size_t bytes = 0;
  };

  std::byte* reserve(Buffer& buffer, std::size_t bytes);
  void require_headroom(Buffer* taken = nullptr);
  void release(Buffer& buffer);

  Device& device_;
  ContextPool& pool_;
  std::array<std::unique_ptr<Queue>, kQueueRoleNames.size()> queues_;
  std::optional<Worker> uploader_;
  std::optional<Worker> downloader_;
  Buffer device_buffer_{Memory::device};
  Buffer pinned_buffer_{Memory::pinned};
  bool is_claimed_ = false;
};

// The contexts of one device: one for each concurrent caller, of which a bounded number is kept.
class ContextPool {
 public:
  static constexpr std::size_t kMaxIdle = 8;

  // `memory_cap` limits the device workspace of all contexts together.
  explicit ContextPool(Device& device,
                       std::size_t memory_cap = std::numeric_limits<std::size_t>::max());

  Device& device() const { return device_; }

  // The context's panel queue waits for the caller's earlier work on the device.
  std::unique_ptr<Context> acquire();

  // Takes a context whose queues are idle.
  void recycle(std::unique_ptr<Context> context);

  // Started at the first call.
  ThreadPool& thread_pool();

  // Device::allocate, tried again without the idle contexts before it is reported as failed.
  void* allocate(Memory kind, std::size_t bytes);

  void drop_idle();

  std::size_t memory_cap() const { return memory_cap_; }
  std::size_t device_workspace_bytes() const { return workspace_bytes_; }

 private:
  friend class Context;

  void charge(std::size_t bytes);

  Device& device_;
  std::size_t memory_cap_;
  std::atomic<std::size_t> workspace_bytes_ = 0;
  std::mutex mutex_;
  std::optional<ThreadPool> threads_;
  std::vector<std::unique_ptr<Context>> idle_;
};

}  // namespace tephra
