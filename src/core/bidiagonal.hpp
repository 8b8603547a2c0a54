// What the kernels that reduce a matrix to a bidiagonal and their host twins agree on.
#pragma once

#include "core/eigen_limits.hpp"

namespace tephra {

// A real upper bidiagonal matrix.
template <class R>
struct Bidiagonal {
  DeviceView<R> d;
  DeviceView<R> e;  // as tall as d; the last row is not used
};

// One of something for each side of Q' A P.
template <class Each>
struct BothSides {
  Each q;
  Each p;
};

// An upper band while its bulges are chased. Column j is stored from row j - kAbove down to row
// j + kBand.
struct BulgedUpperBand {
  static constexpr int kAbove = 2 * kBand - 1;
  static constexpr int kHeight = 3 * kBand;
};

}  // namespace tephra
