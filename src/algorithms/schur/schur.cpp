// Each round takes the lowest block that has not split. The CPU deflates what it can in a trailing
// window, whose other eigenvalues are the shifts of a sweep on the device. A small block is one
// window. The panel queue keeps the block itself up to date. The update queue does the rest of T
// and Z, which no round reads, so it runs on while the CPU works.
#include "algorithms/schur/schur.hpp"

#include "algorithms/schur/early_deflation.hpp"
#include "core/ldl.hpp"
#include "kernels/blas.hpp"
#include "kernels/bulge_chase.hpp"

namespace tephra {
namespace {

constexpr Index kRingSlots = 32;  // windows by which the update queue may lag

// These count the rounds in which a block has not shrunk.
constexpr int kRoundsBeforeWidening = 4;
constexpr int kRoundsPerExceptionalShift = 6;
constexpr int kMaxStalledRounds = 300;

// For a block of some order. None of them shrinks as that grows. They are estimates, below
// LAPACK's because sweeps on the device are cheap beside windows on the CPU.
struct RoundSizes {
  Index shifts;
  Index window;     // of early deflation
  Index crossover;  // the largest block that the CPU solves whole

  RoundSizes(Index order, std::optional<Index> forced_bulges)
      : shifts(forced_bulges ? 2 * *forced_bulges + 2 : usual_shifts(order)),
        window(3 * shifts / 2),
        crossover(forced_bulges ? window : std::max<Index>(window, 64)) {}

  Index widest_window() const { return std::max(2 * window, crossover); }

  static Index usual_shifts(Index order) { return order < 3000 ? 32 : (order < 6000 ? 64 : 96); }
};

}  // namespace

template <Scalar T>
class HessenbergQr<T>::Iteration {
 public:
  Iteration(const HessenbergQr& work, DeviceView<T> h, bool whole_t, DeviceView<T> z, Values values)
      : work_(work),
        queue_(*work.panel_queue_),
        ops_(Blas<T>::on(queue_)),
        h_(h),
        z_(z),
        values_(values),
        whole_t_(whole_t),
        tiny_(std::numeric_limits<R>::min() * (static_cast<R>(h.rows()) / kEpsilon)) {}

  Index run(Range active) {
    read_band({0, h_.rows()});
    split(active);
    for (int stalled = 0; !blocks_.empty();) {
      const Range block = blocks_.back();
      blocks_.pop_back();
      if (stalled == kMaxStalledRounds || !is_finite(block)) return block.end;

      const RoundSizes sizes(block.size(), work_.forced_bulges_);
      const Range window{block.end - window_order(block, sizes, stalled), block.end};
      const WindowRows rows = deflate(block, window);
      const Range rest{block.begin, block.end - rows.deflated.size()};
      if (rest.empty()) continue;

      // If most of the window has deflated, the next is likely to do well without a sweep.
      if (rows.deflated.empty()) {
        const bool is_exceptional = (stalled + 1) % kRoundsPerExceptionalShift == 0;
        sweep(rest, is_exceptional || rows.shifts.empty() ? exceptional_shifts(rest, sizes.shifts)
                                                          : shifts(window, rows, sizes.shifts));
      } else if (2 * rows.deflated.size() <= window.size() && rest.size() > sizes.crossover) {
        sweep(rest, shifts(window, rows, sizes.shifts));
      }
      read_band(rest);
      split(rest);
      const bool is_same = !blocks_.empty() && blocks_.back().common(block).size() == block.size();
      stalled = is_same ? stalled + 1 : 0;
    }
    return 0;
  }

 private:
  using R = Real<T>;
  using Shifts = std::vector<ShiftPair<R>>;

  static constexpr R kEpsilon = std::numeric_limits<R>::epsilon();

  T diagonal(Index i) const { return work_.host_band_(i, 0); }
  R below(Index i) const { return entry_size(work_.host_band_(i, 1)); }
  R beside(Index i) const { return entry_size(work_.host_band_(i, 2)); }

  // Waits for the panel queue. The diagonal gives the eigenvalues of rows that have split off.
  void read_band(Range rows) {
    const Index first = rows.begin;
    const auto gather = [&](Index row, Index col, Index count, Index line) {
      ops_.copy({h_.block(row, col, count, count).data(), count, h_.ld() + 1},
                {work_.band_.block(first, line, count, 1).data(), count, 1});
    };
    gather(first, first, rows.size(), 0);
    gather(first + 1, first, rows.size() - 1, 1);
    gather(first, first + 1, rows.size() - 1, 2);
    queue_.copy(work_.band_.rows(rows), work_.host_band_.rows(rows));
    queue_.sync();
    on_host({"read_band", {HostView<const T>(work_.host_band_), values_}}, [&] {
      for (Index i = first; i < rows.end; ++i) values_(i) = diagonal(i);
    });
  }

