// The host's view of an iteration's state. It borrows pinned memory from the device's pool, since a
// copy into any other would stall the queue.
#pragma once

#include "core/krylov.hpp"
#include "library/library.hpp"

namespace tephra::sparse {

class Watch {
 public:
  Watch(Queue& queue, krylov::State* state)
      : queue_(queue),
        state_(state, 1),
        context_(api::Library::get().pool(queue.device()).acquire()) {
    Arena measure;
    measure.pinned<std::byte>(sizeof(krylov::State));
    copy_ = {reinterpret_cast<krylov::State*>(
                 context_->claim(measure).pinned<std::byte>(sizeof(krylov::State)).data()),
             1};
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // It waits for the queue. After a failure, the context is not used again.
  ~Watch() {
    try {
      queue_.sync();
      context_->sync();
      ContextPool& pool = context_->pool();
      pool.recycle(std::move(context_));
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is reported
    }
  }

  // The queue must be idle.
  void set(const krylov::State& state) {
    copy_(0) = state;
    queue_.copy(copy_, state_);
    arrival_ = queue_.mark();
  }

  krylov::State now() {
    queue_.copy(state_, copy_);
    queue_.sync();
    return copy_(0);
  }

  // As it was at the last call. The queue still has the work that it has been given since.
  krylov::State lately() {
    arrival_.sync();
    const krylov::State seen = copy_(0);
    queue_.copy(state_, copy_);
    arrival_ = queue_.mark();
    return seen;
  }

 private:
  Queue& queue_;
  DeviceView<krylov::State> state_;
  std::unique_ptr<Context> context_;
  HostView<krylov::State> copy_;
  Mark arrival_;
};

}  // namespace tephra::sparse
