// Arithmetic on the four precisions inside kernels.
#pragma once

#include <cuda_runtime.h>

#include <limits>
#include <type_traits>

#include "core/limits.hpp"
#include "magmablas/device/intrinsics.cuh"

#define TEPHRA_DEVICE __device__ __forceinline__

namespace tephra::magmablas {

inline constexpr int kWarpSize = 32;

template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re;
  R im;
};

template <class N>
struct NumberTraits {
  using Real = N;
  using Number = N;
};
template <class R>
struct NumberTraits<Complex<R>> {
  using Real = R;
};
template <class R>
struct NumberTraits<std::complex<R>> {
  using Number = Complex<R>;
};

// What kernels call the scalar T; the two have one layout.
template <class T>
using Number = typename NumberTraits<T>::Number;

template <class N>
using RealOf = typename NumberTraits<N>::Real;

template <class N>
inline constexpr bool kIsComplex = !std::is_same_v<N, RealOf<N>>;

template <class N>
using DoubleOf = std::conditional_t<kIsComplex<N>, Complex<double>, double>;

// The edge of the tiles that one warp factors or solves with.
template <class N>
inline constexpr int kTile = leaf_width(sizeof(N) == 16 ? 'z' : 'd');

template <Scalar T>
Number<T> to_number(T x) {
  if constexpr (ComplexScalar<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

template <class N>
TEPHRA_DEVICE N from_real(RealOf<N> x) {
  if constexpr (kIsComplex<N>) {
    return {x, 0};
  } else {
    return x;
  }
}

// Between single and double precision.
template <class To, class From>
TEPHRA_DEVICE To convert(From x) {
  if constexpr (kIsComplex<To>) {
    return {static_cast<RealOf<To>>(x.re), static_cast<RealOf<To>>(x.im)};
  } else {
    return static_cast<To>(x);
  }
}

template <class R>
TEPHRA_DEVICE Complex<R> operator+(Complex<R> x, Complex<R> y) {
  return {x.re + y.re, x.im + y.im};
}
template <class R>
TEPHRA_DEVICE Complex<R> operator-(Complex<R> x, Complex<R> y) {
  return {x.re - y.re, x.im - y.im};
}
template <class R>
TEPHRA_DEVICE Complex<R> operator-(Complex<R> x) {
  return {-x.re, -x.im};
}
template <class R>
TEPHRA_DEVICE Complex<R> operator*(Complex<R> x, R y) {
  return {x.re * y, x.im * y};
}
template <class R>
TEPHRA_DEVICE Complex<R> operator*(Complex<R> x, Complex<R> y) {
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

// x y + z.
template <class N>
TEPHRA_DEVICE N multiply_add(N x, N y, N z) {
  if constexpr (kIsComplex<N>) {
    return {fma(x.re, y.re, fma(-x.im, y.im, z.re)), fma(x.re, y.im, fma(x.im, y.re, z.im))};
  } else {
    return fma(x, y, z);
  }
}

template <class N>
TEPHRA_DEVICE RealOf<N> real_part(N x) {
  if constexpr (kIsComplex<N>) {
    return x.re;
  } else {
    return x;
  }
}

template <class N>
TEPHRA_DEVICE RealOf<N> imaginary_part(N x) {
  if constexpr (kIsComplex<N>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class N>
TEPHRA_DEVICE N conj_if(bool conjugated, N x) {
  if constexpr (kIsComplex<N>) {
    return {x.re, conjugated ? -x.im : x.im};
  } else {
    return x;
  }
}

template <class N>
TEPHRA_DEVICE N conjugated(N x) {
  return conj_if(true, x);
}

template <class N>
TEPHRA_DEVICE bool is_zero(N x) {
  return real_part(x) == 0 && imaginary_part(x) == 0;
}

template <class N>
TEPHRA_DEVICE bool is_infinite(N x) {
  return isinf(real_part(x)) || isinf(imaginary_part(x));
}

// |re| + |im|, by which LAPACK compares pivots.
template <class N>
TEPHRA_DEVICE RealOf<N> magnitude(N x) {
  if constexpr (kIsComplex<N>) {
    return fabs(x.re) + fabs(x.im);
  } else {
    return fabs(x);
  }
}

// The leading 32 bits of a real number; without the sign, they order as magnitudes do.
TEPHRA_DEVICE unsigned high_word(double x) { return __double2hiint(x); }
TEPHRA_DEVICE unsigned high_word(float x) { return __float_as_int(x); }

template <class R>
TEPHRA_DEVICE R from_high_word(unsigned word) {
  return sizeof(R) == 8 ? __hiloint2double(static_cast<int>(word), 0) : __uint_as_float(word);
}

template <class N>
TEPHRA_DEVICE unsigned magnitude_word(N x) {
  return high_word(kIsComplex<N> ? magnitude(x) : real_part(x)) & 0x7fffffff;
}

template <class N>
TEPHRA_DEVICE RealOf<N> squared_modulus(N x) {
  if constexpr (kIsComplex<N>) {
    return fma(x.re, x.re, x.im * x.im);  // spelled out, so that every use rounds alike
  } else {
    return x * x;
  }
}

// The power of two that takes a finite x to between 1 and 4, or as near as a normal number can.
TEPHRA_DEVICE double normalizer(double x) {
  const int exponent = min(__double2hiint(x) >> 20 & 0x7ff, 0x7fd);
  return __hiloint2double((0x7fe - max(exponent, 1)) << 20, 0);
}
TEPHRA_DEVICE float normalizer(float x) {
  const int exponent = min(__float_as_int(x) >> 23 & 0xff, 0xfd);
  return __int_as_float((0xfe - max(exponent, 1)) << 23);
}

// For numbers whose squares are in range. Unlike a division, it has no branch.
template <class N>
TEPHRA_DEVICE N moderate_reciprocal(N x) {
  if constexpr (kIsComplex<N>) {
    return conjugated(x) * moderate_reciprocal(squared_modulus(x));
  } else {
    N result = rough_reciprocal(x);
    if constexpr (sizeof(N) == 8) {
      const N error = fma(-x, result, N{1});
      result = fma(result, fma(error, error, error), result);
    }
    return fma(result, fma(-x, result, N{1}), result);
  }
}

template <class R>
struct Root {
  R value;
  R reciprocal;
};

// 1 / sqrt(x) for a normal number, likewise without a branch.
template <class R>
TEPHRA_DEVICE R moderate_reciprocal_root(R x) {
  const R inverse = rough_reciprocal_root(x);
  const R error = fma(-x, inverse * inverse, R{1});
  return fma(inverse * error, fma(error, R{0.375}, R{0.5}), inverse);
}

template <class R>
TEPHRA_DEVICE Root<R> moderate_root(R x) {
  const R inverse = sizeof(R) == 8 ? moderate_reciprocal_root(x) : rough_reciprocal_root(x);
  const R rough = x * inverse;
  const R root = fma(fma(-rough, rough, x), inverse / 2, rough);
  return {root, fma(inverse, fma(-root, inverse, R{1}), inverse)};
}

template <class N>
TEPHRA_DEVICE N reciprocal(N x) {
  const auto scale = normalizer(magnitude(x));
  return is_infinite(x) ? N{} : moderate_reciprocal(x * scale) * scale;
}

// Keeps the compiler from putting the work on x off until its first use, beyond a barrier.
template <class N>
TEPHRA_DEVICE N computed_now(N x) {
  if constexpr (kIsComplex<N>) {
    return {computed_now(x.re), computed_now(x.im)};
  } else {
    pin_in_register(x);
    return x;
  }
}

template <class N>
TEPHRA_DEVICE N from_lane(N x, int lane) {
  if constexpr (kIsComplex<N>) {
    return {from_lane(x.re, lane), from_lane(x.im, lane)};
  } else {
    return __shfl_sync(~0U, x, lane);
  }
}

TEPHRA_DEVICE int lane_index() { return static_cast<int>(threadIdx.x) % kWarpSize; }
TEPHRA_DEVICE int warp_index() { return static_cast<int>(threadIdx.x) / kWarpSize; }

// The same, where the compiler should know that a branch on it keeps the warp together.
TEPHRA_DEVICE int uniform_warp_index() { return from_lane(warp_index(), 0); }

// The lanes of this one's group, where groups of Lanes fill the warp.
template <int Lanes>
TEPHRA_DEVICE unsigned group_mask() {
  return ~0U >> (kWarpSize - Lanes) << (threadIdx.x & (kWarpSize - Lanes));
}

}  // namespace tephra::magmablas
