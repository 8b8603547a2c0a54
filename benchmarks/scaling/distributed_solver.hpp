// The _mgpu routines. The matrix is dealt out and collected without passing through the host.
#pragma once

#include "catalogue_solver.hpp"
#include "core/cyclic.hpp"
#include "support/c_interface.hpp"

namespace tephra::bench {

inline Call distributed_call(const Case& task, int devices) {
  Call call = with_matrix_in(catalogue::Home::distributed, task.timed.front());
  call.ngpu = devices;
  return call;
}

inline support::Distribution distribution_of(const Case& task, int devices) {
  const catalogue::Operand a = catalogue::operands_of(distributed_call(task, devices)).front();
  return {devices, a.nb, a.blocks};
}

template <Scalar T>
class DistributedSolver final : public CatalogueSolver<T> {
 public:
  DistributedSolver(Problem<T>& problem, int devices)
      : CatalogueSolver<T>(problem),
        distribution_(distribution_of(problem.task(), devices)),
        a_(problem.task().m, problem.task().n, distribution_),
        parts_(support::parts_to_c(a_)) {
    this->bind({distributed_call(problem.task(), devices)},
               {{"A", {static_cast<void*>(parts_.data()), a_.ld()}}});
  }

  int devices() const { return distribution_.devices; }

  void prepare() override {
    for_each_block([&](auto whole, auto dealt) { problem_.machine().copy(whole, dealt); });
  }

  Outputs<T> finish() override {
    for_each_block([&](auto whole, auto dealt) { problem_.machine().copy(dealt, whole); });
    return CatalogueSolver<T>::finish();
  }

 private:
  using CatalogueSolver<T>::problem_;

  // Calls visit(the block in the problem's working copy, the block on its device).
  template <class Visit>
  void for_each_block(Visit visit) const {
    const bool by_rows = distribution_.blocks == support::Blocks::rows;
    const auto slice = [&](DeviceView<T> a, Range run) {
      return by_rows ? a.rows(run) : a.cols(run);
    };
    const Cyclic cyclic{distribution_.nb, devices()};
    cyclic.for_each_run({0, by_rows ? a_.rows() : a_.cols()}, [&](int device, Range run) {
      visit(slice(problem_.work(), run), slice(a_.part(device), cyclic.local(device, run)));
    });
  }

  support::Distribution distribution_;
  support::DistributedMatrix<T> a_;
  std::array<support::CScalar<T>*, MagmaMaxGPUs> parts_;
};

}  // namespace tephra::bench
