// Right-looking Householder QR. A block reflector is kept as V, tau and the Gram matrix V' V.
// Columns near overflow are scaled down before their first update, and R is scaled back at the end.
#include "algorithms/qr/qr.hpp"
#include "core/qr_limits.hpp"
#include "kernels/householder.hpp"
#include "lapack/lapack.hpp"
#include "lapack/shrunk_columns.hpp"
#include "schedule/schedule.hpp"
#include "transfer/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class QrSteps {
 public:
  using Kernels = HouseholderKernels<T>;

  // `keep_last` asks for the Gram matrix of a panel that has no columns to its right.
  QrSteps(Context& context, Arena& arena, const Plan& plan, int device, bool keep_last = false)
      : context_(context),
        plan_(plan),
        device_(device),
        keep_last_(keep_last),
        ops_(Blas<T>::on(context.panel_queue())),
        kernels_(Kernels::on(context.panel_queue())),
        work_(lay_out(arena)) {}

  bool factor(const Panel<T>& panel) {
    // Leaves write V from their own first row down, so the zeros above stay for later panels.
    const auto v = work_.v[panel.slot];
    if (!std::exchange(zeroed_[panel.slot], true) && v.cols() > plan_.blocking.leaf) {
      ops_.fill(Part::upper, T{0}, T{0}, v.top(v.cols()));
    }
    factor_columns(panel, panel.cols, is_kept(panel));
    return true;
  }

  void reload_panel(const Panel<T>& panel) {
    receive_panel(panel);
    form_gram(panel, panel.cols);
  }

  Extras extras(const Panel<T>& panel) {
    return {tau(panel.cols), is_kept(panel) ? gram(panel, panel.cols, panel.cols) : Access()};
  }

  void receive_panel(const Panel<T>& panel) {
    if (!is_kept(panel)) return;
    kernels_.extract_reflectors(panel.whole.block(plan_.rows_from(panel.cols.begin), panel.cols),
                                vectors(panel, panel.cols.begin, panel.cols));
  }

  void update(const Panel<T>& panel, const LocalPart<T>& a, Range cols, Queue& queue) {
    const auto c = a.block(plan_.rows_from(panel.cols.begin), cols);
    if (panel.cols.begin == 0)
      Kernels::on(queue).shrink_columns(c, work_.results.rows(slots_of(cols)));
    reflect(panel, panel.cols, c, work_.products.cols(a.stored_cols(cols)), Kernels::on(queue));
  }

  // Fetches tau, and adds the columns that this device has scaled down.
  void finish(std::vector<ShrunkColumn<T>>& shrunk) {
    const Range later = slots_of({plan_.panel_at(0).end, plan_.layout.cols});
    const Index fetched = later.end + first_panel_rest_.size();
    ops_.queue().copy(work_.results.top(fetched), work_.host_results.top(fetched));
    ops_.queue().sync();
    const Cyclic& cyclic = plan_.layout.cyclic;
    const Index skipped = cyclic.count(device_, plan_.panel_at(0).end);
    for (Index slot = later.begin; slot < fetched; ++slot) {
      const Real<T> factor = std::real(work_.host_results(slot));
      if (factor == 1) continue;
      shrunk.push_back({slot < later.end ? cyclic.global(device_, skipped + slot - later.begin)
                                         : first_panel_rest_.begin + slot - later.end,
                        factor});
    }
  }

  HostView<const T> host_tau() const { return work_.host_results.top(diagonal()); }

 protected:
  Index diagonal() const { return plan_.layout.diagonal(); }
  DeviceView<T> tau(Range reflectors) const { return work_.results.rows(reflectors); }

  DeviceView<T> gram(const Panel<T>& panel, Range rows, Range cols) const {
    return work_.gram[panel.slot].block(rows.relative_to(panel.cols.begin),
                                        cols.relative_to(panel.cols.begin));
  }

 private:
  struct Workspace {
    // Tau, then the factors of shrink_columns: for the device's columns after the first panel, and
    // for first_panel_rest_. One copy fetches them all.
    DeviceView<T> results;
    HostView<T> host_results;
    std::array<DeviceView<T>, kPanelSlots> v;
    std::array<DeviceView<T>, kPanelSlots> gram;
    DeviceView<T> products;  // V' C, in the columns of C
    DeviceView<T> replica_products;
    DeviceView<T> leaf_scratch;
    HostView<T> staging;
    HostView<T> lapack_work;
  };

  Workspace lay_out(Arena& arena) const {
    const Index rows = plan_.layout.rows;
    const Index nb = plan_.widest_panel();
    const bool one_step = nb == diagonal() && plan_.slab_at(0).end == plan_.layout.cols;
    const Index second = one_step ? 0 : nb;
    const Index staged = plan_.cpu_panels() ? std::min(plan_.blocking.leaf, nb) : 0;
    const Index results = first_panel_slot() + plan_.panel_at(0).end;
    return {
        .results = arena.device<T>(results),
        .host_results = arena.pinned<T>(results),
        .v = {arena.device<T>(rows, nb), arena.device<T>(rows, second)},
        .gram = {arena.device<T>(nb, nb), arena.device<T>(nb, second)},
        .products = arena.device<T>(nb, plan_.capacity_of(device_)),
        .replica_products = arena.device<T>(nb, plan_.devices() > 1 ? nb : 0),
        .leaf_scratch = arena.device<T>(
            qr_scratch_rows(rows), plan_.cpu_panels() ? 0 : qr_scratch_cols(precision_letter<T>)),
        .staging = staging_buffer<T>(arena, rows, staged),
        .lapack_work = arena.pinned<T>(Lapack<T>::geqrf_work(staged)),
    };
  }

  // Where `results` has the factors of the device's part of these columns after the first panel.
  Range slots_of(Range cols) const {
    const Cyclic& cyclic = plan_.layout.cyclic;
    const Index skipped = cyclic.count(device_, plan_.panel_at(0).end);
    return cyclic.local(device_, cols).relative_to(skipped - diagonal());
  }

  Index first_panel_slot() const { return slots_of({0, plan_.layout.cols}).end; }

  bool is_kept(const Panel<T>& panel) const {
    return keep_last_ || panel.cols.end < plan_.layout.cols;
  }

  DeviceView<T> vectors(const Panel<T>& panel, Index first_row, Range reflectors) const {
    return work_.v[panel.slot].block(plan_.rows_from(first_row).relative_to(panel.cols.begin),
                                     reflectors.relative_to(panel.cols.begin));
  }

  // With `keep`, the columns' reflectors are left ready to be applied as one block.
  void factor_columns(const Panel<T>& panel, Range cols, bool keep) {
    const Index window = plan_.window_at(panel.cols);
    if (cols.size() <= window) return factor_window(panel, cols, keep);
    const auto [left, right] = cols.halves(window);
    factor_columns(panel, left, true);
    reflect_within(panel, left, right);
    factor_columns(panel, right, keep);
    if (!keep) return;
    ops_.gemm(Op::adjoint, Op::none, T{1}, vectors(panel, right.begin, right),
              vectors(panel, right.begin, left), T{0}, gram(panel, right, left));
  }

  void factor_window(const Panel<T>& panel, Range window, bool keep) {
    for (Index j = window.begin; j < window.end; j += plan_.blocking.leaf) {
      const Range leaf = window.piece(j, plan_.blocking.leaf);
      const bool keep_leaf = keep || leaf.end < window.end;
      j == 0 ? factor_first_leaf(panel, leaf, keep_leaf) : factor_leaf(panel, leaf, keep_leaf);
      if (leaf.end < window.end) reflect_within(panel, leaf, {leaf.end, window.end});
    }
    if (keep && window.size() > plan_.blocking.leaf) form_gram(panel, window);
  }

  // A leaf guards its own columns against overflow. The rest of the first panel is shrunk
  // meanwhile, if it is tall enough to repay the marks that a second queue takes.
  void factor_first_leaf(const Panel<T>& panel, Range leaf, bool keep) {
    constexpr Index kTall = 2048;
    first_panel_rest_ = {leaf.end, panel.cols.end};
    const bool overlaps = plan_.layout.rows >= kTall && !first_panel_rest_.empty();
    Queue& queue = overlaps ? context_.update_queue() : ops_.queue();
    if (overlaps) queue.follow(ops_.queue());
    factor_leaf(panel, leaf, keep);
    Kernels::on(queue).shrink_columns(
        panel.whole.block(plan_.rows_from(0), first_panel_rest_),
        work_.results.block(first_panel_slot(), 0, first_panel_rest_.size(), 1));
    if (overlaps) ops_.queue().follow(queue);
  }

  void factor_leaf(const Panel<T>& panel, Range leaf, bool keep) {
    const auto block = panel.whole.block(plan_.rows_from(leaf.begin), leaf);
    const Range kept = keep ? leaf : Range{leaf.begin, leaf.begin};
    const auto v = vectors(panel, leaf.begin, kept);
    if (!plan_.cpu_panels()) {
      return kernels_.qr_leaf(block, tau(leaf), v, gram(panel, kept, kept), work_.leaf_scratch);
    }
    const auto found = work_.host_results.rows(leaf);
    const auto copy = bring_to_host(context_, block, work_.staging);
    on_host({"geqrf", {copy, found}}, [&] { Lapack<T>::geqrf(copy, found, work_.lapack_work); });
    ops_.queue().copy(copy, block);
    ops_.queue().copy(found, tau(leaf));
    kernels_.extract_reflectors(block, v);
    form_gram(panel, kept);
  }

  void form_gram(const Panel<T>& panel, Range reflectors) {
    ops_.herk(Uplo::lower, Op::adjoint, 1, vectors(panel, reflectors.begin, reflectors), 0,
              gram(panel, reflectors, reflectors));
  }

  void reflect_within(const Panel<T>& panel, Range reflectors, Range cols) {
    const auto products = plan_.devices() > 1 ? work_.replica_products : work_.products;
    reflect(panel, reflectors, panel.whole.block(plan_.rows_from(reflectors.begin), cols),
            products.cols(panel.whole.stored_cols(cols)), kernels_);
  }

  // C <- (I - V T V')' C.
  void reflect(const Panel<T>& panel, Range reflectors, DeviceView<T> c, DeviceView<T> products,
               Kernels& kernels) const {
    kernels.reflect(Side::left, Op::adjoint, vectors(panel, reflectors.begin, reflectors),
                    gram(panel, reflectors, reflectors), tau(reflectors), c,
                    products.top(reflectors.size()));
  }

  Context& context_;
  const Plan& plan_;
  int device_;
  bool keep_last_;
  Blas<T>& ops_;
  Kernels& kernels_;
  Workspace work_;
  std::array<bool, kPanelSlots> zeroed_{};
  Range first_panel_rest_;  // empty unless this device factored the first panel
};

