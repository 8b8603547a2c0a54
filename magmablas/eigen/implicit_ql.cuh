// The implicit QL iteration with Wilkinson's shift, on a tridiagonal matrix in shared memory. A
// group of lanes takes a matrix of up to twice as many rows. Every lane finds each rotation, and
// applies it to two rows of Z. The groups of a warp keep step.
#pragma once

#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {

template <class N>
class ImplicitQl {
 public:
  using R = RealOf<N>;

  // Z has as many columns as the matrix, and may have no rows.
  TEPHRA_DEVICE ImplicitQl(R* d, R* e, int order, N* z, int z_rows, int ldz, int lanes)
      : d_(d), e_(e), z_(z), order_(order), z_rows_(z_rows), ldz_(ldz), lanes_(lanes) {
    // Graded matrices keep their small eigenvalues if the sweeps start at the large end.
    if (order < 2 || fabs(d[0]) <= fabs(d[order - 1])) return;
    d_ += order - 1;
    e_ += order - 2;
    z_ += (order - 1) * ldz;
    step_ = -1;
  }

  // Leaves the eigenvalues in d, in no order, and multiplies Z by the vectors. Returns whether
  // they converged. The whole warp calls it.
  TEPHRA_DEVICE bool run() {
    int first = 0;
    int last = 0;
    int sweeps = 0;  // since `first` moved
    unsigned size = 0;
    for (;;) {
      // A block that stalls makes do with errors that are small beside its norm.
      const unsigned long long coupled = split(last, sweeps >= kPatience ? size : 0);
      const bool is_active = coupled != 0 && sweeps < 2 * kPatience;
      if (!__any_sync(~0U, is_active)) return coupled == 0;
      const int start = is_active ? __ffsll(static_cast<long long>(coupled)) - 1 : first;
      sweeps = start == first ? sweeps + (is_active ? 1 : 0) : 0;
      first = start;
      last = first + (is_active ? __ffsll(static_cast<long long>(~(coupled >> first))) - 1 : 0);
      size = block_size(first, last);
      sweep(first, last, column_scale(from_high_word<R>(size)));
    }
  }

 private:
  static constexpr int kPatience = 30;

  TEPHRA_DEVICE R& d(int i) const { return d_[i * step_]; }
  TEPHRA_DEVICE R& e(int i) const { return e_[i * step_]; }
  TEPHRA_DEVICE N& z(int row, int col) const { return z_[row + col * step_ * ldz_]; }
  TEPHRA_DEVICE int own_row(int which) const {
    return (lane_index() & (lanes_ - 1)) + which * lanes_;
  }

  // Zeroes what is negligible in e, and returns a bit for each entry that is left.
  TEPHRA_DEVICE unsigned long long split(int last, unsigned size) const {
    unsigned long long coupled = 0;
    __syncwarp();
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const int i = own_row(which);
      bool stays = false;
      if (i + 1 < order_) {
        stays = !is_negligible(e(i), d(i), d(i + 1)) &&
                (i >= last || magnitude_word(e(i)) + kRoundoffWord<R> > size);
        if (!stays) e(i) = 0;
      }
      const unsigned long long own = __ballot_sync(~0U, stays) >> (lane_index() & -lanes_);
      coupled |= (own & ((1ULL << lanes_) - 1)) << which * lanes_;
    }
    __syncwarp();
    return coupled;
  }

  TEPHRA_DEVICE unsigned block_size(int first, int last) const {
    unsigned size = 0;
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const int i = own_row(which);
      if (i < first || i >= last) continue;
      size =
          max(max(size, magnitude_word(e(i))), max(magnitude_word(d(i)), magnitude_word(d(i + 1))));
    }
    return group_max(size, lanes_);
  }

  TEPHRA_DEVICE static bool has_root(R squares) {
    return squares >= std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
  }

  TEPHRA_DEVICE static R wilkinson_shift(R corner, R beside, R next) {
    const R gap = (next - corner) / 2;
    const R squares = fma(gap, gap, beside * beside);
    if (!has_root(squares)) return corner;
    const R root = squares * moderate_reciprocal_root(squares);
    return corner - beside * (beside * moderate_reciprocal(gap + copysign(root, gap)));
  }

  // Chases a bulge from row `last` up to row `first`. An idle group has no rows between them.
  TEPHRA_DEVICE void sweep(int first, int last, R scale) const {
    const R unscale = inverse_of_power(scale);
    const bool is_idle = last == first;
    const auto scaled = [&](const R& entry) { return is_idle ? R{0} : entry * scale; };
    R below = scaled(d(last));
    R g = below - wilkinson_shift(scaled(d(first)), scaled(e(first)), scaled(d(first + 1)));
    R sine = 1;
    R cosine = 1;
    R moved = 0;  // from the diagonal entry above to the one below
    R diagonal = scaled(d(last - 1));
    R beside = scaled(e(last - 1));
    N carried[2] = {};
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      if (!is_idle && own_row(which) < z_rows_) carried[which] = z(own_row(which), last);
    }
    const int end = last - 1 - static_cast<int>(warp_max(last - first));
    for (int i = last - 1; i > end; --i) {
      const R next_diagonal = i > first ? d(i - 1) * scale : 0;
      const R next_beside = i > first ? e(i - 1) * scale : 0;
      const R f = sine * beside;
      const R b = cosine * beside;
      const R squares = fma(f, f, g * g);
      const R inverse = moderate_reciprocal_root(squares);
      const R length = has_root(squares) ? squares * inverse : g;
      sine = has_root(squares) ? f * inverse : 0;
      cosine = has_root(squares) ? g * inverse : 1;
      below -= moved;
      const R t = fma(diagonal - below, sine, 2 * b * cosine);
      moved = sine * t;
      g = fma(cosine, t, -b);
      __syncwarp();
      if (i >= first) {
        if (own_row(0) == 0) {
          d(i + 1) = (below + moved) * unscale;
          if (i + 1 < last) e(i + 1) = length * unscale;
          if (i == first) d(i) = (diagonal - moved) * unscale;
          if (i == first) e(i) = g * unscale;
        }
        rotate(i, i == first, cosine, sine, carried);
      }
      below = diagonal;
      diagonal = next_diagonal;
      beside = next_beside;
    }
  }

  // Column col + 1 of Z is in `carried`, which then takes column col.
  TEPHRA_DEVICE void rotate(int col, bool is_final, R cosine, R sine, N (&carried)[2]) const {
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const int row = own_row(which);
      if (row >= z_rows_) continue;
      const N left = z(row, col);
      z(row, col + 1) = left * sine + carried[which] * cosine;
      carried[which] = left * cosine - carried[which] * sine;
      if (is_final) z(row, col) = carried[which];
    }
  }

  R* d_;
  R* e_;
  N* z_;
  int order_;
  int z_rows_;
  int ldz_;
  int lanes_;
  int step_ = 1;
};

}  // namespace tephra::magmablas
