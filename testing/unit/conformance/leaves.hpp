// What the tests of the leaves of LU, QR and Cholesky share. Race detectors run those, so launches
// are few, and every case above 10000 rows is in a test named Tall.
#pragma once

#include <array>

#include "unit/conformance/operand.hpp"

namespace tephra::test {

using Sizes = std::vector<Index>;

inline constexpr double kRatioLimit = 30;
inline constexpr double kStale = 99;  // in an output before the call

// The last blocks of a cluster hold no rows at this height, in both LU and QR.
inline constexpr Index kIdleBlocksHeight = 4150;

// A small matrix, one block, a cluster, and then a grid in LU or a reduction in QR.
inline constexpr std::array<Index, 4> kHeightOfEachPath = {50, 300, kIdleBlocksHeight, 8300};

// Where a leaf starts in its matrix, and the info that earlier leaves left.
struct Place {
  Index origin = 0;
  Index info = kStale;
};

inline Index integer(Wide x) { return static_cast<Index>(x.real()); }

inline Dense corner(const Dense& a, Index rows, Index cols) {
  return overlay(Part::all, a, Dense(rows, cols));
}

inline Dense triangle(Part part, const Dense& a) {
  return overlay(part, a, Dense(a.rows(), a.cols()));
}

inline Dense unit_lower(const Dense& a) { return with_diagonal(triangle(Part::lower, a), 1); }

}  // namespace tephra::test
