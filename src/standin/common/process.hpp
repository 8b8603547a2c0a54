// Keeps one thread's exit or fork from catching another in the middle of the stand-in's work.
// Every wait has a time limit, since the thread that waits may be what holds up the other.
#pragma once

namespace tephra::standin {

// While one that was admitted lives, exit waits for it before it runs any handler or destructor.
class ExitGuard {
 public:
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  // False once the process has begun to exit.
  bool is_admitted() const { return is_admitted_; }

 private:
  bool is_admitted_;
};

// Where another thread than the main one calls exit, the wait comes only before those exit handlers
// that were registered before the latest call of this.
void wait_before_present_exit_handlers();

// The same wait, at once.
void wait_for_calls_before_exit();

// While one lives, fork waits for it. It is not made while such a fork is under way.
class ForkGuard {
 public:
  enum Work {
    loading,  // the dynamic loader aborts in a child that was forked in the middle of this
    calling,  // holds up only a fork that will not run the library's own handlers
  };

  explicit ForkGuard(Work work);
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

 private:
  Work work_;
};

}  // namespace tephra::standin
