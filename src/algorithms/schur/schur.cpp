// Each round takes the lowest block that has not split. The CPU deflates what it can in a trailing
// window, whose other eigenvalues are the shifts of a sweep on the device. A small block is one
// window. The host waits once in a round, for the next window.
#include "algorithms/schur/schur.hpp"

#include "algorithms/schur/early_deflation.hpp"
#include "algorithms/schur/splitting.hpp"
#include "kernels/blas.hpp"

namespace tephra {
namespace {

constexpr Index kPercentWithoutSweep = 30;  // of a window, that has deflated

// These count the rounds in which a block has not shrunk.
constexpr int kRoundsBeforeWidening = 4;
constexpr int kRoundsPerExceptionalShift = 6;
constexpr int kMaxStalledRounds = 300;

// For a block of some order. None of them shrinks as that grows.
template <Scalar T>
struct RoundSizes {
  Index window;     // of early deflation
  Index crossover;  // the largest block that the CPU solves whole

  RoundSizes(Index order, std::optional<Index> forced_bulges)
      : window(std::min<Index>(forced_bulges ? 3 * *forced_bulges + 3 : usual_window(order),
                               kWidestWindow)),
        crossover(forced_bulges ? window : std::max<Index>(window, ComplexScalar<T> ? 48 : 64)) {}

  Index widest_window() const { return std::clamp<Index>(2 * window, crossover, kWidestWindow); }

  // For each eigenvalue, the CPU's time grows as the square of the window, and that of the sweeps
  // as the order over the window.
  static Index usual_window(Index order) {
    constexpr double kFactor = ComplexScalar<T> ? 4.6 : 5.8;
    return round_up(static_cast<Index>(kFactor * std::cbrt(order)), 4);
  }
};

}  // namespace

template <Scalar T>
class HessenbergQr<T>::Iteration {
 public:
  Iteration(HessenbergQr& work, DeviceView<T> h, Values values)
      : work_(work),
        queue_(*work.queue_),
        ops_(Blas<T>::on(queue_)),
        h_(h),
        values_(values),
        tiny_(tiny_for_order<R>(h.rows())) {}

  Index run(Range active) {
    fetch_band({0, h_.rows()});
    fetch_window(active);
    split({0, h_.rows()}, active);
    while (!blocks_.empty()) {
      const Range block = blocks_.back();
      blocks_.pop_back();
      if (stalled_ == kMaxStalledRounds || !is_finite(block)) return block.end;
      round(block);
    }
    return 0;
  }

 private:
  using R = Real<T>;

  void round(Range block) {
    const Range window = window_of(block);
    if (window.begin < fetched_.begin || window.end != fetched_.end) fetch_window(block);
    const auto v = work_.window_vectors_.block(0, 0, window.size(), window.size());
    const Range columns = block.common({window.begin - 1, window.end});
    const auto copy = work_.window_.block(window.relative_to(fetched_.begin),
                                          columns.relative_to(fetched_.begin - 1));
    Index deflated = 0;
    Shifts<R> shifts;
    on_host({"early_deflation", {copy, v, values_}}, [&] {
      const auto square = copy.cols_from(copy.cols() - copy.rows());
      EarlyDeflation<T> deflation(square, window.begin > block.begin ? copy(0, 0) : T{0}, tiny_,
                                  values_.rows(window));
      deflated = deflation.deflated();
      shifts = choose_shifts(block, square, deflation);
      if (deflated > 0) deflation.store(copy, v);
    });
    if (deflated > 0) {
      queue_.copy(copy, h_.block(window, columns));
      work_.sweeps_.transform(block, window, v);
    }
    stalled_ = deflated > 0 ? 0 : stalled_ + 1;
    fetched_ = {};

    const Range rest{block.begin, block.end - deflated};
    if (shifts.count == 0) {
      if (!rest.empty()) blocks_.push_back(rest);
      return;
    }
    // A second bulge for each pair of shifts costs the CPU nothing, and the sweep little.
    work_.sweeps_.sweep(rest, shifts, 2 * Index{shifts.count});
    fetch_band(rest);
    fetch_window(rest);
    split(rest, rest);
    if (blocks_.empty() || blocks_.back().common(rest).size() < rest.size()) stalled_ = 0;
  }

  // There are none if so much has deflated that the next window is likely to do well as it is.
  Shifts<R> choose_shifts(Range block, HostView<T> window,
                          const EarlyDeflation<T>& deflation) const {
    if (const Index deflated = deflation.deflated(); deflated > 0) {
      const bool is_enough = 100 * deflated > kPercentWithoutSweep * window.rows();
      const RoundSizes<T> sizes(block.size(), work_.forced_bulges_);
      if (is_enough || block.size() - deflated <= sizes.crossover) return {};
      return deflation.shifts();
    }
    Shifts<R> shifts;
    if ((stalled_ + 1) % kRoundsPerExceptionalShift != 0) shifts = deflation.shifts();
    if (shifts.count > 0) return shifts;
    for (Index i = window.rows() - 1; i > 1; i -= 2)
      shifts.pairs.at(shifts.count++) = exceptional_shifts<R>(window, i);
    return shifts;
  }

