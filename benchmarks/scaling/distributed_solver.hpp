// The _mgpu routines. The matrix is dealt out and collected without passing through the host.
#pragma once

#include "core/cyclic.hpp"
#include "tephra_solver.hpp"

namespace tephra::bench {

template <Scalar T>
support::Distribution distribution_of(const Case& task, int devices) {
  using Magma = support::Magma<T>;
  if (task.is_cholesky()) return Magma::potrf_distribution(devices, task.triangle(), task.n);
  if (task.is_qr()) return Magma::geqrf_distribution(devices, task.m, task.n);
  return Magma::getrf_distribution(devices, task.m, task.n);
}

template <Scalar T>
class DistributedSolver final : public TephraSolver<T> {
 public:
  DistributedSolver(const Problem<T>& problem, int devices)
      : TephraSolver<T>(problem),
        distribution_(distribution_of<T>(problem.task(), devices)),
        a_(problem.task().m, problem.task().n, distribution_) {}

  int devices() const { return distribution_.devices; }

  void prepare() override {
    for_each_block([&](auto whole, auto dealt) { problem_.machine().copy(whole, dealt); });
  }

  void run() override {
    this->factor([&](auto& pivots) { return Magma::getrf(a_, pivots); },
                 [&](Uplo uplo) { return Magma::potrf(uplo, a_); },
                 [&](auto& tau) { return Magma::geqrf(a_, tau); });
  }

  Outputs<T> outputs() override {
    for_each_block([&](auto whole, auto dealt) { problem_.machine().copy(dealt, whole); });
    return TephraSolver<T>::outputs();
  }

 private:
  using Magma = support::Magma<T>;
  using TephraSolver<T>::problem_;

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
};

}  // namespace tephra::bench
