// Holds up a queue of either back end.
#pragma once

#include <magma_v2.h>

namespace tephra::suites {

// The queue's later work waits until this is destroyed. A call that waits for the queue would wait
// for ever, so the gate gives way after some seconds. There is one at a time.
class Gate {
 public:
  explicit Gate(magma_queue_t queue);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  static bool holds();

 private:
  void stall_a_copy();

  magma_queue_t queue_;
  void* source_ = nullptr;
  void* target_ = nullptr;
};

}  // namespace tephra::suites
