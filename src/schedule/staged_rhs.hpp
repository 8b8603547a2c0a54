// The right-hand sides of a call that first makes or fetches its factors. Those on the host are
// copied to the device and back, if the factors stay there.
#pragma once

#include <optional>

#include "core/layout.hpp"
#include "runtime/resources.hpp"
#include "transfer/staged_copier.hpp"

namespace tephra {

template <Scalar T>
class StagedRhs {
 public:
  // `scratch_bytes` is what the factorization needs however narrow its panels are.
  StagedRhs(DeviceGroup& group, const Layout& a, Rhs<T> b, std::size_t scratch_bytes = 0)
      : group_(group), a_(a), b_(b), scratch_bytes_(scratch_bytes) {}

  // lay_out_solver(arena, columns) takes the solver's workspace, for that many columns at once.
  template <class LayOut>
  void lay_out(Arena& arena, LayOut&& lay_out_solver) {
    if (b_.host.empty()) return lay_out_solver(arena, b_.cols());
    const Index columns = std::min<Index>(b_.cols(), 2048);
    HostView<std::byte> ring;
    const auto lay_out_copy = [&](Arena& where) {
      lay_out_solver(where, columns);
      copy_ = where.device<T>(b_.rows(), columns);
      ring = Ring::lay_out(where, group_.transport().chunk_bytes,
                           b_.rows() * columns * Index{sizeof(T)});
    };
    if (!has_room_) {
      Arena measure = arena;
      lay_out_copy(measure);
      has_room_ = group_.size() == 1 && bytes_to_leave() + measure.device_bytes() <= group_.room(0);
    }
    if (!*has_room_) return;
    lay_out_copy(arena);
    route_.emplace(group_[0], ring,
                   StagedCopier::Options{.host_is_pinned = false, .own_thread = false});
  }

  // Whether right-hand sides on the host found room on the device, beside the matrix.
  bool has_room() const { return route_.has_value(); }

  // Calls on_device(b), for some columns at a time, or else on_cpu(b). Either may return an info.
  template <class OnDevice, class OnCpu>
  Index solve(DeviceView<const T> factors, OnDevice&& on_device, OnCpu&& on_cpu) {
    if (b_.host.empty()) return info_from(on_device, b_.device);
    if (!route_ || factors.empty()) return info_from(on_cpu, b_.host);
    Queue& queue = group_[0].panel_queue();
    const Range all{0, b_.cols()};
    for (Index first = 0; first < all.end; first += copy_.cols()) {
      const HostView<T> piece = b_.host.cols(all.piece(first, copy_.cols()));
      const DeviceView<T> copy = copy_.cols({0, piece.cols()});
      const Copy both{piece.region(), copy.region(), sizeof(T)};
      queue.wait(route_->up.submit({both}, future_of(queue.mark())).get());
      if (const Index info = info_from(on_device, copy)) return info;
      route_->down.submit({both}, future_of(queue.mark())).get().sync();
    }
    return 0;
  }

 private:
  // The matrix, or if that is more a bound on what it takes to factor one column at a time.
  std::size_t bytes_to_leave() const {
    Arena narrowest;
    narrowest.device<T>(round_up(a_.rows, 32), 12);
    return std::max(static_cast<std::size_t>(a_.rows * a_.cols) * sizeof(T),
                    narrowest.device_bytes() + scratch_bytes_);
  }

  // The two take turns, so they share their buffers.
  struct Route {
    Route(Context& context, HostView<std::byte> ring, StagedCopier::Options options)
        : up(context, QueueRole::upload, context.pool().thread_pool(), ring, options),
          down(context, QueueRole::download, context.pool().thread_pool(), ring, options) {}

    StagedCopier up;
    StagedCopier down;
  };

  DeviceGroup& group_;
  Layout a_;
  Rhs<T> b_;
  std::size_t scratch_bytes_;
  DeviceView<T> copy_;
  std::optional<bool> has_room_;  // decided while measuring
  std::optional<Route> route_;
};

}  // namespace tephra
