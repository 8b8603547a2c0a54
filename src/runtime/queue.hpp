// In-order, asynchronous queues of work, and the events that order one after another.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/observer.hpp"

namespace tephra {

class Device;

// Stands for its latest recording. One that was never recorded is complete.
class Event {
 public:
  virtual ~Event() = default;

  void sync();

  // For complete events of one device, created with Timing::on.
  virtual double seconds_since(const Event& earlier) const = 0;

 private:
  friend class Trace;
  virtual void do_sync() = 0;
};

// The work that a queue had been given at some moment. It borrows an event from the queue, which
// must outlive it. A default one stands for no work.
class Mark {
 public:
  Mark() = default;
  Mark(Mark&& other) noexcept = default;
  Mark& operator=(Mark&& other) noexcept;
  ~Mark();

  void sync() const;

 private:
  friend class Queue;
  Queue* queue_ = nullptr;
  std::unique_ptr<Event> event_;
};

// A back end's stream and BLAS handle, for programs that mix their own calls with ours.
struct NativeHandles {
  void* stream = nullptr;
  void* blas = nullptr;
};

struct QueuedRelease {
  void operator()(std::byte* memory) const noexcept;

  Queue* queue;
};

// Device memory for the work that a queue is given while this lives.
using QueuedMemory = std::unique_ptr<std::byte, QueuedRelease>;

class Queue {
 public:
  // A queue's kernels of one kind and precision; see kernels/family.hpp.
  class Family {
   public:
    Family(const Family&) = delete;
    Family& operator=(const Family&) = delete;
    virtual ~Family() = default;

    const void* const key;

   protected:
    explicit Family(const void* key) : key(key) {}
  };

  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  Device& device() const { return device_; }
  const std::string& name() const { return name_; }

  void record(Event& event);
  void wait(Event& event);

  // Queues of any devices of one back end can wait for each other.
  Mark mark();
  void wait(const Mark& mark);
  void follow(Queue& other) { wait(other.mark()); }

  // Returns once all earlier work is done, and throws if any of it failed.
  void sync();

  // Copies between regions of one shape, each in host memory or this device's. `to` may be on a
  // `peer` instead, to which this device is connected.
  void copy(Region from, Region to, Index element_bytes = 1, const Device* peer = nullptr);

  template <class From, Space FromSpace, class To, Space ToSpace>
  requires std::same_as<const From, const To>
  void copy(View<From, FromSpace> from, View<To, ToSpace> to) {
    copy(from.region(), to.region(), sizeof(To));
  }

  // Neither this nor the release waits for the queue. Throws device_alloc.
  QueuedMemory allocate(std::size_t bytes) { return {do_allocate(bytes), {this}}; }

  // A back end adds its families while it constructs the queue.
  void add(std::unique_ptr<Family> family) { families_.push_back(std::move(family)); }
  Family& family(const void* key, const char* name) const;

  virtual NativeHandles native_handles() { return {}; }

 protected:
  Queue(Device& device, std::string name) : device_(device), name_(std::move(name)) {}

 private:
  friend class Mark;
  friend struct QueuedRelease;
  friend class Trace;  // its own events must not be observed
  virtual void do_record(Event& event) = 0;
  virtual void do_wait(Event& event) = 0;
  virtual void do_sync() = 0;
  virtual void do_copy(Region from, Region to) = 0;
  virtual std::byte* do_allocate(std::size_t bytes) = 0;
  virtual void do_release(std::byte* memory) noexcept = 0;

  Device& device_;
  std::string name_;
  std::vector<std::unique_ptr<Family>> families_;
  std::mutex spare_mutex_;
  std::vector<std::unique_ptr<Event>> spare_events_;
};

}  // namespace tephra
