// Consecutive scalars in one of the CPU's vector registers. Compilers make poor code of loops over
// std::complex.
#pragma once

#include <cstring>
#include <utility>

#include "core/scalar.hpp"

namespace tephra {

template <Scalar T, int Count>
struct Lanes {
  using R = Real<T>;
  using Vector [[gnu::vector_size(Count * sizeof(T))]] = R;

  Vector parts;

  static Lanes load(const T* from) {
    Lanes x;
    std::memcpy(&x.parts, from, sizeof(Vector));
    return x;
  }
  void store(T* to) const { std::memcpy(static_cast<void*>(to), &parts, sizeof(Vector)); }

  Lanes operator+(const Lanes& other) const { return {parts + other.parts}; }
  Lanes operator-(const Lanes& other) const { return {parts - other.parts}; }

  Lanes operator*(T factor) const {
    if constexpr (ComplexScalar<T>) {
      return [&]<int... I>(std::integer_sequence<int, I...>)->Lanes {
        const Vector across{(I % 2 == 0 ? -factor.imag() : factor.imag())...};
        return {parts * factor.real() + Vector{parts[I ^ 1]...} * across};
      }
      (std::make_integer_sequence<int, 2 * Count>{});
    } else {
      return {parts * factor};
    }
  }
};

}  // namespace tephra
