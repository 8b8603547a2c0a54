// The plane rotation that makes two columns orthogonal.
#pragma once

#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {

// It is applied as three shears. That takes fewer operations, and has no cosine that could round to
// 1 and lengthen the columns with every small turn.
template <class N>
class JacobiTurn {
 public:
  using R = RealOf<N>;

  static constexpr R kRoundoff = std::numeric_limits<R>::epsilon() / 2;

  // Each of a group's lanes adds its own rows.
  TEPHRA_DEVICE void add_row(N x, N y) {
    xx_ += squared_modulus(x);
    yy_ += squared_modulus(y);
    xy_ = multiply_add(conjugated(x), y, xy_);
  }

  // The whole warp calls it. Returns whether the columns need a turn, which they do not if the
  // squared norm of one is negligible.
  TEPHRA_DEVICE bool plan(int lanes, R negligible) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      xx_ += from_lane(xx_, lane_index() ^ distance);
      yy_ += from_lane(yy_, lane_index() ^ distance);
      xy_ = xy_ + from_lane(xy_, lane_index() ^ distance);
    }
    if (fmin(xx_, yy_) <= negligible) return false;
    obliquity_ = squared_modulus(xy_ * rough_reciprocal_root(xx_) * rough_reciprocal_root(yy_));
    if (obliquity_ <= kRoundoff * kRoundoff) return false;

    // These two are as the cosine and the sine of twice the angle.
    const R scale = normalizer(fmax(xx_, yy_));
    const R gap = (yy_ - xx_) * scale / 2;
    const N overlap = xy_ * scale;
    const R half = moderate_reciprocal_root(fma(gap, gap, squared_modulus(overlap))) / 2;
    const R squared_cosine = fma(fabs(gap), half, R{0.5});
    const R secant = moderate_reciprocal_root(squared_cosine);
    sine_ = overlap * copysign(half * secant, gap);
    shear_ = conjugated(sine_) * -moderate_reciprocal(fma(squared_cosine, secant, R{1}));
    return true;
  }

  TEPHRA_DEVICE void apply(N& x, N& y) const {
    const N sheared = multiply_add(shear_, y, x);
    y = multiply_add(sine_, sheared, y);
    x = multiply_add(shear_, y, sheared);
  }

  // The squared cosine between the columns, and the squared sine of the turn.
  TEPHRA_DEVICE R obliquity() const { return obliquity_; }
  TEPHRA_DEVICE R size() const { return squared_modulus(sine_); }

 private:
  R xx_ = 0;
  R yy_ = 0;
  N xy_{};
  R obliquity_ = 0;
  N sine_{};
  N shear_{};
};

}  // namespace tephra::magmablas
