// The implicit QL iteration with Wilkinson's shift, on a tridiagonal matrix in shared memory. A
// group of lanes takes a matrix of up to three times as many rows. Every lane finds each rotation,
// and applies it to its own rows of Z.
#pragma once

#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {

inline constexpr int kQlRowsPerLane = 3;

template <class R>
struct alignas(2 * sizeof(R)) TridiagonalRow {
  R d;
  R e;  // joins it to the next row
};

template <class N>
class ImplicitQl {
 public:
  using R = RealOf<N>;
  using Row = TridiagonalRow<R>;

  // `spare` is as long as `rows`. Z is square, or null. The whole warp calls it.
  TEPHRA_DEVICE ImplicitQl(Row* rows, Row* spare, int order, N* z, int ldz, int lanes)
      : rows_(rows),
        spare_(spare),
        z_(z),
        order_(order),
        ldz_(ldz),
        lanes_(lanes),
        lane_(lane_index() & (lanes - 1)),
        rounds_(warp_max((order + lanes - 1) / lanes)) {}

  // Leaves the eigenvalues in `values`, in no order, and multiplies Z by the vectors. `values` may
  // be the spare rows. Returns whether they converged.
  TEPHRA_DEVICE bool run(R* values) {
    // Graded matrices keep their small eigenvalues if the sweeps start at the large end.
    const bool is_reversed = order_ > 1 && fabs(rows_[0].d) > fabs(rows_[order_ - 1].d);
    reverse_if(is_reversed);
    const bool has_converged = iterate();
    for_own(0, order_, [&](int i) { values[is_reversed ? order_ - 1 - i : i] = rows_[i].d; });
    __syncwarp();
    return has_converged;
  }

 private:
  // The sweeps without a deflation after which a block makes do with errors that are small beside
  // its norm. A graded definite block may converge slowly, but its small eigenvalues are worth it.
  // An indefinite one has lost its shift, and each further sweep only adds rounding errors.
  static constexpr int kDefinitePatience = 30;
  static constexpr int kIndefinitePatience = 5;
  static constexpr int kMaxSweeps = 2 * kDefinitePatience;

  // Nothing beside a block of kScaledSize, and yet it has a square.
  static constexpr R kTiny = sizeof(R) == 8 ? 0x1p-480 : 0x1p-50;

  template <class Visit>
  TEPHRA_DEVICE void for_own(int first, int end, Visit visit) const {
#pragma unroll 1
    for (int i = first + lane_; i < end; i += lanes_) visit(i);
  }

  TEPHRA_DEVICE void reverse_if(bool is_reversed) {
    const int end = is_reversed ? order_ : 0;
    for_own(0, end, [&](int i) { spare_[end - 1 - i] = {rows_[i].d, i > 0 ? rows_[i - 1].e : 0}; });
    __syncwarp();
    for_own(0, end, [&](int i) { rows_[i] = spare_[i]; });
    if (!is_reversed || z_ == nullptr) return;
    z_ += (order_ - 1) * ldz_;
    ldz_ = -ldz_;
  }

  TEPHRA_DEVICE bool iterate() const {
    int first = 0;
    int end = 0;
    int sweeps = 0;
    int patience = kDefinitePatience;
    unsigned size = 0;
    for (;;) {
      const unsigned long long coupled = find_couplings(end, sweeps >= patience ? size : 0);
      const bool is_active = coupled != 0 && sweeps < kMaxSweeps;
      if (!__any_sync(~0U, is_active)) return coupled == 0;
      const int start = is_active ? __ffsll(static_cast<long long>(coupled)) - 1 : first;
      const int stop =
          start + (is_active ? __ffsll(static_cast<long long>(~(coupled >> start))) : 0);
      if (is_active) sweeps = start == first && stop == end ? sweeps + 1 : 0;
      first = start;
      end = stop;
      size = 0;
      bool is_indefinite = false;
      for_own(first, end, [&](int i) {
        size = max(size, max(magnitude_word(rows_[i].d), magnitude_word(rows_[i].e)));
        if (sweeps >= kIndefinitePatience && i + 1 < end) is_indefinite |= has_mixed_signs(i);
      });
      size = group_max(size, lanes_);
      patience = own_bits(is_indefinite) != 0 ? kIndefinitePatience : kDefinitePatience;
      const R scale = column_scale(from_high_word<R>(size));
      for_own(first, end, [&](int i) { spare_[i] = {rows_[i].d * scale, rows_[i].e * scale}; });
      __syncwarp();
      if (is_active) sweep(first, end - 1, inverse_of_power(scale));
    }
  }

