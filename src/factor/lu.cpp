// Right-looking LU. Finished panels take the later row swaps in one pass at the end.
#include "factor/factor.hpp"
#include "lapack/lapack.hpp"
#include "runtime/ops.hpp"
#include "schedule/lookahead.hpp"
#include "schedule/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class LuSteps {
 public:
  LuSteps(Context& context, const Blocking& blocking, Pivoting pivoting, DeviceView<T> a)
      : context_(context),
        blocking_(blocking),
        a_(a),
        diagonal_(std::min(a.rows(), a.cols())),
        pivot_count_(pivoting == Pivoting::partial ? diagonal_ : 0),
        ops_(context.panel_queue()),
        work_(context.workspace([&](Arena& arena) { return lay_out(arena); })) {
    on_host({"prepare", {work_.host_ends, work_.host_results}}, [&] {
      work_.host_results(pivot_count_) = 0;
      for (Index p = 0, end = 0; p < work_.host_ends.rows(); ++p) {
        end = blocking.panel_at(end, diagonal_, a.cols()).end;
        work_.host_ends(p) = static_cast<int>(end);
      }
    });
    ops_.queue().copy(work_.host_ends, work_.ends);
  }

  bool factor_panel(const Panel& panel) {
    factor_columns(panel.cols, panel.cols);
    if (panel.cols.end < a_.cols()) {
      ops_.plan_swaps(pivots(panel.cols), panel.cols.begin, moves(panel));
    }
    return true;
  }

  void update(const Panel& panel, Range cols, Queue& queue) {
    Ops<T> ops(queue);
    ops.permute_rows(moves(panel), a_.block(rows_from(panel.cols.begin), cols));
    solve(panel.cols, cols, ops);
    subtract(panel.cols, cols, ops);
  }

  LuResult finish() {
    swap_finished_panels();
    if (!on_cpu()) ops_.queue().copy(work_.results, work_.host_results);
    ops_.queue().sync();
    const auto pivots = work_.host_results.top(pivot_count_);
    on_host({"pivots", {pivots}}, [&] {
      for (Index j = 0; j < pivot_count_; ++j) ++pivots(j);
    });
    return {pivots, work_.host_results(pivot_count_)};
  }

 private:
  struct Workspace {
    DeviceView<int> results;  // the pivots, then info
    HostView<int> host_results;
    std::array<DeviceView<int>, kPanelSlots> moves;
    DeviceView<int> ends;  // of every panel but the last
    HostView<int> host_ends;
    DeviceView<int> sources;
    DeviceView<T> columns;
    HostView<T> staging;
  };

  Workspace lay_out(Arena& arena) const {
    const Index nb = blocking_.widest_panel(diagonal_, a_.cols());
    const Index finished = pivot_count_ > 0 ? blocking_.panel_count(diagonal_, a_.cols()) - 1 : 0;
    const Index swaps = std::min(nb, pivot_count_);
    return {
        .results = arena.device<int>(pivot_count_ + 1),
        .host_results = arena.pinned<int>(pivot_count_ + 1),
        .moves = {arena.device<int>(swaps, 3), arena.device<int>(swaps, 3)},
        .ends = arena.device<int>(finished),
        .host_ends = arena.pinned<int>(finished),
        .sources = arena.device<int>(a_.rows(), std::min(finished, nb)),
        .columns = arena.device<T>(a_.rows(), finished > 0 ? std::min<Index>(nb, 128) : 0),
        .staging = staging_buffer<T>(arena, a_.rows(), on_cpu() ? std::min(blocking_.leaf, nb) : 0),
    };
  }

  bool on_cpu() const { return blocking_.panel == PanelKind::cpu; }
  Range rows_from(Index first) const { return {first, a_.rows()}; }
  Range pivot_range(Range cols) const { return pivot_count_ > 0 ? cols : Range{}; }
  DeviceView<int> pivots(Range cols) const { return work_.results.rows(pivot_range(cols)); }

  DeviceView<int> moves(const Panel& panel) const {
    return work_.moves[panel.slot].top(pivot_range(panel.cols).size());
  }

  // Every leaf swaps the rows of the whole panel, so the halves need no swaps of their own.
  void factor_columns(Range panel, Range cols) {
    const Index window = blocking_.tier_at(panel.begin, a_.cols()).window;
    if (cols.size() <= window) return factor_window(panel, cols);
    const auto [left, right] = cols.halves(window);
    factor_columns(panel, left);
    solve(left, right, ops_);
    subtract(left, right, ops_);
    factor_columns(panel, right);
  }

  void factor_window(Range panel, Range window) {
    for (Index j = window.begin; j < window.end; j += blocking_.leaf) {
      const Range leaf = window.piece(j, blocking_.leaf);
      factor_leaf(leaf);
      ops_.swap_and_solve(pivots(leaf), j, a_.block(rows_from(j), panel),
                          leaf.relative_to(panel.begin), window.end - panel.begin);
      subtract(leaf, {leaf.end, window.end}, ops_);
    }
  }

  void factor_leaf(Range leaf) {
    const auto block = a_.block(rows_from(leaf.begin), leaf);
    if (!on_cpu()) {
      return ops_.lu_leaf(block, pivots(leaf), leaf.begin, work_.results.rows_from(pivot_count_));
    }
    const auto found = work_.host_results.rows(pivot_range(leaf));
    const auto copy = bring_to_host(context_, block, work_.staging);
    bool factored = false;
    if (!found.empty()) {
      on_host({"getrf", {copy, found}},
              [&] { factored = Lapack<T>::try_quick_getrf(copy, found, leaf.begin); });
      if (!factored) bring_to_host(context_, block, work_.staging);
    }
    if (!factored) {
      on_host({"getrf", {copy, found}}, [&] {
        const Index zero_pivot = found.empty() ? Lapack<T>::getrf_nopiv(copy)
                                               : Lapack<T>::getrf(copy, found, leaf.begin);
        int& info = work_.host_results(pivot_count_);
        if (zero_pivot != 0 && info == 0) info = static_cast<int>(leaf.begin + zero_pivot);
      });
    }
    ops_.queue().copy(copy, block);
    ops_.queue().copy(found, pivots(leaf));
  }

  // U12 <- inv(L11) A12.
  void solve(Range factored, Range cols, Ops<T>& ops) const {
    ops.trsm(Side::left, Uplo::lower, Op::none, Diag::unit, a_.block(factored, factored),
             a_.block(factored, cols));
  }

  // A22 <- A22 - L21 U12.
  void subtract(Range factored, Range cols, Ops<T>& ops) const {
    const Range below = rows_from(factored.end);
    ops.gemm(Op::none, Op::none, T{-1}, a_.block(below, factored), a_.block(factored, cols), T{1},
             a_.block(below, cols));
  }

  void swap_finished_panels() {
    const Range finished{0, work_.ends.rows()};
    for (Index p = 0; p < finished.end; p += work_.sources.cols()) {
      const Range group = finished.piece(p, work_.sources.cols());
      const Range cols{p > 0 ? work_.host_ends(p - 1) : 0, work_.host_ends(group.end - 1)};
      ops_.apply_later_swaps(pivots({0, diagonal_}), work_.ends.rows(group), a_.cols(cols),
                             work_.sources.cols({0, group.size()}), work_.columns);
    }
  }

  Context& context_;
  const Blocking& blocking_;
  DeviceView<T> a_;
  Index diagonal_;
  Index pivot_count_;
  Ops<T> ops_;
  Workspace work_;
};

}  // namespace

template <Scalar T>
LuResult factor_lu(Context& context, const Blocking& blocking, Pivoting pivoting, DeviceView<T> a) {
  LuSteps<T> steps(context, blocking, pivoting, a);
  factor_with_lookahead(context, blocking, std::min(a.rows(), a.cols()), a.cols(), steps);
  return steps.finish();
}

#define TEPHRA_INSTANTIATE(T) \
  template LuResult factor_lu(Context&, const Blocking&, Pivoting, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
