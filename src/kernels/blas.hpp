// The BLAS, with LAPACK's utilities beside it, for the algorithms and for the public interface
// alike. It keeps the reference BLAS's rules for what is not read. Members that return a value wait
// for the queue.
#pragma once

#include "core/cyclic.hpp"
#include "core/norm.hpp"
#include "core/vector_view.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class Blas : public KernelFamily<Blas<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  static constexpr const char* kName = "BLAS";

  using KernelFamily<Blas>::KernelFamily;

  // Only a vector that is read may have a stride of zero.
  void axpy(T alpha, VectorIn x, VectorOut y);
  void scal(T alpha, VectorOut x);
  void scal_by_real(Real<T> alpha, VectorOut x);
  void copy(VectorIn x, VectorOut y);
  void swap(VectorOut x, VectorOut y);

  // op(x) y, where `op` is transpose or adjoint.
  T dot(Op op, VectorIn x, VectorIn y);

  Real<T> nrm2(VectorIn x);

  // These measure an entry by |re| + |im|, and take a positive stride. A position counts from 1,
  // and is 0 for an empty vector.
  Real<T> asum(VectorIn x);
  Index iamax(VectorIn x);
  Index iamin(VectorIn x);

  void gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y);
  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c);
  void syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c);

  // C <- alpha op(A) op(A)' + beta C on one trapezoid of C, which may be the leading columns
  // (lower) or rows (upper) of the square. `op` is none or adjoint.
  void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c);

  // C <- C - A B' on and below the stairs, where each row of A is the row of B that has the number
  // of its diagonal entry. Upper is the transpose: C <- C - B' A, with columns in place of rows.
  void herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c);

  void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);
  void trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);
  void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
    trsm(side, uplo, op, diag, T{1}, a, b);
  }

  void copy(Part part, In from, Out to);

  void fill(Part part, T off_diagonal, T diagonal, Out a);

  // `op` is transpose or adjoint.
  void transpose(Op op, In from, Out to);

  // Row i of `to` is row sources(i) of `from`. On the right, the same for columns.
  void gather(Side side, IntsIn sources, In from, Out to);

  // B <- alpha A + B.
  void geadd(T alpha, In a, Out b);

  // `op` is transpose or adjoint.
  void transpose_in_place(Op op, Out a);

  // Makes A Hermitian, from one triangle.
  void symmetrize(Uplo given, Out a);

  // `bytes` is a column. This is the same for every T.
  void set_bytes(std::byte value, DeviceView<std::byte> bytes);

  // NaN if an entry is. `work` is a column, of the size that kNormWork describes.
  Real<T> norm(Norm kind, In a, DeviceView<Real<T>> work);

 private:
  void split_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c);

  // A back end may take a staircase of several steps, which starts on the diagonal, in one piece.
  virtual bool try_herk_stairs(Uplo /*uplo*/, Stairs /*stairs*/, In /*a*/, In /*b*/, Out /*c*/) {
    return false;
  }

  // A `result` is on the host, and is set by the queue's next sync at the latest. A lone vector has
  // a positive stride.
  virtual void do_axpy(T alpha, VectorIn x, VectorOut y) = 0;
  virtual void do_scal(T alpha, VectorOut x) = 0;
  virtual void do_scal_by_real(Real<T> alpha, VectorOut x) = 0;
  virtual void do_copy_vector(VectorIn x, VectorOut y) = 0;
  virtual void do_swap(VectorOut x, VectorOut y) = 0;
  virtual void do_dot(Op op, VectorIn x, VectorIn y, T& result) = 0;
  virtual void do_nrm2(VectorIn x, Real<T>& result) = 0;
  virtual void do_asum(VectorIn x, Real<T>& result) = 0;
  virtual void do_iamin(VectorIn x, Index& result) = 0;
  virtual void do_iamax(VectorIn x, Index& result) = 0;
  virtual void do_gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) = 0;
  virtual void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) = 0;
  virtual void do_syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) = 0;
  virtual void do_herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) = 0;
  virtual void do_trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) = 0;
  virtual void do_trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) = 0;
  virtual void do_geadd(T alpha, In a, Out b) = 0;
  virtual void do_transpose_in_place(Op op, Out a) = 0;
  virtual void do_symmetrize(Uplo given, Out a) = 0;
  virtual void do_set_bytes(std::byte value, DeviceView<std::byte> bytes) = 0;
  virtual void do_norm(Norm kind, In a, DeviceView<Real<T>> work, Real<T>& result) = 0;
  virtual void do_copy(Part part, In from, Out to) = 0;
  virtual void do_fill(Part part, T off_diagonal, T diagonal, Out a) = 0;
  virtual void do_transpose(Op op, In from, Out to) = 0;
  virtual void do_gather(Side side, IntsIn sources, In from, Out to) = 0;
};

}  // namespace tephra