  // A stalled block gets wider windows, of orders that vary.
  Range window_of(Range block) const {
    const RoundSizes<T> sizes(block.size(), work_.forced_bulges_);
    const Index order = stalled_ < kRoundsBeforeWidening
                            ? sizes.window
                            : sizes.widest_window() - stalled_ % (sizes.window / 2);
    return block.size() <= std::max(order, sizes.crossover) ? block
                                                            : Range{block.end - order, block.end};
  }

  // Waits for the panel queue. The window comes with the column on its left.
  void fetch_window(Range block) {
    fetched_ = window_of(block);
    const Range columns = block.common({fetched_.begin - 1, fetched_.end});
    queue_.copy(h_.block(fetched_, columns),
                work_.window_.block({0, fetched_.size()}, columns.relative_to(fetched_.begin - 1)));
    work_.sweeps_.flush();
    queue_.sync();
  }

  void fetch_band(Range rows) {
    const Index first = rows.begin;
    const auto gather = [&](Index row, Index col, Index count, Index line) {
      ops_.copy({h_.block(row, col, count, count).data(), count, h_.ld() + 1},
                {work_.band_.block(first, line, count, 1).data(), count, 1});
    };
    gather(first + 1, first, rows.size() - 1, 0);
    gather(first, first, rows.size(), 1);
    gather(first, first + 1, rows.size() - 1, 2);
    queue_.copy(work_.band_.rows(rows), work_.host_band_.rows(rows));
  }

  T in_band(Index i, Index j) const { return work_.host_band_(std::min(i, j), j - i + 1); }

  bool is_finite(Range block) const {
    for (Index i = block.begin; i + 1 < block.end; ++i) {
      if (!std::isfinite(entry_size(in_band(i + 1, i)))) return false;
    }
    return true;
  }

  // Takes the diagonal of the `fetched` band for the eigenvalues of rows that have split off, and
  // adds the other blocks of the `rows` to those that wait. The CPU splits the last window itself.
  void split(Range fetched, Range rows) {
    on_host({"read_band", {HostView<const T>(work_.host_band_), values_}}, [&] {
      for (Index i = fetched.begin; i < fetched.end; ++i) values_(i) = in_band(i, i);
    });
    const auto band = [&](Index i, Index j) { return in_band(i, j); };
    Index top = rows.begin;
    for (Index i = top; i < fetched_.begin; ++i) {
      if (!is_negligible(band, i, rows, tiny_)) continue;
      if (band(i + 1, i) != T{0}) ops_.fill(Part::all, T{0}, T{0}, h_.block(i + 1, i, 1, 1));
      // Small neighbours share a round, unless the update queue may be working between them.
      const bool joins = !blocks_.empty() && blocks_.back().end == top &&
                         blocks_.back().begin >= rows.begin &&
                         window_of({blocks_.back().begin, i + 1}).begin == blocks_.back().begin;
      if (joins) {
        blocks_.back().end = i + 1;
      } else if (i > top) {
        blocks_.push_back({top, i + 1});
      }
      top = i + 1;
    }
    if (rows.end - top > 1) blocks_.push_back({top, rows.end});
  }

  HessenbergQr& work_;
  Queue& queue_;
  Blas<T>& ops_;
  DeviceView<T> h_;
  Values values_;
  R tiny_;
  std::vector<Range> blocks_;  // split from each other and unsolved, from the top
  Range fetched_;              // the window of which the host has a copy
  int stalled_ = 0;
};

template <Scalar T>
HessenbergQr<T>::HessenbergQr(Context& context, Arena& arena, const Overrides& overrides,
                              Index order)
    : queue_(&context.panel_queue()) {
  if (overrides.block_size) forced_bulges_ = *overrides.block_size / 4 + 1;
  const Index window = std::min(order, RoundSizes<T>(order, forced_bulges_).widest_window());
  sweeps_ = {context, arena, order, window, forced_bulges_};
  band_ = arena.device<T>(order, 3);
  host_band_ = arena.pinned<T>(order, 3);
  window_ = arena.pinned<T>(window, window + 1);
  window_vectors_ = arena.pinned<T>(window, window);
}

template <Scalar T>
Index HessenbergQr<T>::run(DeviceView<T> h, Range active, bool whole_t, DeviceView<T> z,
                           Values values) {
  if (h.empty()) return 0;
  sweeps_.start(h, whole_t, z);
  const Index info = Iteration(*this, h, values).run(active);
  sweeps_.finish();
  return info;
}

#define TEPHRA_INSTANTIATE(T) template class HessenbergQr<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
