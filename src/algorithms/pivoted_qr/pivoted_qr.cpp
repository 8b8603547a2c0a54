// Greedy pivots in blocks. A norm can only fall, so a pass may factor the largest columns by
// themselves for as long as its pivots beat the old norms of all others. Only then is the rest of
// the matrix read, to finish those rows of R. Its update waits until several passes have gathered
// enough reflectors. Columns near overflow are scaled down, and their R back up.
#include "algorithms/pivoted_qr/pivoted_qr.hpp"

#include "algorithms/qr/qr.hpp"
#include "core/headroom.hpp"
#include "kernels/extra_blas.hpp"
#include "kernels/householder.hpp"
#include "kernels/pivoted_qr.hpp"
#include "lapack/orthogonal.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

constexpr Index kDepth = 256;     // of an update
constexpr Index kMostSteps = 64;  // of a pass that has outsiders

template <Scalar T>
class PivotedQr {
 public:
  PivotedQr() = default;
  PivotedQr(Arena& arena, Queue& queue, const Overrides& overrides, Index rows, Index cols)
      : queue_(&queue),
        ops_(&Blas<T>::on(queue)),
        kernels_(&PivotedQrKernels<T>::on(queue)),
        householder_(&HouseholderKernels<T>::on(queue)),
        most_candidates_(std::min({cols, overrides.block_size.value_or(cols),
                                   std::max(kOnChip / rows, ceil_div(cols, 2))})),
        pivots_(arena.device<int>(std::min(rows, cols))),
        taken_(arena.device<int>(1)),
        chosen_(arena.device<int>(cols)),
        factors_(arena.device<T>(cols)),
        norms_(arena.device<Real<T>>(cols, pivoting::kFacts)),
        seen_(arena.pinned<int>(1)),
        swaps_(arena.pinned<int>(pivots_.rows())),
        first_factors_(arena.pinned<T>(cols)),
        first_norms_(arena.pinned<Real<T>>(cols)) {
    // For a large matrix, the room is at most half of it, the messages an eighth, and V and W a
    // quarter each.
    const Index first = candidates(rows);
    const Index step = pivoting::message_entries<T>(rows, cols);
    room_ =
        arena.device<T>(padded(rows) * std::clamp(kOnChip / padded(rows), first, most_candidates_));
    messages_ = arena.device<T>(
        step * std::min(pivots_.rows(), std::max(kOnChip / step, ceil_div(first, 4))));
    const Index depth = std::min(pivoted_qr_depth(overrides), ceil_div(pivots_.rows(), 4));
    v_ = arena.device<T>(rows, depth);
    w_ = arena.device<T>(depth, cols);
    gathered_ = arena.device<T>(depth, candidates(1));
    gram_ = arena.device<T>(std::min(depth, kMostSteps), depth);
  }

  Index run(DeviceView<T> a, std::span<int> jpvt, DeviceView<T> tau) {
    a_ = a;
    tau_ = tau;
    const std::vector<int> fixed = order_fixed_columns(jpvt);
    fixed_ = std::ssize(fixed);
    if (!fixed.empty()) ExtraBlas<T>::on(*queue_).swap_columns(0, fixed, a);
    householder_->shrink_columns(a, factors_);
    kernels_->measure_columns(a, factors_, norms_);
    queue_->copy(norms_.cols({0, 1}), first_norms_);
    queue_->copy(factors_, first_factors_);
    while (done_ < tau.rows()) take_pass();

    queue_->copy(pivots_, swaps_);
    queue_->sync();
    const Index info = first_not_finite(jpvt);
    for (Index j = 0; j < done_; ++j) {
      std::swap(jpvt[j], jpvt[swaps_(j)]);
      std::swap(first_factors_(j), first_factors_(swaps_(j)));
    }
    for (Index j = 0; j < a.cols(); ++j) {
      if (first_factors_(j) == T{1}) continue;
      ops_->scal_by_real(1 / std::real(first_factors_(j)),
                         {a.cols_from(j).data(), std::min(j + 1, a.rows()), 1});
    }
    return info;
  }

