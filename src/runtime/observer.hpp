// A tap on everything that queues and the calling thread do, for the trace and for tests.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <vector>

#include "core/view.hpp"

namespace tephra {

class Device;
class Event;
class Queue;

struct Access {
  Access() = default;
  Access(Region region, Index element_bytes, bool writes)
      : region(region), element_bytes(element_bytes), writes(writes) {}

  // A view of const is read, and any other is written.
  template <class T, Space S>
  Access(View<T, S> view)  // NOLINT(google-explicit-constructor)
      : Access(view.region(), sizeof(T), !std::is_const_v<T>) {}

  Index rows() const { return region.column_bytes / element_bytes; }

  Region region;
  Index element_bytes = 1;
  bool writes = false;
};

struct Operation {
  const char* name;
  std::initializer_list<Access> accesses;
  double flops = 0;              // the leading term
  const Device* peer = nullptr;  // the other device, of a transfer that writes into its memory
};

// Called on the thread that submits the work, which may be several threads at once.
// A null queue stands for that thread itself.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void submitting(Queue* /*queue*/, const Operation& /*operation*/) {}
  virtual void submitted(Queue* /*queue*/) {}
  virtual void recorded(Queue& /*queue*/, Event& /*event*/) {}
  virtual void waited(Queue* /*queue*/, Event& /*event*/) {}
  virtual void synchronized(Queue& /*queue*/) {}
};

// Change the list only while no other thread is inside the library.
std::vector<Observer*>& observers();

template <class Work>
void observed(Queue* queue, const Operation& operation, Work&& work) {
  for (Observer* observer : observers()) observer->submitting(queue, operation);
  work();
  for (Observer* observer : observers()) observer->submitted(queue);
}

// Runs `work` on the calling thread, declaring the buffers that it shares with queues.
template <class Work>
void on_host(const Operation& operation, Work&& work) {
  observed(nullptr, operation, work);
}

}  // namespace tephra
