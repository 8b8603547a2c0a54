// What the kernel of the multishift QR sweep, its host twin and the algorithm share. The arithmetic
// takes the complex numbers of the host and of the kernels alike.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "core/view.hpp"

namespace tephra {

inline constexpr int kMaxBulges = 8;     // in a chain
inline constexpr int kMaxChains = 12;    // that advance together
inline constexpr int kBulgeSpacing = 3;  // so that their reflectors share no row
inline constexpr int kWidestWindow = 96;

// In the real precisions, both are real or they are conjugates.
template <class R>
struct ShiftPair {
  R re1, im1, re2, im2;
};

// The bulges of a sweep take these in turn, and then again from the first.
template <class R>
struct Shifts {
  std::array<ShiftPair<R>, kWidestWindow / 2> pairs;
  int count = 0;
};

// A bulge at column k is removed by a reflector of the three rows from k + 1. It enters a window at
// column -1, and leaves it after the third column from the end.
struct BulgeChain {
  int first;  // of its bulges, among those of the sweep
  int bulges;
  int head;   // the first bulge's column in the window
  int steps;  // columns that each bulge advances

  constexpr int column(int bulge, int step) const { return head + step - kBulgeSpacing * bulge; }
};

// Diagonal windows of a matrix that share no row, from the bottom up. Their transformations lie
// side by side in one array, as many columns apart as that has rows.
struct Windows {
  std::array<Range, kMaxChains> rows;
  int count = 0;

  constexpr Range span() const { return {rows[count - 1].begin, rows[0].end}; }
};

// One for each window.
using BulgeChains = std::array<BulgeChain, kMaxChains>;

// Where the transformation U of a window is applied: U' from the left to those of the `columns`
// that lie right of the window, and U from the right to those of the `rows` that lie above it.
struct Reach {
  Range rows;
  Range columns;

  constexpr Range above(Range window) const { return rows.common({0, window.begin}); }
  constexpr Range beside(Range window) const { return columns.common({window.end, columns.end}); }
};

constexpr bool is_bulge_inside(int column, int order) { return column >= -1 && column < order - 2; }

// For numbers far from the ends of the range. The kernel has faster ones.
struct PlainMath {
  static constexpr auto root(auto x) { return std::sqrt(x); }
  static constexpr auto reciprocal(auto x) { return 1 / x; }
};

// I - tau v v', where v is (1, v1, v2), or (1, v1) at the bottom of the window.
template <class N, class R, class Math = PlainMath>
class BulgeReflector {
 public:
  BulgeReflector() = default;

  // Takes these entries of the rows from `first` to (beta, 0, 0).
  constexpr BulgeReflector(int first, N x0, N x1, N x2) : first_(first), is_full_(true) {
    aim(x0, x1, x2);
  }
  constexpr BulgeReflector(int first, N x0, N x1) : first_(first) { aim(x0, x1, N{}); }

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

  constexpr int first() const { return first_; }
  constexpr bool is_full() const { return is_full_; }
  constexpr bool is_identity() const { return size(tau_) == 0; }

  // Stores what the reflector leaves of the column that it came from.
  template <class Window>
  constexpr void clear(const Window& h, int column) const {
    h(first_, column) = beta_;
    h(first_ + 1, column) = N{};
    if (is_full_) h(first_ + 2, column) = N{};
  }

  // The adjoint, on entries of a column. Unless the reflector is full, x2 stays as it is. X is a
  // number, or several.
  template <class X>
  constexpr void from_left(X& x0, X& x1, X& x2) const {
    const X weight = (x0 + x1 * adjoint(v1_) + x2 * adjoint(v2_)) * adjoint(tau_);
    x0 = x0 - weight;
    x1 = x1 - weight * v1_;
    x2 = x2 - weight * v2_;
  }

  template <class X>
  constexpr void from_right(X& x0, X& x1, X& x2) const {
    const X weight = (x0 + x1 * v1_ + x2 * v2_) * tau_;
    x0 = x0 - weight;
    x1 = x1 - weight * adjoint(v1_);
    x2 = x2 - weight * adjoint(v2_);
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
  static constexpr R square(N x) { return kIsReal ? re(x) * re(x) : re(x) * re(x) + im(x) * im(x); }

  constexpr void aim(N x0, N x1, N x2) {
    using Limits = std::numeric_limits<R>;
    constexpr R kLeast = Limits::min() / Limits::epsilon() / Limits::epsilon();
    tau_ = v1_ = v2_ = N{};
    beta_ = x0;
    R squares = square(x0) + square(x1) + square(x2);
    if (size(x1) + size(x2) == 0) return;
    R scale = 1;
    if (!(squares > kLeast && squares < 1 / kLeast)) [[unlikely]] {
      scale = size(x0) + size(x1) + size(x2);  // its reciprocal could overflow
      x0 = over(x0, scale);
      x1 = over(x1, scale);
      x2 = over(x2, scale);
      squares = square(x0) + square(x1) + square(x2);
    }
    const R norm = std::copysign(Math::root(squares), re(x0));
    const N pivot = x0 + number(norm, 0);
    const N inverse = kIsReal ? number(Math::reciprocal(re(pivot)), 0)
                              : adjoint(pivot) * Math::reciprocal(square(pivot));
    tau_ = number(1, 0) + x0 * Math::reciprocal(norm);
    v1_ = x1 * inverse;
    v2_ = x2 * inverse;
    beta_ = number(-norm * scale, 0);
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

  alignas(16) N v1_{};  // so that a kernel loads these in few pieces
  N v2_{};
  N tau_{};
  N beta_{};
  int first_ = 0;
  bool is_full_ = false;
};

}  // namespace tephra
