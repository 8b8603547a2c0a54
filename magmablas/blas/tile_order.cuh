// The order in which the blocks of a product take the tiles of C.
#pragma once

#include "core/options.hpp"
#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// Orders the tiles in bands of kBand columns (rows, for an upper trapezoid), so that the blocks
// that run together share operands in the L2 cache. A band starts at the diagonal.
struct TileOrder {
  static constexpr int kBand = 8;

  Part part;
  int length;
  int width;

  __host__ TEPHRA_DEVICE TileOrder(Part part, Index tile_rows, Index tile_cols)
      : part(part),
        length(static_cast<int>(part == Part::upper ? tile_cols : tile_rows)),
        width(static_cast<int>(part == Part::upper ? tile_rows : tile_cols)) {}

  __host__ TEPHRA_DEVICE int band_start(int band) const { return part == Part::all ? 0 : band; }
  __host__ TEPHRA_DEVICE int band_width(int band) const {
    return width - band < kBand ? width - band : kBand;
  }
  __host__ TEPHRA_DEVICE int band_tiles(int band) const {
    return (length - band_start(band)) * band_width(band);
  }

  __host__ TEPHRA_DEVICE int count() const {
    int tiles = 0;
    for (int band = 0; band < width; band += kBand) tiles += band_tiles(band);
    return tiles;
  }

  // False for the few tiles of a band that lie past the diagonal.
  TEPHRA_DEVICE bool locate(int tile, int& row, int& col) const {
    int band = part == Part::all ? tile / (length * kBand) * kBand : 0;
    tile -= band * length;
    for (; tile >= band_tiles(band); band += kBand) tile -= band_tiles(band);
    const int along = band_start(band) + tile / band_width(band);
    const int across = band + tile % band_width(band);
    row = part == Part::upper ? across : along;
    col = part == Part::upper ? along : across;
    return part == Part::all || along >= across;
  }
};

}  // namespace tephra::magmablas
