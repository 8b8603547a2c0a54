// Holds a stream while the host submits a batch behind it, so that the card runs the batch without
// waiting for the host in between.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "cuda/vendor.hpp"

namespace tephra::bench {

// The batches must run in order, and end before the gate does.
class LaunchGate {
 public:
  // Lets the previous batch go.
  void begin_batch(void* stream) {
    ++begun_;
    CHECKED(cudaLaunchHostFunc(static_cast<cudaStream_t>(stream), hold, this));
  }

 private:
  // The host may wait for the card before the batch is full, hence the deadline.
  static void hold(void* self) {
    auto& gate = *static_cast<LaunchGate*>(self);
    const int batch = ++gate.reached_;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    while (gate.begun_ == batch && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
  }

  std::atomic<int> begun_ = 0;
  std::atomic<int> reached_ = 0;
};

}  // namespace tephra::bench
