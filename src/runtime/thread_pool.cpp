#include "runtime/thread_pool.hpp"

#include <algorithm>

namespace tephra {

ThreadPool::ThreadPool() { start(); }

void ThreadPool::start() {
  constexpr unsigned kMaxThreads = 16;
  const unsigned count = std::clamp(std::thread::hardware_concurrency(), 2U, kMaxThreads);
  while (threads_.size() + 1 < count) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
}

void ThreadPool::forget_threads() {
  for (std::jthread& thread : threads_) abandon(thread);
  threads_.clear();
  abandon(turn_);
  abandon(sleep_);
  abandon(wake_);
  unclaimed_ = 0;
}

void ThreadPool::run(Index count, const std::function<void(Index)>& task) {
  // Waking the others takes as long as a few tasks.
  if (count <= 4) {
    for (Index index = 0; index < count; ++index) task(index);
    return;
  }
  const std::scoped_lock turn(turn_);
  if (threads_.empty()) start();
  task_ = &task;
  unfinished_ = count;
  {
    const std::scoped_lock lock(sleep_);
    unclaimed_ = count;
  }
  wake_.notify_all();
  work();
  // Tasks are short, and falling asleep would take longer than the last of them.
  while (unfinished_ > 0) std::this_thread::yield();
}

void ThreadPool::serve(const std::stop_token& stop) {
  while (true) {
    if (std::unique_lock lock(sleep_); !wake_.wait(lock, stop, [&] { return unclaimed_ > 0; })) {
      return;
    }
    work();
  }
}

void ThreadPool::work() {
  for (Index index = --unclaimed_; index >= 0; index = --unclaimed_) {
    (*task_)(index);
    --unfinished_;
  }
}

}  // namespace tephra
