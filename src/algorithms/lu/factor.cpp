// Right-looking LU. Finished panels take the later row swaps in one pass at the end.
#include "algorithms/lu/infinities.hpp"
#include "algorithms/lu/lu.hpp"
#include "kernels/lu.hpp"
#include "lapack/lapack.hpp"
#include "schedule/info.hpp"
#include "schedule/schedule.hpp"
#include "transfer/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class LuSteps {
 public:
  LuSteps(Context& context, Arena& arena, const Plan& plan, int device, Index pivot_count)
      : context_(context),
        plan_(plan),
        device_(device),
        pivot_count_(pivot_count),
        ops_(Blas<T>::on(context.panel_queue())),
        kernels_(LuKernels<T>::on(context.panel_queue())),
        work_(lay_out(arena)) {}

  void start() {
    clear_info(ops_.queue(), device_, work_.host_results.rows_from(pivot_count_), info());
    on_host({"prepare", {work_.host_ends}}, [&] {
      for (Index p = 0, end = 0; p < work_.host_ends.rows(); ++p) {
        end = plan_.panel_at(end).end;
        work_.host_ends(p, 0) = narrow(end);
        work_.host_ends(p, 1) = narrow(plan_.layout.cyclic.count(device_, end));
      }
    });
    ops_.queue().copy(work_.host_ends, work_.ends);
  }

  bool factor(const Panel<T>& panel) {
    factor_columns(panel, panel.cols);
    receive_panel(panel);
    return true;
  }

  void reload_panel(const Panel<T>& panel) { receive_panel(panel); }

  Extras extras(const Panel<T>& panel) { return {pivots(panel.cols)}; }

  void receive_panel(const Panel<T>& panel) {
    if (panel.cols.end < plan_.layout.cols) {
      kernels_.plan_swaps(pivots(panel.cols), panel.cols.begin, moves(panel));
    }
  }

  void update(const Panel<T>& panel, const LocalPart<T>& a, Range cols, Queue& queue) {
    Blas<T>& ops = Blas<T>::on(queue);
    LuKernels<T>& kernels = LuKernels<T>::on(queue);
    work_.infinities.before_update(kernels, panel, a, cols);
    kernels.permute_rows(moves(panel), a.block(plan_.rows_from(panel.cols.begin), cols));
    solve(panel, panel.cols, a, cols, ops);
    subtract(panel, panel.cols, a, cols, ops);
    work_.infinities.after_update(kernels, panel, a, cols);
  }

  void apply_deferred_swaps(const LocalPart<T>& a) {
    const Range finished{0, work_.ends.rows()};
    for (Index p = 0; p < finished.end; p += work_.sources.cols()) {
      const Range group = finished.piece(p, work_.sources.cols());
      const Range cols{p > 0 ? work_.host_ends(p - 1) : 0, work_.host_ends(group.end - 1)};
      kernels_.apply_later_swaps(pivots({0, pivot_count_}), work_.ends.rows(group),
                                 a.block(plan_.rows_from(0), cols),
                                 work_.sources.cols({0, group.size()}), work_.columns);
    }
  }

  // Returns info, and leaves the 0-based pivots on the host.
  Index finish() {
    const Index fetched = plan_.cpu_panels() ? pivot_count_ : pivot_count_ + 1;
    ops_.queue().copy(work_.results.top(fetched), work_.host_results.top(fetched));
    ops_.queue().sync();
    return work_.host_results(pivot_count_);
  }

  HostView<const int> host_pivots() const { return work_.host_results.top(pivot_count_); }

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
    Infinities<T> infinities;
  };

  Workspace lay_out(Arena& arena) const {
    const Index rows = plan_.layout.rows;
    const Index nb = plan_.widest_panel();
    const Index swaps = std::min(nb, pivot_count_);
    Index finished = 0;
    if (!plan_.out_of_core()) {
      plan_.for_each_panel([&](Range panel) { finished += panel.end < pivot_count_ ? 1 : 0; });
    }
    return {
        .results = arena.device<int>(pivot_count_ + 1),
        .host_results = arena.pinned<int>(pivot_count_ + 1),
        .moves = {arena.device<int>(swaps, 3), arena.device<int>(swaps, 3)},
        .ends = arena.device<int>(finished, 2),
        .host_ends = arena.pinned<int>(finished, 2),
        .sources = arena.device<int>(rows, std::min(finished, nb)),
        .columns = arena.device<T>(rows, finished > 0 ? std::min<Index>(nb, 128) : 0),
        .staging = staging_buffer<T>(arena, rows,
                                     plan_.cpu_panels() ? std::min(plan_.blocking.leaf, nb) : 0),
        .infinities = {arena, plan_, device_},
    };
  }

  Range pivot_range(Range cols) const { return pivot_count_ > 0 ? cols : Range{}; }
  DeviceView<int> pivots(Range cols) const { return work_.results.rows(pivot_range(cols)); }
  DeviceView<int> info() const { return work_.results.rows_from(pivot_count_); }

  DeviceView<int> moves(const Panel<T>& panel) const {
    return work_.moves[panel.slot].top(pivot_range(panel.cols).size());
  }

  // Every leaf swaps the rows of the whole panel, so the halves need no swaps of their own.
  void factor_columns(const Panel<T>& panel, Range cols) {
    const Index window = plan_.window_at(panel.cols);
    if (cols.size() <= window) return factor_window(panel, cols);
    const auto [left, right] = cols.halves(window);
    factor_columns(panel, left);
    solve(panel, left, panel.whole, right, ops_);
    subtract(panel, left, panel.whole, right, ops_);
    factor_columns(panel, right);
  }

  void factor_window(const Panel<T>& panel, Range window) {
    work_.infinities.before_window(kernels_, panel, window);
    for (Index j = window.begin; j < window.end; j += plan_.blocking.leaf) {
      const Range leaf = window.piece(j, plan_.blocking.leaf);
      factor_leaf(panel.whole.block(plan_.rows_from(j), leaf), leaf);
      kernels_.swap_and_solve(pivots(leaf), j, panel.whole.block(plan_.rows_from(j), panel.cols),
                              leaf.relative_to(panel.cols.begin), window.end - panel.cols.begin);
      subtract(panel, leaf, panel.whole, {leaf.end, window.end}, ops_);
    }
  }

  void factor_leaf(DeviceView<T> block, Range leaf) {
    if (!plan_.cpu_panels()) return kernels_.lu_leaf(block, pivots(leaf), leaf.begin, info());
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
        if (zero_pivot != 0 && info == 0) info = narrow(leaf.begin + zero_pivot);
      });
    }
    ops_.queue().copy(copy, block);
    ops_.queue().copy(found, pivots(leaf));
  }

  // U12 <- inv(L11) A12.
  void solve(const Panel<T>& panel, Range factored, const LocalPart<T>& a, Range cols,
             Blas<T>& ops) const {
    ops.trsm(Side::left, Uplo::lower, Op::none, Diag::unit, panel.whole.block(factored, factored),
             a.block(factored, cols));
  }

  // A22 <- A22 - L21 U12.
  void subtract(const Panel<T>& panel, Range factored, const LocalPart<T>& a, Range cols,
                Blas<T>& ops) const {
    const Range below = plan_.rows_from(factored.end);
    ops.gemm(Op::none, Op::none, T{-1}, panel.whole.block(below, factored), a.block(factored, cols),
             T{1}, a.block(below, cols));
  }

  Context& context_;
  const Plan& plan_;
  int device_;
  Index pivot_count_;
  Blas<T>& ops_;
  LuKernels<T>& kernels_;
  Workspace work_;
};

