#include "library/fork_gate.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "backend/host/host_queue.hpp"

namespace tephra::api {
namespace {

constinit std::atomic<bool> gate_is_enabled = false;
constinit std::mutex gate;
constinit std::atomic<int> calls_in_progress = 0;
constinit thread_local bool is_in_call = false;
constinit thread_local bool has_closed_gate = false;

// A thread that forks from inside a call would wait for itself.
void close_gate() {
  if (!gate_is_enabled || is_in_call) return;
  gate.lock();
  has_closed_gate = true;
  while (calls_in_progress > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  host::HostQueue::drain_all();
}

void open_gate() {
  if (std::exchange(has_closed_gate, false)) gate.unlock();
}

}  // namespace

ForkGate::ForkGate() noexcept {
  if (!gate_is_enabled.load(std::memory_order_relaxed) || is_in_call || has_closed_gate) return;
  const std::scoped_lock lock(gate);
  ++calls_in_progress;
  is_in_call = is_counted_ = true;
}

ForkGate::~ForkGate() {
  if (!is_counted_) return;
  is_in_call = false;
  --calls_in_progress;
}

void ForkGate::enable(bool enabled) {
  static const bool is_watching = pthread_atfork(close_gate, open_gate, open_gate) == 0;
  gate_is_enabled = enabled && is_watching;
}

}  // namespace tephra::api
