// Moves a rank's share between the program's distribution and the device, in tiles that stay in
// the CPU's caches, so that the host never holds a second copy.
#pragma once

#include <vector>

#include "core/layout.hpp"
#include "core/ranks.hpp"
#include "runtime/device_group.hpp"
#include "transfer/ring.hpp"

namespace tephra {

template <Scalar T>
class Tiles {
 public:
  Tiles(DeviceGroup& group, const Layout& layout, SpreadMatrix& matrix);

  void lay_out(Arena& arena);

  Operand<T> operand() const { return {share_.layout, {share_.stored}}; }

  // Precedes the later work of the panel queue.
  void load();

  // After the earlier work of the panel queue.
  void store();

 private:
  struct Move {
    Tile tile;
    Region on_device;
    Ring::Buffer* buffer;
  };

  void plan_moves();
  void add_move(Range rows, Range cols);

  Network& network_;
  Queue& queue_;
  SpreadMatrix& matrix_;
  Index tile_bytes_;
  Index depth_ = 0;  // of a tile
  LocalPart<T> share_;
  Ring ring_;
  std::vector<Move> moves_;
};

}  // namespace tephra