// Adds the pass that turns each finished panel from LAPACK's form into the one with dT.
template <Scalar T>
class QrStepsWithBlocks : public QrSteps<T> {
 public:
  QrStepsWithBlocks(Context& context, Arena& arena, const Plan& plan, int device,
                    QrBlocks<T> blocks)
      : QrSteps<T>(context, arena, plan, device, true), blocks_(blocks) {}

  void after_last_update(const Panel<T>& panel, Queue& queue) {
    Blas<T>& ops = Blas<T>::on(queue);
    const Index k = this->diagonal();
    for (Index i = panel.cols.begin; i < panel.cols.end && i + blocks_.nb < k; i += blocks_.nb) {
      const Range block{i, i + blocks_.nb};
      const auto saved = blocks_.r(k, i);
      const auto t_adjoint = saved;  // until R's block takes its place
      ops.fill(Part::all, T{0}, T{1}, t_adjoint);
      HouseholderKernels<T>::on(queue).apply_t(
          Side::left, Op::adjoint, this->gram(panel, block, block), this->tau(block), t_adjoint);
      ops.transpose(Op::adjoint, t_adjoint, blocks_.t(i));

      const auto r = panel.whole.block(block, block);
      if (blocks_.invert_r) {
        ops.fill(Part::all, T{0}, T{1}, blocks_.inverse(k, i));
        ops.trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, r, blocks_.inverse(k, i));
      } else {
        ops.fill(Part::lower, T{0}, T{0}, saved);
      }
      ops.copy(Part::upper, r, saved);
      ops.fill(Part::upper, T{0}, T{1}, r);
    }
  }

 private:
  QrBlocks<T> blocks_;
};

