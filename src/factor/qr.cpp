// Right-looking Householder QR. A block reflector is kept as V, tau and the Gram matrix V' V.
#include "factor/factor.hpp"
#include "lapack/lapack.hpp"
#include "runtime/ops.hpp"
#include "schedule/lookahead.hpp"
#include "schedule/staging.hpp"

namespace tephra {
namespace {

template <Scalar T>
class QrSteps {
 public:
  // `keep_last` asks for the Gram matrix of a panel that has no columns to its right.
  QrSteps(Context& context, const Blocking& blocking, DeviceView<T> a, bool keep_last)
      : context_(context),
        blocking_(blocking),
        a_(a),
        diagonal_(std::min(a.rows(), a.cols())),
        keep_last_(keep_last),
        ops_(context.panel_queue()),
        work_(context.workspace([&](Arena& arena) { return lay_out(arena); })) {}

  bool factor_panel(const Panel& panel) {
    // Leaves write V from their own first row down, so the zeros above stay for later panels.
    const auto v = work_.v[panel.slot];
    if (!std::exchange(zeroed_[panel.slot], true) && v.cols() > blocking_.leaf) {
      ops_.fill(Part::upper, T{0}, T{0}, v.top(v.cols()));
    }
    factor_columns(panel, panel.cols, keep_last_ || panel.cols.end < a_.cols());
    return true;
  }

  void update(const Panel& panel, Range cols, Queue& queue) {
    reflect(panel, panel.cols, cols, Ops<T>(queue));
  }

  void finish(HostView<T> tau) {
    if (!on_cpu()) ops_.queue().copy(work_.tau, work_.host_tau);
    ops_.queue().sync();
    std::copy_n(work_.host_tau.data(), diagonal_, tau.data());
  }

 protected:
  DeviceView<T> matrix() const { return a_; }
  Index diagonal() const { return diagonal_; }
  DeviceView<T> tau(Range reflectors) const { return work_.tau.rows(reflectors); }

  DeviceView<T> gram(const Panel& panel, Range rows, Range cols) const {
    return work_.gram[panel.slot].block(rows.relative_to(panel.cols.begin),
                                        cols.relative_to(panel.cols.begin));
  }

 private:
  struct Workspace {
    DeviceView<T> tau;
    HostView<T> host_tau;
    std::array<DeviceView<T>, kPanelSlots> v;
    std::array<DeviceView<T>, kPanelSlots> gram;
    DeviceView<T> products;  // V' C, in the columns of C
    DeviceView<T> leaf_scratch;
    HostView<T> staging;
    HostView<T> lapack_work;
  };

  Workspace lay_out(Arena& arena) const {
    const Index nb = blocking_.widest_panel(diagonal_, a_.cols());
    const Index second = blocking_.panel_count(diagonal_, a_.cols()) > 1 ? nb : 0;
    const Index staged = on_cpu() ? std::min(blocking_.leaf, nb) : 0;
    return {
        .tau = arena.device<T>(diagonal_),
        .host_tau = arena.pinned<T>(diagonal_),
        .v = {arena.device<T>(a_.rows(), nb), arena.device<T>(a_.rows(), second)},
        .gram = {arena.device<T>(nb, nb), arena.device<T>(nb, second)},
        .products = arena.device<T>(nb, a_.cols()),
        .leaf_scratch = arena.device<T>(qr_scratch_rows(a_.rows()),
                                        on_cpu() ? 0 : qr_scratch_cols(precision_letter<T>)),
        .staging = staging_buffer<T>(arena, a_.rows(), staged),
        .lapack_work = arena.pinned<T>(Lapack<T>::geqrf_work(staged)),
    };
  }

  bool on_cpu() const { return blocking_.panel == PanelKind::cpu; }

  DeviceView<T> vectors(const Panel& panel, Index first_row, Range reflectors) const {
    return work_.v[panel.slot].block(Range{first_row, a_.rows()}.relative_to(panel.cols.begin),
                                     reflectors.relative_to(panel.cols.begin));
  }

  // With `keep`, the columns' reflectors are left ready to be applied as one block.
  void factor_columns(const Panel& panel, Range cols, bool keep) {
    const Index window = blocking_.tier_at(panel.cols.begin, a_.cols()).window;
    if (cols.size() <= window) return factor_window(panel, cols, keep);
    const auto [left, right] = cols.halves(window);
    factor_columns(panel, left, true);
    reflect(panel, left, right, ops_);
    factor_columns(panel, right, keep);
    if (!keep) return;
    ops_.gemm(Op::adjoint, Op::none, T{1}, vectors(panel, right.begin, right),
              vectors(panel, right.begin, left), T{0}, gram(panel, right, left));
  }

