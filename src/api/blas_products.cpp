// Entry points of the BLAS that multiply by a matrix or by its inverse.
#include "api/blas_arguments.hpp"
#include "magmablas.h"

namespace tephra::api::blas {
namespace {

template <Scalar T>
void gemv(Index trans, Index m, Index n, T alpha, const T* da, Index ldda, const T* dx, Index incx,
          T beta, T* dy, Index incy, magma_queue_t queue) {
  const Op op = require_op({1, "trans", trans});
  require_size({2, "m", m});
  require_size({3, "n", n});
  const auto a = matrix(da, m, n, {6, "ldda", ldda});
  const VectorView<const T> x{dx, op == Op::none ? n : m,
                              require_nonzero_stride({8, "incx", incx})};
  const VectorView<T> y{dy, op == Op::none ? m : n, require_nonzero_stride({11, "incy", incy})};
  const bool no_terms = a.empty() || alpha == T{0};
  Blas<T>(queue_for(queue, {Operand("dA", a).unless(no_terms), Operand("dx", x).unless(no_terms),
                            Operand("dy", y).unless(a.empty())}))
      .gemv(op, alpha, a, x, beta, y);
}

template <Scalar T>
void gemm(Index trans_a, Index trans_b, Index m, Index n, Index k, T alpha, const T* da, Index ldda,
          const T* db, Index lddb, T beta, T* dc, Index lddc, magma_queue_t queue) {
  const Op op_a = require_op({1, "transA", trans_a});
  const Op op_b = require_op({2, "transB", trans_b});
  require_size({3, "m", m});
  require_size({4, "n", n});
  require_size({5, "k", k});
  const auto a = matrix(da, m, k, {8, "ldda", ldda}, op_a);
  const auto b = matrix(db, k, n, {10, "lddb", lddb}, op_b);
  const auto c = matrix(dc, m, n, {13, "lddc", lddc});
  const bool no_terms = c.empty() || alpha == T{0};
  Blas<T>(
      queue_for(queue,
                {Operand("dA", a).unless(no_terms), Operand("dB", b).unless(no_terms), {"dC", c}}))
      .gemm(op_a, op_b, alpha, a, b, beta, c);
}

// herk if its coefficients are real and its matrices are not, and otherwise syrk.
template <Scalar T, class Factor>
void rank_update(Index uplo, Index trans, Index n, Index k, Factor alpha, const T* da, Index ldda,
                 Factor beta, T* dc, Index lddc, magma_queue_t queue) {
  constexpr bool hermitian = !std::same_as<Factor, T>;
  const Uplo triangle = require_triangle({1, "uplo", uplo});
  if (ComplexScalar<T> && trans != MagmaNoTrans &&
      trans != (hermitian ? MagmaConjTrans : MagmaTrans)) {
    reject({2, "trans", trans},
           hermitian ? "MagmaNoTrans or MagmaConjTrans" : "MagmaNoTrans or MagmaTrans");
  }
  const Op op = require_op({2, "trans", trans});
  require_size({3, "n", n});
  require_size({4, "k", k});
  const auto a = matrix(da, n, k, {7, "ldda", ldda}, op);
  const auto c = matrix(dc, n, n, {10, "lddc", lddc});
  Blas<T> blas(queue_for(queue, {Operand("dA", a).unless(alpha == Factor{0}), {"dC", c}}));
  if constexpr (hermitian) {
    blas.herk(triangle, op, alpha, a, beta, c);
  } else {
    blas.syrk(triangle, op, alpha, a, beta, c);
  }
}

template <Scalar T>
void triangular(decltype(&Blas<T>::trsm) routine, Index side, Index uplo, Index trans, Index diag,
                Index m, Index n, T alpha, const T* da, Index ldda, T* db, Index lddb,
                magma_queue_t queue) {
  const Side from = require_side({1, "side", side});
  const Uplo triangle = require_triangle({2, "uplo", uplo});
  const Op op = require_op({3, "trans", trans});
  const Diag diagonal = require_diag({4, "diag", diag});
  require_size({5, "m", m});
  require_size({6, "n", n});
  const Index order = from == Side::left ? m : n;
  const auto a = matrix(da, order, order, {9, "ldda", ldda});
  const auto b = matrix(db, m, n, {11, "lddb", lddb});
  Blas<T> blas(queue_for(queue, {Operand("dA", a).unless(b.empty() || alpha == T{0}), {"dB", b}}));
  (blas.*routine)(from, triangle, op, diagonal, alpha, a, b);
}

}  // namespace
}  // namespace tephra::api::blas

