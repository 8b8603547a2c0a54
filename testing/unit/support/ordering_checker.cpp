#include "unit/support/ordering_checker.hpp"

#include <algorithm>
#include <cstdint>

#include "core/error.hpp"
#include "runtime/device.hpp"

namespace tephra::test {
namespace {

Index address_of(Region region) {
  return static_cast<Index>(reinterpret_cast<std::intptr_t>(region.data));
}

// Only the first column that ends after the run begins can decide it.
bool meets_run(Region region, Range run) {
  const Index gap = run.begin - address_of(region) - region.column_bytes;
  const Index column = gap < 0 ? 0 : gap / std::max<Index>(region.pitch, 1) + 1;
  return column < region.columns && address_of(region) + column * region.pitch < run.end;
}

bool conflict(const std::vector<Access>& earlier, std::initializer_list<Access> later) {
  for (const Access& a : earlier) {
    for (const Access& b : later) {
      if ((a.writes || b.writes) && overlap(a.region, b.region)) return true;
    }
  }
  return false;
}

// Only a transfer to a peer may touch another device's memory, and only to write it.
bool is_stray(const Device& device, const Operation& operation, const Access& access) {
  if (access.region.empty()) return false;
  const Device& owner = operation.peer != nullptr && access.writes ? *operation.peer : device;
  return owner.is_foreign(access.region.data);
}

}  // namespace

bool overlap(Region a, Region b) {
  if (a.empty() || b.empty()) return false;
  if (a.columns > b.columns) std::swap(a, b);
  for (Index column = 0; column < a.columns; ++column) {
    const Index begin = address_of(a) + column * a.pitch;
    if (meets_run(b, {begin, begin + a.column_bytes})) return true;
  }
  return false;
}

OrderingChecker::OrderingChecker(std::optional<std::size_t> ignored_wait)
    : ignored_wait_(ignored_wait) {
  observers().push_back(this);
}

OrderingChecker::~OrderingChecker() { std::erase(observers(), this); }

void OrderingChecker::merge(Clock& into, const Clock& from) {
  for (const auto& [actor, count] : from) into[actor] = std::max(into[actor], count);
}

OrderingChecker::Actor& OrderingChecker::calling_thread() {
  Actor& thread = threads_[std::this_thread::get_id()];
  thread.name = "the caller";
  return thread;
}

// Whatever is given to a queue follows all that the giver has done and seen.
OrderingChecker::Actor& OrderingChecker::submit_to(Queue* queue) {
  if (queue == nullptr) return calling_thread();
  Actor& actor = queues_[{queue, queue->name()}];
  actor.name = queue->name();
  merge(actor.clock, calling_thread().clock);
  return actor;
}

void OrderingChecker::submitting(Queue* queue, const Operation& operation) {
  const std::scoped_lock lock(mutex_);
  Actor& actor = submit_to(queue);
  for (const Access& access : operation.accesses) {
    if (queue == nullptr || !is_stray(queue->device(), operation, access)) continue;
    strays_.push_back(concat(operation.name, " on ", actor.name, " uses another device's memory"));
  }
  const auto compare_with = [&](const Actor& other) {
    for (std::size_t i = actor.clock[&other]; i < other.history.size(); ++i) {
      if (!conflict(other.history[i].accesses, operation.accesses)) continue;
      races_.push_back(concat(operation.name, " (operation ", actor.history.size(), " of ",
                              actor.name, ") is not ordered after ", other.history[i].name,
                              " (operation ", i, " of ", other.name, ")"));
    }
  };
  for (const auto& [key, other] : threads_) compare_with(other);
  for (const auto& [key, other] : queues_) compare_with(other);
  actor.history.push_back({operation.name, operation.accesses});
  actor.clock[&actor] = actor.history.size();
}

void OrderingChecker::recorded(Queue& queue, Event& event) {
  const std::scoped_lock lock(mutex_);
  recordings_[&event] = {queue.name(), submit_to(&queue).clock};
}

void OrderingChecker::waited(Queue* queue, Event& event) {
  const std::scoped_lock lock(mutex_);
  Actor& actor = submit_to(queue);
  const Recording& recording = recordings_[&event];
  if (ignored_wait_ != waits_.size()) merge(actor.clock, recording.clock);
  waits_.push_back(concat(actor.name, " waits for ", recording.queue_name));
}

void OrderingChecker::synchronized(Queue& queue) {
  const std::scoped_lock lock(mutex_);
  merge(calling_thread().clock, submit_to(&queue).clock);
}

}  // namespace tephra::test
