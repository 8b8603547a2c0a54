#include "runtime/worker.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace tephra {

struct Worker::State {
  struct Failure {
    std::exception_ptr exception;
    std::uint64_t task = 0;

    void rethrow_if_before(std::uint64_t end) const {
      if (exception && task < end) std::rethrow_exception(exception);
    }
  };

  std::mutex mutex;
  std::condition_variable task_arrived;
  std::condition_variable task_finished;
  std::deque<std::function<void()>> tasks;
  std::uint64_t pushed = 0;
  std::uint64_t finished = 0;
  Failure pending;
  Failure reported;  // the latest
  std::uint64_t reports = 0;
  bool closing = false;
};

namespace {

std::exception_ptr failure_of(const std::function<void()>& task) {
  try {
    task();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

bool Worker::Mark::reached() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->finished >= tasks_;
}

void Worker::Mark::wait() const {
  std::unique_lock lock(state_->mutex);
  state_->task_finished.wait(lock, [&] { return state_->finished >= tasks_; });
}

void Worker::Mark::rethrow_failure() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->reports > reports_) state_->reported.rethrow_if_before(tasks_);
  state_->pending.rethrow_if_before(tasks_);
}

Worker::Mark Worker::Mark::renewed() const {
  const std::scoped_lock lock(state_->mutex);
  return {state_, tasks_, state_->reports};
}

Worker::Worker() : state_(std::make_shared<State>()) { start(); }

void Worker::start() {
  try {
    thread_ = std::thread([this] { serve(); });
  } catch (const std::system_error& error) {
    throw Error(Status::host_alloc, "cannot start a thread for a queue: ", error.what());
  }
}

Worker::~Worker() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->closing = true;
  }
  state_->task_arrived.notify_one();
  if (thread_.joinable()) thread_.join();
}

// Any tasks that are left belong to calls of the parent's other threads.
void Worker::forget_thread() {
  abandon(thread_);
  abandon(state_->mutex);
  abandon(state_->task_arrived);
  abandon(state_->task_finished);
  if (state_->finished != state_->pushed) abandon(state_->tasks);
  state_->finished = state_->pushed;
}

void Worker::push(std::function<void()> task) {
  {
    const std::scoped_lock lock(state_->mutex);
    if (!thread_.joinable()) start();
    state_->tasks.push_back(std::move(task));
    ++state_->pushed;
  }
  state_->task_arrived.notify_one();
}

Worker::Mark Worker::mark() const {
  const std::scoped_lock lock(state_->mutex);
  return {state_, state_->pushed, state_->reports};
}

void Worker::sync() {
  mark().wait();
  const std::scoped_lock lock(state_->mutex);
  if (!state_->pending.exception) return;
  state_->reported = std::exchange(state_->pending, {});
  ++state_->reports;
  std::rethrow_exception(state_->reported.exception);
}

void Worker::serve() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  while (true) {
    state.task_arrived.wait(lock, [&] { return state.closing || !state.tasks.empty(); });
    if (state.tasks.empty()) return;
    const std::function<void()> task = std::move(state.tasks.front());
    state.tasks.pop_front();
    if (!state.pending.exception) {
      lock.unlock();
      std::exception_ptr failure = failure_of(task);
      lock.lock();
      state.pending = {std::move(failure), state.finished};
    }
    ++state.finished;
    state.task_finished.notify_all();
  }
}

}  // namespace tephra
