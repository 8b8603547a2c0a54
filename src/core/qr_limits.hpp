// The sizes of QR leaves.
#pragma once

#include "core/limits.hpp"

namespace tephra {

// What one block of a QR leaf holds below the square at the top.
inline constexpr int kQrBlockRows = 7 * 64;

// The scratch matrix that lets a QR leaf have any height up to `rows`.
constexpr Index qr_scratch_rows(Index rows) { return rows <= kQrBlockRows ? 0 : rows / 12 + 256; }
constexpr Index qr_scratch_cols(char precision) { return 2 * leaf_width(precision) + 1; }

}  // namespace tephra
