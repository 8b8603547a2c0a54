// The reflector of a line that lies in global memory, and its products with matrices, by a whole
// grid. The panels of the two-sided reductions share it.
#pragma once

#include "core/eigen_limits.hpp"
#include "magmablas/device/grid.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reflector.cuh"

namespace tephra::magmablas::line_reflectors {

inline constexpr int kWarps = 16;
inline constexpr int kThreads = kWarps * kWarpSize;
inline constexpr int kStrip = kWarpSize;  // the results of a tile
inline constexpr int kMostSteps = 2 * kBand;
inline constexpr int kShortestPart = 256;  // of the terms of a product, which tiles divide
inline constexpr int kMostParts = 32;

template <class N>
inline constexpr int kAtOnce = sizeof(N) == 16
                                   ? 4
                                   : 8;  // entries of a line that a thread loads together

constexpr Index most_parts(Index terms) {
  return std::min(ceil_div(terms, kShortestPart), Index{kMostParts});
}

// The sum of the squares of entries times `scale`, a power of two that takes the largest near 1.
template <class R>
struct Squares {
  R scale;
  R sum;

  template <class N>
  static TEPHRA_DEVICE Squares of(N x) {
    const R scale = normalizer(magnitude(x));
    return {scale, squared_modulus(x * scale)};
  }

  TEPHRA_DEVICE R sum_at(R smaller_scale) const {
    const R ratio = smaller_scale * inverse_of_power(scale);
    return sum * ratio * ratio;
  }

  TEPHRA_DEVICE Squares operator+(Squares other) const {
    const R smaller = fmin(scale, other.scale);
    return {smaller, sum_at(smaller) + other.sum_at(smaller)};
  }
};

template <class N>
using WarpSums = N[kWarps][kStrip];

// Of this lane's column.
template <class N>
TEPHRA_DEVICE N total(const WarpSums<N>& sums) {
  return tree_reduce<kWarps>(sums, kWarps, lane_index(), Sum{});
}

template <class N>
class LineReflector {
 public:
  using R = RealOf<N>;

  LineReflector() = default;

  // `below` covers all entries but the first.
  TEPHRA_DEVICE LineReflector(const N* line, Squares<R> below)
      : line_(line), prescale_(fmin(below.scale, normalizer(magnitude(line[0])))) {
    // Light rows need their part of the reflector even if their squares underflow.
    const R least = below.sum > 0 ? std::numeric_limits<R>::min() : 0;
    reflector_ = make_reflector(line[0] * prescale_, fmax(below.sum_at(prescale_), least));
  }

  TEPHRA_DEVICE R beta() const { return reflector_.beta * inverse_of_power(prescale_); }
  TEPHRA_DEVICE N tau() const { return reflector_.tau; }
  TEPHRA_DEVICE N operator()(Index i) const { return vector_entry(i, line_[i]); }

  // Finds rest v if `Row`, or else rest' v, and also own' v. Each comes in parts to be summed:
  // those of `products` one after another, and those of `overlaps` kMostSteps apart. Returns the
  // number of parts. A small matrix has a tile for each block, and a large one enough to even out
  // their shares. `backwards` reads the columns of rest v from the last, where the L2 cache may
  // still hold some from a product that went forwards.
  template <bool Row>
  TEPHRA_DEVICE int multiply(Matrix<N> rest, Matrix<N> own, N* products, N* overlaps,
                             WarpSums<N>& sums, bool backwards = false) const {
    const Index results = Row ? rest.rows : rest.cols;
    constexpr Index kTileEntries = 512 * kStrip;
    const Index blocks = gridDim.x;
    const Index strips = ceil_div(results, kStrip);
    const Index all_strips = strips + ceil_div(own.cols, kStrip);
    const Index rounds = std::clamp<Index>(results * own.rows / (blocks * kTileEntries), 1, 8);
    const Index parts = std::clamp<Index>(rounds * blocks / all_strips, 1, most_parts(own.rows));
    const Index length = round_up(ceil_div(own.rows, parts), kWarpSize);
    for (Index tile = blockIdx.x; tile < all_strips * parts; tile += blocks) {
      const Index strip = tile % all_strips;
      const Index part = tile / all_strips;
      const Range terms = Range{0, own.rows}.piece(part * length, length);
      if (strip >= strips) {
        multiply_columns(own, (strip - strips) * kStrip, terms, overlaps + part * kMostSteps);
      } else if constexpr (Row) {
        multiply_rows(rest, strip * kStrip, terms, products + part * results, sums, backwards);
      } else {
        multiply_columns(rest, strip * kStrip, terms, products + part * results);
      }
    }
    return narrow(parts);
  }

 private:
  // Entry i of v, from that of the line.
  TEPHRA_DEVICE N vector_entry(Index i, N entry) const {
    return i == 0 ? from_real<N>(1) : entry * prescale_ * reflector_.scale;
  }

  // A strip of M' v. A warp takes two columns.
  TEPHRA_DEVICE void multiply_columns(Matrix<N> m, Index from, Range terms, N* results) const {
    constexpr int kCount = kAtOnce<N>;
    const Index col = from + 2 * warp_index();
    if (col >= m.cols) return;
    const bool has_second = col + 1 < m.cols;
    N sums[2] = {};
    for (Index row = terms.begin + lane_index(); row < terms.end; row += kCount * kWarpSize) {
      const int count = narrow(ceil_div(terms.end - row, kWarpSize));
      N line[kCount];
      N x[2][kCount];
      load_line(line, line_ + row, kWarpSize, count);
      load_line(x[0], &m(row, col), kWarpSize, count);
      load_line(x[1], &m(row, has_second ? col + 1 : col), kWarpSize, count);
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const N v = vector_entry(row + i * kWarpSize, line[i]);
        sums[0] = multiply_add(conjugated(x[0][i]), v, sums[0]);
        sums[1] = multiply_add(conjugated(x[1][i]), v, sums[1]);
      }
    }
    for (N& sum : sums) sum = warp_reduce(sum, Sum{});
    if (lane_index() == 0) results[col] = sums[0];
    if (lane_index() == 0 && has_second) results[col + 1] = sums[1];
  }

  // A strip of M v. A lane takes a row, and the warps deal out the columns.
  TEPHRA_DEVICE void multiply_rows(Matrix<N> m, Index from, Range terms, N* results,
                                   WarpSums<N>& sums, bool backwards) const {
    constexpr int kCount = 3 * kAtOnce<N> / 2;
    const Index row = from + lane_index();
    N sum{};
    const int stride = backwards ? -kWarps : kWarps;
    for (Index term = terms.begin + warp_index(); row < m.rows && term < terms.end;
         term += kCount * kWarps) {
      const int count = narrow(ceil_div(terms.end - term, kWarps));
      const Index col = backwards ? m.cols - 1 - term : term;
      N line[kCount];
      N x[kCount];
      load_line(line, line_ + col, stride, count);
      load_line(x, &m(row, col), stride * m.ld, count);
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        sum = multiply_add(x[i], vector_entry(col + i * stride, line[i]), sum);
    }
    sums[warp_index()][lane_index()] = sum;
    __syncthreads();
    if (warp_index() == 0 && row < m.rows) results[row] = total(sums);
    __syncthreads();
  }

  const N* line_;
  R prescale_;
  Reflector<N> reflector_;
};

}  // namespace tephra::magmablas::line_reflectors
