// Choosing a pivot as LAPACK does, and dividing by it.
#pragma once

#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {

// A row's claim to be the pivot: the bits of its magnitude, which order as the magnitudes do and
// put NaN on top, and its position. `high` is 0 for no claim.
struct alignas(16) Bid {
  unsigned high = 0;
  unsigned low = 0;
  int position = 0;
  int unused = 0;

  TEPHRA_DEVICE bool is_zero() const { return high == 1 && low == 0; }

  TEPHRA_DEVICE bool beats(const Bid& other) const {
    const std::uint64_t size = std::uint64_t{high} << 32 | low;
    const std::uint64_t other_size = std::uint64_t{other.high} << 32 | other.low;
    return (size > other_size) | ((size == other_size) & (position < other.position));
  }
};

template <class N>
TEPHRA_DEVICE Bid make_bid(N entry, int position, bool eligible) {
  constexpr unsigned kNoSign = 0x7fffffff;
  const auto size = kIsComplex<N> ? magnitude(entry) : real_part(entry);
  const unsigned claim = eligible ? ~0U : 0U;
  if constexpr (sizeof(size) == 8) {
    return {((__double2hiint(size) & kNoSign) + 1) & claim,
            static_cast<unsigned>(__double2loint(size)), position};
  } else {
    return {((__float_as_int(size) & kNoSign) + 1) & claim, 0, position};
  }
}

template <int Lanes>
TEPHRA_DEVICE unsigned group_max(unsigned value) {
  if constexpr (Lanes == kWarpSize) {
    return warp_max(value);
  } else {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      value = max(value, __shfl_xor_sync(~0U, value, distance));
    }
    return value;
  }
}

// Of each group of Lanes, counted from the start of the warp. The high words nearly always decide.
template <int Lanes = kWarpSize>
TEPHRA_DEVICE int winning_lane(const Bid& bid) {
  bool leads = bid.high == group_max<Lanes>(bid.high);
  unsigned leaders = __ballot_sync(~0U, leads);
  const bool tied =
      Lanes == kWarpSize ? (leaders & (leaders - 1)) != 0 : __popc(leaders) > kWarpSize / Lanes;
  if (__builtin_expect(tied, 0)) {
    leads &= bid.low == group_max<Lanes>(leads ? bid.low : 0U);
    const unsigned earliness = ~static_cast<unsigned>(bid.position);
    leads &= earliness == group_max<Lanes>(leads ? earliness : 0U);
    leaders = __ballot_sync(~0U, leads);
  }
  return 31 - __clz(leaders & group_mask<Lanes>());
}

// Where the row at `position` is once the rows at `one` and `other` have changed places.
TEPHRA_DEVICE int after_swap(int position, int one, int other) {
  return position ^ (((position == one) | (position == other)) ? one ^ other : 0);
}

// Where the row that ends at `position` began, if row first + j was swapped with others[j].
TEPHRA_DEVICE int source_of(int position, const int* others, int first, int count) {
#pragma unroll 8
  for (int j = count - 1; j >= 0; --j) position = after_swap(position, first + j, others[j]);
  return position;
}

// Divides by a product with the reciprocal. A subnormal pivot's would overflow, so pivot and
// column are both scaled first. A zero pivot leaves its column as it is, and an infinite one
// makes it zero.
template <class N>
struct alignas(16) Divisor {
  N inverse;
  RealOf<N> boost;

  TEPHRA_DEVICE N divide(N entry) const { return entry * boost * inverse; }
};

template <class N>
TEPHRA_DEVICE Divisor<N> from_lane(const Divisor<N>& divisor, int lane) {
  return {from_lane(divisor.inverse, lane), from_lane(divisor.boost, lane)};
}

template <class N>
TEPHRA_DEVICE Divisor<N> make_divisor(N pivot) {
  const bool infinite = is_infinite(pivot);
  const N divisor = is_zero(pivot) | infinite ? from_real<N>(1) : pivot;
  const auto boost = normalizer(magnitude(divisor));
  return {moderate_reciprocal(divisor * boost), infinite ? 0 : boost};
}

// Where a leaf reports: see Kernels<T>.
struct LeafReport {
  int* pivots;  // null without pivoting
  int* info;
  int origin;

  // A warp calls it, with a lane for each of `count` columns from `first`.
  TEPHRA_DEVICE void note(int first, int count, int position, bool zero) const {
    const int lane = lane_index();
    if (pivots != nullptr && lane < count) pivots[first + lane] = origin + position;
    const int failed = __ffs(__ballot_sync(~0U, lane < count && zero));
    const bool starts = origin + first == 0;
    if (lane == 0 && (starts || (failed != 0 && *info == 0))) {
      *info = failed != 0 ? origin + first + failed : 0;
    }
  }
};

inline LeafReport make_report(DeviceView<int> pivots, Index origin, DeviceView<int> info) {
  return {pivots.empty() ? nullptr : pivots.data(), info.data(), static_cast<int>(origin)};
}

}  // namespace tephra::magmablas
