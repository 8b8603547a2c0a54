// Threads that share a pass over host memory, since one alone reaches a fraction of its bandwidth.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "core/scalar.hpp"
#include "runtime/after_fork.hpp"

namespace tephra {

class ThreadPool {
 public:
  ThreadPool();

  // Calls task(0) to task(count - 1) in any order, on the calling thread too. They must not throw.
  // Concurrent callers take turns.
  void run(Index count, const std::function<void(Index)>& task);

 private:
  void start();
  void forget_threads();
  void serve(const std::stop_token& stop);
  void work();

  std::mutex turn_;
  const std::function<void(Index)>* task_ = nullptr;
  std::atomic<Index> unclaimed_ = 0;  // publishes the task
  std::atomic<Index> unfinished_ = 0;
  std::mutex sleep_;
  std::condition_variable_any wake_;
  std::vector<std::jthread> threads_;  // the child of a fork starts its own at the first need
  AfterFork after_fork_{[this] { forget_threads(); }};
};

}  // namespace tephra
