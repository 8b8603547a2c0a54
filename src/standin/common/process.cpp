#include "standin/common/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <span>

#include "standin/common/loader.hpp"
#include "standin/common/statistics.hpp"

// What glibc offers for thread_local destructors, which would otherwise need the C++ runtime.
extern "C" int register_thread_destructor(void (*destructor)(void*), void* argument,
                                          void* in_library) asm("__cxa_thread_atexit_impl");

namespace tephra::standin {
namespace {

constexpr int kExitWaitSeconds = 60;
// By ForkGuard::Work. The second is short, since a fork that runs only some of the library's
// handlers holds a lock that magma_init needs.
constexpr std::array kForkWaitSeconds{10, 1};
constexpr int kPauseSeconds = 1;

// Counters and polling, unlike locks, can be made valid again in the child of a fork.
constinit std::atomic<int> exit_guards = 0;
constinit std::atomic<bool> is_exiting = false;
constinit std::array<std::atomic<int>, 2> fork_guards{};  // by ForkGuard::Work
constinit std::array<std::atomic<int>, 2> waiting_forks{};

struct ThisThread {
  int exit_guards = 0;
  std::array<int, 2> fork_guards{};
  bool watches_exit = false;
  bool needs_no_pause = false;
};

constinit thread_local ThisThread this_thread;

template <class Condition>
void wait_until(Condition&& condition, int most_seconds) {
  constexpr timespec kMillisecond{.tv_sec = 0, .tv_nsec = 1'000'000};
  for (int turns = 0; turns < 1000 * most_seconds && !condition(); ++turns) {
    nanosleep(&kMillisecond, nullptr);
  }
}

void before_exit() {
  this_thread.needs_no_pause = true;
  // A signal handler that exits from within a call may hold a lock that the other calls need.
  if (is_exiting.exchange(true) || this_thread.exit_guards > 0) return;
  wait_until([] { return exit_guards == 0; }, kExitWaitSeconds);
}

// The main thread's thread_local destructors are the first thing that its exit runs. An atexit
// handler would come after those that CUDA registers while it starts.
void watch_exit_of_main_thread() {
  if (this_thread.watches_exit || gettid() != getpid()) return;
  this_thread.watches_exit = true;
  register_thread_destructor([](void* /*unused*/) { before_exit(); }, nullptr, &is_exiting);
}

// Whether a fork runs the library's handlers is settled before this one runs.
std::span<const ForkGuard::Work> work_that_delays_fork() {
  static constexpr std::array kAll{ForkGuard::loading, ForkGuard::calling};
  return std::span(kAll).first(fork_reaches_library() ? 1 : 2);
}

void before_fork() {
  for (const auto work : work_that_delays_fork()) ++waiting_forks[work];
  for (const auto work : work_that_delays_fork()) {
    wait_until([&] { return fork_guards[work] == this_thread.fork_guards[work]; },
               kForkWaitSeconds[work]);
  }
}

void after_fork_in_parent() {
  for (const auto work : work_that_delays_fork()) --waiting_forks[work];
}

void after_fork_in_child() {
  exit_guards = this_thread.exit_guards;
  for (const auto work : {ForkGuard::loading, ForkGuard::calling}) {
    fork_guards[work] = this_thread.fork_guards[work];
    waiting_forks[work] = 0;
  }
  watch_exit_of_main_thread();
  inherit_library();
  Tally::reset_all();
}

[[gnu::constructor]] void watch_process() {
  watch_exit_of_main_thread();
  wait_before_present_exit_handlers();
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

ExitGuard::ExitGuard() {
  ++exit_guards;
  ++this_thread.exit_guards;
  is_admitted_ = !is_exiting;
  if (is_admitted_) return;
  --this_thread.exit_guards;
  --exit_guards;
  // The usual library would start this call just as exit unmaps its buffers. The pause ends in case
  // an exit handler joins this thread.
  if (this_thread.needs_no_pause) return;
  this_thread.needs_no_pause = true;
  wait_until([] { return exit_guards == 0; }, kExitWaitSeconds);
  sleep(kPauseSeconds);
}

ExitGuard::~ExitGuard() {
  if (!is_admitted_) return;
  --this_thread.exit_guards;
  --exit_guards;
}

void wait_for_calls_before_exit() { before_exit(); }

void wait_before_present_exit_handlers() { std::atexit(before_exit); }

ForkGuard::ForkGuard(Work work) : work_(work) {
  ++fork_guards[work];
  if (this_thread.fork_guards[work]++ > 0) return;
  while (waiting_forks[work] > 0) {
    --fork_guards[work];
    wait_until([&] { return waiting_forks[work] == 0; }, kForkWaitSeconds[work]);
    ++fork_guards[work];
  }
}

ForkGuard::~ForkGuard() {
  --this_thread.fork_guards[work_];
  --fork_guards[work_];
}

}  // namespace tephra::standin
