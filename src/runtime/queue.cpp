#include "runtime/queue.hpp"

#include <climits>

#include "core/error.hpp"
#include "runtime/device.hpp"
#include "runtime/write_record.hpp"

namespace tephra {

std::vector<Observer*>& observers() {
  // Never destroyed: programs call the library from static destructors.
  static auto* const list = new std::vector<Observer*>;
  return *list;
}

void Event::sync() {
  do_sync();
  for (Observer* observer : observers()) observer->waited(nullptr, *this);
}

Mark& Mark::operator=(Mark&& other) noexcept {
  std::swap(queue_, other.queue_);
  std::swap(event_, other.event_);
  return *this;
}

Mark::~Mark() {
  if (!event_) return;
  const std::scoped_lock lock(queue_->spare_mutex_);
  queue_->spare_events_.push_back(std::move(event_));
}

void Mark::sync() const {
  if (event_) event_->sync();
}

void QueuedRelease::operator()(std::byte* memory) const noexcept { queue->do_release(memory); }

// A wait holds on to the recording that it saw, so an event is free again once its mark is gone.
Mark Queue::mark() {
  Mark mark;
  mark.queue_ = this;
  if (const std::scoped_lock lock(spare_mutex_); spare_events_.empty()) {
    spare_events_.reserve(spare_events_.capacity() + 1);  // so that ~Mark never allocates
    mark.event_ = device_.create_event(Timing::off);
  } else {
    mark.event_ = std::move(spare_events_.back());
    spare_events_.pop_back();
  }
  record(*mark.event_);
  return mark;
}

void Queue::wait(const Mark& mark) {
  if (mark.event_ && mark.queue_ != this) wait(*mark.event_);
}

Queue::Family& Queue::family(const void* key, const char* name) const {
  for (const auto& family : families_) {
    if (family->key == key) return *family;
  }
  throw Error(Status::not_supported, "the back end of ", device_.properties().name, " has no ",
              name, " kernels");
}

void Queue::record(Event& event) {
  do_record(event);
  for (Observer* observer : observers()) observer->recorded(*this, event);
}

void Queue::wait(Event& event) {
  do_wait(event);
  for (Observer* observer : observers()) observer->waited(this, event);
}

void Queue::sync() {
  do_sync();
  for (Observer* observer : observers()) observer->synchronized(*this);
}

void Queue::copy(Region from, Region to, Index element_bytes, const Device* peer) {
  if (to.empty()) return;
  // A copy that is refused has written nothing, unless its pitch made it go column by column.
  const auto issue = [&] {
    if (std::max(from.pitch, to.pitch) > INT_MAX) WriteRecord::note_write(to);
    do_copy(from, to);
    WriteRecord::note_write(to);
  };
  observed(this, {"transfer", {{from, element_bytes, false}, {to, element_bytes, true}}, 0, peer},
           issue);
}

}  // namespace tephra
