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

}  // namespace tephra
