// Right-looking Cholesky. Written for L; U is the same with rows and columns exchanged.
#include "factor/factor.hpp"
#include "factor/info.hpp"
#include "lapack/lapack.hpp"
#include "runtime/ops.hpp"
#include "schedule/schedule.hpp"
#include "schedule/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class CholeskySteps {
 public:
  CholeskySteps(Context& context, Arena& arena, const Plan& plan, int device)
      : context_(context),
        plan_(plan),
        device_(device),
        uplo_(plan.layout.form == Part::lower ? Uplo::lower : Uplo::upper),
        ops_(context.panel_queue()),
        info_(arena.device<int>(1)),
        host_info_(arena.pinned<int>(1)) {
    const Index staged = plan.cpu_panels() ? std::min(leaf_width(), plan.widest_panel()) : 0;
    triangle_ = arena.device<T>(staged, staged);
    staging_ = staging_buffer<T>(arena, staged, staged);
  }

  void start() { clear_info(ops_.queue(), device_, host_info_, info_); }

  bool factor(const Panel<T>& panel) {
    factor_diagonal(panel.whole, panel.cols);
    if (cpu_info_ != 0) return false;
    solve(panel.whole, panel.cols, plan_.rows_from(panel.cols.end));
    return true;
  }

  // Updates need nothing but the panel.
  void recall(const Panel<T>& /*panel*/) {}
  Extras extras(const Panel<T>& /*panel*/) { return {}; }
  void adopt(const Panel<T>& /*panel*/) {}

  void update(const Panel<T>& panel, const Share<T>& a, Range cols, Queue& queue) {
    subtract_stairs(panel, a, plan_.rows_from(cols.begin), cols, Ops<T>(queue));
  }

  Index finish() {
    if (plan_.cpu_panels()) return cpu_info_;
    ops_.queue().copy(info_, host_info_);
    ops_.queue().sync();
    return host_info_(0);
  }

 private:
  bool lower() const { return uplo_ == Uplo::lower; }
  Index leaf_width() const { return plan_.blocking.leaf; }

  void factor_diagonal(const Share<T>& a, Range range) {
    if (range.size() <= leaf_width()) return factor_leaf(a.block(range, range), range.begin);
    const auto [first, second] = range.halves(leaf_width());
    factor_diagonal(a, first);
    if (cpu_info_ != 0) return;
    solve(a, first, second);
    subtract(a.block(second, first), a.block(second, second), ops_);
    factor_diagonal(a, second);
  }

  void factor_leaf(DeviceView<T> leaf, Index origin) {
    if (!plan_.cpu_panels()) return ops_.cholesky_leaf(uplo_, leaf, origin, info_);
    // Only the triangle returns to the matrix: the other one may belong to someone else.
    const auto staged = triangle_.block(0, 0, leaf.rows(), leaf.cols());
    ops_.copy(Part::all, leaf, staged);
    const auto copy = bring_to_host(context_, staged, staging_);
    on_host({"potrf", {copy}}, [&] {
      const Index minor = Lapack<T>::potrf(uplo_, copy);
      if (minor != 0) cpu_info_ = origin + minor;
    });
    ops_.queue().copy(copy, staged);
    ops_.copy(part_of(uplo_), staged, leaf);
  }

  // L21 <- A21 inv(L11)'.
  void solve(const Share<T>& a, Range diagonal, Range rows) {
    ops_.trsm(lower() ? Side::right : Side::left, uplo_, Op::adjoint, Diag::non_unit,
              a.block(diagonal, diagonal), a.block(rows, diagonal));
  }

  // A22 <- A22 - L21 L21', on a trapezoid whose rows and columns start together.
  void subtract(DeviceView<const T> l21, DeviceView<T> a22, Ops<T> ops) const {
    ops.herk(uplo_, lower() ? Op::none : Op::adjoint, -1, l21, 1, a22);
  }

  // The same on a device's blocks of rows, whose ends form a staircase. It is cut into rectangles,
  // the largest first, and a trapezoid for each step.
  void subtract_stairs(const Panel<T>& panel, const Share<T>& a, Range rows, Range cols,
                       Ops<T> ops) const {
    const Cyclic& cyclic = plan_.layout.cyclic;
    const Range own = cyclic.local(device_, rows);
    if (own.empty()) return;
    rows = {cyclic.global(device_, own.begin), cyclic.global(device_, own.end - 1) + 1};

    if (const Range left = cols.common({0, rows.begin}); !left.empty()) {
      const auto [x, y] = plan_.layout.oriented(panel.own.block(rows, panel.cols),
                                                panel.whole.block(left, panel.cols));
      const auto [op_x, op_y] = plan_.layout.oriented(Op::none, Op::adjoint);
      ops.gemm(op_x, op_y, T{-1}, x, y, T{1}, a.block(rows, left));
    }
    cols = cols.common(rows);
    if (cols.empty()) return;
    if (own.size() == rows.size()) {
      return subtract(panel.own.block(rows, panel.cols), a.block(rows, cols), ops);
    }
    const Range blocks{rows.begin / cyclic.block, ceil_div(rows.end, cyclic.block)};
    const Index past_cols = ceil_div(cols.end, cyclic.block);
    const Index cut =
        cyclic.block * (past_cols < blocks.end ? past_cols : blocks.halves(1).first.end);
    subtract_stairs(panel, a, {rows.begin, cut}, cols, ops);
    subtract_stairs(panel, a, {cut, rows.end}, cols, ops);
  }

  Context& context_;
  const Plan& plan_;
  int device_;
  Uplo uplo_;
  Ops<T> ops_;
  DeviceView<int> info_;
  HostView<int> host_info_;
  DeviceView<T> triangle_;
  HostView<T> staging_;
  Index cpu_info_ = 0;
};

}  // namespace

template <Scalar T>
Index factor_cholesky(Team& team, const Blocking& blocking, const Operand<T>& a) {
  Schedule<T, CholeskySteps<T>> schedule(team, blocking, a);
  schedule.run();
  Index info = 0;
  for (int device = 0; device < team.size(); ++device) {
    info = first_failure(info, schedule.steps(device).finish());
  }
  return info;
}

#define TEPHRA_INSTANTIATE(T) \
  template Index factor_cholesky(Team&, const Blocking&, const Operand<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
