#include "algorithms/schur/sweeps.hpp"

namespace tephra {
namespace {

// A wider window takes fewer launches, but more arithmetic in its updates.
constexpr Index kChaseWindow = 64;

// A slot of the ring holds a few stages, which share the events between the queues.
constexpr Index kStagesInSlot = 2;
constexpr Index kMostSlots = 24;

}  // namespace

template <Scalar T>
Sweeps<T>::Sweeps(Context& context, Arena& arena, Index order, Index widest,
                  std::optional<Index> forced_bulges)
    : near_(&BulgeChaseKernels<T>::on(context.panel_queue())),
      far_(&BulgeChaseKernels<T>::on(context.update_queue())) {
  // A chain fills at most half of its window, so that it can advance by the other half.
  constexpr Index kRowsPerBulge = Index{2} * kBulgeSpacing;
  window_ = std::min(near_->widest_chase(), kChaseWindow);
  if (forced_bulges) window_ = std::min(window_, kRowsPerBulge * *forced_bulges + 1);
  chain_bulges_ = std::min<Index>((window_ - 1) / kRowsPerBulge, kMaxBulges);

  const Index chains = std::min<Index>(ceil_div(order, window_), kMaxChains);
  const auto square = [](Index side) { return round_up(side, 4) * side; };
  const Index stages = std::min(order / 256 + 1, kStagesInSlot);
  ring_ =
      arena.device<T>(std::max(stages * chains * square(std::min(window_, order)), square(widest)),
                      std::clamp<Index>(order / 256, 2, kMostSlots));
  readers_.resize(ring_.cols());
}

template <Scalar T>
void Sweeps<T>::start(DeviceView<T> h, bool whole_h, DeviceView<T> z) {
  h_ = h;
  whole_h_ = whole_h;
  z_ = z;
}

// In each stage, every chain crosses one window, unless that would meet the chain ahead.
template <Scalar T>
void Sweeps<T>::sweep(Range block, const Shifts<Real<T>>& shifts, Index bulges) {
  if (block.size() < 3 || shifts.count == 0) return;
  const Index count = std::min<Index>(ceil_div(bulges, chain_bulges_), kMaxChains);
  const Index each = std::min(ceil_div(bulges, count), chain_bulges_);
  const Index length = Index{kBulgeSpacing} * (each - 1);
  const Index finish = block.end - 2 + length;  // a head's column once the tail has left
  std::vector<Index> heads(count, block.begin - 1);
  while (heads.back() < finish) {
    Windows windows;
    BulgeChains chains{};
    Index limit = block.end;
    for (Index i = 0; i < count; ++i) {
      if (heads[i] == finish) continue;
      const Range window = block.piece(std::max(block.begin, heads[i] - length), window_);
      if (window.end > std::exchange(limit, window.begin)) continue;
      // A reflector fills in the fourth row below its bulge's column.
      const Index head = std::exchange(heads[i], window.end == block.end ? finish : window.end - 4);
      chains.at(windows.count) = {narrow(i * each), narrow(each), narrow(head - window.begin),
                                  narrow(heads[i] - head)};
      windows.rows.at(windows.count++) = window;
    }
    const auto u = take_room(std::min(window_, block.size()), windows.count);
    near_->chase(shifts, windows, chains, h_, u);
    update(block, windows, u);
  }
}

template <Scalar T>
void Sweeps<T>::transform(Range block, Range window, HostView<T> v) {
  const auto u = take_room(window.size(), 1);
  near_->queue().copy(v, u);
  update(block, {{window}, 1}, u);
}

template <Scalar T>
void Sweeps<T>::flush() {
  if (pending_.empty()) return;
  far_->queue().follow(near_->queue());
  for (const auto& [windows, u, reach] : pending_) far_->transform(windows, u, reach, h_, z_);
  pending_.clear();
  readers_[slot_] = far_->queue().mark();
}

template <Scalar T>
void Sweeps<T>::finish() {
  flush();
  near_->queue().follow(far_->queue());
}

template <Scalar T>
DeviceView<T> Sweeps<T>::take_room(Index side, Index count) {
  const Index ld = round_up(side, 4);
  const Index entries = ld * side * count;
  if (used_ + entries > ring_.rows()) {
    flush();
    slot_ = (slot_ + 1) % ring_.cols();
    used_ = 0;
    near_->queue().wait(readers_[slot_]);
  }
  used_ += entries;
  return {ring_.block(used_ - entries, slot_, entries, 1).data(), side, side * count, ld};
}

template <Scalar T>
void Sweeps<T>::update(Range block, const Windows& windows, DeviceView<T> u) {
  if (windows.count == 1) {
    near_->transform(windows, u, {block, block}, h_, {});
  } else {
    near_->transform(windows, u, {{}, block}, h_, {});
    near_->transform(windows, u, {block, {}}, h_, {});
  }
  const Reach outside = whole_h_ ? Reach{{0, block.begin}, {block.end, h_.cols()}} : Reach{};
  if (whole_h_ || !z_.empty()) pending_.push_back({windows, u, outside});
}

#define TEPHRA_INSTANTIATE(T) template class Sweeps<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
