// One eigenvector as complex numbers, whether it is stored as a complex column, as a real one, or
// as the two real columns of a conjugate pair.
#pragma once

#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {

template <class N>
TEPHRA_DEVICE Complex<RealOf<N>> as_complex(N x) {
  return {real_part(x), imaginary_part(x)};
}

// Whether a 2 x 2 block of the Schur form ends at `row`, which may be its order.
template <class Form>
TEPHRA_DEVICE bool ends_pair(const Form& t, Index row) {
  using N = std::remove_cvref_t<decltype(t(0, 0))>;
  return !kIsComplex<N> && row > 0 && row < t.rows && !is_zero(t(row, row - 1));
}

struct Eigenvector {
  Index first;  // of its columns
  Index last;

  template <class Vectors>
  TEPHRA_DEVICE auto load(const Vectors& x, Index row) const {
    auto entry = as_complex(x(row, first));
    if (last != first) entry.im = real_part(x(row, last));
    return entry;
  }

  template <class Vectors, class R>
  TEPHRA_DEVICE void store(const Vectors& x, Index row, Complex<R> entry) const {
    if constexpr (kIsComplex<std::remove_cvref_t<decltype(x(0, 0))>>) {
      x(row, first) = entry;
    } else {
      x(row, first) = entry.re;
      if (last != first) x(row, last) = entry.im;
    }
  }
};

}  // namespace tephra::magmablas
