// Right-looking Cholesky. Written for L; U is the same with rows and columns exchanged.
#include "factor/factor.hpp"
#include "lapack/lapack.hpp"
#include "runtime/ops.hpp"
#include "schedule/lookahead.hpp"
#include "schedule/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class CholeskySteps {
 public:
  CholeskySteps(Context& context, const Blocking& blocking, Uplo uplo, DeviceView<T> a)
      : context_(context), blocking_(blocking), uplo_(uplo), a_(a), ops_(context.panel_queue()) {
    const Index staged = on_cpu() ? std::min(blocking.leaf, a.rows()) : 0;
    work_ = context.workspace([&](Arena& arena) {
      return Workspace{arena.device<int>(1), arena.pinned<int>(1), arena.device<T>(staged, staged),
                       staging_buffer<T>(arena, staged, staged)};
    });
  }

  bool factor_panel(const Panel& panel) {
    factor_diagonal(panel.cols);
    if (cpu_info_ != 0) return false;
    solve(panel.cols, {panel.cols.end, a_.rows()});
    return true;
  }

  void update(const Panel& panel, Range cols, Queue& queue) {
    subtract(panel.cols, {cols.begin, a_.rows()}, cols, Ops<T>(queue));
  }

  Index finish() {
    if (on_cpu()) return cpu_info_;
    ops_.queue().copy(work_.info, work_.host_info);
    ops_.queue().sync();
    return work_.host_info(0);
  }

 private:
  struct Workspace {
    DeviceView<int> info;
    HostView<int> host_info;
    DeviceView<T> triangle;
    HostView<T> staging;
  };

  bool on_cpu() const { return blocking_.panel == PanelKind::cpu; }
  bool lower() const { return uplo_ == Uplo::lower; }

  DeviceView<T> block(Range rows, Range cols) const {
    return lower() ? a_.block(rows, cols) : a_.block(cols, rows);
  }

  void factor_diagonal(Range range) {
    if (range.size() <= blocking_.leaf) return factor_leaf(range);
    const auto [first, second] = range.halves(blocking_.leaf);
    factor_diagonal(first);
    if (cpu_info_ != 0) return;
    solve(first, second);
    subtract(first, second, second, ops_);
    factor_diagonal(second);
  }

  void factor_leaf(Range leaf) {
    if (!on_cpu()) return ops_.cholesky_leaf(uplo_, block(leaf, leaf), leaf.begin, work_.info);
    // Only the triangle returns to the matrix: the other one may belong to someone else.
    const auto staged = work_.triangle.block(0, 0, leaf.size(), leaf.size());
    ops_.copy(Part::all, block(leaf, leaf), staged);
    const auto copy = bring_to_host(context_, staged, work_.staging);
    on_host({"potrf", {copy}}, [&] {
      const Index minor = Lapack<T>::potrf(uplo_, copy);
      if (minor != 0) cpu_info_ = leaf.begin + minor;
    });
    ops_.queue().copy(copy, staged);
    ops_.copy(part_of(uplo_), staged, block(leaf, leaf));
  }

  // L21 <- A21 inv(L11)'.
  void solve(Range diagonal, Range rows) {
    ops_.trsm(lower() ? Side::right : Side::left, uplo_, Op::adjoint, Diag::non_unit,
              block(diagonal, diagonal), block(rows, diagonal));
  }

  // A22 <- A22 - L21 L21', on the trapezoid of `rows` and `cols`, which start together.
  void subtract(Range factored, Range rows, Range cols, Ops<T> ops) const {
    ops.herk(uplo_, lower() ? Op::none : Op::adjoint, -1, block(rows, factored), 1,
             block(rows, cols));
  }

  Context& context_;
  const Blocking& blocking_;
  Uplo uplo_;
  DeviceView<T> a_;
  Ops<T> ops_;
  Workspace work_;
  Index cpu_info_ = 0;
};

}  // namespace

template <Scalar T>
Index factor_cholesky(Context& context, const Blocking& blocking, Uplo uplo, DeviceView<T> a) {
  CholeskySteps<T> steps(context, blocking, uplo, a);
  factor_with_lookahead(context, blocking, a.cols(), a.cols(), steps);
  return steps.finish();
}

#define TEPHRA_INSTANTIATE(T) \
  template Index factor_cholesky(Context&, const Blocking&, Uplo, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