// Scales a column of R back, wherever the devices have it: in their parts, or in dT.
template <Scalar T>
void restore_r_on_devices(DeviceGroup& group, const Layout& layout,
                          const PerDevice<DeviceView<T>>& parts, std::optional<QrBlocks<T>> blocks,
                          ShrunkColumn<T> column) {
  const auto [j, factor] = column;
  const Index k = layout.diagonal();
  Range rows{0, std::min(j + 1, layout.rows)};
  if (const Index i = blocks ? j - j % blocks->nb : 0; blocks && i + blocks->nb < k) {
    Blas<T>& blas = Blas<T>::on(group[0].panel_queue());
    const Index nb = blocks->nb;
    blas.scal_by_real(1 / factor, {blocks->r(k, i).cols_from(j - i).data(), j - i + 1, 1});
    if (blocks->invert_r) {
      blas.scal_by_real(factor, {blocks->inverse(k, i).rows_from(j - i).data(), nb, nb});
    }
    rows.end = i;
  }
  for (int device = 0; device < group.size(); ++device) {
    const auto r =
        LocalPart<T>{parts.at(device), layout, group.place(device)}.block(rows, {j, j + 1});
    if (r.empty()) continue;
    Blas<T>::on(group[device].panel_queue()).scal_by_real(1 / factor, {r.data(), r.rows(), 1});
  }
}

