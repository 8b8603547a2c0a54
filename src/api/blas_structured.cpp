// Entry points of the BLAS for symmetric and Hermitian matrices, triangles with a vector, and
// updates of rank 1 and 2.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/extra_blas.hpp"
#include "magmablas.h"

namespace tephra::api::structured {
namespace {

template <class T>
VectorView<T> take_x(Arguments& in, T* dx, Index incx, Index size, bool is_used = true) {
  return in.vector<T>({"dx", "incx"}, {dx, incx}, size, Stride::nonzero, is_used);
}

template <class T>
VectorView<T> take_y(Arguments& in, T* dy, Index incy, Index size, bool is_used = true) {
  return in.vector<T>({"dy", "incy"}, {dy, incy}, size, Stride::nonzero, is_used);
}

template <Scalar T>
void ger(Op op, Index m, Index n, T alpha, const T* dx, Index incx, const T* dy, Index incy, T* da,
         Index ldda, magma_queue_t queue) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const bool has_terms = m > 0 && n > 0 && alpha != T{0};
  const auto x = take_x(in, dx, incx, m, has_terms);
  const auto y = take_y(in, dy, incy, n, has_terms);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, n);
  ExtraBlas<T>::on(in.queue(queue)).ger(op, alpha, x, y, a);
}

template <Scalar T>
void hemv(Index uplo, Index n, T alpha, const T* da, Index ldda, const T* dx, Index incx, T beta,
          T* dy, Index incy, magma_queue_t queue) {
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  in.skip();
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, n, n, alpha != T{0});
  const auto x = take_x(in, dx, incx, n, alpha != T{0});
  in.skip();
  const auto y = take_y(in, dy, incy, n);
  ExtraBlas<T>::on(in.queue(queue)).hemv(triangle, alpha, a, x, beta, y);
}

template <Scalar T>
void her(Index uplo, Index n, Real<T> alpha, const T* dx, Index incx, T* da, Index ldda,
         magma_queue_t queue) {
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  in.skip();
  const auto x = take_x(in, dx, incx, n, alpha != 0);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, n, n);
  ExtraBlas<T>::on(in.queue(queue)).her(triangle, alpha, x, a);
}

template <Scalar T>
void her2(Index uplo, Index n, T alpha, const T* dx, Index incx, const T* dy, Index incy, T* da,
          Index ldda, magma_queue_t queue) {
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  in.skip();
  const auto x = take_x(in, dx, incx, n, alpha != T{0});
  const auto y = take_y(in, dy, incy, n, alpha != T{0});
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, n, n);
  ExtraBlas<T>::on(in.queue(queue)).her2(triangle, alpha, x, y, a);
}

// trmv or trsv.
template <Scalar T>
void with_triangle(decltype(&ExtraBlas<T>::trmv) routine, Index uplo, Index trans, Index diag,
                   Index n, const T* da, Index ldda, T* dx, Index incx, magma_queue_t queue) {
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.op(trans);
  const Diag diagonal = in.diag(diag);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, n, n);
  const auto x = take_x(in, dx, incx, n);
  (ExtraBlas<T>::on(in.queue(queue)).*routine)(triangle, op, diagonal, a, x);
}

template <Scalar T>
void symm(Op mirror, Index side, Index uplo, Index m, Index n, T alpha, const T* da, Index ldda,
          const T* db, Index lddb, T beta, T* dc, Index lddc, magma_queue_t queue) {
  Arguments in;
  const Side from = in.side(side);
  const Uplo triangle = in.triangle(uplo);
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const Index order = from == Side::left ? m : n;
  const bool has_terms = m > 0 && n > 0 && alpha != T{0};
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, order, order, has_terms);
  const auto b = in.matrix<const T>(kDeviceB, {db, lddb}, m, n, has_terms);
  in.skip();
  const auto c = in.matrix<T>(kDeviceC, {dc, lddc}, m, n);
  ExtraBlas<T>::on(in.queue(queue)).symm(mirror, from, triangle, alpha, a, b, beta, c);
}

template <Scalar T>
void syr2k(Op mirror, Index uplo, Index trans, Index n, Index k, T alpha, const T* da, Index ldda,
           const T* db, Index lddb, T beta, T* dc, Index lddc, magma_queue_t queue) {
  Arguments in;
  const Uplo triangle = in.triangle(uplo);
  const Op op = ComplexScalar<T> ? in.none_or<T>(mirror, trans) : in.op(trans);
  in.size("n", n);
  in.size("k", k);
  in.skip();
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, op, n, k, alpha != T{0});
  const auto b = in.matrix<const T>(kDeviceB, {db, lddb}, op, n, k, alpha != T{0});
  in.skip();
  const auto c = in.matrix<T>(kDeviceC, {dc, lddc}, n, n);
  ExtraBlas<T>::on(in.queue(queue)).syr2k(mirror, triangle, op, alpha, a, b, beta, c);
}

}  // namespace
}  // namespace tephra::api::structured

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_GER(name, C, T, op)                                                             \
  void name(magma_int_t m, magma_int_t n, C alpha, const C* dx, magma_int_t incx, const C* dy, \
            magma_int_t incy, C* dA, magma_int_t ldda, magma_queue_t queue) {                  \
    guarded(__func__, [&] {                                                                    \
      structured::ger(op, m, n, inside<T>(alpha), inside<T>(dx), incx, inside<T>(dy), incy,    \
                      inside<T>(dA), ldda, queue);                                             \
    });                                                                                        \
  }

