// Arithmetic on magmaFloatComplex and magmaDoubleComplex, for C++11 and for CUDA kernels.
// The operators are templates, so a program's own overloads for these types take precedence.
#ifndef MAGMA_OPERATORS_H
#define MAGMA_OPERATORS_H

#include "magma_types.h"

#ifdef __cplusplus

#define MAGMA_INLINE MAGMA_HOST_DEVICE inline

namespace magma_detail {

template <class T>
struct Traits {};

template <>
struct Traits<magmaFloatComplex> {
  using Complex = magmaFloatComplex;
  using Real = float;
  using Bool = bool;
};

template <>
struct Traits<magmaDoubleComplex> {
  using Complex = magmaDoubleComplex;
  using Real = double;
  using Bool = bool;
};

// These name a type only when Z is one of the two complex types.
template <class Z>
using Complex = typename Traits<Z>::Complex;
template <class Z>
using Real = typename Traits<Z>::Real;
template <class Z>
using Bool = typename Traits<Z>::Bool;

MAGMA_INLINE magmaFloatComplex divide(magmaFloatComplex a, magmaFloatComplex b) {
  return MAGMA_C_DIV(a, b);
}
MAGMA_INLINE magmaDoubleComplex divide(magmaDoubleComplex a, magmaDoubleComplex b) {
  return MAGMA_Z_DIV(a, b);
}

}  // namespace magma_detail

MAGMA_INLINE float real(float a) { return a; }
MAGMA_INLINE float imag(float) { return 0; }
MAGMA_INLINE float conj(float a) { return a; }
MAGMA_INLINE float abs1(float a) { return fabsf(a); }

MAGMA_INLINE double real(double a) { return a; }
MAGMA_INLINE double imag(double) { return 0; }
MAGMA_INLINE double conj(double a) { return a; }
MAGMA_INLINE double abs1(double a) { return fabs(a); }

#define MAGMA_RETURNS(kind) \
  template <class Z>        \
  MAGMA_INLINE magma_detail::kind<Z>

MAGMA_RETURNS(Real) real(Z a) { return a.x; }
MAGMA_RETURNS(Real) imag(Z a) { return a.y; }
MAGMA_RETURNS(Real) fabs(Z a) { return hypot(a.x, a.y); }
MAGMA_RETURNS(Real) abs1(Z a) { return abs1(a.x) + abs1(a.y); }
MAGMA_RETURNS(Complex) conj(Z a) { return Z{a.x, -a.y}; }
MAGMA_RETURNS(Complex) operator-(Z a) { return Z{-a.x, -a.y}; }

MAGMA_RETURNS(Complex) operator+(Z a, Z b) { return Z{a.x + b.x, a.y + b.y}; }
MAGMA_RETURNS(Complex) operator-(Z a, Z b) { return Z{a.x - b.x, a.y - b.y}; }
MAGMA_RETURNS(Complex) operator*(Z a, Z b) {
  return Z{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
MAGMA_RETURNS(Complex) operator/(Z a, Z b) { return magma_detail::divide(a, b); }

MAGMA_RETURNS(Complex) operator+(Z a, magma_detail::Real<Z> b) { return Z{a.x + b, a.y}; }
MAGMA_RETURNS(Complex) operator-(Z a, magma_detail::Real<Z> b) { return Z{a.x - b, a.y}; }
MAGMA_RETURNS(Complex) operator*(Z a, magma_detail::Real<Z> b) { return Z{a.x * b, a.y * b}; }
MAGMA_RETURNS(Complex) operator/(Z a, magma_detail::Real<Z> b) { return Z{a.x / b, a.y / b}; }

MAGMA_RETURNS(Complex) operator+(magma_detail::Real<Z> a, Z b) { return b + a; }
MAGMA_RETURNS(Complex) operator-(magma_detail::Real<Z> a, Z b) { return Z{a - b.x, -b.y}; }
MAGMA_RETURNS(Complex) operator*(magma_detail::Real<Z> a, Z b) { return b * a; }
MAGMA_RETURNS(Complex) operator/(magma_detail::Real<Z> a, Z b) { return Z{a, 0} / b; }

MAGMA_RETURNS(Bool) operator==(Z a, Z b) { return a.x == b.x && a.y == b.y; }
MAGMA_RETURNS(Bool) operator==(Z a, magma_detail::Real<Z> b) { return a.x == b && a.y == 0; }
MAGMA_RETURNS(Bool) operator==(magma_detail::Real<Z> a, Z b) { return b.x == a && b.y == 0; }
MAGMA_RETURNS(Bool) operator!=(Z a, Z b) { return !(a == b); }
MAGMA_RETURNS(Bool) operator!=(Z a, magma_detail::Real<Z> b) { return !(a == b); }
MAGMA_RETURNS(Bool) operator!=(magma_detail::Real<Z> a, Z b) { return !(a == b); }

template <class Z, class Other>
MAGMA_INLINE magma_detail::Complex<Z>& operator+=(Z& a, Other b) {
  return a = a + b;
}
template <class Z, class Other>
MAGMA_INLINE magma_detail::Complex<Z>& operator-=(Z& a, Other b) {
  return a = a - b;
}
template <class Z, class Other>
MAGMA_INLINE magma_detail::Complex<Z>& operator*=(Z& a, Other b) {
  return a = a * b;
}
template <class Z, class Other>
MAGMA_INLINE magma_detail::Complex<Z>& operator/=(Z& a, Other b) {
  return a = a / b;
}

#undef MAGMA_RETURNS
#undef MAGMA_INLINE

#endif
#endif
