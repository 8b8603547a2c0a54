// Pivots that a caller has supplied.
#pragma once

#include "core/batch.hpp"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas::batched {

// The row that changes places with `row`. A pivot that is out of range is passed over.
TEPHRA_DEVICE int partner_of(int row, BatchInt pivot, Index rows) {
  return pivot >= 1 && pivot <= rows ? static_cast<int>(pivot - 1) : row;
}

}  // namespace tephra::magmablas::batched