#define TEPHRA_HEMV(name, C, T)                                                                    \
  void name(magma_uplo_t uplo, magma_int_t n, C alpha, const C* dA, magma_int_t ldda, const C* dx, \
            magma_int_t incx, C beta, C* dy, magma_int_t incy, magma_queue_t queue) {              \
    guarded(__func__, [&] {                                                                        \
      structured::hemv(uplo, n, inside<T>(alpha), inside<T>(dA), ldda, inside<T>(dx), incx,        \
                       inside<T>(beta), inside<T>(dy), incy, queue);                               \
    });                                                                                            \
  }

// `stem` is the precision's letter, followed by sy or he.
#define TEPHRA_HERMITIAN_VECTORS(stem, C, T)                                                      \
  TEPHRA_HEMV(magma_##stem##mv, C, T)                                                             \
  TEPHRA_HEMV(magmablas_##stem##mv, C, T)                                                         \
  void magma_##stem##r(magma_uplo_t uplo, magma_int_t n, Real<T> alpha, const C* dx,              \
                       magma_int_t incx, C* dA, magma_int_t ldda, magma_queue_t queue) {          \
    guarded(__func__, [&] {                                                                       \
      structured::her(uplo, n, alpha, inside<T>(dx), incx, inside<T>(dA), ldda, queue);           \
    });                                                                                           \
  }                                                                                               \
  void magma_##stem##r2(magma_uplo_t uplo, magma_int_t n, C alpha, const C* dx, magma_int_t incx, \
                        const C* dy, magma_int_t incy, C* dA, magma_int_t ldda,                   \
                        magma_queue_t queue) {                                                    \
    guarded(__func__, [&] {                                                                       \
      structured::her2(uplo, n, inside<T>(alpha), inside<T>(dx), incx, inside<T>(dy), incy,       \
                       inside<T>(dA), ldda, queue);                                               \
    });                                                                                           \
  }

// The beta of the rank update is a B in C and a Beta inside.
#define TEPHRA_MIRRORED_MATRICES(stem, mirror, C, T, B, Beta)                                    \
  void magma_##stem##mm(magma_side_t side, magma_uplo_t uplo, magma_int_t m, magma_int_t n,      \
                        C alpha, const C* dA, magma_int_t ldda, const C* dB, magma_int_t lddb,   \
                        C beta, C* dC, magma_int_t lddc, magma_queue_t queue) {                  \
    guarded(__func__, [&] {                                                                      \
      structured::symm(mirror, side, uplo, m, n, inside<T>(alpha), inside<T>(dA), ldda,          \
                       inside<T>(dB), lddb, inside<T>(beta), inside<T>(dC), lddc, queue);        \
    });                                                                                          \
  }                                                                                              \
  void magma_##stem##r2k(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k,   \
                         C alpha, const C* dA, magma_int_t ldda, const C* dB, magma_int_t lddb,  \
                         B beta, C* dC, magma_int_t lddc, magma_queue_t queue) {                 \
    guarded(__func__, [&] {                                                                      \
      structured::syr2k<T>(mirror, uplo, trans, n, k, inside<T>(alpha), inside<T>(dA), ldda,     \
                           inside<T>(dB), lddb, inside<Beta>(beta), inside<T>(dC), lddc, queue); \
    });                                                                                          \
  }

#define TEPHRA_WITH_TRIANGLE(x, routine, C, T)                                                   \
  void magma_##x##routine(magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,             \
                          magma_int_t n, const C* dA, magma_int_t ldda, C* dx, magma_int_t incx, \
                          magma_queue_t queue) {                                                 \
    guarded(__func__, [&] {                                                                      \
      structured::with_triangle<T>(&ExtraBlas<T>::routine, uplo, trans, diag, n, inside<T>(dA),  \
                                   ldda, inside<T>(dx), incx, queue);                            \
    });                                                                                          \
  }

#define TEPHRA_STRUCTURED(x, C, T)    \
  TEPHRA_WITH_TRIANGLE(x, trmv, C, T) \
  TEPHRA_WITH_TRIANGLE(x, trsv, C, T) \
  TEPHRA_MIRRORED_MATRICES(x##sy, Op::transpose, C, T, C, T)

#define TEPHRA_REAL_STRUCTURED(x, T)              \
  TEPHRA_GER(magma_##x##ger, T, T, Op::transpose) \
  TEPHRA_HERMITIAN_VECTORS(x##sy, T, T)

#define TEPHRA_COMPLEX_STRUCTURED(x, C, R)                       \
  TEPHRA_GER(magma_##x##gerc, C, std::complex<R>, Op::adjoint)   \
  TEPHRA_GER(magma_##x##geru, C, std::complex<R>, Op::transpose) \
  TEPHRA_HERMITIAN_VECTORS(x##he, C, std::complex<R>)            \
  TEPHRA_MIRRORED_MATRICES(x##he, Op::adjoint, C, std::complex<R>, R, R)

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_STRUCTURED)
TEPHRA_REAL_STRUCTURED(s, float)
TEPHRA_REAL_STRUCTURED(d, double)
TEPHRA_COMPLEX_STRUCTURED(c, magmaFloatComplex, float)
TEPHRA_COMPLEX_STRUCTURED(z, magmaDoubleComplex, double)
}