  bool is_finite(Range block) const {
    for (Index i = block.begin; i + 1 < block.end; ++i) {
      if (!std::isfinite(below(i))) return false;
    }
    return true;
  }

  // The test of Ahues and Tisseur: the entry below (i, i) must be small beside its neighbours, and
  // must also hardly move the eigenvalues of its block of order 2.
  bool is_negligible(Index i, Range rows) const {
    if (below(i) <= tiny_) return true;
    R nearby = entry_size(diagonal(i)) + entry_size(diagonal(i + 1));
    if (nearby == 0) {
      nearby = (i > rows.begin ? below(i - 1) : 0) + (i + 2 < rows.end ? below(i + 1) : 0);
    }
    if (!(below(i) <= kEpsilon * nearby)) return false;
    const auto [off_small, off_large] = std::minmax({below(i), beside(i)});
    const auto [on_small, on_large] =
        std::minmax({entry_size(diagonal(i + 1)), entry_size(diagonal(i) - diagonal(i + 1))});
    const R scale = off_large + on_large;
    return off_small * (off_large / scale) <=
           std::max(tiny_, kEpsilon * (on_small * (on_large / scale)));
  }

  // Adds the unreduced blocks of these rows to those that wait.
  void split(Range rows) {
    Index top = rows.begin;
    for (Index i = top; i < rows.end; ++i) {
      if (i + 1 < rows.end) {
        if (!is_negligible(i, rows)) continue;
        if (below(i) != 0) ops_.fill(Part::all, T{0}, T{0}, h_.block(i + 1, i, 1, 1));
      }
      if (i > top) blocks_.push_back({top, i + 1});
      top = i + 1;
    }
  }

  // A stalled block gets wider windows, of orders that vary.
  static Index window_order(Range block, const RoundSizes& sizes, int stalled) {
    const Index order = stalled < kRoundsBeforeWidening
                            ? sizes.window
                            : sizes.widest_window() - stalled % (sizes.window / 2);
    return block.size() <= std::max(order, sizes.crossover) ? block.size() : order;
  }

  WindowRows deflate(Range block, Range window) {
    const Index n = window.size();
    const Index border = window.begin > block.begin ? 1 : 0;
    const auto bordered = work_.window_.block(0, 0, n + 1, n + 1);
    const auto v = work_.window_vectors_.block(0, 0, n, n);
    const auto on_device = h_.block(window, {window.begin - border, window.end});
    const auto copy = bordered.block(1, 1 - border, n, n + border);
    queue_.copy(on_device, copy);
    queue_.sync();
    WindowRows rows;
    on_host({"early_deflation", {bordered, v, values_}}, [&] {
      if (border == 0) bordered(1, 0) = 0;
      rows = deflate_early(bordered, v, tiny_, values_.rows(window));
    });
    if (rows.deflated.empty()) return rows;
    queue_.copy(copy, on_device);
    transform(block, window, [&](DeviceView<T> u) { queue_.copy(v, u); });
    return rows;
  }

  // The smallest of the window's eigenvalues.
  Shifts shifts(Range window, const WindowRows& rows, Index count) const {
    std::vector<std::complex<R>> candidates;
    for (Index i = rows.shifts.begin; i < rows.shifts.end; ++i) {
      const auto value = values_(window.begin + i);
      if (ComplexScalar<T> || value.imag() >= 0) candidates.push_back(value);
    }
    std::ranges::sort(candidates, {}, [](auto x) { return pivot_size(entry_size(x)); });
    Shifts pairs;
    const std::complex<R>* single = nullptr;
    for (const auto& x : candidates) {
      if (2 * std::ssize(pairs) >= count) return pairs;
      if (!ComplexScalar<T> && x.imag() != 0) {
        pairs.push_back({x.real(), x.imag(), x.real(), -x.imag()});
      } else if (single != nullptr) {
        pairs.push_back({single->real(), single->imag(), x.real(), x.imag()});
        single = nullptr;
      } else {
        single = &x;
      }
    }
    if (single != nullptr && pairs.empty()) {
      pairs.push_back({single->real(), single->imag(), single->real(), single->imag()});
    }
    return pairs;
  }

  // Near the last diagonal entries, but off any symmetry of the spectrum that has caused a stall.
  Shifts exceptional_shifts(Range block, Index count) const {
    Shifts pairs;
    for (Index i = block.end - 1; i > block.begin + 1 && 2 * std::ssize(pairs) < count; i -= 2) {
      const R radius = below(i - 1) + below(i - 2);
      const R re = std::real(diagonal(i)) + R{0.75} * radius;
      const R im = std::imag(diagonal(i));
      pairs.push_back({re, im + R{0.66} * radius, re, im - R{0.66} * radius});
    }
    return pairs;
  }