using namespace tephra;
using namespace tephra::api;
using namespace tephra::api::blas;

#define TEPHRA_GEMM(name, C, T)                                                                   \
  void name(magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n,             \
            magma_int_t k, C alpha, const C* dA, magma_int_t ldda, const C* dB, magma_int_t lddb, \
            C beta, C* dC, magma_int_t lddc, magma_queue_t queue) {                               \
    guarded(__func__, [&] {                                                                       \
      gemm(transA, transB, m, n, k, inside<T>(alpha), inside<T>(dA), ldda, inside<T>(dB), lddb,   \
           inside<T>(beta), inside<T>(dC), lddc, queue);                                          \
    });                                                                                           \
  }

// Its coefficients are an F in C and a Factor inside.
#define TEPHRA_RANK_UPDATE(name, C, T, F, Factor)                                                  \
  void name(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, F alpha,         \
            const C* dA, magma_int_t ldda, F beta, C* dC, magma_int_t lddc, magma_queue_t queue) { \
    guarded(__func__, [&] {                                                                        \
      rank_update(uplo, trans, n, k, inside<Factor>(alpha), inside<T>(dA), ldda,                   \
                  inside<Factor>(beta), inside<T>(dC), lddc, queue);                               \
    });                                                                                            \
  }

#define TEPHRA_TRIANGULAR(name, routine, C, T)                                            \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, \
            magma_int_t m, magma_int_t n, C alpha, const C* dA, magma_int_t ldda, C* dB,  \
            magma_int_t lddb, magma_queue_t queue) {                                      \
    guarded(__func__, [&] {                                                               \
      triangular<T>(&Blas<T>::routine, side, uplo, trans, diag, m, n, inside<T>(alpha),   \
                    inside<T>(dA), ldda, inside<T>(dB), lddb, queue);                     \
    });                                                                                   \
  }

#define TEPHRA_GEMV(name, C, T)                                                               \
  void name(magma_trans_t trans, magma_int_t m, magma_int_t n, C alpha, const C* dA,          \
            magma_int_t ldda, const C* dx, magma_int_t incx, C beta, C* dy, magma_int_t incy, \
            magma_queue_t queue) {                                                            \
    guarded(__func__, [&] {                                                                   \
      gemv(trans, m, n, inside<T>(alpha), inside<T>(dA), ldda, inside<T>(dx), incx,           \
           inside<T>(beta), inside<T>(dy), incy, queue);                                      \
    });                                                                                       \
  }

#define TEPHRA_PRODUCTS_NAMED(prefix, C, T)    \
  TEPHRA_GEMV(prefix##gemv, C, T)              \
  TEPHRA_GEMM(prefix##gemm, C, T)              \
  TEPHRA_RANK_UPDATE(prefix##syrk, C, T, C, T) \
  TEPHRA_TRIANGULAR(prefix##trmm, trmm, C, T)  \
  TEPHRA_TRIANGULAR(prefix##trsm, trsm, C, T)

// Every product has two names.
#define TEPHRA_PRODUCTS(x, C, T)         \
  TEPHRA_PRODUCTS_NAMED(magma_##x, C, T) \
  TEPHRA_PRODUCTS_NAMED(magmablas_##x, C, T)

#define TEPHRA_HERK(x, C, R)                                    \
  TEPHRA_RANK_UPDATE(magma_##x##herk, C, std::complex<R>, R, R) \
  TEPHRA_RANK_UPDATE(magmablas_##x##herk, C, std::complex<R>, R, R)

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_PRODUCTS)
TEPHRA_HERK(c, magmaFloatComplex, float)
TEPHRA_HERK(z, magmaDoubleComplex, double)
}
