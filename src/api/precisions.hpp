// The C interface's scalar types, and the macro that emits an entry point for each.
#pragma once

#include <bit>
#include <limits>

#include "core/scalar.hpp"
#include "magma_types.h"

// X(letter, type in C, type inside the library)
#define TEPHRA_FOR_EACH_PRECISION(X)           \
  X(s, float, float)                           \
  X(d, double, double)                         \
  X(c, magmaFloatComplex, std::complex<float>) \
  X(z, magmaDoubleComplex, std::complex<double>)

// Memory and transfers also come in a form for integers.
#define TEPHRA_FOR_EACH_ELEMENT(X) TEPHRA_FOR_EACH_PRECISION(X) X(i, magma_int_t, magma_int_t)

static_assert(sizeof(magmaFloatComplex) == sizeof(std::complex<float>));
static_assert(sizeof(magmaDoubleComplex) == sizeof(std::complex<double>));

namespace tephra::api {

// A scalar or an array of the C interface, as the library's T.
template <Scalar T, class C>
T inside(C value) {
  return std::bit_cast<T>(value);
}
template <Scalar T, class C>
auto* inside(C* array) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<C>, const T, T>*>(array);
}

template <Scalar T>
T not_a_number() {
  const auto nan = std::numeric_limits<Real<T>>::quiet_NaN();
  if constexpr (ComplexScalar<T>) {
    return {nan, nan};
  } else {
    return nan;
  }
}

}  // namespace tephra::api
