// What the kernels of LDL, their host twins and the algorithms share. The arithmetic takes the
// complex numbers of the host and of the kernels alike.
#pragma once

#include <limits>

#include "core/view.hpp"

namespace tephra {

// A panel may take one column more, which still leaves the update's depth within 128.
inline constexpr int kMaxLdlPanel = 124;

// The columns of L that a solve unpacks at once.
inline constexpr Index kMaxUnpackedColumns = 1024;

// Everything is written for A = L D L'. The upper triangle holds that of the `reversed` matrix for
// A = U D U', and that of the `transposed` one for A = U' D U.
enum class LdlForm { lower, reversed, transposed };

template <class N>
class LowerView {
 public:
  // Of a square matrix, or of as many rows of a panel.
  constexpr LowerView(LdlForm form, N* data, Index order, Index ld, bool is_square = true)
      : data_(data), col_stride_(ld) {
    if (form == LdlForm::transposed && is_square) std::swap(row_stride_, col_stride_);
    if (form != LdlForm::reversed || order == 0) return;
    data_ += (order - 1) * (is_square ? ld + 1 : 1);
    row_stride_ = -1;
    if (is_square) col_stride_ = -ld;
  }

  constexpr N& operator()(Index row, Index col) const {
    return data_[row * row_stride_ + col * col_stride_];
  }

 private:
  N* data_;
  Index row_stride_ = 1;
  Index col_stride_;
};

template <class T, Space S>
constexpr LowerView<T> lower_view(LdlForm form, View<T, S> a, bool is_square = true) {
  return {form, a.data(), a.rows(), a.ld(), is_square};
}

// What happened at column k of the lower view: a block of D starts there, whose last row was
// swapped with `row`. The second column of a block has order 0, and its own number as `row`.
struct alignas(8) LdlStep {
  int order;
  int row;

  constexpr int last_row(int k) const { return order == 2 ? k + 1 : k; }

  // Where row i is on the other side of the swap.
  constexpr int moved(int k, int i) const {
    return i == row ? last_row(k) : (i == last_row(k) ? row : i);
  }
};

enum class BunchKaufman { diagonal, other_diagonal, pair };

template <class R>
inline constexpr R kBunchKaufmanAlpha = static_cast<R>(0.6403882032022076);  // (1 + sqrt(17)) / 8

// What a search compares, given |re| + |im|. It passes over a NaN, which reaches a diagonal later.
template <class R>
constexpr R pivot_size(R magnitude) {
  constexpr R kLargest = std::numeric_limits<R>::max();
  return magnitude > kLargest ? kLargest : (magnitude > 0 ? magnitude : 0);
}

// Whether a diagonal entry of this size may be the pivot of a column with that largest entry.
template <class R>
constexpr bool dominates(R diagonal, R largest) {
  return !(diagonal < kBunchKaufmanAlpha<R> * largest);
}

// If it does not, the column of that entry decides. The product may underflow to zero.
template <class R>
constexpr BunchKaufman choose_pivot(R diagonal, R largest, R other_diagonal, R other_largest) {
  if (other_largest < largest) other_largest = largest;  // rounding made their shared entry differ
  if (diagonal > 0 && dominates(diagonal, largest * (largest / other_largest))) {
    return BunchKaufman::diagonal;
  }
  return dominates(other_diagonal, other_largest) ? BunchKaufman::other_diagonal
                                                  : BunchKaufman::pair;
}

template <class R>
constexpr bool is_failed_pivot(R pivot) {
  return !(pivot < 0 || pivot > 0);
}

// Pivots divide, since the reciprocal of a subnormal one would overflow.
template <class N, std::floating_point R>
constexpr N divided(N x, R divisor) {
  if constexpr (requires { x.re; }) {
    return {x.re / divisor, x.im / divisor};
  } else {
    return x / divisor;
  }
}

// A faster divisor, for numbers that are far from both ends of the range.
template <class R>
struct ModerateDivisor {
  static constexpr bool can_be(R size) { return size > R{0x1p-100} && size < R{0x1p100}; }

  constexpr explicit ModerateDivisor(R x) : inverse(1 / x) {}

  R inverse;
};

template <class N, class R>
constexpr N divided(N x, ModerateDivisor<R> divisor) {
  if constexpr (requires { x.re; }) {
    return {x.re * divisor.inverse, x.im * divisor.inverse};
  } else {
    return x * divisor.inverse;
  }
}

// The block [a b'; b c] of D, over the size of b. The pivoting makes |a| less than that size and
// the determinant negative, without cancellation.
template <class N, class R, class Divisor = R>
class PivotPair {
 public:
  // `size` is the pivot_size of b.
  constexpr PivotPair(R a, N b, R c, R size)
      : size_(size),
        a_(divided(a, size_)),
        b_(divided(b, size_)),
        b_adjoint_(b_),
        c_(divided(c, size_)) {
    if constexpr (std::is_same_v<N, R>) {
      determinant_ = a_ * c_ - b_ * b_;
    } else if constexpr (requires { b.re; }) {
      b_adjoint_.im = -b_.im;
      determinant_ = a_ * c_ - (b_ * b_adjoint_).re;
    } else {
      b_adjoint_ = std::conj(b_);
      determinant_ = a_ * c_ - std::norm(b_);
    }
    // An infinite b makes the inverse zero, which the division by the determinant then gives.
    constexpr R kLargest = std::numeric_limits<R>::max();
    if (size == kLargest && determinant_ < -kLargest) b_ = b_adjoint_ = N{};
  }

  // (x, y) <- inv(D) (x, y).
  constexpr void solve(N& x, N& y) const {
    const Divisor determinant(determinant_);
    const N first = divided(x, size_);
    const N second = divided(y, size_);
    x = divided(first * c_ - b_adjoint_ * second, determinant);
    y = divided(second * a_ - b_ * first, determinant);
  }

  // Over the square of the size.
  constexpr R scaled_determinant() const { return determinant_; }

 private:
  Divisor size_;
  R a_;
  N b_;
  N b_adjoint_;
  R c_;
  R determinant_ = 0;
};

// On the host.
template <Scalar T>
Real<T> size_as_pivot(T x) {
  return pivot_size(std::abs(std::real(x)) + std::abs(std::imag(x)));
}

template <Scalar T>
PivotPair<T, Real<T>> pivot_pair(T a, T b, T c) {
  return {std::real(a), b, std::real(c), size_as_pivot(b)};
}

// Whether a column adds to the positive (0), the negative (1) or the other eigenvalues (2). A block
// of order 2 has one of each sign.
template <class R>
constexpr int inertia_class(int order, R diagonal) {
  if (order != 1) return order / 2;
  return diagonal > 0 ? 0 : (diagonal < 0 ? 1 : 2);
}

// One panel of a factorization. `columns` counts in the lower view. A block of D that starts in
// the last of them belongs to this panel, and the next one then skips its own first column. So the
// host can queue every panel without knowing the pivots.
template <Scalar T>
struct LdlPanel {
  LdlForm form;
  bool pivoting;  // never in the transposed form
  Range columns;
  DeviceView<T> a;  // the whole matrix
  // These have A's rows, in A's order, and one column more than the panel. Beyond `columns` they
  // receive L and L D, with zeros in the place of a row or a column that is not to take part.
  DeviceView<T> x;
  DeviceView<T> y;
  DeviceView<LdlStep> steps;   // of the whole matrix
  DeviceView<int> info;        // the first column with a zero or NaN pivot, from 1, or 0
  DeviceView<std::byte> work;  // kept from panel to panel, of which none is wider than the first
};

}  // namespace tephra
