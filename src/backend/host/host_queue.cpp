#include "backend/host/host_queue.hpp"

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>

#include "backend/host/families.hpp"
#include "backend/host/host_memory.hpp"
#include "core/error.hpp"
#include "runtime/after_fork.hpp"

namespace tephra::host {
namespace {

using Clock = std::chrono::steady_clock;

class HostEvent final : public Event {
 public:
  struct Recording {
    Worker::Mark mark;
    std::shared_ptr<Clock::time_point> time;  // written by the worker before it reaches the mark

    void await() const {
      mark.wait();
      mark.rethrow_failure();
    }
  };

  explicit HostEvent(Timing timing) : timing_(timing) {}

  void record_on(Worker& worker) {
    std::shared_ptr<Clock::time_point> time;
    if (timing_ == Timing::on) {
      time = std::make_shared<Clock::time_point>();
      worker.push([time] { *time = Clock::now(); });
    }
    const std::scoped_lock lock(mutex_);
    latest_ = Recording{worker.mark(), time};
  }

  // A wait that begins now must see a failure even if a sync reports that first, or the work behind
  // it would run on garbage.
  std::optional<Recording> latest() const {
    const std::scoped_lock lock(mutex_);
    if (!latest_) return std::nullopt;
    return Recording{latest_->mark.renewed(), latest_->time};
  }

  double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(time() - dynamic_cast<const HostEvent&>(earlier).time())
        .count();
  }

 private:
  Clock::time_point time() const {
    const std::optional<Recording> recording = latest();
    if (!recording || !recording->time || !recording->mark.reached()) {
      throw Error(Status::illegal_value, "only a complete event with timing has a time");
    }
    return *recording->time;
  }

  void do_sync() override {
    if (const std::optional<Recording> recording = latest()) recording->await();
  }

  Timing timing_;
  mutable std::mutex mutex_;
  std::optional<Recording> latest_;
};

struct LiveQueues {
  // A fork waits for the calls in progress, but not for one that is starting the library. The child
  // cannot reach that call's queues, and its exit handler needs the lock.
  void forget_if_locked() {
    if (mutex.try_lock()) return mutex.unlock();
    abandon(mutex);
    abandon(queues);
  }

  std::mutex mutex;
  std::set<const HostQueue*> queues;
  AfterFork after_fork{[this] { forget_if_locked(); }};
};

LiveQueues& live() {
  // Never destroyed: programs destroy queues from static destructors.
  static auto* const instance = new LiveQueues;
  return *instance;
}

void copy_columns(Region from, Region to) {
  for (Index column = 0; column < to.columns; ++column) {
    std::memmove(to.data + column * to.pitch, from.data + column * from.pitch,
                 static_cast<std::size_t>(to.column_bytes));
  }
}

bool is_pageable(Region region) {
  return locate_registered(region.data).residence == Residence::pageable;
}

}  // namespace

HostQueue::HostQueue(Device& device, QueueRole role)
    : HostQueue(device, name_of(role), role == QueueRole::user ? Kind::user : Kind::library,
                std::make_shared<Worker>()) {}

HostQueue::HostQueue(Device& device, std::shared_ptr<Worker> default_worker)
    : HostQueue(device, "default", Kind::default_queue, std::move(default_worker)) {}

HostQueue::HostQueue(Device& device, const char* label, Kind kind, std::shared_ptr<Worker> worker)
    : Queue(device, concat("host ", device.index(), " ", label)),
      kind_(kind),
      worker_(std::move(worker)) {
  provide_families(*this);
  const std::scoped_lock lock(live().mutex);
  // OpenBLAS unmaps its buffers at exit, under any work that a program has left unfinished. The
  // handler comes after live(), or the child of a fork could wait in it for that to be built.
  [[maybe_unused]] static const int registered = std::atexit(drain_all);
  live().queues.insert(this);
}

HostQueue::~HostQueue() {
  worker_->mark().wait();
  const std::scoped_lock lock(live().mutex);
  live().queues.erase(this);
}

void HostQueue::submit(std::function<void()> task) {
  follow_implicit_predecessors();
  worker_->push(std::move(task));
}

// It allocates nothing, so that memory can be released when none is left.
void HostQueue::drain_all() {
  for (const HostQueue* drained = nullptr;;) {
    std::unique_lock lock(live().mutex);
    const auto next = live().queues.upper_bound(drained);
    if (next == live().queues.end()) return;
    drained = *next;
    const Worker::Mark mark = drained->worker_->mark();
    lock.unlock();
    mark.wait();
  }
}

void HostQueue::follow_implicit_predecessors() {
  if (kind_ == Kind::library) return;
  const Kind predecessor = kind_ == Kind::user ? Kind::default_queue : Kind::user;
  const std::scoped_lock lock(live().mutex);
  for (const HostQueue* other : live().queues) {
    if (other->kind_ != predecessor || &other->device() != &device()) continue;
    const Worker::Mark mark = other->worker_->mark();
    if (!mark.reached()) worker_->push([mark] { mark.wait(); });
  }
}

void HostQueue::do_record(Event& event) {
  follow_implicit_predecessors();
  dynamic_cast<HostEvent&>(event).record_on(*worker_);
}

void HostQueue::do_wait(Event& event) {
  if (const auto recording = dynamic_cast<HostEvent&>(event).latest()) {
    submit([recording = *recording] { recording.await(); });
  }
}

void HostQueue::do_sync() {
  follow_implicit_predecessors();
  worker_->sync();
}

void HostQueue::do_copy(Region from, Region to) {
  submit([from, to] { copy_columns(from, to); });
  // CUDA is done with pageable memory when an asynchronous copy returns, and programs rely on it.
  if (is_pageable(from) || is_pageable(to)) worker_->mark().wait();
}

std::byte* HostQueue::do_allocate(std::size_t bytes) {
  return static_cast<std::byte*>(device().allocate(Memory::device, bytes));
}

// The memory goes with the task, even if a failure before it keeps that from running.
void HostQueue::do_release(std::byte* memory) noexcept {
  auto release = [](std::byte* start) { release_registered(Memory::device, start); };
  std::unique_ptr<std::byte, decltype(release)> owner(memory, release);
  std::shared_ptr<std::byte> shared;
  try {
    shared = std::move(owner);
    submit([shared] {});
  } catch (const std::exception&) {
    worker_->mark().wait();
  }
}

std::unique_ptr<Event> create_host_event(Timing timing) {
  return std::make_unique<HostEvent>(timing);
}

}  // namespace tephra::host
