// Gaussian elimination with a row in each thread's registers. Rows never move: a swap exchanges
// their labels.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas::batched {

// Whether the key is of a zero or of a NaN, which alone ranks above an infinity.
template <class N>
TEPHRA_DEVICE bool is_unusable(const PivotKey& pivot) {
  return pivot.is_zero() |
         pivot.beats(make_pivot_key(std::numeric_limits<RealOf<N>>::infinity(), 0, true));
}

// Whether a number with this magnitude_word, and its square, are far from the ends of the range.
template <class N>
TEPHRA_DEVICE bool is_moderate(unsigned word) {
  constexpr unsigned kLeast =
      sizeof(RealOf<N>) == 8 ? 0x20000000 + (16 << 20) : 0x20000000 + (8 << 23);
  constexpr unsigned kMost = 0x7f000000 - kLeast;
  return word - kLeast < kMost - kLeast;
}

template <class N>
struct PivotChoice {
  int lane;
  Divisor<N> divisor;  // of each lane's own entry
};

// Out of line, since it is rare and long. A moderate pivot gets the reciprocal that it would get
// without this, so that a member's result never depends on its neighbours in the warp.
template <int Lanes, class N>
__device__ __noinline__ PivotChoice<N> choose_exactly(N entry, int position, bool eligible) {
  Divisor<N> divisor = make_divisor(entry);
  if (is_moderate<N>(magnitude_word(entry))) divisor = {moderate_reciprocal(entry), 1};
  return {warp_argmax<Lanes>(make_pivot_key(entry, position, eligible)), divisor};
}

// Where a thread's row stands after the swaps so far, and whether it can still be a pivot.
class RowState {
 public:
  TEPHRA_DEVICE RowState(int position, bool exists, bool pivoting)
      : position_(position), key_mask_(exists ? kKeyMask : 0), pivoting_(pivoting) {}

  TEPHRA_DEVICE int position() const { return position_; }

  // Whether the row exists and has not been a pivot.
  TEPHRA_DEVICE bool is_left() const { return key_mask_ != 0; }

  // For a row that has been a pivot: where it was until then.
  TEPHRA_DEVICE int former_position() const { return former_; }

  // Nearly always, one maximum of magnitudes that end in their lanes' numbers finds a group's
  // pivot. Where it does not, the whole warp searches exactly and calls `on_exact(choice)`.
  template <int Lanes, class N, class OnExact>
  TEPHRA_DEVICE PivotChoice<N> choose_pivot(N entry, int col, OnExact on_exact) const {
    const unsigned own = (magnitude_word(entry) & key_mask_) | (threadIdx.x % kWarpSize);
    const unsigned best = warp_max<Lanes>(own);
    PivotChoice<N> choice{static_cast<int>(best % kWarpSize), {moderate_reciprocal(entry), 1}};
    const bool is_close = (own ^ best) - 1 < kWarpSize - 1;
    if (__builtin_expect(__any_sync(~0U, is_close | !is_moderate<N>(best) | !pivoting_), 0)) {
      choice = choose_exactly<Lanes>(entry, position_, is_eligible(col));
      on_exact(choice);
    }
    return choice;
  }

  TEPHRA_DEVICE bool is_eligible(int col) const {
    return is_left() & (pivoting_ | (position_ == col));
  }

  TEPHRA_DEVICE void swap(int col, int pivot) {
    const bool is_pivot = position_ == pivot;
    key_mask_ = is_pivot ? 0 : key_mask_;
    former_ = is_pivot ? pivot : former_;
    position_ = is_pivot ? col : position_ == col ? pivot : position_;
  }

 private:
  static constexpr unsigned kKeyMask = 0x7fffffff & -kWarpSize;

  int position_;
  int former_ = 0;
  unsigned key_mask_;
  bool pivoting_;
};

// Eliminates in registers `begin` to `end`, with all rows in a group of Lanes. Positions count as
// registers do. Returns the first register whose pivot is zero or NaN, or kNoFailure.
template <int Lanes, class N, int Size>
TEPHRA_DEVICE int eliminate_in_group(N (&x)[Size], int begin, int end, RowState& row) {
  int failure = kNoFailure;
#pragma unroll
  for (int s = 0; s < Size; ++s) {
    if (s < begin || s >= end) continue;
    const PivotChoice<N> choice =
        row.choose_pivot<Lanes>(x[s], s, [&](const PivotChoice<N>& exact) {
          if (!(magnitude(from_lane(x[s], exact.lane)) > 0)) failure = min(failure, s);
          const RealOf<N> prescale = from_lane(exact.divisor.prescale, exact.lane);
          if (row.is_left() && lane_index() != exact.lane) x[s] = x[s] * prescale;
        });
    row.swap(s, from_lane(row.position(), choice.lane));
    const N inverse = from_lane(choice.divisor.inverse, choice.lane);
    if (row.is_left()) x[s] = x[s] * inverse;
#pragma unroll
    for (int k = s + 1; k < Size; ++k) {
      const N above = from_lane(x[k], choice.lane);
      if (row.is_left()) x[k] = multiply_add(-x[s], above, x[k]);
    }
  }
  return failure;
}

}  // namespace tephra::magmablas::batched
