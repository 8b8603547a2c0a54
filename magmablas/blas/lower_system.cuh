// Every triangular solve as L X = B, through strides.
#pragma once

#include "magmablas/blas/blas.hpp"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas {

template <class N>
struct LowerSystem {
  Strided<const N> l;
  Strided<N> b;
  Strided<const N> tau;
  bool unit;
  bool conjugate;  // L; B and X are conjugated in its place

  // 1 past the last row.
  TEPHRA_DEVICE N diagonal_reciprocal(int row) const {
    if (row >= l.rows || unit) return from_real<N>(1);
    return tau.data != nullptr ? conjugated(tau(row, 0)) : reciprocal(l(row, row));
  }

  // A subnormal entry's reciprocal overflows. Its tile then takes a slower way, by divisors.
  TEPHRA_DEVICE static bool overflowed(N reciprocal) { return isinf(magnitude(reciprocal)); }

  TEPHRA_DEVICE Divisor<N> diagonal_divisor(int row, N reciprocal) const {
    return overflowed(reciprocal) ? make_divisor(l(row, row)) : Divisor<N>{reciprocal, 1};
  }
};

template <class N>
constexpr LowerSystem<N> to_lower_system(Side side, Uplo uplo, Op op, Diag diag, Matrix<const N> a,
                                         Matrix<N> b, Matrix<const N> tau = {}) {
  LowerSystem<N> system{Strided(a), Strided(b), Strided(tau), diag == Diag::unit,
                        op == Op::adjoint};
  const bool transposed = (op != Op::none) != (side == Side::right);
  if (transposed) system.l.transpose();
  if (side == Side::right) system.b.transpose();
  if ((uplo == Uplo::upper) != transposed) {
    system.l.reverse_rows();
    system.l.reverse_cols();
    system.b.reverse_rows();
    if (tau.rows > 0) system.tau.reverse_rows();
  }
  return system;
}

// One launch for each of a few right-hand sides.
inline constexpr Index kFewRhs = 3;

// A solution passes through the stream's scratch memory, eight bytes in sixteen.
template <class N>
inline constexpr Index kMaxVectorOrder = Scratch::kMessageBytes / 16 / ceil_div(sizeof(N), 8);

template <class N>
void substitute_vectors(Stream& stream, LowerSystem<N> system);

}  // namespace tephra::magmablas