  // A bit for each lane of this group.
  TEPHRA_DEVICE unsigned long long own_bits(bool bit) const {
    return __ballot_sync(~0U, bit) >> (lane_index() - lane_) & ((1ULL << lanes_) - 1);
  }

  // Whether the eigenvalues of rows i and i + 1 alone clearly have.
  TEPHRA_DEVICE bool has_mixed_signs(int i) const {
    const R before = rows_[i].d;
    const R after = rows_[i + 1].d;
    const unsigned mean = magnitude_word(before) / 2 + magnitude_word(after) / 2;
    return (before < 0) != (after < 0) || magnitude_word(rows_[i].e) > mean + kDoublingWord<R>;
  }

  // Zeroes what is negligible in e, and returns a bit for each entry that is left.
  TEPHRA_DEVICE unsigned long long find_couplings(int end, unsigned size) const {
    unsigned long long coupled = 0;
    __syncwarp();
#pragma unroll 1
    for (int top = 0; top < rounds_ * lanes_; top += lanes_) {
      const int i = top + lane_;
      const bool stays = i + 1 < order_ && !is_negligible(rows_[i].e, rows_[i].d, rows_[i + 1].d) &&
                         (i >= end || magnitude_word(rows_[i].e) + kRoundoffWord<R> > size);
      if (!stays && i < order_) rows_[i].e = 0;
      coupled |= own_bits(stays) << top;
    }
    __syncwarp();
    return coupled;
  }

  TEPHRA_DEVICE static R wilkinson_shift(Row corner, R next) {
    const R gap = (next - corner.d) / 2;
    const R squares = fma(gap, gap, fma(corner.e, corner.e, kTiny * kTiny));
    const R root = squares * moderate_reciprocal_root(squares);
    return corner.d - corner.e * (corner.e * moderate_reciprocal(gap + copysign(root, gap)));
  }

  TEPHRA_DEVICE void sweep(int first, int last, R unscale) const {
    if (z_ == nullptr) return sweep<0>(first, last, unscale);
    if (rounds_ == 1) return sweep<1>(first, last, unscale);
    rounds_ == 2 ? sweep<2>(first, last, unscale) : sweep<kQlRowsPerLane>(first, last, unscale);
  }

  // Chases a bulge from row `last` up to row `first`. It reads the scaled copy and writes the rows
  // themselves, so the lanes need not wait for each other.
  template <int Rounds>
  TEPHRA_DEVICE void sweep(int first, int last, R unscale) const {
    N* column = z_ + lane_ + last * ldz_;
    const auto for_z = [&](auto visit) {
#pragma unroll
      for (int round = 0; round < Rounds; ++round) {
        if (lane_ + round * lanes_ < order_) visit(round, round * lanes_);
      }
    };
    N carried[kQlRowsPerLane] = {};  // the column to the right of the rotation
    for_z([&](int round, int row) { carried[round] = column[row]; });
    R below = spare_[last].d;
    R g = below - wilkinson_shift(spare_[first], spare_[first + 1].d);
    R sine = 1;
    R cosine = 1;
    Row next = spare_[last - 1];
#pragma unroll 1
    for (int i = last; i > first; --i, column -= ldz_) {
      const Row row = next;
      next = spare_[max(i - 2, first)];
      N left[kQlRowsPerLane] = {};
      for_z([&](int round, int at) { left[round] = column[at - ldz_]; });
      g += copysign(kTiny, g);
      const R f = sine * row.e;
      const R b = cosine * row.e;
      const R squares = fma(g, g, f * f);
      const R inverse = moderate_reciprocal_root(squares);
      sine = f * inverse;
      cosine = g * inverse;
      const R t = fma(row.d - below, sine, 2 * b * cosine);
      g = fma(cosine, t, -b);
      const Row done{fma(sine, t, below) * unscale, i < last ? squares * inverse * unscale : 0};
      below = fma(-sine, t, row.d);
      if (lane_ == 0) rows_[i] = done;
#pragma unroll
      for (int round = 0; round < Rounds; ++round) {
        const N right = left[round] * sine + carried[round] * cosine;
        carried[round] = left[round] * cosine - carried[round] * sine;
        left[round] = right;
      }
      for_z([&](int round, int at) { column[at] = left[round]; });
    }
    if (lane_ == 0) rows_[first] = {below * unscale, g * unscale};
    for_z([&](int round, int row) { column[row] = carried[round]; });
  }

  Row* rows_;
  Row* spare_;
  N* z_;
  int order_;
  int ldz_;
  int lanes_;
  int lane_;
  int rounds_;  // of rows, for the largest matrix of the warp
};

}  // namespace tephra::magmablas
