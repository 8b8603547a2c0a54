#include "runtime/after_fork.hpp"

#include <pthread.h>

#include <mutex>
#include <new>
#include <set>

namespace tephra {

struct AfterFork::Registry {
  Registry() {
    const auto before = [] { registry().mutex.lock(); };
    const auto in_parent = [] { registry().mutex.unlock(); };
    const auto in_child = [] {
      for (const AfterFork* entry : registry().entries) entry->repair_();
      registry().mutex.unlock();
    };
    if (pthread_atfork(before, in_parent, in_child) != 0) throw std::bad_alloc();
  }

  std::mutex mutex;
  std::set<const AfterFork*> entries;
};

AfterFork::Registry& AfterFork::registry() {
  // Never destroyed: programs call the library from static destructors.
  static auto* const instance = new Registry;
  return *instance;
}

AfterFork::AfterFork(std::function<void()> repair) : repair_(std::move(repair)) {
  const std::scoped_lock lock(registry().mutex);
  registry().entries.insert(this);
}

AfterFork::~AfterFork() {
  const std::scoped_lock lock(registry().mutex);
  registry().entries.erase(this);
}

}  // namespace tephra
