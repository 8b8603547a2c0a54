// The kernels of batched_blas.hpp and batched_factors.hpp, for members of varying size. The rules
// given there apply. A member that is empty in an operation is left alone, and so is its info.
#pragma once

#include "core/varying_batch.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class VaryingKernels : public KernelFamily<VaryingKernels<T>> {
 public:
  using In = VaryingBatch<const T>;
  using Out = VaryingBatch<T>;
  using Pivots = VaryingBatch<const BatchInt>;

  static constexpr const char* kName = "batches of varying size";

  using KernelFamily<VaryingKernels>::KernelFamily;

  // `findings` has an entry for each rule.
  void survey(const SizeRules& rules, Index members, DeviceView<SizeFindings> findings) {
    this->run(findings, {"vbatched sizes", {findings}},
              [&] { do_survey(rules, members, findings.data()); });
  }

  void multiply(VaryingProduct<T> product) {
    if (product.alpha == T{0} || product.a.empty()) {
      if (product.beta == T{1}) return;
      product.a = product.b = {};
    }
    this->run(product.c, {"vbatched product", {}}, [&] { do_multiply(product); });
  }

  void subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) {
    multiply({part, op_a, op_b, T{-1}, a, b, T{1}, c});
  }

  // syrk, or with an adjoint `mirror` herk. `op` is none or `mirror`.
  void rank_update(Op mirror, Uplo uplo, Op op, T alpha, In a, T beta, Out c) {
    multiply({part_of(uplo), op, op == Op::none ? mirror : Op::none, alpha, a, a, beta, c,
              mirror == Op::adjoint});
  }

  // A vector is a row, whose leading dimension is BLAS's increment. If alpha is 0, only the sizes
  // of A and x are read.
  void gemv(Op op, T alpha, In a, In x, T beta, Out y) {
    if (alpha == T{0} && beta == T{1}) return;
    this->run(a, {"vbatched gemv", {}}, [&] { do_gemv(op, alpha, a, x, beta, y); });
  }

  // A member's B gives the order of its triangle, which leads its A.
  void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
    this->run(b, {"vbatched trsm", {}}, [&] { do_trsm(side, uplo, op, diag, a, b); });
  }

  // The leaves take the bounds that those of fixed size take. This one always has pivots.
  void lu_leaf(Out a, VaryingBatch<BatchInt> pivots, BatchReport report) {
    this->run(a, {"vbatched lu_leaf", {}}, [&] { do_lu_leaf(a, pivots, report); });
  }

  // Of at most leaf_width rows and columns.
  void lu_nopiv_leaf(Out a, PivotTolerances<Real<T>> tolerances, BatchReport report) {
    this->run(a, {"vbatched lu_nopiv_leaf", {}}, [&] { do_lu_nopiv_leaf(a, tolerances, report); });
  }

  // A member's panel may be wider than it is high.
  void lu_update(In panel, Pivots pivots, Index origin, Out c) {
    this->run(c, {"vbatched lu_update", {}}, [&] { do_lu_update(panel, pivots, origin, c); });
  }

  void swap_lines(const VaryingSwaps& swaps, Out a) {
    this->run(a, {"vbatched swaps", {}}, [&] { do_swap_lines(swaps, a); });
  }

  void cholesky_leaf(Uplo uplo, Out a, BatchReport report) {
    this->run(a, {"vbatched cholesky_leaf", {}}, [&] { do_cholesky_leaf(uplo, a, report); });
  }

 private:
  virtual void do_survey(const SizeRules& rules, Index members, SizeFindings* findings) = 0;
  virtual void do_multiply(const VaryingProduct<T>& product) = 0;
  virtual void do_gemv(Op op, T alpha, In a, In x, T beta, Out y) = 0;
  virtual void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) = 0;
  virtual void do_lu_leaf(Out a, VaryingBatch<BatchInt> pivots, BatchReport report) = 0;
  virtual void do_lu_nopiv_leaf(Out a, PivotTolerances<Real<T>> tolerances, BatchReport report) = 0;
  virtual void do_lu_update(In panel, Pivots pivots, Index origin, Out c) = 0;
  virtual void do_swap_lines(const VaryingSwaps& swaps, Out a) = 0;
  virtual void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) = 0;
};

}  // namespace tephra