 private:
  // About what the shared memory of a whole card holds.
  static constexpr Index kOnChip = (32 << 20) / sizeof(T);

  static Index padded(Index rows) { return round_up(rows, 16 / sizeof(T)); }

  Index candidates(Index rows) const {
    return std::min(most_candidates_, kernels_->most_candidates(rows));
  }

  DeviceView<T> rest() const { return a_.rows_from(done_).cols_from(done_); }
  DeviceView<T> pending_v() const { return v_.rows_from(done_).cols({0, pending_}); }
  DeviceView<T> pending_w() const { return w_.top(pending_).cols_from(done_); }

  void take_pass() {
    const Index rows = rest().rows();
    const Index count = std::min({rest().cols(), candidates(rows), room_.rows() / padded(rows)});
    const bool has_outsiders = count < rest().cols();
    if (!has_outsiders || 4 * pending_ > 3 * v_.cols()) update_rest();
    const Index most =
        has_outsiders ? std::min<Index>({kMostSteps, v_.cols() - pending_, count}) : count;
    const Range allowed = Range{0, tau_.rows()}.piece(done_, most);
    const IntsOut chosen = chosen_.top(has_outsiders ? count + 1 : 0);
    const DeviceView<T> room(room_.data(), rows, count, padded(rows));
    kernels_->choose_candidates(norms_.rows_from(done_), fixed_ - done_, chosen);
    if (pending_ > 0) {
      const DeviceView<T> w = gathered_.block(0, 0, pending_, count);
      ops_->gather(Side::right, chosen.top(count), pending_w(), w);
      ops_->gemm(Op::none, Op::none, T{1}, pending_v(), w, T{0}, room);
    }
    if (!kernels_->factor_candidates({a_, allowed, fixed_, norms_, chosen, room, pending_ > 0, tau_,
                                      pivots_, taken_, messages_})) {
      most_candidates_ = count / 2;
      return;
    }
    queue_->copy(taken_, seen_);
    queue_->sync();

    // No norm that has just been measured is spoiled.
    const Range steps{done_,
                      done_ + std::clamp<Index>(seen_(0), is_measured_ ? 1 : 0, allowed.size())};
    kernels_->swap_pivots(done_, pivots_.rows(steps), a_, w_.top(pending_), norms_);
    done_ = steps.end;
    is_measured_ = steps.empty() || !has_outsiders;
    if (!is_measured_) return finish_rows(steps);
    update_rest();
    kernels_->measure_columns(rest(), {}, norms_.rows_from(done_));
  }

  // Adds the reflectors of a pass to the pending ones, and applies all of them to its rows.
  void finish_rows(Range steps) {
    const Range earlier{0, pending_};
    const Range latest{pending_, pending_ + steps.size()};
    const DeviceView<T> v = v_.rows_from(steps.begin).cols({0, latest.end});
    const DeviceView<T> w = w_.top(latest.end).cols_from(steps.end);
    const DeviceView<T> gram = gram_.block(0, 0, steps.size(), latest.end);
    const DeviceView<T> right = a_.rows_from(steps.begin).cols_from(steps.end);
    householder_->extract_reflectors(a_.rows_from(steps.begin).cols(steps), v.cols(latest));
    ops_->gemm(Op::adjoint, Op::none, T{1}, v.cols(latest), right, T{0}, w.rows(latest));
    ops_->gemm(Op::adjoint, Op::none, T{1}, v.cols(latest), v, T{0}, gram);
    ops_->gemm(Op::none, Op::none, T{-1}, gram.cols(earlier), w.rows(earlier), T{1},
               w.rows(latest));
    householder_->apply_t(Side::left, Op::adjoint, gram.cols(latest), tau_.rows(steps),
                          w.rows(latest));
    ops_->gemm(Op::none, Op::none, T{-1}, v.top(steps.size()), w, T{1}, right.top(steps.size()));
    kernels_->downdate_norms(right.top(steps.size()), norms_.rows_from(steps.end));
    pending_ = latest.end;
  }

