// The public BLAS on a queue: BlasKernels<T>, with each operand declared and with the reference
// BLAS's rules for what is not read. Members that return a value wait for the queue.
#pragma once

#include "runtime/queue.hpp"

namespace tephra {

template <Scalar T>
class Blas {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  explicit Blas(Queue& queue) : queue_(queue), kernels_(queue.blas_kernels<T>()) {}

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
  void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c);
  void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);
  void trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);

  // These take whole members. Those of a gemv are listed, and those of a gemm are all listed or all
  // strided.
  void gemv_batched(Op op, T alpha, Batch<const T> a, VectorBatch<const T> x, T beta,
                    VectorBatch<T> y);
  void gemm_batched(Op op_a, Op op_b, T alpha, Batch<const T> a, Batch<const T> b, T beta,
                    Batch<T> c);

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
  void clear(Out a);
  void scale(T beta, Batch<T> c);

  Queue& queue_;
  BlasKernels<T>& kernels_;
};

}  // namespace tephra