  void factor_window(const Panel& panel, Range window, bool keep) {
    for (Index j = window.begin; j < window.end; j += blocking_.leaf) {
      const Range leaf = window.piece(j, blocking_.leaf);
      factor_leaf(panel, leaf, keep || leaf.end < window.end);
      if (leaf.end < window.end) reflect(panel, leaf, {leaf.end, window.end}, ops_);
    }
    if (keep && window.size() > blocking_.leaf) form_gram(panel, window);
  }

  void factor_leaf(const Panel& panel, Range leaf, bool keep) {
    const auto block = a_.block({leaf.begin, a_.rows()}, leaf);
    const Range kept = keep ? leaf : Range{leaf.begin, leaf.begin};
    const auto v = vectors(panel, leaf.begin, kept);
    if (!on_cpu()) {
      return ops_.qr_leaf(block, tau(leaf), v, gram(panel, kept, kept), work_.leaf_scratch);
    }
    const auto found = work_.host_tau.rows(leaf);
    const auto copy = bring_to_host(context_, block, work_.staging);
    on_host({"geqrf", {copy, found}}, [&] { Lapack<T>::geqrf(copy, found, work_.lapack_work); });
    ops_.queue().copy(copy, block);
    ops_.queue().copy(found, tau(leaf));
    ops_.extract_reflectors(block, v);
    form_gram(panel, kept);
  }

  void form_gram(const Panel& panel, Range reflectors) {
    ops_.herk(Uplo::lower, Op::adjoint, 1, vectors(panel, reflectors.begin, reflectors), 0,
              gram(panel, reflectors, reflectors));
  }

  // C <- (I - V T V')' C.
  void reflect(const Panel& panel, Range reflectors, Range cols, Ops<T> ops) const {
    const auto v = vectors(panel, reflectors.begin, reflectors);
    const auto c = a_.block({reflectors.begin, a_.rows()}, cols);
    const auto w = work_.products.block({0, reflectors.size()}, cols);
    ops.gemm(Op::adjoint, Op::none, T{1}, v, c, T{0}, w);
    ops.apply_t_adjoint(gram(panel, reflectors, reflectors), tau(reflectors), w);
    ops.gemm(Op::none, Op::none, T{-1}, v, w, T{1}, c);
  }

  Context& context_;
  const Blocking& blocking_;
  DeviceView<T> a_;
  Index diagonal_;
  bool keep_last_;
  Ops<T> ops_;
  Workspace work_;
  std::array<bool, kPanelSlots> zeroed_{};
};

// Adds the pass that turns each finished panel from LAPACK's form into the one with dT.
template <Scalar T>
class QrStepsWithBlocks : public QrSteps<T> {
 public:
  QrStepsWithBlocks(Context& context, const Blocking& blocking, DeviceView<T> a, QrBlocks<T> blocks)
      : QrSteps<T>(context, blocking, a, true), blocks_(blocks) {}

  void retire(const Panel& panel, Queue& queue) {
    Ops<T> ops(queue);
    const Index k = this->diagonal();
    for (Index i = panel.cols.begin; i < panel.cols.end && i + blocks_.nb < k; i += blocks_.nb) {
      const Range block{i, i + blocks_.nb};
      const auto t_adjoint = stored_at(2 * k);
      ops.fill(Part::all, T{0}, T{1}, t_adjoint);
      ops.apply_t_adjoint(this->gram(panel, block, block), this->tau(block), t_adjoint);
      ops.transpose(Op::adjoint, t_adjoint, stored_at(i));

      const auto r = this->matrix().block(block, block);
      ops.fill(Part::all, T{0}, T{1}, stored_at(k + i));
      if (blocks_.invert_r) {
        ops.trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, r, stored_at(k + i));
      } else {
        ops.copy(Part::upper, r, stored_at(k + i));
      }
      ops.fill(Part::upper, T{0}, T{1}, r);
    }
  }

 private:
  DeviceView<T> stored_at(Index column) const {
    return {blocks_.data + column * blocks_.nb, blocks_.nb, blocks_.nb, blocks_.nb};
  }

  QrBlocks<T> blocks_;
};

}  // namespace

template <Scalar T>
void factor_qr(Context& context, const Blocking& blocking, DeviceView<T> a, HostView<T> tau,
               std::optional<QrBlocks<T>> blocks) {
  const Index diagonal = std::min(a.rows(), a.cols());
  const auto run = [&](auto steps) {
    factor_with_lookahead(context, blocking, diagonal, a.cols(), steps);
    steps.finish(tau);
  };
  if (blocks && blocks->nb < diagonal) {
    run(QrStepsWithBlocks<T>(context, blocking, a, *blocks));
  } else {
    run(QrSteps<T>(context, blocking, a, false));
  }
}

#define TEPHRA_INSTANTIATE(T)                                                    \
  template void factor_qr(Context&, const Blocking&, DeviceView<T>, HostView<T>, \
                          std::optional<QrBlocks<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
