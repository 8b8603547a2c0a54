// LU or Cholesky of a matrix on one device, and the solves with it, in either precision.
#pragma once

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/cholesky/substitution.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/lu/reordering.hpp"
#include "algorithms/lu/substitution.hpp"
#include "algorithms/refinement/refinement.hpp"

namespace tephra {

template <Scalar T>
class DirectSolver {
 public:
  // `make` is used for LU. Two solvers may share their workspace, since only one is used at a time.
  template <Scalar Double>
  DirectSolver(DeviceGroup& group, Arenas& arenas, const Resources& resources,
               const MixedJob<Double>& job, HostView<int> pivots,
               decltype(&make_lu<T>) make = make_lu<T>)
      : ops_(Blas<T>::on(group[0].panel_queue())),
        layout_{job.form, job.order(), job.order()},
        op_(job.op),
        pivots_(pivots) {
    const Plan plan =
        Job<T>(is_lu() ? kLuTuning : kCholeskyTuning, resources, layout_, Space::device).plan();
    const Arena::Scope phase(arenas[0]);
    layout_ = plan.layout;
    rows_ = {arenas[0], Side::left, pivots.rows(), std::max<Index>(job.columns(), 1)};
    factorization_ = is_lu() ? make(group, plan, pivots) : make_cholesky<T>(group, plan);
    factorization_->lay_out(arenas);
  }

  Index factor(DeviceView<T> a) {
    factors_ = a;
    return factorization_->run({layout_, {a}}).info;
  }

  // B <- inv(op(A)) B. An earlier solve must have finished.
  void solve(DeviceView<T> b) {
    if (b.empty()) return;
    if (!is_lu()) return substitute_cholesky(ops_, uplo_of(layout_.form), factors_, b);
    if (op_ == Op::none) rows_.apply(ops_, pivots_, false, b);
    substitute_lu(ops_, op_, factors_, b);
    if (op_ != Op::none) rows_.apply(ops_, pivots_, true, b);
  }

 private:
  bool is_lu() const { return layout_.form == Part::all; }

  Blas<T>& ops_;
  Layout layout_;
  Op op_;
  HostView<const int> pivots_;
  Reordering<T> rows_;
  std::unique_ptr<Factorization<T>> factorization_;
  DeviceView<const T> factors_;
};

}  // namespace tephra
