// Tephra's batched routines, through the public C interface.
#pragma once

#include "batched/batch_solver.hpp"
#include "magma/queue.hpp"
#include "support/c_interface.hpp"
#include "tephra_calls.hpp"

namespace tephra::bench {

template <Scalar T>
class TephraBatch final : public BatchSolver<T, support::CScalar<T>, magma_int_t> {
  using Base = BatchSolver<T, support::CScalar<T>, magma_int_t>;

 public:
  explicit TephraBatch(const BatchProblem<T>& problem) : Base(problem) {
    const Case& task = problem.task();
    const auto listed = [&](auto** list) {
      return catalogue::Place{static_cast<void*>(list), task.n};
    };
    const catalogue::Places places{
        {"A", listed(this->a_list_)},
        {"B", listed(this->x_list_)},
        {"invA", listed(this->x_list_)},
        {"ipiv", listed(this->template list<magma_int_t>(this->pivots_, task.n))},
        {"tau", listed(this->tau_list_)},
        {"info", {this->info_}},
        {"queue", {queue_.get()}}};
    problem.machine().synchronize();
    call_ = {factorization_of(task, "_batched"), places};
    if (task.solve == Solve::none) return;
    run();
    call_ = {solve_of(task), places};
  }

  void run() override {
    call_();
    // On a GPU, the machine's own synchronisation covers the queue, as it does for the peer.
    if (on_host_) queue_.sync();
  }

 private:
  BoundCall call_;
  magma::Queue queue_ = magma::Queue::create();
  bool on_host_ = magma_getdevice_arch() == 0;
};

}  // namespace tephra::bench
