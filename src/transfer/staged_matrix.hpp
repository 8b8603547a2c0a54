// A host matrix and its copy on a device, for a routine that needs all of it there at once.
#pragma once

#include <tuple>

#include "core/layout.hpp"
#include "runtime/resources.hpp"
#include "transfer/staged_copier.hpp"

namespace tephra {

// A program may have pinned only some of its columns.
template <class T>
bool is_pinned(const Device& device, HostView<T> a) {
  return device.locate(&a(0, 0)) == Residence::pinned &&
         device.locate(&a(a.rows() - 1, a.cols() - 1)) == Residence::pinned;
}

// Moves a part of a matrix after the panel queue's work, and waits for it. A large triangle goes in
// strips, so that little of the other one travels.
template <class T>
void move_part(Context& context, QueueRole direction, HostView<std::byte> ring, Part part,
               HostView<const T> host, DeviceView<T> device) {
  if (host.empty()) return;
  const Layout layout{part, host.rows(), host.cols()};
  const Range all{0, host.cols()};
  const Index width = part == Part::all ? all.end : round_up(ceil_div(all.end, 16), 256);
  std::vector<Copy> copies;
  for (Index first = 0; first < all.end; first += width) {
    layout.for_each_part(
        0, {first, layout.rows}, all.piece(first, width), [&](Range i, Range j, Part piece) {
          copies.push_back({undivided(host, layout).block(i, j).region(),
                            undivided(device, layout).block(i, j).region(), sizeof(T), piece});
        });
  }
  StagedCopier copier(context, direction, context.pool().thread_pool(), ring,
                      {.host_is_pinned = is_pinned(context.device(), host), .own_thread = false});
  Queue& queue = context.panel_queue();
  copier.submit(std::move(copies), future_of(queue.mark())).get().sync();
}

template <class T>
class StagedMatrix {
 public:
  StagedMatrix() = default;

  // Matrices may share a ring.
  StagedMatrix(Context& context, Arena& arena, HostView<std::byte> ring, HostView<T> host)
      : context_(&context),
        ring_(ring),
        host_(host),
        copy_(arena.device<T>(host.rows(), host.cols())) {
    context.queue(QueueRole::download);  // may be refused, so it is made before any write
  }

  DeviceView<T> on_device() const { return copy_; }

  void upload(Part part) { move_part<T>(*context_, QueueRole::upload, ring_, part, host_, copy_); }

  void download(Part part) { download(part, host_.cols()); }

  // Of the first `cols` columns.
  void download(Part part, Index cols) {
    move_part<T>(*context_, QueueRole::download, ring_, part, host_.cols({0, cols}),
                 copy_.cols({0, cols}));
  }

 private:
  Context* context_ = nullptr;
  HostView<std::byte> ring_;
  HostView<T> host_;
  DeviceView<T> copy_;
};

// A whole call whose host matrices must all fit on the first of `devices` devices. It makes a
// Solver, calls lay_out(solver, group, arenas), and then work(solver, copies...) with a
// StagedMatrix for each matrix, which `work` uploads and downloads. A matrix may be empty.
template <class Solver, class T, std::size_t Count, class LayOut, class Work>
void with_device_copies(const Resources& resources, int devices,
                        const std::array<HostView<T>, Count>& matrices, LayOut&& lay_out,
                        Work&& work) {
  const auto pools = std::span(resources.pools).first(devices);
  Index bytes = 0;
  for (const auto a : matrices) bytes = std::max(bytes, a.rows() * a.cols() * Index{sizeof(T)});
  const auto attempt = [&](DeviceGroup& group) {
    group.trim_at_end();
    Solver solver;
    std::array<StagedMatrix<T>, Count> copies;
    try {
      group.claim_workspace([&](Arenas& arenas) {
        const auto ring = Ring::lay_out(arenas[0], group.transport().chunk_bytes, bytes);
        for (std::size_t i = 0; i < Count; ++i)
          copies.at(i) = {group[0], arenas[0], ring, matrices.at(i)};
        lay_out(solver, group, arenas);
      });
    } catch (const WorkspaceUnavailable& error) {
      throw WorkspaceUnavailable("the problem must fit on one device, and this one of ",
                                 matrices[0].rows(), " x ", matrices[0].cols(),
                                 " does not: ", error.what());
    }
    std::apply([&](auto&... each) { work(solver, each...); }, copies);
  };
  resources.card_locks->run(pools, 4 * bytes, [&](bool /*alone*/) {
    DeviceGroup::run(pools, choose_transport(resources.overrides), attempt);
  });
}

}  // namespace tephra
