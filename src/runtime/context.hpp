// What one call needs on one device, kept across calls so that a warm call creates nothing.
#pragma once

#include <array>
#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"

namespace tephra {

// Cuts views out of a context's buffers. With no buffers it only measures.
class Arena {
 public:
  template <class T>
  DeviceView<T> device(Index rows, Index cols = 1) {
    return take<T, Space::device>(device_, rows, cols);
  }

  template <class T>
  HostView<T> pinned(Index rows, Index cols = 1) {
    return take<T, Space::host>(pinned_, rows, cols);
  }

 private:
  friend class Context;

  struct Cursor {
    std::byte* base = nullptr;
    std::size_t used = 0;
  };

  // Every column starts on a 128-byte line.
  template <class T, Space S>
  static View<T, S> take(Cursor& cursor, Index rows, Index cols) {
    const Index ld = round_up(std::max<Index>(rows, 1), 128 / sizeof(T));
    T* data = cursor.base != nullptr ? reinterpret_cast<T*>(cursor.base + cursor.used) : nullptr;
    cursor.used += static_cast<std::size_t>(ld * cols) * sizeof(T);
    return {data, rows, cols, ld};
  }

  Cursor device_;
  Cursor pinned_;
};

class ContextPool;

class Context {
 public:
  enum class Signal { caller_done, panel_ready, update_done, leaf_arrived };

  Context(Device& device, ContextPool& pool);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Device& device() const { return device_; }
  Queue& panel_queue() const { return *panel_queue_; }
  Queue& update_queue() const { return *update_queue_; }
  Event& event(Signal signal) const { return *events_.at(static_cast<std::size_t>(signal)); }

  // Returns `layout(arena)` over memory that stays valid until the next call of this function.
  // Call it before the first write to the caller's data, so that a failure leaves that intact.
  template <class Layout>
  auto workspace(Layout&& layout) {
    Arena measure;
    layout(measure);
    Arena arena;
    arena.device_.base = reserve(device_buffer_, measure.device_.used);
    arena.pinned_.base = reserve(pinned_buffer_, measure.pinned_.used);
    return layout(arena);
  }

 private:
  struct Buffer {
    Memory kind;
    std::byte* data = nullptr;
    std::size_t bytes = 0;
  };

  std::byte* reserve(Buffer& buffer, std::size_t bytes);
  void release(Buffer& buffer);

  Device& device_;
  ContextPool& pool_;
  std::unique_ptr<Queue> panel_queue_;
  std::unique_ptr<Queue> update_queue_;
  std::array<std::unique_ptr<Event>, 4> events_;
  Buffer device_buffer_{Memory::device};
  Buffer pinned_buffer_{Memory::pinned};
};

// The contexts of one device: one for each concurrent caller, of which a bounded number is kept.
class ContextPool {
 public:
  static constexpr std::size_t kMaxIdle = 8;

  // `memory_cap` limits the device workspace of all contexts together.
  explicit ContextPool(Device& device,
                       std::size_t memory_cap = std::numeric_limits<std::size_t>::max());

  // Calls `work(context)`, whose panel queue waits for the caller's earlier work on the device.
  // Both queues are idle on return, whether by a result or by an exception.
  template <class Work>
  void run(Work&& work) {
    std::unique_ptr<Context> context = acquire();
    work(*context);
    recycle(std::move(context));
  }

  // Device::allocate, tried again without the idle contexts before it is reported as failed.
  void* allocate(Memory kind, std::size_t bytes);

  void drop_idle();

  std::size_t device_workspace_bytes() const { return workspace_bytes_; }

 private:
  friend class Context;

  std::unique_ptr<Context> acquire();
  void recycle(std::unique_ptr<Context> context);
  void charge(std::size_t bytes);

  Device& device_;
  std::size_t memory_cap_;
  std::atomic<std::size_t> workspace_bytes_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Context>> idle_;
};

}  // namespace tephra
