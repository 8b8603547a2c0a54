// Applies LU's row swaps, composed into one permutation on the host.
#pragma once

#include <numeric>

#include "kernels/blas.hpp"
#include "runtime/arena.hpp"

namespace tephra {

template <Scalar T>
class Reordering {
 public:
  Reordering() = default;

  // For `order` rows of `count` columns; on the right, `order` columns of `count` rows.
  Reordering(Arena& arena, Side side, Index order, Index count, Index at_once = 1024)
      : side_(side), sources_(arena.device<int>(order)), host_sources_(arena.pinned<int>(order)) {
    at_once = std::min(at_once, count);
    scratch_ =
        side == Side::left ? arena.device<T>(order, at_once) : arena.device<T>(at_once, order);
  }

  // Makes the swaps in order or in reverse. An earlier application must have finished.
  void apply(Blas<T>& ops, HostView<const int> pivots, bool in_reverse, DeviceView<T> a) {
    if (pivots.empty()) return;
    on_host({"compose_swaps", {host_sources_}}, [&] {
      const Index order = pivots.rows();
      std::iota(&host_sources_(0), &host_sources_(0) + order, 0);
      for (Index step = 0; step < order; ++step) {
        const Index j = in_reverse ? order - 1 - step : step;
        std::swap(host_sources_(j), host_sources_(pivots(j) - 1));
      }
    });
    ops.queue().copy(HostView<const int>(host_sources_), sources_);

    const bool left = side_ == Side::left;
    const Range all{0, left ? a.cols() : a.rows()};
    const Index at_once = left ? scratch_.cols() : scratch_.rows();
    for (Index first = 0; first < all.end; first += at_once) {
      const Range piece = all.piece(first, at_once);
      const auto part = left ? a.cols(piece) : a.rows(piece);
      const auto reordered = scratch_.block(0, 0, part.rows(), part.cols());
      ops.gather(side_, sources_, part, reordered);
      ops.copy(Part::all, reordered, part);
    }
  }

 private:
  Side side_ = Side::left;
  DeviceView<int> sources_;
  HostView<int> host_sources_;
  DeviceView<T> scratch_;
};

}  // namespace tephra
