// A few pinned buffers, used in turn, through which copies of any size pass in chunks.
#pragma once

#include <array>
#include <bit>

#include "runtime/context.hpp"

namespace tephra {

class Ring {
 public:
  static constexpr int kBuffers = 3;

  struct Buffer {
    std::byte* data = nullptr;
    Mark in_use;

    Region packed(Region like) const {
      return {data, like.column_bytes, like.columns, like.column_bytes};
    }
  };

  // A column for each buffer. A small matrix does not pay for pinning large ones.
  static HostView<std::byte> lay_out(Arena& arena, Index chunk_bytes, Index matrix_bytes) {
    const auto enough = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(matrix_bytes)));
    return arena.pinned<std::byte>(std::min(chunk_bytes, enough), kBuffers);
  }

  Ring() = default;
  explicit Ring(HostView<std::byte> memory) : chunk_bytes_(memory.rows()) {
    if (memory.data() == nullptr) return;  // the arena is only measuring
    for (int i = 0; i < kBuffers; ++i) buffers_.at(i).data = &memory(0, i);
  }

  Buffer& next() { return buffers_.at(std::exchange(next_, (next_ + 1) % kBuffers)); }

  // Calls visit(bytes, cols, buffer) for each chunk of a region.
  template <class Visit>
  void for_each_chunk(Region region, Visit&& visit) {
    if (region.empty()) return;
    const Range column{0, region.column_bytes};
    const Range all{0, region.columns};
    const Index width = std::max<Index>(chunk_bytes_ / column.end, 1);
    for (Index col = 0; col < all.end; col += width) {
      for (Index byte = 0; byte < column.end; byte += chunk_bytes_) {
        visit(column.piece(byte, chunk_bytes_), all.piece(col, width), next());
      }
    }
  }

 private:
  std::array<Buffer, kBuffers> buffers_;
  Index chunk_bytes_ = 0;
  int next_ = 0;
};

}  // namespace tephra
