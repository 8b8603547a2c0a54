// Entry points that copy, set, add, transpose, symmetrize and measure matrices.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/blas.hpp"
#include "magmablas.h"

namespace tephra::api::blas {
namespace {

template <Scalar T>
void lacpy(Index uplo, Index m, Index n, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  Arguments in;
  const Part part = in.trapezoid(uplo);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  const auto b = in.matrix<T>(kDeviceB, {db, lddb}, m, n);
  Blas<T>::on(in.queue(queue)).copy(part, a, b);
}

template <Scalar T>
void laset(Index uplo, Index m, Index n, T off_diagonal, T diagonal, T* da, Index ldda,
           magma_queue_t queue) {
  Arguments in;
  const Part part = in.trapezoid(uplo);
  in.size("m", m);
  in.size("n", n);
  in.skip(2);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, n);
  Blas<T>::on(in.queue(queue)).fill(part, off_diagonal, diagonal, a);
}

template <Scalar T>
void geadd(Index m, Index n, T alpha, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n, alpha != T{0});
  const auto b = in.matrix<T>(kDeviceB, {db, lddb}, m, n);
  Blas<T>::on(in.queue(queue)).geadd(alpha, a, b);
}

template <Scalar T>
void transpose(Op op, Index m, Index n, const T* da, Index ldda, T* dat, Index lddat,
               magma_queue_t queue) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  const auto at = in.matrix<T>({"dAT", "lddat"}, {dat, lddat}, n, m);
  Blas<T>::on(in.queue(queue)).transpose(op, a, at);
}

template <Scalar T>
void transpose_in_place(Op op, Index n, T* da, Index ldda, magma_queue_t queue) {
  Arguments in;
  in.size("n", n);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, n, n);
  Blas<T>::on(in.queue(queue)).transpose_in_place(op, a);
}

template <Scalar T>
void symmetrize(Index uplo, Index m, T* da, Index ldda, magma_queue_t queue) {
  Arguments in;
  const Uplo given = in.triangle(uplo);
  in.size("m", m);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, m);
  Blas<T>::on(in.queue(queue)).symmetrize(given, a);
}

template <Scalar T>
Real<T> lange(Index norm, Index m, Index n, const T* da, Index ldda, Real<T>* dwork, Index lwork,
              magma_queue_t queue) {
  Arguments in;
  const Norm kind = in.norm(norm);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  in.array<Real<T>>({"dwork"}, dwork, !a.empty());
  in.length("lwork", lwork, a.empty() ? 0 : 1);
  const DeviceView<Real<T>> work(dwork, std::min(lwork, kNormWork));
  return Blas<T>::on(in.queue(queue)).norm(kind, a, work);
}

}  // namespace
}  // namespace tephra::api::blas

using namespace tephra;
using namespace tephra::api;
using namespace tephra::api::blas;

#define TEPHRA_TRANSPOSES(name, C, T, op)                                                     \
  void name(magma_int_t m, magma_int_t n, const C* dA, magma_int_t ldda, C* dAT,              \
            magma_int_t lddat, magma_queue_t queue) {                                         \
    guarded(__func__,                                                                         \
            [&] { transpose(op, m, n, inside<T>(dA), ldda, inside<T>(dAT), lddat, queue); }); \
  }                                                                                           \
  void name##_inplace(magma_int_t n, C* dA, magma_int_t ldda, magma_queue_t queue) {          \
    guarded(__func__, [&] { transpose_in_place(op, n, inside<T>(dA), ldda, queue); });        \
  }

#define TEPHRA_AUXILIARY(x, C, T)                                                                 \
  void magmablas_##x##lacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const C* dA,         \
                            magma_int_t ldda, C* dB, magma_int_t lddb, magma_queue_t queue) {     \
    guarded(__func__,                                                                             \
            [&] { lacpy(uplo, m, n, inside<T>(dA), ldda, inside<T>(dB), lddb, queue); });         \
  }                                                                                               \
  void magmablas_##x##laset(magma_uplo_t uplo, magma_int_t m, magma_int_t n, C offdiag, C diag,   \
                            C* dA, magma_int_t ldda, magma_queue_t queue) {                       \
    guarded(__func__, [&] {                                                                       \
      laset(uplo, m, n, inside<T>(offdiag), inside<T>(diag), inside<T>(dA), ldda, queue);         \
    });                                                                                           \
  }                                                                                               \
  void magmablas_##x##geadd(magma_int_t m, magma_int_t n, C alpha, const C* dA, magma_int_t ldda, \
                            C* dB, magma_int_t lddb, magma_queue_t queue) {                       \
    guarded(__func__, [&] {                                                                       \
      geadd(m, n, inside<T>(alpha), inside<T>(dA), ldda, inside<T>(dB), lddb, queue);             \
    });                                                                                           \
  }                                                                                               \
  void magmablas_##x##symmetrize(magma_uplo_t uplo, magma_int_t m, C* dA, magma_int_t ldda,       \
                                 magma_queue_t queue) {                                           \
    guarded(__func__, [&] { symmetrize(uplo, m, inside<T>(dA), ldda, queue); });                  \
  }                                                                                               \
  Real<T> magmablas_##x##lange(magma_norm_t norm, magma_int_t m, magma_int_t n, const C* dA,      \
                               magma_int_t ldda, Real<T>* dwork, magma_int_t lwork,               \
                               magma_queue_t queue) {                                             \
    return guarded_or(not_a_number<Real<T>>(), __func__, [&] {                                    \
      return lange(norm, m, n, inside<T>(dA), ldda, dwork, lwork, queue);                         \
    });                                                                                           \
  }                                                                                               \
  TEPHRA_TRANSPOSES(magmablas_##x##transpose, C, T, Op::transpose)

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_AUXILIARY)
TEPHRA_TRANSPOSES(magmablas_ctranspose_conj, magmaFloatComplex, std::complex<float>, Op::adjoint)
TEPHRA_TRANSPOSES(magmablas_ztranspose_conj, magmaDoubleComplex, std::complex<double>, Op::adjoint)
}
