// What the eigensolver's kernels and their host twins agree on.
#pragma once

#include <algorithm>
#include <limits>

#include "core/view.hpp"

namespace tephra {

// The info of a matrix with a NaN or an infinity, which is MAGMA_ERR_NAN.
inline constexpr int kNotFinite = -118;

// The power of two that takes a matrix with this largest entry to where sums of squares neither
// overflow nor underflow. It is 1 for most matrices.
template <class R>
constexpr R range_factor(R largest) {
  constexpr R kBound = sizeof(R) == 8 ? R(0x1p400) : R(0x1p40);
  R factor = 1;
  while (largest * factor > kBound) factor /= 0x1p8;
  if (largest == 0 || largest >= 1 / kBound) return factor;
  while (largest * factor < 1 && factor < std::numeric_limits<R>::max() / 0x1p16) factor *= 0x1p8;
  return factor;
}

// The widest band, and the length of the reflectors that chase its bulges.
inline constexpr int kBand = 32;

// Sweep s, from 1, makes column s - 1 of a band tridiagonal. Its step k is a reflector on the kBand
// rows from s + k kBand. A tile holds one step of kBand sweeps: first their vectors, and then the
// triangle T of each kGroup of them. The diagonals of those triangles are the reflectors' tau.
struct ChaseTiles {
  static constexpr int kGroup = 8;
  static constexpr int kTriangles = kBand * kBand;  // where they start
  static constexpr int kEntries = kTriangles + kBand * kGroup;

  constexpr explicit ChaseTiles(Index order) : steps(narrow(ceil_div(order, kBand))) {}

  // `set` counts kBand sweeps at a time, and has `steps - set` steps.
  constexpr Index tile(Index set, Index step) const {
    return set * steps - set * (set - 1) / 2 + step;
  }
  constexpr Index count() const { return tile(steps, 0); }

  static constexpr int vector_at(int sweep) { return sweep % kBand * kBand; }
  static constexpr int tau_at(int sweep) {
    return kTriangles + sweep % kBand * kGroup + sweep % kGroup;
  }

  int steps;
};

// Real symmetric tridiagonal matrices of one order, each in a column of d and of e.
template <class R>
struct Tridiagonals {
  DeviceView<R> d;
  DeviceView<R> e;  // as tall as d; the last row is not used
};

// Eigenproblems of tridiagonal matrices.
struct TridiagonalShape {
  Index order;
  Index count;
  bool vectors;
  Index leaf;  // the largest order that is not divided, or 0 to let the back end choose
};

}  // namespace tephra
