// Entry points of the BLAS on vectors.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/blas.hpp"
#include "magmablas.h"

namespace tephra::api::blas {
namespace {

constexpr Names kVectorX{"dx", "incx"};
constexpr Names kVectorY{"dy", "incy"};

// The reference BLAS takes a vector of negative length for an empty one.
Index vector_length(Arguments& in, Index n) { return in.size("n", std::max<Index>(n, 0)); }

// scal, asum, iamax and iamin also take a vector for empty unless its stride is positive.
Index forward_length(Arguments& in, Index n, Index stride) {
  return vector_length(in, stride > 0 ? n : 0);
}

// Entries that are written at a stride of zero would race on a GPU.
template <class T>
VectorView<T> vector(Arguments& in, const Names& names, T* data, Index size, Index stride,
                     bool is_used = true) {
  const bool is_written = !std::is_const_v<T> && size > 0;
  return in.vector<T>(names, {data, stride}, size, is_written ? Stride::nonzero : Stride::any,
                      is_used);
}

template <Scalar T>
void axpy(Index n, T alpha, const T* dx, Index incx, T* dy, Index incy, magma_queue_t queue) {
  Arguments in;
  n = vector_length(in, n);
  in.skip();
  const auto x = vector(in, kVectorX, dx, n, incx, alpha != T{0});
  const auto y = vector(in, kVectorY, dy, n, incy);
  Blas<T>::on(in.queue(queue)).axpy(alpha, x, y);
}

template <Scalar T, class Factor>
void scal(Index n, Factor alpha, T* dx, Index incx, magma_queue_t queue) {
  Arguments in;
  n = forward_length(in, n, incx);
  in.skip();
  const auto x = vector(in, kVectorX, dx, n, incx);
  Blas<T>& blas = Blas<T>::on(in.queue(queue));
  if constexpr (std::same_as<Factor, T>) {
    blas.scal(alpha, x);
  } else {
    blas.scal_by_real(alpha, x);
  }
}

template <class X, class Y>
struct Pair {
  Pair(Index n, X* dx, Index incx, Y* dy, Index incy, magma_queue_t queue)
      : x(vector(in, kVectorX, dx, vector_length(in, n), incx)),
        y(vector(in, kVectorY, dy, x.size, incy)),
        blas(Blas<std::remove_const_t<X>>::on(in.queue(queue))) {}

  void copy() { blas.copy(x, y); }
  void swap() { blas.swap(x, y); }
  auto dot(Op op) { return blas.dot(op, x, y); }

  Arguments in;
  VectorView<X> x;
  VectorView<Y> y;
  Blas<std::remove_const_t<X>>& blas;
};

template <Scalar T>
Real<T> nrm2(Index n, const T* dx, Index incx, magma_queue_t queue) {
  Arguments in;
  const auto x = in.vector<const T>(kVectorX, {dx, incx}, vector_length(in, n), Stride::undirected);
  return Blas<T>::on(in.queue(queue)).nrm2(x);
}

// asum, iamax or iamin.
template <Scalar T, class Routine>
auto measure(Routine routine, Index n, const T* dx, Index incx, magma_queue_t queue) {
  Arguments in;
  const auto x = vector(in, kVectorX, dx, forward_length(in, n, incx), incx);
  return (Blas<T>::on(in.queue(queue)).*routine)(x);
}

}  // namespace
}  // namespace tephra::api::blas

using namespace tephra;
using namespace tephra::api;
using namespace tephra::api::blas;

#define TEPHRA_POSITION(name, C, T, routine)                                            \
  magma_int_t name(magma_int_t n, const C* dx, magma_int_t incx, magma_queue_t queue) { \
    return guarded_or(magma_int_t{0}, __func__, [&] {                                   \
      return narrow(measure(&Blas<T>::routine, n, inside<T>(dx), incx, queue));         \
    });                                                                                 \
  }

