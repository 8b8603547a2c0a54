// Entry points that copy, set, add, transpose, symmetrize and measure matrices.
#include "api/blas_arguments.hpp"
#include "magmablas.h"
#include "runtime/ops.hpp"

namespace tephra::api::blas {
namespace {

template <Scalar T>
void lacpy(Index uplo, Index m, Index n, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  const Part part = require_trapezoid({1, "uplo", uplo});
  require_size({2, "m", m});
  require_size({3, "n", n});
  const auto a = matrix(da, m, n, {5, "ldda", ldda});
  const auto b = matrix(db, m, n, {7, "lddb", lddb});
  Ops<T>(queue_for(queue, {{"dA", a}, {"dB", b}})).copy(part, a, b);
}

template <Scalar T>
void laset(Index uplo, Index m, Index n, T off_diagonal, T diagonal, T* da, Index ldda,
           magma_queue_t queue) {
  const Part part = require_trapezoid({1, "uplo", uplo});
  require_size({2, "m", m});
  require_size({3, "n", n});
  const auto a = matrix(da, m, n, {7, "ldda", ldda});
  Ops<T>(queue_for(queue, {{"dA", a}})).fill(part, off_diagonal, diagonal, a);
}

template <Scalar T>
void geadd(Index m, Index n, T alpha, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  require_size({1, "m", m});
  require_size({2, "n", n});
  const auto a = matrix(da, m, n, {5, "ldda", ldda});
  const auto b = matrix(db, m, n, {7, "lddb", lddb});
  Blas<T>(queue_for(queue, {Operand("dA", a).unless(alpha == T{0}), {"dB", b}})).geadd(alpha, a, b);
}

template <Scalar T>
void transpose(Op op, Index m, Index n, const T* da, Index ldda, T* dat, Index lddat,
               magma_queue_t queue) {
  require_size({1, "m", m});
  require_size({2, "n", n});
  const auto a = matrix(da, m, n, {4, "ldda", ldda});
  const auto at = matrix(dat, n, m, {6, "lddat", lddat});
  Ops<T>(queue_for(queue, {{"dA", a}, {"dAT", at}})).transpose(op, a, at);
}

template <Scalar T>
void transpose_in_place(Op op, Index n, T* da, Index ldda, magma_queue_t queue) {
  require_size({1, "n", n});
  const auto a = matrix(da, n, n, {3, "ldda", ldda});
  Blas<T>(queue_for(queue, {{"dA", a}})).transpose_in_place(op, a);
}

template <Scalar T>
void symmetrize(Index uplo, Index m, T* da, Index ldda, magma_queue_t queue) {
  const Uplo given = require_triangle({1, "uplo", uplo});
  require_size({2, "m", m});
  const auto a = matrix(da, m, m, {4, "ldda", ldda});
  Blas<T>(queue_for(queue, {{"dA", a}})).symmetrize(given, a);
}

template <Scalar T>
Real<T> lange(Index norm, Index m, Index n, const T* da, Index ldda, Real<T>* dwork, Index lwork,
              magma_queue_t queue) {
  const Norm kind = require_norm({1, "norm", norm});
  require_size({2, "m", m});
  require_size({3, "n", n});
  const auto a = matrix(da, m, n, {5, "ldda", ldda});
  require_length({7, "lwork", lwork}, a.empty() ? 0 : 1);
  const DeviceView<Real<T>> work(dwork, std::min(lwork, kNormWork));
  return Blas<T>(queue_for(queue, {{"dA", a}, Operand("dwork", work).unless(a.empty())}))
      .norm(kind, a, work);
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
