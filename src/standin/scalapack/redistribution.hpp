// Tiles of the caller's matrix: through pXgemr2d, unless the rank has its part of them already.
#pragma once

#include "core/ranks.hpp"
#include "standin/scalapack/call.hpp"

namespace tephra::scalapack {

class Redistribution final : public SpreadMatrix {
 public:
  // Whether pXgemr2d can move this rank's part. Where it cannot, it ends the program or overflows.
  static bool covers(const Call& call);

  Redistribution(const Call& call, Network& network);

  Index matching_block() const override;
  void read(const Tile& tile) override;
  void write(const Tile& tile) override;

  bool has_written() const { return has_written_; }

 private:
  // One side of a move, with rows counted in units that may hold several entries.
  struct Block {
    void* data;
    int row;
    int col;
    Descriptor descriptor;
  };

  bool is_at_home(const Tile& tile) const;
  Region home_of(const Tile& tile) const;

  Index entries_per_unit(const Tile& tile) const;
  Block theirs(const Tile& tile) const;
  Block ours(const Tile& tile) const;
  void move(const Tile& tile, const Block& from, const Block& to) const;

  const Call& call_;
  OwnGrid in_a_row_;
  OwnGrid in_a_column_;
  Index most_per_unit_;
  bool has_written_ = false;
};

}  // namespace tephra::scalapack
