// Absolute values for the inner loops of norms.
#pragma once

#include <cmath>

#include "core/scalar.hpp"

namespace tephra::support {

// |scale * x|. Only squares that leave the range of double pay for hypot.
template <Scalar T>
double magnitude(T x, double scale) {
  if constexpr (ComplexScalar<T>) {
    const double re = scale * x.real();
    const double im = scale * x.imag();
    const double square = re * re + im * im;
    return square > 1e-290 && square < 1e290 ? std::sqrt(square) : std::hypot(re, im);
  } else {
    return std::abs(scale * x);
  }
}

}  // namespace tephra::support