template <Scalar T, class Steps>
class Qr final : public Factorization<T> {
 public:
  Qr(DeviceGroup& group, const Plan& plan, HostView<T> tau, std::optional<QrBlocks<T>> blocks)
      : schedule_(group, plan), tau_(tau), blocks_(blocks) {}

  void lay_out(Arenas& arenas) override {
    if constexpr (std::same_as<Steps, QrSteps<T>>) {
      schedule_.lay_out(arenas);
    } else {
      schedule_.lay_out(arenas, blocks_.value_or(QrBlocks<T>{}));
    }
  }

  Factored<T> run(const Operand<T>& a) override {
    DeviceGroup& group = schedule_.group();
    schedule_.run(a);
    std::vector<ShrunkColumn<T>> shrunk;
    for (int device = 0; device < group.size(); ++device) schedule_.steps(device).finish(shrunk);
    const HostView<const T> tau = schedule_.steps(0).host_tau();
    std::copy_n(tau.data(), tau.rows(), tau_.data());
    if (a.on_host() && !shrunk.empty()) {
      on_host({"restore", {a.host}}, [&] { restore_r_on_host(shrunk, a.host); });
    }
    if (!a.on_host() || !schedule_.resident().empty()) {
      const auto parts = a.on_host() ? PerDevice<DeviceView<T>>{schedule_.resident()} : a.parts;
      for (const auto column : shrunk)
        restore_r_on_devices(group, a.layout, parts, blocks_, column);
    }
    return {0, schedule_.resident()};
  }

 private:
  Schedule<T, Steps> schedule_;
  HostView<T> tau_;
  std::optional<QrBlocks<T>> blocks_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Factorization<T>> make_qr(DeviceGroup& group, const Plan& plan, HostView<T> tau,
                                          std::optional<QrBlocks<T>> blocks) {
  if (blocks && blocks->nb < plan.layout.diagonal()) {
    return std::make_unique<Qr<T, QrStepsWithBlocks<T>>>(group, plan, tau, blocks);
  }
  return std::make_unique<Qr<T, QrSteps<T>>>(group, plan, tau, blocks);
}

template <Scalar T>
void geqrf(const Job<T>& a, HostView<T> tau, std::optional<QrBlocks<T>> blocks, HostView<T> work) {
  if (a.stays_on_cpu()) return Lapack<T>::geqrf(a.operand().host, tau, work);
  a.run([&](DeviceGroup& group) {
    make_qr(group, a.plan(), tau, blocks)->run_alone(group, a.operand());
  });
}

#define TEPHRA_INSTANTIATE(T)                                                                \
  template std::unique_ptr<Factorization<T>> make_qr(DeviceGroup&, const Plan&, HostView<T>, \
                                                     std::optional<QrBlocks<T>>);            \
  template void geqrf(const Job<T>&, HostView<T>, std::optional<QrBlocks<T>>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
