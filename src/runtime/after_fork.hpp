// The child of a fork has its parent's objects, but none of the threads that served them.
#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace tephra {

// While it exists, the child of a fork calls `repair` before fork returns. That must not throw.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair);
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;
  ~AfterFork();

 private:
  struct Registry;
  static Registry& registry();

  std::function<void()> repair_;
};

// Builds a new object in the place of one whose destructor must not run, because it would wait for
// a thread or free a handle that no longer exists.
template <class T, class... Arguments>
void abandon(T& object, Arguments&&... arguments) {
  std::construct_at(&object, std::forward<Arguments>(arguments)...);
}

}  // namespace tephra