// What LuSteps::apply_deferred_swaps does, for panels that have left the devices.
template <Scalar T>
void apply_deferred_swaps_on_host(ThreadPool& threads, const Plan& plan, HostView<const int> pivots,
                                  HostView<T> a) {
  on_host({"apply_later_swaps", {pivots, a}}, [&] {
    const Index width = plan.widest_panel();  // out of core, that of every panel but the last
    threads.run(pivots.rows(), [&](Index col) {
      Lapack<T>::swap_rows(pivots, 0, round_up(col + 1, width), a.cols({col, col + 1}));
    });
  });
}

template <Scalar T>
class Lu final : public Factorization<T> {
 public:
  Lu(DeviceGroup& group, const Plan& plan, HostView<int> pivots)
      : schedule_(group, plan), pivots_(pivots) {}

  void lay_out(Arenas& arenas) override { schedule_.lay_out(arenas, pivots_.rows()); }

  Factored<T> run(const Operand<T>& a) override {
    DeviceGroup& group = schedule_.group();
    schedule_.run(a);
    Index info = 0;
    for (int device = 0; device < group.size(); ++device) {
      info = first_failure(info, schedule_.steps(device).finish());
    }
    const HostView<const int> pivots = schedule_.steps(0).host_pivots();
    if (schedule_.plan().out_of_core()) {
      apply_deferred_swaps_on_host<T>(group[0].pool().thread_pool(), schedule_.plan(), pivots,
                                      a.host);
    }
    on_host({"pivots", {pivots}}, [&] {
      for (Index j = 0; j < pivots.rows(); ++j) pivots_(j) = pivots(j) + 1;
    });
    return {info, schedule_.resident()};
  }

 private:
  Schedule<T, LuSteps<T>> schedule_;
  HostView<int> pivots_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Factorization<T>> make_lu(DeviceGroup& group, const Plan& plan,
                                          HostView<int> pivots) {
  return std::make_unique<Lu<T>>(group, plan, pivots);
}

#define TEPHRA_INSTANTIATE(T) \
  template std::unique_ptr<Factorization<T>> make_lu<T>(DeviceGroup&, const Plan&, HostView<int>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
