// Each panel is a matrix of its own for the usual LU. The host waits for its pivots while the
// update queue works on the earlier panel.
#include "algorithms/refinement/half_lu.hpp"

#include <map>

#include "algorithms/lu/lu.hpp"
#include "kernels/lu.hpp"
#include "kernels/refinement.hpp"
#include "schedule/schedule.hpp"

namespace tephra {
namespace {

// L's entries are at most 1, so this keeps the most of them normal. U has to leave room for growth.
// It starts near 1, where even half's subnormal numbers are as close as single precision's.
constexpr float kScaleOfL = 0x1p14F;

class HalfLuSteps {
 public:
  HalfLuSteps(Context& context, Arena& arena, const Plan& plan, int /*device*/, DeviceGroup* group,
              Arenas* arenas, HostView<int> pivots)
      : queue_(context.panel_queue()),
        halves_(HalfKernels::on(queue_)),
        plan_(plan),
        pivots_(pivots),
        host_swaps_(arena.pinned<int>(pivots.rows())),
        swaps_(arena.device<int>(pivots.rows())),
        u_(arena.device<Half>(plan.widest_panel(), plan.layout.cols)) {
    for (int slot = 0; slot < kPanelSlots; ++slot) {
      moves_.at(slot) = arena.device<int>(plan.widest_panel(), 3);
      l_.at(slot) = arena.device<Half>(plan.layout.rows, plan.widest_panel());
    }
    plan.for_each_panel([&](Range cols) {
      // As one panel, it leaves the update queue alone.
      Blocking blocking = plan.blocking;
      blocking.tiers = {{{0, cols.size(), plan.window_at(cols)}}};
      const Arena::Scope phase(arena);
      auto& lu = panels_[cols.begin];
      lu = make_lu<float>(*group, {layout_of(cols), blocking}, pivots.rows(cols));
      lu->lay_out(*arenas);
    });
  }

  bool factor(const Panel<float>& panel) {
    const Range cols = panel.cols;
    const auto columns = panel.whole.block(plan_.rows_from(cols.begin), cols);
    if (const Index info = panels_.at(cols.begin)->run({layout_of(cols), {columns}}).info) {
      info_ = cols.begin + info;
      return false;
    }
    on_host({"pivots", {host_swaps_.rows(cols)}}, [&] {
      for (Index j = cols.begin; j < cols.end; ++j) {
        pivots_(j) += narrow(cols.begin);
        host_swaps_(j) = pivots_(j) - 1;
      }
    });
    queue_.copy(host_swaps_.rows(cols), swaps_.rows(cols));
    LuKernels<float>::on(queue_).plan_swaps(swaps_.rows(cols), cols.begin, moves(panel));
    halves_.to_half(kScaleOfL, columns.rows_from(cols.size()), l21(panel));
    return true;
  }

  // The matrix is on one device, so no panel travels.
  static void reload_panel(const Panel<float>& /*panel*/) {}
  static Extras extras(const Panel<float>& /*panel*/) { return {}; }
  static void receive_panel(const Panel<float>& /*panel*/) {}

  // U12 <- inv(L11) A12, and A22 <- A22 - L21 U12.
  void update(const Panel<float>& panel, const LocalPart<float>& a, Range cols, Queue& queue) {
    HalfKernels& halves = HalfKernels::on(queue);
    const auto u12 = a.block(panel.cols, cols);
    const auto rounded = u_.block({0, panel.cols.size()}, cols);
    swap_rows(panel, cols, queue);
    Blas<float>::on(queue).trsm(Side::left, Uplo::lower, Op::none, Diag::unit,
                                a.block(panel.cols, panel.cols), u12);
    halves.to_half(1, u12, rounded);
    halves.gemm(-1 / kScaleOfL, l21(panel), rounded,
                a.block(plan_.rows_from(panel.cols.end), cols));
  }

  void after_last_update(const Panel<float>& panel, Queue& queue) {
    swap_rows(panel, {0, panel.cols.begin}, queue);
  }

  Index info() const { return info_; }

 private:
  Layout layout_of(Range cols) const {
    return {Part::all, plan_.layout.rows - cols.begin, cols.size(), plan_.layout.cyclic};
  }

  DeviceView<int> moves(const Panel<float>& panel) const {
    return moves_.at(panel.slot).top(panel.cols.size());
  }

  DeviceView<Half> l21(const Panel<float>& panel) const {
    return l_.at(panel.slot).block(0, 0, plan_.layout.rows - panel.cols.end, panel.cols.size());
  }

  void swap_rows(const Panel<float>& panel, Range cols, Queue& queue) const {
    LuKernels<float>::on(queue).permute_rows(
        moves(panel), panel.whole.block(plan_.rows_from(panel.cols.begin), cols));
  }

  Queue& queue_;
  HalfKernels& halves_;
  const Plan& plan_;
  HostView<int> pivots_;
  HostView<int> host_swaps_;  // the pivots again, counted from 0
  DeviceView<int> swaps_;
  DeviceView<Half> u_;
  std::array<DeviceView<Half>, kPanelSlots> l_;
  std::array<DeviceView<int>, kPanelSlots> moves_;
  std::map<Index, std::unique_ptr<Factorization<float>>> panels_;  // by their first columns
  Index info_ = 0;
};

class HalfLu final : public Factorization<float> {
 public:
  HalfLu(DeviceGroup& group, const Plan& plan, HostView<int> pivots)
      : schedule_(group, plan), pivots_(pivots) {}

  void lay_out(Arenas& arenas) override {
    schedule_.lay_out(arenas, &schedule_.group(), &arenas, pivots_);
  }

  Factored<float> run(const Operand<float>& a) override {
    schedule_.run(a);
    return {schedule_.steps(0).info(), schedule_.resident()};
  }

 private:
  Schedule<float, HalfLuSteps> schedule_;
  HostView<int> pivots_;
};

}  // namespace

std::unique_ptr<Factorization<float>> make_half_lu(DeviceGroup& group, const Plan& plan,
                                                   HostView<int> pivots) {
  return std::make_unique<HalfLu>(group, plan, pivots);
}

}  // namespace tephra
