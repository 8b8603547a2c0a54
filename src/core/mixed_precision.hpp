// The lower precisions of iterative refinement, and what its kernels report.
#pragma once

#include "core/view.hpp"

namespace tephra {

template <Scalar T>
using Single = std::conditional_t<ComplexScalar<T>, std::complex<float>, float>;

// The bits of an IEEE half-precision number.
using Half = std::uint16_t;

// Powers of two, one for each row or column. An empty view stands for ones.
using Scales = DeviceView<const double>;

// The largest moduli in one column of a residual and of a solution, as they are and as the
// equilibrated system sees them. A NaN counts as infinite.
struct ColumnSizes {
  double residual;
  double solution;
  double scaled_residual;
  double scaled_solution;
};

}  // namespace tephra

#define TEPHRA_FOR_EACH_DOUBLE(X) X(double) X(std::complex<double>)