  void update_rest() {
    ops_->gemm(Op::none, Op::none, T{-1}, pending_v(), pending_w(), T{1}, rest());
    pending_ = 0;
  }

  Index first_not_finite(std::span<const int> order) const {
    int first = 0;
    for (Index j = 0; j < first_norms_.rows(); ++j) {
      if (!std::isfinite(first_norms_(j)) && (first == 0 || order[j] < first)) first = order[j];
    }
    return first;
  }

  Queue* queue_ = nullptr;
  Blas<T>* ops_ = nullptr;
  PivotedQrKernels<T>* kernels_ = nullptr;
  HouseholderKernels<T>* householder_ = nullptr;
  Index most_candidates_ = 0;
  Index fixed_ = 0;
  Index done_ = 0;
  Index pending_ = 0;  // reflectors in V and W; the rest of A has yet to lose their product
  bool is_measured_ = true;
  IntsOut pivots_, taken_, chosen_;
  DeviceView<T> a_, tau_, factors_, room_, messages_, v_, w_, gathered_, gram_;
  DeviceView<Real<T>> norms_;
  HostView<int> seen_, swaps_;
  HostView<T> first_factors_;
  HostView<Real<T>> first_norms_;
};

// LAPACK has no guard for entries that are near overflow or not finite.
template <Scalar T>
bool is_safe_for_lapack(HostView<const T> a) {
  const auto limit = reflection_limit<Real<T>>(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (!(std::abs(std::real(a(i, j))) + std::abs(std::imag(a(i, j))) <= limit)) return false;
    }
  }
  return true;
}

}  // namespace

Index pivoted_qr_depth(const Overrides& overrides) {
  return std::min<Index>(overrides.block_size.value_or(kDepth), kDepth);
}

std::vector<int> order_fixed_columns(std::span<int> jpvt) {
  std::vector<int> fixed;
  for (int j = 0; j < std::ssize(jpvt); ++j) {
    if (std::exchange(jpvt[j], j + 1) == 0) continue;
    std::swap(jpvt[fixed.size()], jpvt[j]);
    fixed.push_back(j);
  }
  return fixed;
}

template <Scalar T>
Index geqp3(const Resources& resources, DeviceView<T> a, std::span<int> jpvt, DeviceView<T> tau) {
  return resources.run([&](DeviceGroup& group) {
    PivotedQr<T> qr;
    group.claim_workspace([&](Arenas& arenas) {
      qr = {arenas[0], group[0].panel_queue(), resources.overrides, a.rows(), a.cols()};
    });
    return qr.run(a, jpvt, tau);
  });
}

template <Scalar T>
Index geqp3(const Resources& resources, HostView<T> a, std::span<int> jpvt, HostView<T> tau) {
  if (qr_stays_on_cpu(a.rows(), a.cols(), resources.overrides)) {
    resources.await_callers_work();
    if (is_safe_for_lapack<T>(a)) {
      OrthogonalLapack<T>::geqp3(a, jpvt, tau);
      return 0;
    }
  }
  Index info = 0;
  with_device_copies<PivotedQr<T>>(
      resources, 1, std::array{a, tau},
      [&](PivotedQr<T>& qr, DeviceGroup& group, Arenas& arenas) {
        qr = {arenas[0], group[0].panel_queue(), resources.overrides, a.rows(), a.cols()};
      },
      [&](PivotedQr<T>& qr, StagedMatrix<T>& copy, StagedMatrix<T>& scales) {
        copy.upload(Part::all);
        info = qr.run(copy.on_device(), jpvt, scales.on_device());
        copy.download(Part::all);
        scales.download(Part::all);
      });
  return info;
}

#define TEPHRA_INSTANTIATE(T)                                                           \
  template Index geqp3(const Resources&, DeviceView<T>, std::span<int>, DeviceView<T>); \
  template Index geqp3(const Resources&, HostView<T>, std::span<int>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
