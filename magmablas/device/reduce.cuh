// Reductions over the lanes of a warp, and over partial results in shared memory. Each combines in
// a fixed order, so it gives the same bits from run to run. The whole warp calls the warp_ ones.
#pragma once

#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

struct Sum {
  template <class N>
  __host__ TEPHRA_DEVICE N operator()(N x, N y) const {
    return x + y;
  }
};

// Of real parts. It passes over a NaN.
struct Largest {
  template <class N>
  TEPHRA_DEVICE N operator()(N x, N y) const {
    return from_real<N>(fmax(real_part(x), real_part(y)));
  }
};

// Over each group of `lanes` neighbours, a power of two. Every lane gets its group's result.
template <class N, class Combine>
TEPHRA_DEVICE N warp_reduce(N x, Combine combine, int lanes = kWarpSize) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    if (distance < lanes) x = combine(x, from_lane(x, lane_index() ^ distance));
  }
  return x;
}

template <class R>
TEPHRA_DEVICE R warp_min(R x, int lanes = kWarpSize) {
  return -warp_reduce(-x, Largest{}, lanes);
}

// The same for the largest integer, which newer cards find over a whole warp in one instruction.
template <int Lanes = kWarpSize>
TEPHRA_DEVICE unsigned warp_max(unsigned value) {
  if constexpr (Lanes == kWarpSize && kHasWarpMax) {
    value = native_warp_max(value);
  } else {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      value = max(value, __shfl_xor_sync(~0U, value, distance));
    }
  }
  return value;
}

// Over the lanes that lie a multiple of Stride apart. Every one of them gets the result.
template <int Stride, class N, class Combine>
TEPHRA_DEVICE N warp_reduce_strided(N x, Combine combine) {
#pragma unroll
  for (int distance = Stride; distance < kWarpSize; distance *= 2) {
    x = combine(x, from_lane(x, threadIdx.x ^ distance));
  }
  return x;
}

// Reduces Count values at once over each group of Lanes neighbours, in about Count shuffles. Lane i
// of a group gets the result for values[i * Count / Lanes]. It overwrites `values`.
template <int Lanes, class N, int Count, class Combine>
TEPHRA_DEVICE N warp_reduce_scatter(N (&values)[Count], Combine combine) {
  static_assert(Lanes % Count == 0);
  const int lane = lane_index();
  // At each distance a lane keeps half of its values and sends the others.
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    const int half = Count * distance / Lanes;
    const bool upper = half > 0 && (lane & distance) != 0;
#pragma unroll
    for (int i = 0; i < (half > 0 ? half : 1); ++i) {
      const N sent = upper ? values[i] : values[i + half];
      const N kept = upper ? values[i + half] : values[i];
      values[i] = combine(kept, from_lane(sent, lane ^ distance));
    }
  }
  return values[0];
}

// By one thread: column `col` of the first `count` of Size lines. Zeros stand for the other lines.
template <int Size, int First = 0, class N, int Width, class Combine>
TEPHRA_DEVICE N tree_reduce(const N (*lines)[Width], int count, int col, Combine combine) {
  if constexpr (Size == 1) {
    return First < count ? lines[First][col] : N{};
  } else {
    return combine(tree_reduce<Size / 2, First>(lines, count, col, combine),
                   tree_reduce<Size - Size / 2, First + Size / 2>(lines, count, col, combine));
  }
}

}  // namespace tephra::magmablas
