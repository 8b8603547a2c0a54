// One Householder reflector, from a column that was scaled so that its squares are in range.
//
// The fast QR kernels scale each column once, before the first reflector. That is as accurate as
// LAPACK unless the scaling loses an entry, a column's remainder vanishes beside the entries above
// it, or the squares under a diagonal entry all underflow. Each kernel watches for these three
// before it stores its result, and turns to unblocked_qr.cuh if it sees one.
#pragma once

#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// H' takes (alpha, x) to (beta, 0), with H = I - tau v v' and v = (1, scale x), as in LAPACK.
template <class N>
struct Reflector {
  RealOf<N> beta;
  N tau;
  N scale;

  // v' (top, y), from x' y.
  TEPHRA_DEVICE N product(N top, N sum) const { return multiply_add(conjugated(scale), sum, top); }
};

// Has the exponent of the largest real or imaginary part, which is all that `normalizer` reads.
template <class N, int Size>
TEPHRA_DEVICE RealOf<N> largest_part(const N (&x)[Size]) {
  unsigned largest = 0;
#pragma unroll
  for (int i = 0; i < Size; ++i) {
    largest =
        max(largest, max(magnitude_word(real_part(x[i])), magnitude_word(imaginary_part(x[i]))));
  }
  return from_high_word<RealOf<N>>(largest);
}

// As large as the sums of squares allow, to leave the most room for a small remainder.
template <class R>
inline constexpr R kScaledSize = sizeof(R) == 8 ? 0x1p400 : 0x1p40;

// The power of two that takes a column's largest entry to about that size.
template <class R>
TEPHRA_DEVICE R column_scale(R largest) {
  return fmin(normalizer(largest) * kScaledSize<R>, 1 / std::numeric_limits<R>::min());
}

// Of a column_scale, exactly and with no division.
template <class R>
TEPHRA_DEVICE R inverse_of_power(R scale) {
  return from_high_word<R>(2 * high_word(R{1}) - high_word(scale));
}

// Whether a column_scale under 1 brings any of `count` entries near underflow.
template <class N>
TEPHRA_DEVICE bool loses_entry(const N* entry, Index stride, int count, RealOf<N> scale) {
  using Limits = std::numeric_limits<RealOf<N>>;
  bool lost = false;
#pragma unroll 1
  for (; scale < 1 && count > 0; --count, entry += stride) {
    lost |= !is_zero(*entry) & (magnitude(*entry) * scale < Limits::min() / Limits::epsilon());
  }
  return lost;
}

// Whether the remainder of a scaled column was too small for make_reflector, or is NaN.
template <class R>
TEPHRA_DEVICE bool has_vanished(R beta) {
  constexpr R kLeast = sizeof(R) == 8 ? 0x1p-484 : 0x1p-51;
  return !(fabs(beta) >= kLeast);
}

// Gives the identity, with a scale of zero, where x has no squares or the whole column too few.
template <class N>
TEPHRA_DEVICE Reflector<N> make_reflector(N alpha, RealOf<N> squares) {
  using Limits = std::numeric_limits<RealOf<N>>;
  const auto total = squares + squared_modulus(alpha);
  const bool is_identity =
      ((squares == 0) & (imaginary_part(alpha) == 0)) | (total < Limits::min() / Limits::epsilon());
  const auto [norm, inverse_norm] = moderate_root(total);
  const auto beta = -copysign(norm, real_part(alpha));
  const N gap = alpha - from_real<N>(beta);
  const N tau = gap * copysign(inverse_norm, real_part(alpha));
  const N scale = moderate_reciprocal(gap);
  return {is_identity ? real_part(alpha) : beta, is_identity ? N{} : tau,
          is_identity ? N{} : scale};
}

}  // namespace tephra::magmablas
