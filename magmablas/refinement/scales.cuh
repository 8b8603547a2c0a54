// Scales as kernel arguments.
#pragma once

#include "magmablas/device/matrix.cuh"
#include "magmablas/refinement/refinement.hpp"

namespace tephra::magmablas::refinement {

struct Diagonal {
  explicit Diagonal(Scales scales) : data(scales.empty() ? nullptr : scales.data()) {}

  TEPHRA_DEVICE double operator()(Index i) const { return data != nullptr ? data[i] : 1; }

  const double* data;
};

}  // namespace tephra::magmablas::refinement
