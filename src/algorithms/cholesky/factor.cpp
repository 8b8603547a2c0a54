// Right-looking Cholesky. Written for L; U is the same with rows and columns exchanged.
#include "algorithms/cholesky/cholesky.hpp"
#include "kernels/cholesky.hpp"
#include "lapack/lapack.hpp"
#include "schedule/agree_on_status.hpp"
#include "schedule/info.hpp"
#include "schedule/schedule.hpp"
#include "transfer/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class CholeskySteps {
 public:
  CholeskySteps(Context& context, Arena& arena, const Plan& plan, int device)
      : context_(context),
        plan_(plan),
        device_(device),
        uplo_(uplo_of(plan.layout.form)),
        ops_(Blas<T>::on(context.panel_queue())),
        kernels_(CholeskyKernels<T>::on(context.panel_queue())),
        info_(arena.pinned<int>(1)) {
    const Index staged = plan.cpu_panels() ? std::min(leaf_width(), plan.widest_panel()) : 0;
    triangle_ = arena.device<T>(staged, staged);
    staging_ = staging_buffer<T>(arena, staged, staged);
  }

  void start() {
    on_host({"prepare", {info_}}, [&] { info_(0) = 0; });
  }

  bool factor(const Panel<T>& panel) {
    factor_diagonal(panel.whole, panel.cols);
    return cpu_info_ == 0;
  }

  void solve_local_rows(const Panel<T>& panel) {
    solve(panel.whole.block(panel.cols, panel.cols),
          panel.own.block(plan_.rows_from(panel.cols.end), panel.cols));
  }

  // Updates need nothing but the panel.
  void reload_panel(const Panel<T>& /*panel*/) {}
  Extras extras(const Panel<T>& /*panel*/) { return {}; }
  void receive_panel(const Panel<T>& /*panel*/) {}

  // A22 <- A22 - L21 L21', in the device's rows.
  void update(const Panel<T>& panel, const LocalPart<T>& a, Range cols, Queue& queue) {
    const Range rows = plan_.rows_from(cols.begin);
    Blas<T>::on(queue).herk_stairs(uplo_, stairs_from(plan_.layout.cyclic, device_, cols.begin),
                                   panel.own.block(rows, panel.cols),
                                   panel.whole.block(cols, panel.cols), a.block(rows, cols));
  }

  Index finish() {
    if (plan_.cpu_panels()) return cpu_info_;
    ops_.queue().sync();
    return info_(0);
  }

 private:
  bool lower() const { return uplo_ == Uplo::lower; }
  Index leaf_width() const { return plan_.blocking.leaf; }

  void factor_diagonal(const LocalPart<T>& a, Range range) {
    if (range.size() <= leaf_width()) return factor_leaf(a.block(range, range), range.begin);
    const auto [first, second] = range.halves(leaf_width());
    factor_diagonal(a, first);
    if (cpu_info_ != 0) return;
    solve(a.block(first, first), a.block(second, first));
    ops_.herk(uplo_, lower() ? Op::none : Op::adjoint, -1, a.block(second, first), 1,
              a.block(second, second));
    factor_diagonal(a, second);
  }

  void factor_leaf(DeviceView<T> leaf, Index origin) {
    if (!plan_.cpu_panels()) return kernels_.cholesky_leaf(uplo_, leaf, origin, info_);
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
  void solve(DeviceView<const T> l11, DeviceView<T> a21) {
    ops_.trsm(lower() ? Side::right : Side::left, uplo_, Op::adjoint, Diag::non_unit, l11, a21);
  }

  Context& context_;
  const Plan& plan_;
  int device_;
  Uplo uplo_;
  Blas<T>& ops_;
  CholeskyKernels<T>& kernels_;
  HostView<int> info_;
  DeviceView<T> triangle_;
  HostView<T> staging_;
  Index cpu_info_ = 0;
};

// Only the host can stop at a failure, so the devices have gone on, and may have left anything in
// the later rows of L. Those become zeros.
template <Scalar T>
void clear_rows_after_failure(DeviceGroup& group, const Operand<T>& a, Index info) {
  const auto clear = [&](const auto& local, auto&& ops) {
    local.layout.for_each_part(local.device, {info, a.layout.rows}, {0, a.layout.cols},
                               [&](Range rows, Range cols, Part part) {
                                 ops.fill(part, T{0}, T{0}, local.block(rows, cols));
                               });
  };
  if (a.on_host()) {
    return on_host({"fill", {a.host}}, [&] { clear(undivided(a.host, a.layout), Lapack<T>()); });
  }
  for (int device = 0; device < std::min(group.size(), a.layout.cyclic.devices); ++device) {
    clear(LocalPart<T>{a.parts.at(device), a.layout, group.place(device)},
          Blas<T>::on(group[device].panel_queue()));
  }
}

template <Scalar T>
class Cholesky final : public Factorization<T> {
 public:
  Cholesky(DeviceGroup& group, const Plan& plan) : schedule_(group, plan) {}

  void lay_out(Arenas& arenas) override { schedule_.lay_out(arenas); }

  Factored<T> run(const Operand<T>& a) override {
    DeviceGroup& group = schedule_.group();
    schedule_.run(a);
    Index info = 0;
    for (int device = 0; device < schedule_.members(); ++device) {
      info = first_failure(info, schedule_.steps(device).finish());
    }
    if (Network* const network = group.transport().network) {
      const Index none = a.layout.rows + 1;
      info = agree_on_status(*network, info == 0 ? none : info) % none;
    }
    if (info != 0) clear_rows_after_failure(group, a, info);
    return {info, schedule_.resident()};
  }

 private:
  Schedule<T, CholeskySteps<T>> schedule_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Factorization<T>> make_cholesky(DeviceGroup& group, const Plan& plan) {
  return std::make_unique<Cholesky<T>>(group, plan);
}

#define TEPHRA_INSTANTIATE(T) \
  template std::unique_ptr<Factorization<T>> make_cholesky<T>(DeviceGroup&, const Plan&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
