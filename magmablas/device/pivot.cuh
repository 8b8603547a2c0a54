// Choosing a pivot as LAPACK does, and dividing by it.
#pragma once

#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {

// What a pivot search compares: the bits of an entry's magnitude, which order as the magnitudes do
// and put NaN on top, and its row's position. `high` is 0 for a row that cannot be the pivot.
struct alignas(16) PivotKey {
  unsigned high = 0;
  unsigned low = 0;
  int position = 0;
  int unused = 0;

  TEPHRA_DEVICE bool is_zero() const { return high == 1 && low == 0; }

  TEPHRA_DEVICE bool beats(const PivotKey& other) const {
    const std::uint64_t size = std::uint64_t{high} << 32 | low;
    const std::uint64_t other_size = std::uint64_t{other.high} << 32 | other.low;
    return (size > other_size) | ((size == other_size) & (position < other.position));
  }
};

template <class N>
TEPHRA_DEVICE PivotKey make_pivot_key(N entry, int position, bool eligible) {
  constexpr unsigned kNoSign = 0x7fffffff;
  const auto size = kIsComplex<N> ? magnitude(entry) : real_part(entry);
  const unsigned mask = eligible ? ~0U : 0U;
  if constexpr (sizeof(size) == 8) {
    return {((__double2hiint(size) & kNoSign) + 1) & mask,
            static_cast<unsigned>(__double2loint(size)), position};
  } else {
    return {((__float_as_int(size) & kNoSign) + 1) & mask, 0, position};
  }
}

// The lane with the best key in each group of Lanes, counted from the start of the warp. The high
// words nearly always decide.
template <int Lanes = kWarpSize>
TEPHRA_DEVICE int warp_argmax(const PivotKey& key) {
  bool is_best = key.high == warp_max<Lanes>(key.high);
  unsigned best_lanes = __ballot_sync(~0U, is_best);
  const bool tied = Lanes == kWarpSize ? (best_lanes & (best_lanes - 1)) != 0
                                       : __popc(best_lanes) > kWarpSize / Lanes;
  if (__builtin_expect(tied, 0)) {
    is_best &= key.low == warp_max<Lanes>(is_best ? key.low : 0U);
    const unsigned earliness = ~static_cast<unsigned>(key.position);
    is_best &= earliness == warp_max<Lanes>(is_best ? earliness : 0U);
    best_lanes = __ballot_sync(~0U, is_best);
  }
  return 31 - __clz(best_lanes & group_mask<Lanes>());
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
  RealOf<N> prescale;

  TEPHRA_DEVICE N divide(N entry) const { return entry * prescale * inverse; }
};

template <class N>
TEPHRA_DEVICE Divisor<N> from_lane(const Divisor<N>& divisor, int lane) {
  return {from_lane(divisor.inverse, lane), from_lane(divisor.prescale, lane)};
}

template <class N>
TEPHRA_DEVICE Divisor<N> make_divisor(N pivot) {
  const bool infinite = is_infinite(pivot);
  const auto prescale = normalizer(magnitude(pivot));
  // The selections come last, so that the tests run beside the reciprocal.
  const N inverse = computed_now(moderate_reciprocal(pivot * prescale));
  return {is_zero(pivot) | infinite ? from_real<N>(1) : inverse,
          infinite ? 0 : (is_zero(pivot) ? 1 : prescale)};
}

// Where a leaf reports: see src/kernels.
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
