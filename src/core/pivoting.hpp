// The operands of a pass of pivoted QR, and the rules for its norms, which the back ends share.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/view.hpp"

namespace tephra::pivoting {

// What is known of each column of A: the norm of its remaining part, that norm when it was last
// computed from the entries, and the power of two by which the column was shrunk.
enum Fact { kRemaining, kMeasured, kShrinkage, kFacts };

// A pass takes pivots from among its candidates, until the next one is spoiled, or until the best
// outsider's norm, which can only have fallen, leaves it in doubt. It may also stop after any step.
// Each pivot is factored in its old place in A. If there are no outsiders, so are the other
// columns.
template <Scalar T>
struct Pass {
  DeviceView<T> a;  // the whole matrix
  Range steps;      // those that it may take
  Index fixed = 0;  // this many first columns of A are their own pivots
  DeviceView<const Real<T>> norms;
  // Counted from the first step: the candidates, and then the best outsider. Empty if all are in.
  DeviceView<const int> chosen;
  // A column for each candidate from the first step's row, aligned and padded to 16 bytes.
  DeviceView<T> room;
  bool is_in_arrears = false;  // the candidates must first lose what `room` holds
  DeviceView<T> tau;           // by step
  DeviceView<int> pivots;      // the column with which each step's is to be swapped
  DeviceView<int> taken;       // the number of steps
  DeviceView<T> messages;      // message_entries for at least one step
};

inline constexpr int kMostBlocks = 160;

// What a kernel's blocks tell each other in one step: 16 bytes each, and a reflector with its tau.
template <Scalar T>
constexpr Index message_entries(Index rows, Index candidates) {
  constexpr Index kPack = 16 / sizeof(T);
  return round_up(rows + kPack, 8 * kPack) +
         round_up(std::min<Index>(candidates, kMostBlocks), 8) * kPack;
}

// The largest is the pivot, and none is 0. A column that is not finite comes last, so that it
// spoils no other.
template <std::floating_point R>
constexpr std::uint64_t key(R norm, R shrinkage, bool is_fixed) {
  if (is_fixed) return std::uint64_t{1} << 63;
  if (!(norm <= std::numeric_limits<R>::max())) return 1;
  return std::bit_cast<std::uint64_t>(double{norm} * shrinkage) + 2;
}

// Once its square has fallen to sqrt(eps) of the measured one, the subtractions may have cost a
// norm half of its digits. It then stays at that level, as an upper bound.
template <std::floating_point R>
inline constexpr R kLeastTrusted = sizeof(R) == 8 ? 0x1.bp-14 : 0x1p-6;

template <std::floating_point R>
constexpr bool is_spoiled(R norm, R measured) {
  return norm < measured && norm <= kLeastTrusted<R> * measured;
}

// What is left of a norm without this share of its square.
template <std::floating_point R>
constexpr R downdated(R norm, R measured, R share) {
  const R left = norm * std::sqrt(share < 1 ? 1 - share : 0);
  return left > kLeastTrusted<R> * measured ? left : kLeastTrusted<R> * measured;
}

}  // namespace tephra::pivoting
