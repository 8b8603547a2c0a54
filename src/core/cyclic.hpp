// The 1-D block-cyclic distribution of a range of indices.
#pragma once

#include "core/view.hpp"

namespace tephra {

// Block j of `block` indices belongs to device j mod `devices`, which stores its blocks in order.
struct Cyclic {
  Index block = 1;
  int devices = 1;

  constexpr int owner(Index index) const { return static_cast<int>(index / block % devices); }

  // How many of the device's indices come before `end`.
  constexpr Index count(int device, Index end) const {
    if (devices == 1) return end;
    const Index cycle = block * devices;
    return end / cycle * block + std::clamp<Index>(end % cycle - device * block, 0, block);
  }

  // Where the device stores its part of `range`.
  constexpr Range local(int device, Range range) const {
    return {count(device, range.begin), count(device, range.end)};
  }

  constexpr Index global(int device, Index stored_at) const {
    return (stored_at / block * devices + device) * block + stored_at % block;
  }

  // Calls visit(device, run) for each longest run of `range` that one device owns.
  template <class Visit>
  void for_each_run(Range range, Visit&& visit) const {
    while (!range.empty()) {
      const Index end =
          devices == 1 ? range.end : std::min(range.end, round_up(range.begin + 1, block));
      visit(owner(range.begin), Range{range.begin, end});
      range.begin = end;
    }
  }
};

// The diagonal of a matrix as one device sees it, if it holds only some blocks of the rows: it
// advances by one column with each row, and skips `gap` columns after each block.
struct Stairs {
  Index block = 1;
  Index gap = 0;
  Index phase = 0;  // of the first row within its block
  Index first = 0;  // the column of the first row's diagonal entry

  constexpr Index skipped(Index row) const { return (row + phase) / block * gap; }
  constexpr Index diagonal(Index row) const { return first + row + skipped(row); }
  constexpr Stairs from_row(Index row) const {
    return {block, gap, (row + phase) % block, diagonal(row)};
  }
};

// For the device's rows from `origin` on, and all columns from there.
constexpr Stairs stairs_from(Cyclic cyclic, int device, Index origin) {
  const Index row = cyclic.global(device, cyclic.count(device, origin));
  return {cyclic.block, cyclic.block * (cyclic.devices - 1), row % cyclic.block, row - origin};
}

}  // namespace tephra