  // One chain after another, without a wait.
  void sweep(Range block, const Shifts& pairs) {
    if (block.size() < 3) return;
    const Range all{0, std::ssize(pairs)};
    for (Index first = 0; first < all.end; first += work_.max_bulges_) {
      BulgeChain<R> chain{};
      chain.bulges = narrow(all.piece(first, work_.max_bulges_).size());
      std::copy_n(pairs.begin() + first, chain.bulges, chain.shifts.begin());
      chase(block, chain);
    }
  }

  void chase(Range block, BulgeChain<R> chain) {
    auto& kernels = BulgeChaseKernels<T>::on(queue_);
    const Index length = Index{kBulgeSpacing} * (chain.bulges - 1);
    const Index finish = block.end - 2 + length;  // the head's column once the tail has left
    for (Index head = block.begin - 1; head < finish; head += chain.steps) {
      const Range window =
          block.piece(std::max(block.begin, head - length), window_of_chain(work_.max_bulges_));
      // A reflector fills in the fourth row below its bulge's column.
      chain.steps = narrow((window.end == block.end ? finish : window.end - 4) - head);
      chain.head = narrow(head - window.begin);
      transform(block, window,
                [&](DeviceView<T> u) { kernels.chase(chain, h_.block(window, window), u); });
    }
  }

  // make(U) queues the transformation of a diagonal window. This applies it to everything else.
  template <class Make>
  void transform(Range block, Range window, Make&& make) {
    const Index side = work_.transformations_.rows();
    slot_ = (slot_ + 1) % (work_.transformations_.cols() / side);
    const auto u = work_.transformations_.block(0, slot_ * side, window.size(), window.size());
    queue_.wait(slot_readers_.at(slot_));
    make(u);
    if (whole_t_ || !z_.empty()) {
      Queue& other = *work_.update_queue_;
      other.follow(queue_);
      if (whole_t_) {
        multiply(other, Side::left, u, h_.block(window, {block.end, h_.cols()}));
        multiply(other, Side::right, u, h_.block({0, block.begin}, window));
      }
      if (!z_.empty()) multiply(other, Side::right, u, z_.cols(window));
      slot_readers_.at(slot_) = other.mark();
    }
    multiply(queue_, Side::left, u, h_.block(window, {window.end, block.end}));
    multiply(queue_, Side::right, u, h_.block({block.begin, window.begin}, window));
  }

  // A <- U' A or A U.
  void multiply(Queue& queue, Side side, DeviceView<T> u, DeviceView<T> a) const {
    if (a.empty()) return;
    Blas<T>& ops = Blas<T>::on(queue);
    const DeviceView<T> product(work_.products_.cols_from(&queue == &queue_ ? 0 : 1).data(),
                                a.rows(), a.cols(), round_up(a.rows(), 4));
    if (side == Side::left) {
      ops.gemm(Op::adjoint, Op::none, T{1}, u, a, T{0}, product);
    } else {
      ops.gemm(Op::none, Op::none, T{1}, a, u, T{0}, product);
    }
    ops.copy(Part::all, product, a);
  }

  const HessenbergQr& work_;
  Queue& queue_;
  Blas<T>& ops_;
  DeviceView<T> h_;
  DeviceView<T> z_;
  Values values_;
  bool whole_t_;
  R tiny_;
  std::vector<Range> blocks_;  // unreduced and unsolved, from the top
  std::array<Mark, kRingSlots> slot_readers_;
  Index slot_ = 0;
};

template <Scalar T>
HessenbergQr<T>::HessenbergQr(Context& context, Arena& arena, const Overrides& overrides,
                              Index order)
    : panel_queue_(&context.panel_queue()),
      update_queue_(&context.update_queue()),
      max_bulges_(BulgeChaseKernels<T>::on(*panel_queue_).max_bulges()) {
  if (overrides.block_size) {
    forced_bulges_ = max_bulges_ = std::min(max_bulges_, *overrides.block_size / 4 + 1);
  }
  const RoundSizes sizes(order, forced_bulges_);
  const Index window = std::min(order, sizes.widest_window());
  const Index side = round_up(std::clamp(window_of_chain(max_bulges_), window, order), 4);
  transformations_ = arena.device<T>(side, side * std::min(kRingSlots, order / 32 + 2));
  products_ = arena.device<T>(round_up(order, 4) * side, 2);
  band_ = arena.device<T>(order, 3);
  host_band_ = arena.pinned<T>(order, 3);
  window_ = arena.pinned<T>(window + 1, window + 2);  // OpenBLAS may read one column further
  window_vectors_ = arena.pinned<T>(window, window + 1);
}

template <Scalar T>
Index HessenbergQr<T>::run(DeviceView<T> h, Range active, bool whole_t, DeviceView<T> z,
                           Values values) {
  if (h.empty()) return 0;
  const Index info = Iteration(*this, h, whole_t, z, values).run(active);
  panel_queue_->follow(*update_queue_);
  return info;
}

#define TEPHRA_INSTANTIATE(T) template class HessenbergQr<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