#define TEPHRA_VECTORS(x, C, T)                                                                   \
  void magma_##x##axpy(magma_int_t n, C alpha, const C* dx, magma_int_t incx, C* dy,              \
                       magma_int_t incy, magma_queue_t queue) {                                   \
    guarded(__func__,                                                                             \
            [&] { axpy(n, inside<T>(alpha), inside<T>(dx), incx, inside<T>(dy), incy, queue); }); \
  }                                                                                               \
  void magma_##x##scal(magma_int_t n, C alpha, C* dx, magma_int_t incx, magma_queue_t queue) {    \
    guarded(__func__, [&] { scal(n, inside<T>(alpha), inside<T>(dx), incx, queue); });            \
  }                                                                                               \
  void magma_##x##copy(magma_int_t n, const C* dx, magma_int_t incx, C* dy, magma_int_t incy,     \
                       magma_queue_t queue) {                                                     \
    guarded(__func__, [&] { Pair(n, inside<T>(dx), incx, inside<T>(dy), incy, queue).copy(); });  \
  }                                                                                               \
  void magma_##x##swap(magma_int_t n, C* dx, magma_int_t incx, C* dy, magma_int_t incy,           \
                       magma_queue_t queue) {                                                     \
    guarded(__func__, [&] { Pair(n, inside<T>(dx), incx, inside<T>(dy), incy, queue).swap(); });  \
  }                                                                                               \
  TEPHRA_POSITION(magma_i##x##amax, C, T, iamax)                                                  \
  TEPHRA_POSITION(magma_i##x##amin, C, T, iamin)

#define TEPHRA_DOT(name, C, T, op)                                                    \
  C name(magma_int_t n, const C* dx, magma_int_t incx, const C* dy, magma_int_t incy, \
         magma_queue_t queue) {                                                       \
    return std::bit_cast<C>(guarded_or(not_a_number<T>(), __func__, [&] {             \
      return Pair(n, inside<T>(dx), incx, inside<T>(dy), incy, queue).dot(op);        \
    }));                                                                              \
  }

#define TEPHRA_NORMS(prefix, C, T)                                                             \
  Real<T> prefix##nrm2(magma_int_t n, const C* dx, magma_int_t incx, magma_queue_t queue) {    \
    return guarded_or(not_a_number<Real<T>>(), __func__,                                       \
                      [&] { return nrm2(n, inside<T>(dx), incx, queue); });                    \
  }                                                                                            \
  Real<T> prefix##asum(magma_int_t n, const C* dx, magma_int_t incx, magma_queue_t queue) {    \
    return guarded_or(not_a_number<Real<T>>(), __func__,                                       \
                      [&] { return measure(&Blas<T>::asum, n, inside<T>(dx), incx, queue); }); \
  }

#define TEPHRA_REAL_VECTORS(x, T)                 \
  TEPHRA_DOT(magma_##x##dot, T, T, Op::transpose) \
  TEPHRA_NORMS(magma_##x, T, T)

#define TEPHRA_COMPLEX_VECTORS(x, r, C, T)                                       \
  TEPHRA_DOT(magma_##x##dotc, C, T, Op::adjoint)                                 \
  TEPHRA_DOT(magma_##x##dotu, C, T, Op::transpose)                               \
  TEPHRA_NORMS(magma_##r##x, C, T)                                               \
  void magma_##x##r##scal(magma_int_t n, Real<T> alpha, C* dx, magma_int_t incx, \
                          magma_queue_t queue) {                                 \
    guarded(__func__, [&] { scal(n, alpha, inside<T>(dx), incx, queue); });      \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_VECTORS)
TEPHRA_REAL_VECTORS(s, float)
TEPHRA_REAL_VECTORS(d, double)
TEPHRA_COMPLEX_VECTORS(c, s, magmaFloatComplex, std::complex<float>)
TEPHRA_COMPLEX_VECTORS(z, d, magmaDoubleComplex, std::complex<double>)
}
