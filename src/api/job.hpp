// One call of a factorization: its checked matrix, and the devices that will share the work.
#pragma once

#include "api/arguments.hpp"
#include "api/library.hpp"
#include "core/layout.hpp"
#include "runtime/team.hpp"
#include "runtime/write_record.hpp"

namespace tephra::api {

// How an entry point takes its matrix.
struct Matrix {
  enum class Kind { on_device, dealt, on_host };

  static Matrix on_device(void* da, Index ldda) { return {Kind::on_device, da, ldda, {}}; }
  static Matrix dealt(Index ngpu, void* parts, Index ldda) {
    return {Kind::dealt, parts, ldda, ngpu};
  }
  static Matrix on_host(void* a, Index lda, std::optional<Index> ngpu = {}) {
    return {Kind::on_host, a, lda, ngpu};
  }

  // An argument's position, given the one that it has where the routine takes no `ngpu`.
  int position(int without_ngpu) const { return without_ngpu + (ngpu ? 1 : 0); }

  Kind kind;
  void* data;
  Index ld;
  std::optional<Index> ngpu;
};

// The _native routines keep their panels on the device whatever MAGMA_PANEL says.
enum class Panels { as_set, native };

template <Scalar T>
class Job {
 public:
  // Checks the sizes. `first` is the argument after any `ngpu`: m, or Cholesky's uplo.
  Job(const char* name, Routine routine, Index first, Index cols, const Matrix& matrix,
      Panels panels = Panels::as_set);

  // Checks the pointers of a matrix that is not empty.
  void bind();

  bool empty() const { return problem_.rows == 0 || problem_.cols == 0; }
  const Operand<T>& operand() const { return operand_; }
  Device& device() const { return pools_[0]->device(); }
  const Overrides& overrides() const { return overrides_; }
  Index block_size() const { return layout_block_size(problem_, overrides_); }

  bool stays_on_cpu() const;

  // For the devices from `first` on, before the calling thread touches a host matrix.
  void await_callers_work(int first = 0) const;

  // Calls `work(team, blocking)`.
  template <class Work>
  void run(Work&& work) const {
    const Blocking blocking = choose_blocking(problem_, device().properties(), overrides_);
    const auto pools = std::span(pools_).first(problem_.devices);
    const auto attempt = [&](bool alone) {
      Transport transport = choose_transport(overrides_);
      transport.may_stream = alone;
      Team::run(pools, transport, [&](Team& team) {
        work(team, blocking);
        WriteRecord::note_write_to_operands();  // a solve may have fallen back on the CPU
        if (operand_.on_host()) team.trim();
      });
    };
    if (!operand_.on_host()) return attempt(true);
    Library::get().turns().run(pools, problem_.rows * problem_.cols * sizeof(T), attempt);
  }

 private:
  Matrix matrix_;
  Problem problem_{};
  Overrides overrides_;
  Operand<T> operand_;
  PerDevice<ContextPool*> pools_{};
  int devices_asked_ = 1;
};

}  // namespace tephra::api
