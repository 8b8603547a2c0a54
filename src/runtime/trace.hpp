// A timeline of every queue and calling thread, in the JSON that Perfetto and Chrome open.
#pragma once

#include <memory>
#include <string>

#include "runtime/after_fork.hpp"
#include "runtime/observer.hpp"

namespace tephra {

// Observes from construction to destruction. Submitting work only records two events around it.
// Their times are read and written out when the queue is synchronized, and the file is then valid.
class Trace : public Observer {
 public:
  // Throws illegal_value if the file cannot be written.
  explicit Trace(const std::string& path);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  void submitting(Queue* queue, const Operation& operation) override;
  void submitted(Queue* queue) override;
  void synchronized(Queue& queue) override;

 private:
  struct State;

  void leave_to_parent();

  std::unique_ptr<State> state_;
  AfterFork after_fork_{[this] { leave_to_parent(); }};
};

}  // namespace tephra
