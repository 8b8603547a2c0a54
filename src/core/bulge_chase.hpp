// What the kernel of the multishift QR sweep, its host twin and the algorithm share. The arithmetic
// takes the complex numbers of the host and of the kernels alike.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "core/view.hpp"

namespace tephra {

inline constexpr int kMaxBulges = 16;    // in a chain
inline constexpr int kBulgeSpacing = 3;  // so that their reflectors share no row

// A chain fills half of its window, which makes the updates cheapest.
constexpr Index window_of_chain(Index bulges) { return 2 * bulges * kBulgeSpacing + 1; }

// In the real precisions, both are real or they are conjugates.
template <class R>
struct ShiftPair {
  R re1, im1, re2, im2;
};

// A bulge at column k is removed by a reflector of the three rows from k + 1. It enters a window at
// column -1, and leaves it after the third column from the end.
template <class R>
struct BulgeChain {
  std::array<ShiftPair<R>, kMaxBulges> shifts;
  int bulges;
  int head;   // the first bulge's column in the window
  int steps;  // columns that each bulge advances

  constexpr int column(int bulge, int step) const { return head + step - kBulgeSpacing * bulge; }
};

constexpr bool is_bulge_inside(int column, int order) { return column >= -1 && column < order - 2; }

// I - tau v v', where v is (1, v1, v2), or (1, v1) at the bottom of the window.
template <class N, class R>
class BulgeReflector {
 public:
  BulgeReflector() = default;

  // For the bulge at column k of the window h(row, column). It reads only the reflector's rows.
  template <class Window>
  constexpr BulgeReflector(const Window& h, int order, int k, const ShiftPair<R>& shifts)
      : first_(k + 1), is_full_(k + 3 < order) {
    if (k < 0) {
      aim_at_shifts(h, shifts);
      return;
    }
    const N x0 = h(k + 1, k);
    const N x1 = h(k + 2, k);
    const N x2 = is_full_ ? h(k + 3, k) : N{};
    // A bulge that has collapsed, at a zero or by underflow, starts afresh if that fills in nothing
    // but rounding errors.
    if (is_full_ && size(x2) == 0 && size(h(k + 3, k + 1)) == 0 && size(h(k + 3, k + 2)) != 0) {
      aim_at_shifts(h, shifts);
      const N weight = adjoint(tau_) * (x0 + adjoint(v1_) * x1);
      beta_ = x0 - weight;
      const R fill = size(x1 - weight * v1_) + size(weight * v2_);
      const R nearby = size(h(k + 1, k + 1)) + size(h(k + 2, k + 2));
      if (fill <= std::numeric_limits<R>::epsilon() * nearby) return;
    }
    aim(x0, x1, x2);
  }

  // Stores what the reflector leaves of the bulge's column.
  template <class Window>
  constexpr void clear_bulge(const Window& h) const {
    if (first_ == 0) return;
    h(first_, first_ - 1) = beta_;
    h(first_ + 1, first_ - 1) = N{};
    if (is_full_) h(first_ + 2, first_ - 1) = N{};
  }

  // The adjoint, from the left.
  template <class Window>
  constexpr void reflect_column(const Window& a, int j) const {
    const N x0 = a(first_, j);
    const N x1 = a(first_ + 1, j);
    const N x2 = is_full_ ? a(first_ + 2, j) : N{};
    const N weight = adjoint(tau_) * (x0 + adjoint(v1_) * x1 + adjoint(v2_) * x2);
    a(first_, j) = x0 - weight;
    a(first_ + 1, j) = x1 - weight * v1_;
    if (is_full_) a(first_ + 2, j) = x2 - weight * v2_;
  }

  template <class Window>
  constexpr void reflect_row(const Window& a, int i) const {
    const N x0 = a(i, first_);
    const N x1 = a(i, first_ + 1);
    const N x2 = is_full_ ? a(i, first_ + 2) : N{};
    const N weight = tau_ * (x0 + x1 * v1_ + x2 * v2_);
    a(i, first_) = x0 - weight;
    a(i, first_ + 1) = x1 - weight * adjoint(v1_);
    if (is_full_) a(i, first_ + 2) = x2 - weight * adjoint(v2_);
  }

  // The rows of the window that have entries in the reflector's columns.
  constexpr int rows_reached(int order) const { return first_ + 4 < order ? first_ + 4 : order; }

 private:
  static constexpr bool kIsReal = std::is_same_v<N, R>;

  static constexpr R re(N x) {
    if constexpr (kIsReal) {
      return x;
    } else if constexpr (requires { x.re; }) {
      return x.re;
    } else {
      return x.real();
    }
  }
  static constexpr R im([[maybe_unused]] N x) {
    if constexpr (kIsReal) {
      return 0;
    } else if constexpr (requires { x.im; }) {
      return x.im;
    } else {
      return x.imag();
    }
  }
  static constexpr N number(R re, [[maybe_unused]] R im) {
    if constexpr (kIsReal) {
      return re;
    } else {
      return {re, im};
    }
  }
  static constexpr N adjoint(N x) { return number(re(x), -im(x)); }
  static constexpr N over(N x, R y) { return number(re(x) / y, im(x) / y); }
  static constexpr R size(N x) { return std::abs(re(x)) + std::abs(im(x)); }
  static constexpr R square(N x) { return re(adjoint(x) * x); }

  // Divides by the scale, whose reciprocal could overflow.
  constexpr void aim(N x0, N x1, N x2) {
    tau_ = v1_ = v2_ = N{};
    beta_ = x0;
    if (size(x1) + size(x2) == 0) return;
    const R scale = size(x0) + size(x1) + size(x2);
    x0 = over(x0, scale);
    x1 = over(x1, scale);
    x2 = over(x2, scale);
    const R norm = std::sqrt(square(x0) + square(x1) + square(x2));
    const R beta = re(x0) < 0 ? norm : -norm;
    const N pivot = x0 - number(beta, 0);
    tau_ = over(pivot, -beta);
    v1_ = kIsReal ? over(x1, re(pivot)) : over(x1 * adjoint(pivot), square(pivot));
    v2_ = kIsReal ? over(x2, re(pivot)) : over(x2 * adjoint(pivot), square(pivot));
    beta_ = number(beta * scale, 0);
  }

  // At a multiple of the first column of (H - s1)(H - s2), for the H that starts at row first_.
  template <class Window>
  constexpr void aim_at_shifts(const Window& h, const ShiftPair<R>& s) {
    const int i = first_;
    const N gap1 = h(i, i) - number(s.re1, s.im1);
    const N gap2 = h(i, i) - number(s.re2, s.im2);
    const R scale = size(gap2) + (kIsReal ? std::abs(s.im2) : 0) + size(h(i + 1, i));
    if (scale == 0) return;
    const N below = over(h(i + 1, i), scale);
    const N lost = number(kIsReal ? s.im1 * (s.im2 / scale) : 0, 0);  // by real gaps
    aim(gap1 * over(gap2, scale) - lost + below * h(i, i + 1),
        below * (gap1 + (h(i + 1, i + 1) - number(s.re2, s.im2))), below * h(i + 2, i + 1));
  }

  int first_ = 0;
  bool is_full_ = false;
  N tau_{};
  N v1_{};
  N v2_{};
  N beta_{};
};

}  // namespace tephra
