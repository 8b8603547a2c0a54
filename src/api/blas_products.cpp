// Entry points of the BLAS that multiply by a matrix or by its inverse.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/blas.hpp"
#include "magmablas.h"

namespace tephra::api::blas {
namespace {

template <Scalar T>
void gemv(Index trans, Index m, Index n, T alpha, const T* da, Index ldda, const T* dx, Index incx,
          T beta, T* dy, Index incy, magma_queue_t queue) {
  Arguments in;
  const Op op = in.op(trans);
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const bool has_entries = m > 0 && n > 0;
  const bool has_terms = has_entries && alpha != T{0};
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n, has_terms);
  const auto x = in.vector<const T>({"dx", "incx"}, {dx, incx}, op == Op::none ? n : m,
                                    Stride::nonzero, has_terms);
  in.skip();
  const auto y = in.vector<T>({"dy", "incy"}, {dy, incy}, op == Op::none ? m : n, Stride::nonzero,
                              has_entries);
  Blas<T>::on(in.queue(queue)).gemv(op, alpha, a, x, beta, y);
}

template <Scalar T>
void gemm(Index trans_a, Index trans_b, Index m, Index n, Index k, T alpha, const T* da, Index ldda,
          const T* db, Index lddb, T beta, T* dc, Index lddc, magma_queue_t queue) {
  Arguments in;
  const Op op_a = in.op(trans_a, "transA");
  const Op op_b = in.op(trans_b, "transB");
  in.size("m", m);
  in.size("n", n);
  in.size("k", k);
  in.skip();
  const bool has_terms = m > 0 && n > 0 && alpha != T{0};
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, op_a, m, k, has_terms);
  const auto b = in.matrix<const T>(kDeviceB, {db, lddb}, op_b, k, n, has_terms);
  in.skip();
  const auto c = in.matrix<T>(kDeviceC, {dc, lddc}, m, n);
  Blas<T>::on(in.queue(queue)).gemm(op_a, op_b, alpha, a, b, beta, c);
}

// herk if its coefficients are real and its matrices are not, and otherwise syrk.
template <Scalar T, class Factor>
void rank_update(Index uplo, Index trans, Index n, Index k, Factor alpha, const T* da, Index ldda,
                 Factor beta, T* dc, Index lddc, magma_queue_t queue) {
  constexpr bool hermitian = !std::same_as<Factor, T>;
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  const Op op = ComplexScalar<T> ? in.none_or<T>(hermitian ? Op::adjoint : Op::transpose, trans)
                                 : in.op(trans);
  in.size("n", n);
  in.size("k", k);
  in.skip();
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, op, n, k, alpha != Factor{0});
  in.skip();
  const auto c = in.matrix<T>(kDeviceC, {dc, lddc}, n, n);
  Blas<T>& blas = Blas<T>::on(in.queue(queue));
  if constexpr (hermitian) {
    blas.herk(triangle, op, alpha, a, beta, c);
  } else {
    blas.syrk(triangle, op, alpha, a, beta, c);
  }
}

template <Scalar T>
void triangular(decltype(&Blas<T>::trmm) routine, Index side, Index uplo, Index trans, Index diag,
                Index m, Index n, T alpha, const T* da, Index ldda, T* db, Index lddb,
                magma_queue_t queue) {
  Arguments in;
  const Side from = in.side(side);
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.op(trans);
  const Diag diagonal = in.diag(diag);
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const Index order = from == Side::left ? m : n;
  const auto a =
      in.matrix<const T>(kDeviceA, {da, ldda}, order, order, m > 0 && n > 0 && alpha != T{0});
  const auto b = in.matrix<T>(kDeviceB, {db, lddb}, m, n);
  (Blas<T>::on(in.queue(queue)).*routine)(from, triangle, op, diagonal, alpha, a, b);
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
