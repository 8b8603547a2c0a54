// Products and triangular solves with sparse matrices, and the vector work of Krylov solvers.
#pragma once

#include "core/sparse.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class SparseKernels : public KernelFamily<SparseKernels<T>> {
 public:
  static constexpr const char* kName = "sparse";

  // A matrix, prepared for one action on one queue. That of a solve must outlive the queued work.
  class Plan {
   public:
    virtual ~Plan() = default;
    virtual void apply(T alpha, DeviceView<const T> x, T beta, DeviceView<T> y) = 0;
  };

  using KernelFamily<SparseKernels>::KernelFamily;

  // The matrix has at least one entry, and a triangle has its whole diagonal.
  virtual std::unique_ptr<Plan> plan(SparseAction action, const CsrView<T>& a) = 0;

  // Y <- alpha A X + beta Y, or for one column inv(A) X. They do not overlap, and Y is initialized.
  void apply(Plan& plan, T alpha, DeviceView<const T> x, T beta, DeviceView<T> y) {
    this->run(y, {"sparse_apply", {x, y}}, [&] { plan.apply(alpha, x, beta, y); });
  }

  // `longest` takes CsrPattern::longest_row, of a matrix with rows.
  void survey(const CsrPattern& a, IntsOut longest) {
    this->run(longest, {"survey", {longest}}, [&] { do_survey(a, longest); });
  }

  // `touched` holds all the step's vectors.
  void step(const krylov::Vectors& vectors, const krylov::Step<T>& step, DeviceView<T> touched) {
    this->run(touched, {"krylov_step", {touched}}, [&] { do_step(vectors, step); });
  }

 private:
  virtual void do_survey(const CsrPattern& a, IntsOut longest) = 0;
  virtual void do_step(const krylov::Vectors& vectors, const krylov::Step<T>& step) = 0;
};

}  // namespace tephra
