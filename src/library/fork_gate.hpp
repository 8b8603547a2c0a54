// On the host back end a fork waits for the calls in progress and for the work on all queues. The
// child then inherits no held lock and no half-written matrix, and can go on using the library.
#pragma once

namespace tephra::api {

// Held for the length of a call. It nests, and does nothing until it is enabled.
class ForkGate {
 public:
  ForkGate() noexcept;
  ForkGate(const ForkGate&) = delete;
  ForkGate& operator=(const ForkGate&) = delete;
  ~ForkGate();

  // Enable it only once an AfterFork has existed. The gate then closes before their list is locked,
  // which a call in progress may need.
  static void enable(bool enabled);

 private:
  bool is_counted_ = false;
};

}  // namespace tephra::api
