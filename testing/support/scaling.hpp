// Keeps residuals clear of overflow and underflow.
#pragma once

#include <cmath>

#include "support/matrix.hpp"

namespace tephra::support {

// A power of two near 1 / sqrt(|A|). Both it and its product with A lie mid-range, so a check
// scales its vectors by it and leaves the large arrays as they are.
struct Scaling {
  double factor = 1;
  double norm = 0;  // |factor A|

  // `norm_of(s)` is |s A|.
  template <class NormOf>
  explicit Scaling(NormOf norm_of) : norm(norm_of(1.0)) {
    if (std::isinf(norm)) {
      factor = 0x1p-512;
      norm = norm_of(factor);
    } else if (norm > 0) {
      factor = std::ldexp(1.0, -std::ilogb(norm) / 2);
      norm *= factor;
    }
  }
};

// residual / (n norm eps), where only an exact result is right for a zero norm.
template <Scalar T>
double ratio(double residual, Index n, double norm) {
  return residual == 0 ? 0 : residual / norm / (static_cast<double>(n) * epsilon<T>);
}

template <Scalar T>
void scale(double factor, HostView<T> x) {
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) x(i, j) *= static_cast<Real<T>>(factor);
  }
}

}  // namespace tephra::support
