#include "schedule/tiles.hpp"

#include <bit>

#include "runtime/write_record.hpp"
#include "schedule/agree_on_status.hpp"

namespace tephra {

template <Scalar T>
Tiles<T>::Tiles(DeviceGroup& group, const Layout& layout, SpreadMatrix& matrix)
    : network_(*group.transport().network),
      queue_(group[0].panel_queue()),
      matrix_(matrix),
      tile_bytes_(group.transport().tile_bytes),
      share_{{}, layout, network_.rank()} {}

template <Scalar T>
void Tiles<T>::lay_out(Arena& arena) {
  const Layout& layout = share_.layout;
  const Index block = layout.cyclic.block;
  const Index block_bytes = block * Index{sizeof(T)};
  const Index most = std::clamp<Index>(tile_bytes_ / block_bytes, 1, Tile::kLongestSide);
  // Programs' blocks are mostly powers of two as well.
  depth_ = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(most)));
  const auto [down, across] = layout.stored_size(share_.device);
  share_.stored = arena.device<T>(down, across);
  ring_ = Ring(arena.pinned<std::byte>(depth_ * block_bytes, Ring::kBuffers));
}

// A tile has one block for each rank. Those of a triangle end with the square on the diagonal,
// whose other half returns as it came.
template <Scalar T>
void Tiles<T>::plan_moves() {
  const Layout& layout = share_.layout;
  const Index block = layout.cyclic.block;
  const Range dealt{0, layout.deals_columns() ? layout.cols : layout.rows};
  for (Index begin = 0; begin < dealt.end; begin += block * network_.ranks()) {
    const Range cycle = dealt.piece(begin, block * network_.ranks());
    const Range other{0, layout.deals_columns() ? layout.rows : cycle.end};
    for (Index at = 0; at < other.end; at += depth_) {
      const Range piece = other.piece(at, depth_);
      layout.deals_columns() ? add_move(piece, cycle) : add_move(cycle, piece);
    }
  }
}

template <Scalar T>
void Tiles<T>::add_move(Range rows, Range cols) {
  const Layout& layout = share_.layout;
  const auto [down, across] = layout.oriented(rows, cols);
  const Region on_device = share_.block(rows, cols).region();
  Ring::Buffer& buffer = ring_.next();
  const Tile tile{down, across, layout.form != Part::lower, layout.cyclic.block,
                  buffer.packed(on_device)};
  moves_.push_back({tile, on_device, &buffer});
}

template <Scalar T>
void Tiles<T>::load() {
  plan_moves();
  for (const Move& move : moves_) {
    move.buffer->in_use.sync();
    on_host({"redistribute", {{move.tile.part, sizeof(T), true}}}, [&] {
      agree_on_status(network_);
      matrix_.read(move.tile);
    });
    queue_.copy(move.tile.part, move.on_device, sizeof(T));
    move.buffer->in_use = queue_.mark();
  }
}

template <Scalar T>
void Tiles<T>::store() {
  auto ahead = moves_.begin();
  for (auto move = moves_.begin(); move != moves_.end(); ++move) {
    for (; ahead != moves_.end() && ahead - move < Ring::kBuffers; ++ahead) {
      queue_.copy(ahead->on_device, ahead->tile.part, sizeof(T));
      ahead->buffer->in_use = queue_.mark();
    }
    move->buffer->in_use.sync();
    on_host({"redistribute", {{move->tile.part, sizeof(T), false}}}, [&] {
      agree_on_status(network_);
      WriteRecord::note_write_to_operands();
      matrix_.write(move->tile);
    });
  }
}

#define TEPHRA_INSTANTIATE(T) template class Tiles<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
