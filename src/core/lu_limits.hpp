// The sizes of LU leaves.
#pragma once

#include "core/limits.hpp"

namespace tephra {

// An LU leaf has a block of 512 rows on each multiprocessor, up to a limit.
inline constexpr int kMaxLuBlocks = 160;
constexpr Index lu_rows_in_registers(int multiprocessors) {
  return Index{512} * (multiprocessors < kMaxLuBlocks ? multiprocessors : kMaxLuBlocks);
}

}  // namespace tephra
