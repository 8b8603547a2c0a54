// The four precisions, and the index type.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace tephra {

using Index = std::int64_t;

template <class T>
concept ComplexScalar =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || ComplexScalar<T>;

template <Scalar T>
using Real = decltype(std::abs(T{}));

template <Scalar T>
constexpr T conjugate(T x) {
  if constexpr (ComplexScalar<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

// Picks the argument that belongs to T, in LAPACK's order.
template <Scalar T, class S, class D, class C, class Z>
constexpr auto by_scalar(S s, D d, C c, Z z) {
  if constexpr (std::same_as<T, float>) {
    return s;
  } else if constexpr (std::same_as<T, double>) {
    return d;
  } else if constexpr (std::same_as<T, std::complex<float>>) {
    return c;
  } else {
    return z;
  }
}

template <Scalar T>
inline constexpr char precision_letter = by_scalar<T>('s', 'd', 'c', 'z');

// For 32-bit interfaces, whose sizes the entry points have bounded.
constexpr int narrow(Index size) { return static_cast<int>(size); }

constexpr Index ceil_div(Index x, Index y) { return (x + y - 1) / y; }
constexpr Index round_up(Index x, Index y) { return ceil_div(x, y) * y; }

}  // namespace tephra

#define TEPHRA_FOR_EACH_SCALAR(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)
