// The kernels that factor every member of a batch. Pivots count from 1 in the whole member, and
// without them no rows are swapped.
#pragma once

#include "kernels/batched_blas.hpp"

namespace tephra {

template <Scalar T>
class BatchedLuKernels : public KernelFamily<BatchedLuKernels<T>> {
 public:
  using In = Batch<const T>;
  using Out = Batch<T>;

  static constexpr const char* kName = "batched LU";

  using KernelFamily<BatchedLuKernels>::KernelFamily;

  // Whether one leaf takes this shape. It always takes leaf_width columns of any height.
  virtual bool is_one_leaf(Index rows, Index cols, Index count) const = 0;

  void lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) {
    this->run(a, {"batched lu_leaf", {}}, [&] { do_lu_leaf(a, pivots, report); });
  }

  // Applies a factored panel, no wider than leaf_width or its height, to C of the same height.
  void lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) {
    this->run(c, {"batched lu_update", {}}, [&] { do_lu_update(panel, pivots, origin, c); });
  }

  // Whether `invert` takes this order.
  virtual bool inverts(Index /*order*/) const { return false; }

  // All of Batched::getri.
  void invert(In lu, Batch<const BatchInt> pivots, Out inverse, BatchInt* info) {
    this->run(inverse, {"batched inverse", {}}, [&] { do_invert(lu, pivots, inverse, info); });
  }

 private:
  virtual void do_invert(In /*lu*/, Batch<const BatchInt> /*pivots*/, Out /*inverse*/,
                         BatchInt* /*info*/) {}
  virtual void do_lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) = 0;
  virtual void do_lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) = 0;
};

template <Scalar T>
class BatchedQrKernels : public KernelFamily<BatchedQrKernels<T>> {
 public:
  using In = Batch<const T>;
  using Out = Batch<T>;

  static constexpr const char* kName = "batched QR";

  using KernelFamily<BatchedQrKernels>::KernelFamily;

  // Whether one leaf takes this shape. It always takes leaf_width columns of any height.
  virtual bool is_one_leaf(Index rows, Index cols, Index count) const = 0;

  void qr_leaf(Out a, Out tau, BatchReport report) {
    this->run(a, {"batched qr_leaf", {}}, [&] { do_qr_leaf(a, tau, report); });
  }

  // Applies a factored panel, no wider than leaf_width or its height, to C of the same height.
  void qr_update(In panel, In tau, Out c) {
    this->run(c, {"batched qr_update", {}}, [&] { do_qr_update(panel, tau, c); });
  }

  // C <- Q C, with any number of reflectors.
  void multiply_by_q(In qr, In tau, Out c) {
    this->run(c, {"batched product with Q", {}}, [&] { do_multiply_by_q(qr, tau, c); });
  }

  void copy_adjoint(In from, Out to) {
    this->run(to, {"batched adjoint", {}}, [&] { do_copy_adjoint(from, to); });
  }

 private:
  virtual void do_multiply_by_q(In qr, In tau, Out c) = 0;
  virtual void do_copy_adjoint(In from, Out to) = 0;
  virtual void do_qr_leaf(Out a, Out tau, BatchReport report) = 0;
  virtual void do_qr_update(In panel, In tau, Out c) = 0;
};

template <Scalar T>
class BatchedCholeskyKernels : public KernelFamily<BatchedCholeskyKernels<T>> {
 public:
  using Out = Batch<T>;

  static constexpr const char* kName = "batched Cholesky";

  using KernelFamily<BatchedCholeskyKernels>::KernelFamily;

  // Whether one leaf takes this shape. It always takes the order 2 leaf_width.
  virtual bool is_one_leaf(Index rows, Index cols, Index count) const = 0;

  void cholesky_leaf(Uplo uplo, Out a, BatchReport report) {
    this->run(a, {"batched cholesky_leaf", {}}, [&] { do_cholesky_leaf(uplo, a, report); });
  }

 private:
  virtual void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) = 0;
};

}  // namespace tephra
