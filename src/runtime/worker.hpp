// A thread that runs tasks in order, and points in its sequence that others can wait for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <thread>

#include "runtime/after_fork.hpp"

namespace tephra {

class Worker {
  struct State;

 public:
  // The tasks that a worker had been given at some moment. It may outlive the worker.
  class Mark {
   public:
    bool reached() const;
    void wait() const;

    // Throws the failure of one of the tasks, unless Worker::sync had reported it by the time that
    // the mark was made or renewed.
    void rethrow_failure() const;
    Mark renewed() const;

   private:
    friend class Worker;
    Mark(std::shared_ptr<State> state, std::uint64_t tasks, std::uint64_t reports)
        : state_(std::move(state)), tasks_(tasks), reports_(reports) {}

    std::shared_ptr<State> state_;
    std::uint64_t tasks_;
    std::uint64_t reports_;
  };

  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();  // finishes every task first

  // Once a task throws, later ones would read garbage, so they are skipped until the next sync.
  void push(std::function<void()> task);

  Mark mark() const;

  // Waits for all earlier tasks and throws the first failure among them, once.
  void sync();

 private:
  void start();
  void serve();
  void forget_thread();

  std::shared_ptr<State> state_;
  std::thread thread_;  // the child of a fork starts its own at the first push
  AfterFork after_fork_{[this] { forget_thread(); }};
};

}  // namespace tephra
