// The sizes at which a product changes from one kernel to another, or to cuBLAS. Work is counted in
// multiply-adds: rows times columns times depth.
#pragma once

#include <optional>

#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// For real double products that are too large for the small tile.
struct LargeGemmCrossovers {
  double min_large_tile_work;  // under either of these two, the medium tile is faster
  Index min_large_tile_edge;
  // cuBLAS is a little faster on aligned rectangles, which repays cutting a trapezoid with more
  // work than this into them. It loses a third of its speed on unaligned ones.
  double max_aligned_trapezoid_work;
};

struct GemmCrossovers {
  // Within either of these two, the small tile is faster than cuBLAS. The edge is at least a leaf's
  // width, since LU relies on that tile to keep an infinite entry of C.
  Index max_thin_edge;
  double max_small_work;
  Index max_unsliced_depth;
  Index min_slice_depth;
  std::optional<LargeGemmCrossovers> large;  // without them, cuBLAS takes all larger products

  constexpr bool suit_small_tile(Index rows, Index cols, Index depth) const {
    return std::min({rows, cols, depth}) <= max_thin_edge ||
           static_cast<double>(rows * cols) * static_cast<double>(depth) <= max_small_work;
  }
};

constexpr GemmCrossovers gemm_crossovers(Architecture architecture) {
  GemmCrossovers table{.max_thin_edge = 32,
                       .max_small_work = 1e8,
                       .max_unsliced_depth = 384,
                       .min_slice_depth = 96,
                       .large = std::nullopt};
  switch (architecture) {
    case Architecture::generic:
      break;
    case Architecture::sm_90:
      table.large = LargeGemmCrossovers{.min_large_tile_work = 2e9,
                                        .min_large_tile_edge = 256,
                                        .max_aligned_trapezoid_work = 1e11};
      break;
  }
  return table;
}

}  // namespace tephra::magmablas
