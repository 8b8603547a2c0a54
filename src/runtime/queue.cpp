#include "runtime/queue.hpp"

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

void Queue::copy(Region from, Region to, Index element_bytes) {
  if (to.empty()) return;
  observed(this, {"transfer", {{from, element_bytes, false}, {to, element_bytes, true}}},
           [&] { do_copy(from, to); });
}

}  // namespace tephra
