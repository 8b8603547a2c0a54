// The matrix of ranks that are threads.
#pragma once

#include "core/ranks.hpp"

namespace tephra::test {

// All ranks see the whole of it, and each moves its own block of a tile.
template <Scalar T>
class SharedMatrix final : public SpreadMatrix {
 public:
  SharedMatrix(HostView<T> whole, int rank) : whole_(whole), rank_(rank) {}

  Index matching_block() const override { return 0; }

  void read(const Tile& tile) override {
    for_each_entry(tile, [](T& theirs, T& ours) { ours = theirs; });
  }

  void write(const Tile& tile) override {
    ++writes;
    for_each_entry(tile, [](T& theirs, T& ours) { theirs = ours; });
  }

  int writes = 0;

 private:
  void for_each_entry(const Tile& tile, void (*visit)(T&, T&)) const {
    const auto own = [&](Range all) {
      return all.piece(all.begin + rank_ * tile.block, tile.block);
    };
    const Range rows = tile.deals_columns ? tile.rows : own(tile.rows);
    const Range cols = tile.deals_columns ? own(tile.cols) : tile.cols;
    for (Index j = 0; j < cols.size(); ++j) {
      auto* const column = reinterpret_cast<T*>(tile.part.data + j * tile.part.pitch);
      for (Index i = 0; i < rows.size(); ++i) {
        visit(whole_(rows.begin + i, cols.begin + j), column[i]);
      }
    }
  }

  HostView<T> whole_;
  int rank_;
};

}  // namespace tephra::test
