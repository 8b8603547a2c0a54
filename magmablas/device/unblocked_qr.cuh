// Householder QR in global memory, one column at a time. Each remainder is scaled by itself and
// the other columns are not scaled at all, so it holds the whole range of the precision. The faster
// kernels fall back on it. Warps take columns, and a lane loads AtOnce entries together.
#pragma once

#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/reflector.cuh"

namespace tephra::magmablas {

// `top` holds the diagonal. `below` may be empty.
template <class N>
struct Stacked {
  Matrix<N> top;
  Matrix<N> below{};
};

// Calls visit(x, y) with a lane's entries of two columns, from row `first` of the top down, and
// stores y if it returns true.
template <int AtOnce, class N, class Visit>
TEPHRA_DEVICE void sweep(const Stacked<N>& a, int first, int one, int other, Visit visit) {
  const auto sweep_part = [&](Matrix<N> part, int top) {
#pragma unroll 1
    for (Index row = top + lane_index(); row < part.rows; row += AtOnce * kWarpSize) {
      const int count = static_cast<int>(ceil_div(part.rows - row, kWarpSize));
      N x[AtOnce];
      N y[AtOnce];
      load_line(x, &part(row, one), kWarpSize, count);
      load_line(y, &part(row, other), kWarpSize, count);
      if (visit(x, y)) store_line(y, &part(row, other), kWarpSize, count);
    }
  };
  sweep_part(a.top, first);
  sweep_part(a.below, 0);
}

// By one warp: the largest magnitude in a column, from row `first` down.
template <int AtOnce, class N>
TEPHRA_DEVICE RealOf<N> largest_from(const Stacked<N>& a, int first, int col) {
  RealOf<N> largest = 0;
  sweep<AtOnce>(a, first, col, col, [&](auto& x, auto&) {
    for (const N entry : x) largest = fmax(largest, magnitude(entry));
    return false;
  });
  return warp_reduce(largest, Largest{});
}

// By one warp. Returns tau.
template <int AtOnce, class N>
TEPHRA_DEVICE N form_reflector(const Stacked<N>& a, int col) {
  using R = RealOf<N>;
  const N alpha = a.top(col, col);
  const R largest = largest_from<AtOnce>(a, col + 1, col);
  const R prescale = normalizer(fmax(largest, magnitude(alpha)));
  R squares = 0;
  sweep<AtOnce>(a, col + 1, col, col, [&](auto& x, auto&) {
    for (const N entry : x) squares += squared_modulus(entry * prescale);
    return false;
  });
  squares = warp_reduce(squares, Sum{});
  // Light rows need their part of the reflector even if their squares underflow.
  if (squares == 0 && largest > 0) squares = std::numeric_limits<R>::min();
  const Reflector<N> h = make_reflector(alpha * prescale, squares);
  if (is_zero(h.tau)) return h.tau;
  sweep<AtOnce>(a, col + 1, col, col, [&](auto&, auto& y) {
    for (N& entry : y) entry = entry * prescale * h.scale;
    return true;
  });
  __syncwarp();
  if (lane_index() == 0) a.top(col, col) = from_real<N>(h.beta / prescale);
  return h.tau;
}

// By one warp: v' y times `factor`, for a reflector v and any other column y.
template <int AtOnce, class N>
TEPHRA_DEVICE N reflector_product(const Stacked<N>& a, int reflector, int col,
                                  RealOf<N> factor = 1) {
  N sum = lane_index() == 0 ? a.top(reflector, col) * factor : N{};
  sweep<AtOnce>(a, reflector + 1, reflector, col, [&](auto& v, auto& y) {
#pragma unroll
    for (int i = 0; i < AtOnce; ++i) sum = multiply_add(conjugated(v[i]), y[i] * factor, sum);
    return false;
  });
  return warp_reduce(sum, Sum{});
}

template <int AtOnce, class N>
TEPHRA_DEVICE void reflect_column(const Stacked<N>& a, int reflector, N tau, int col) {
  using Limits = std::numeric_limits<RealOf<N>>;
  RealOf<N> shrink = 1;
  N change;
  // The change can be twice the column's norm, and so overflow where the result does not.
#pragma unroll 1
  for (;; shrink = 0.125F) {
    change = -conjugated(tau) * reflector_product<AtOnce>(a, reflector, col, shrink);
    if (shrink != 1 || magnitude(change) < Limits::max() * Limits::epsilon()) break;
  }
  const RealOf<N> restore = shrink == 1 ? 1 : 8;
  N& top = a.top(reflector, col);
  if (lane_index() == 0) top = (top * shrink + change) * restore;
  sweep<AtOnce>(a, reflector + 1, reflector, col, [&](auto& v, auto& y) {
#pragma unroll
    for (int i = 0; i < AtOnce; ++i) y[i] = multiply_add(change, v[i], y[i] * shrink) * restore;
    return true;
  });
  __syncwarp();
}

enum class Threads { warp, block };

// Returns the first column, counted from 1, whose diagonal entry is NaN; or 0.
// All threads call before_column(j).
template <int AtOnce, Threads Who, class N, class BeforeColumn>
TEPHRA_DEVICE int unblocked_qr(const Stacked<N>& a, N* tau, BeforeColumn before_column) {
  const int warps = Who == Threads::block ? static_cast<int>(blockDim.x) / kWarpSize : 1;
  const int warp = Who == Threads::block ? warp_index() : 0;
  const auto sync = [] { Who == Threads::block ? __syncthreads() : __syncwarp(); };
  const int cols = static_cast<int>(a.top.cols);
  int failure = 0;
  sync();
#pragma unroll 1
  for (int j = 0; j < min(a.top.rows, a.top.cols); ++j) {
    before_column(j);
    if (warp == j % warps) {
      const N found = form_reflector<AtOnce>(a, j);
      if (lane_index() == 0) tau[j] = found;
    }
    sync();
    if (failure == 0 && isnan(real_part(a.top(j, j)))) failure = j + 1;
#pragma unroll 1
    for (int col = warp; col < cols; col += warps) {
      if (col > j) reflect_column<AtOnce>(a, j, tau[j], col);
    }
  }
  sync();
  return failure;
}

template <int AtOnce, Threads Who, class N>
TEPHRA_DEVICE int unblocked_qr(const Stacked<N>& a, N* tau) {
  return unblocked_qr<AtOnce, Who>(a, tau, [](int) {});
}

}  // namespace tephra::magmablas
