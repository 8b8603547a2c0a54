// What a back end computes for the public BLAS. Unlike Kernels<T>, it keeps no scratch memory, so
// threads may share a queue. Call it through Blas<T>, which takes care of empty operands and of a
// zero alpha.
#pragma once

#include <cstdlib>

#include "core/batch.hpp"
#include "core/norm.hpp"
#include "core/options.hpp"
#include "core/vector_view.hpp"

// The members, declared once for the interface and both back ends. A `result` is on the host, and
// is set by the queue's next sync at the latest. A lone vector has a positive stride.
#define TEPHRA_BLAS_MEMBERS(T, before, after)                                                     \
  using In = DeviceView<const T>;                                                                 \
  using Out = DeviceView<T>;                                                                      \
  using VectorIn = VectorView<const T>;                                                           \
  using VectorOut = VectorView<T>;                                                                \
  before void axpy(T alpha, VectorIn x, VectorOut y) after;                                       \
  before void scal(T alpha, VectorOut x) after;                                                   \
  before void scal_by_real(Real<T> alpha, VectorOut x) after;                                     \
  before void copy(VectorIn x, VectorOut y) after;                                                \
  before void swap(VectorOut x, VectorOut y) after;                                               \
  before void dot(Op op, VectorIn x, VectorIn y, T& result) after;                                \
  before void nrm2(VectorIn x, Real<T>& result) after;                                            \
  before void asum(VectorIn x, Real<T>& result) after;                                            \
  before void iamin(VectorIn x, Index& result) after;                                             \
  before void iamax(VectorIn x, Index& result) after;                                             \
  before void gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) after;                  \
  before void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) after;                   \
  before void gemv_batched(Op op, T alpha, Batch<const T> a, VectorBatch<const T> x, T beta,      \
                           VectorBatch<T> y) after;                                               \
  before void gemm_batched(Op op_a, Op op_b, T alpha, Batch<const T> a, Batch<const T> b, T beta, \
                           Batch<T> c) after;                                                     \
  before void syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) after;                         \
  before void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) after;             \
  before void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) after;           \
  before void trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) after;           \
  before void geadd(T alpha, In a, Out b) after;                                                  \
  before void transpose_in_place(Op op, Out a) after;                                             \
  before void symmetrize(Uplo given, Out a) after;                                                \
  before void set_bytes(std::byte value, DeviceView<std::byte> bytes) after;                      \
  before void norm(Norm kind, In a, DeviceView<Real<T>> work, Real<T>& result) after

#define TEPHRA_BLAS_OVERRIDES(T) TEPHRA_BLAS_MEMBERS(T, , override)

namespace tephra {

// Listed vectors, each of which is laid out as a VectorView is.
template <class T>
struct VectorBatch {
  T* const* list;
  Index count;
  Index size;
  Index stride;

  // The memory that they occupy, as rows.
  Batch<T> footprint() const { return Batch<T>::listed(list, 1, size, std::abs(stride), count); }

  // This reads device memory.
  VectorView<T> operator[](Index member) const { return {list[member], size, stride}; }
};

template <Scalar T>
class BlasKernels {
 public:
  virtual ~BlasKernels() = default;

  TEPHRA_BLAS_MEMBERS(T, virtual, = 0);
};

}  // namespace tephra
