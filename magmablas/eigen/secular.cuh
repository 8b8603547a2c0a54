// One root of the secular equation 1 / rho + sum of z(i)^2 / (pole(i) - x) = 0, by a group of lanes
// that share its sums. Each step solves a model of the function, and a bracket guards the steps.
#pragma once

#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {

template <class R>
class SecularRoot {
 public:
  // The root lies above poles[index]. A group with a count of 0 only keeps step with its warp.
  TEPHRA_DEVICE SecularRoot(const R* poles, const R* z, int count, R rho, int index, int lanes)
      : poles_(poles), z_(z), count_(count), lanes_(lanes), rho_(rho), near_(index) {}

  // The whole warp calls it.
  TEPHRA_DEVICE void solve() {
    bool is_done = !start();
    bool is_linear = false;
    R previous = 0;
    for (int step = 0; step < kMaxSteps && __any_sync(~0U, !is_done); ++step) {
      const Value f = evaluate(is_done ? 0 : count_);
      if (is_done) continue;
      (f.total > 0 ? high_ : low_) = offset_;
      is_done = fabs(f.total) <= f.error;
      // Each model is slow on some clusters of poles, and then the other is not.
      if (f.total * previous > 0 && fabs(f.total) > fabs(previous) / 8) is_linear = !is_linear;
      previous = f.total;
      R next = is_linear ? root_with_linear_rest(f) : root_with_two_poles(f);
      const bool is_still = fabs(next - offset_) <= 2 * kEpsilon * fabs(offset_);
      const bool is_inside = next > low_ && next < high_;
      if (!is_inside || (step >= kPatience && step % 2 == 0)) next = middle();
      is_done = is_done || is_still || high_ - low_ <= 2 * kEpsilon * fabs(offset_);
      if (!is_done || (is_inside && step < kPatience)) offset_ = next;
    }
  }

  TEPHRA_DEVICE R origin() const { return origin_; }
  TEPHRA_DEVICE R offset() const { return offset_; }

 private:
  static constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
  static constexpr int kPatience = 16;
  static constexpr int kMaxSteps = kPatience + 2 * (std::numeric_limits<R>::digits + 16);

  struct Terms {
    R sum;
    R slope;
  };

  // The terms are in three parts: the origin's, those behind it, and those of the far side.
  struct Value {
    Terms behind;
    Terms far;
    R own;
    R total;
    R error;
  };

  TEPHRA_DEVICE Terms sum_terms(int first, int end) const {
    Terms terms{};
#pragma unroll 4
    for (int i = first + (lane_index() & (lanes_ - 1)); i < end; i += lanes_) {
      const R ratio = z_[i] * moderate_reciprocal((poles_[i] - origin_) - offset_);
      terms.sum = fma(z_[i], ratio, terms.sum);
      terms.slope = fma(ratio, ratio, terms.slope);
    }
    return {warp_reduce(terms.sum, Sum{}, lanes_), warp_reduce(terms.slope, Sum{}, lanes_)};
  }

  TEPHRA_DEVICE Value evaluate(int count) const {
    const Terms below = sum_terms(0, min(near_, count));
    const Terms above = sum_terms(near_ + 1, count);
    const R own = -weight_ * moderate_reciprocal(offset_);
    const R constant = moderate_reciprocal(rho_);
    const R size = constant + (above.sum - below.sum) + fabs(own);
    return {gap_ > 0 ? below : above, gap_ > 0 ? above : below, own,
            (constant + (below.sum + above.sum)) + own, 4 * kEpsilon * size};
  }

  TEPHRA_DEVICE void move_origin(int near, int far) {
    near_ = near;
    origin_ = poles_[near];
    weight_ = z_[near] * z_[near];
    gap_ = poles_[far] - origin_;
  }

  // Looks halfway to the next pole to find the nearer one. Returns whether there is work left.
  TEPHRA_DEVICE bool start() {
    const bool is_last = near_ + 1 >= count_;
    int far = is_last ? max(near_ - 1, 0) : near_ + 1;
    if (count_ > 0) move_origin(near_, far);
    offset_ = (is_last ? rho_ : gap_) / 2;
    const R total = evaluate(count_).total;
    if (count_ <= 1) {
      offset_ = rho_ * weight_;
      return false;
    }
    high_ = offset_;
    if (total < 0 && is_last) {
      low_ = offset_;
      high_ = 2 * rho_;
    } else if (total < 0) {
      move_origin(far, far - 1);
      --far;
      low_ = offset_ = -offset_;
      high_ = 0;
    }
    const R far_weight = z_[far] * z_[far];
    const R guess = root_of_model(total + weight_ * moderate_reciprocal(offset_) -
                                      far_weight * moderate_reciprocal(gap_ - offset_),
                                  weight_, far_weight);
    if (guess > low_ && guess < high_) offset_ = guess;
    return true;
  }

  // Of constant - near / x + far / (gap - x).
  TEPHRA_DEVICE R root_of_model(R constant, R near, R far) const {
    const R side = near_ + 1 == count_ && offset_ > 0 ? 1 : -1;
    const R middle = fma(constant, gap_, far);
    const R sum = middle + near;
    const R root = side * sqrt(fma(middle - near, middle - near, 4 * near * far));
    return sum * side < 0 ? 2 * near * gap_ / (sum - root) : (sum + root) / (2 * constant);
  }

  // Li's middle way: one pole stands for each side, with that side's slope.
  TEPHRA_DEVICE R root_with_two_poles(const Value& f) const {
    const R distance = gap_ - offset_;
    const R behind = f.behind.slope * offset_;
    const R far = f.far.slope * distance;
    return root_of_model(rest(f) + behind - far, fma(behind, offset_, weight_), far * distance);
  }

  // The origin's pole is exact, and a line stands for all others.
  TEPHRA_DEVICE R root_with_linear_rest(const Value& f) const {
    const R slope = f.behind.slope + f.far.slope;
    const R constant = fma(-slope, offset_, rest(f));
    const R root = copysign(sqrt(fma(constant, constant, 4 * slope * weight_)), offset_);
    return constant * offset_ > 0 ? 2 * weight_ / (constant + root)
                                  : (root - constant) / (2 * slope);
  }

  TEPHRA_DEVICE R rest(const Value& f) const {
    return moderate_reciprocal(rho_) + (f.behind.sum + f.far.sum);
  }

  // Geometric, since a root may be nearer to its pole by many orders of magnitude.
  TEPHRA_DEVICE R middle() const {
    const R outer = max(-low_, high_);
    const R inner = max(low_, -high_);
    return copysign(inner > outer / 2 ? (inner + outer) / 2
                                      : (inner > 0 ? sqrt(inner) * sqrt(outer) : outer / 64),
                    offset_);
  }

  const R* poles_;
  const R* z_;
  int count_;
  int lanes_;
  R rho_;
  int near_;
  R origin_ = 0;
  R weight_ = 0;  // the square of the origin's z
  R gap_ = 0;     // from the origin to the pole that models the far side
  R offset_ = 0;
  R low_ = 0;
  R high_ = 0;
};

}  // namespace tephra::magmablas
