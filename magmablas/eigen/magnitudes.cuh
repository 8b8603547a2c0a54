// Sizes and order of numbers, read from their bits, and what the eigensolver's kernels build on
// them. Integer comparisons are quick, and cannot overflow or underflow.
#pragma once

#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/reflector.cuh"

namespace tephra::magmablas {

// The magnitude_word of the larger part. It is 0 only for zero.
template <class N>
TEPHRA_DEVICE unsigned size_word(N x) {
  return max(max(magnitude_word(real_part(x)), magnitude_word(imaginary_part(x))),
             is_zero(x) ? 0U : 1U);
}

// Over each group of `lanes` neighbours, a power of two.
TEPHRA_DEVICE unsigned group_max(unsigned word, int lanes) {
  if (lanes == kWarpSize) return warp_max(word);
  return warp_reduce(
      word, [](unsigned x, unsigned y) { return max(x, y); }, lanes);
}

// A magnitude_word is about a logarithm, in which these stand for 2 and for the unit roundoff.
template <class R>
inline constexpr unsigned kDoublingWord = 1U << (sizeof(R) == 8 ? 20 : 23);
template <class R>
inline constexpr unsigned kRoundoffWord = std::numeric_limits<R>::digits* kDoublingWord<R>;

// Whether the entry beside two diagonal ones is under their geometric mean times the unit roundoff,
// or is subnormal.
template <class R>
TEPHRA_DEVICE bool is_negligible(R entry, R before, R after) {
  const unsigned mean = magnitude_word(before) / 2 + magnitude_word(after) / 2;
  return magnitude_word(entry) + kRoundoffWord<R> <= mean ||
         magnitude_word(entry) < kDoublingWord<R>;
}

// Ascends with x. The order is total, so sorting by it always gives a permutation.
TEPHRA_DEVICE long long order_key(double x) {
  const long long bits = __double_as_longlong(x);
  return bits ^ (bits >> 63 & std::numeric_limits<long long>::max());
}
TEPHRA_DEVICE int order_key(float x) {
  const int bits = __float_as_int(x);
  return bits ^ (bits >> 31 & std::numeric_limits<int>::max());
}

TEPHRA_DEVICE double from_order_key(long long key) {
  return __longlong_as_double(order_key(__longlong_as_double(key)));
}
TEPHRA_DEVICE float from_order_key(int key) {
  return __int_as_float(order_key(__int_as_float(key)));
}

// How many of values[first], values[first + step], ... precede values[own] in a stable sort.
template <class R>
TEPHRA_DEVICE int count_before(const R* values, int count, int own, int first = 0, int step = 1) {
  const auto key = order_key(values[own]);
  int before = 0;
#pragma unroll 4
  for (int i = first; i < count; i += step) {
    const auto other = order_key(values[i]);
    before += (other < key) | ((other == key) & (i < own));
  }
  return before;
}

template <class N>
TEPHRA_DEVICE N hermitian_entry(N stored, bool is_diagonal) {
  return is_diagonal ? from_real<N>(real_part(stored)) : stored;
}

// Any entry of a Hermitian matrix, from one triangle.
template <class N>
TEPHRA_DEVICE std::remove_const_t<N> hermitian_entry(Uplo uplo, Matrix<N> a, Index row, Index col) {
  const bool mirrored = uplo == Uplo::lower ? row < col : row > col;
  return hermitian_entry(conj_if(mirrored, a(mirrored ? col : row, mirrored ? row : col)),
                         row == col);
}

// The reflector of a column of any scale, whose entries under alpha a group of lanes holds in x.
// They become those of its vector. The whole warp calls it.
template <class N, int Count>
TEPHRA_DEVICE Reflector<N> group_reflector(N alpha, N (&x)[Count], int lanes) {
  using R = RealOf<N>;
  const unsigned largest = group_max(max(high_word(largest_part(x)), size_word(alpha)), lanes);
  const R scale = normalizer(from_high_word<R>(largest));
  R squares = 0;
#pragma unroll
  for (N& entry : x) squares += squared_modulus(entry = entry * scale);
  Reflector<N> reflector = make_reflector(alpha * scale, warp_reduce(squares, Sum{}, lanes));
#pragma unroll
  for (N& entry : x) entry = entry * reflector.scale;
  reflector.beta *= inverse_of_power(scale);
  return reflector;
}

}  // namespace tephra::magmablas
