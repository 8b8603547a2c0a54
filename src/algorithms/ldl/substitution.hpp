// Solves with the factors, which it only reads. In LAPACK's format the swaps are interleaved with
// the columns of L, so it unpacks one panel at a time into the L of P A P' = L D L'.
#pragma once

#include <numeric>
#include <vector>

#include "algorithms/ldl/ldl.hpp"
#include "kernels/blas.hpp"
#include "kernels/ldl.hpp"

namespace tephra {

template <Scalar T>
class LdlSubstitution {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  LdlSubstitution() = default;

  // For this many right-hand sides at once.
  LdlSubstitution(Queue& queue, Arena& arena, const Overrides& overrides,
                  const LdlSystem<T>& system, Index at_once)
      : system_(&system), ops_(&Blas<T>::on(queue)), kernels_(&LdlKernels<T>::on(queue)) {
    if (at_once == 0) return;
    const Index n = system.order();
    x_ = arena.device<T>(n, at_once);
    norm_work_ = arena.device<Real<T>>(kNormWork);
    if (!system.pivoting()) return;
    width_ = std::min({overrides.block_size.value_or(n), kMaxUnpackedColumns, n});
    panels_ = ceil_div(n, width_);
    l_ = arena.device<T>(n, width_);
    steps_ = arena.device<LdlStep>(n);
    sources_ = arena.device<int>(n, panels_ + 2);
    host_steps_ = arena.pinned<LdlStep>(n);
    host_sources_ = arena.pinned<int>(n, panels_ + 2);
  }

  // Comes first, once the pivots are known.
  void take_factors(In a) {
    a_ = a;
    if (steps_.empty()) return;
    on_host({"compose_swaps", {host_steps_, host_sources_}}, [&] { compose_swaps(); });
    ops_->queue().copy(HostView<const LdlStep>(host_steps_), steps_);
    ops_->queue().copy(HostView<const int>(host_sources_), sources_);
  }

  void solve(Out b) {
    const Range all{0, b.cols()};
    for (Index first = 0; first < all.end; first += x_.cols()) {
      const Out part = b.cols(all.piece(first, x_.cols()));
      const Out x = permuted(part);
      substitute(x);
      if (!is_finite(x)) solve_with_headroom(part, x);
      permute(panels_ + 1, x, part);
    }
  }

  // inv(A) = M' inv(D) M with M = inv(L) P. Unlike the solution for the identity, that is Hermitian
  // up to rounding, so one triangle can stand for it. `inverse` may be the factors.
  void invert(Out scratch, Out inverse) {
    ops_->fill(Part::all, T{0}, T{1}, scratch);
    const Out m = permuted(scratch);
    forward(m);
    ops_->copy(Part::all, m, scratch);
    kernels_->divide(system_->form(), a_, steps_, scratch);
    ops_->gemm(Op::adjoint, Op::none, T{1}, m, scratch, T{0}, inverse);
  }

 private:
  Index order() const { return system_->order(); }
  Range panel(Index index) const { return Range{0, order()}.piece(index * width_, width_); }
  IntsIn source_list(Index index) const { return sources_.cols({index, index + 1}); }

  // A list for each panel, of the rows that the swaps of later panels bring to each row. Then one
  // for P, which also turns B's rows into those of the lower view, and one for P'.
  void compose_swaps() const {
    const int n = narrow(order());
    std::ranges::copy(system_->steps, host_steps_.data());
    int* const sources = &host_sources_(0, panels_);
    int* const targets = &host_sources_(0, panels_ + 1);
    std::iota(sources, sources + n, 0);
    std::iota(targets, targets + n, 0);
    for (int k = n - 1; k >= 0; --k) {
      if (k + 1 == panel(k / width_).end) std::copy_n(sources, n, &host_sources_(0, k / width_));
      const LdlStep step = host_steps_(k);
      std::swap(sources[targets[step.last_row(k)]], sources[targets[step.row]]);
      std::swap(targets[step.last_row(k)], targets[step.row]);
    }
    for (int i = 0; i < n; ++i) {
      sources[i] = narrow(stored_row(system_->form(), n, sources[i]));
      targets[sources[i]] = i;
    }
  }

  void permute(Index list, In from, Out to) const {
    if (!system_->pivoting()) return ops_->copy(Part::all, from, to);
    ops_->gather(Side::left, source_list(list), from, to);
  }

  Out permuted(In b) const {
    const Out x = x_.cols({0, b.cols()});
    permute(panels_, b, x);
    return x;
  }

  bool is_finite(In x) const { return std::isfinite(ops_->norm(Norm::max, x, norm_work_)); }

  // A partial sum can overflow although the solution does not. So the columns of X that did are
  // solved again, scaled down. Scaling them all beforehand would lose tiny entries.
  void solve_with_headroom(In b, Out x) {
    constexpr Real<T> kHeadroom = 1 << 24;
    std::vector<VectorView<T>> overflowed;
    for (Index j = 0; j < x.cols(); ++j) {
      if (!is_finite(x.cols({j, j + 1}))) overflowed.push_back({x.cols_from(j).data(), x.rows()});
    }
    permute(panels_, b, x);
    for (const VectorView<T>& column : overflowed) ops_->scal_by_real(1 / kHeadroom, column);
    substitute(x);
    for (const VectorView<T>& column : overflowed) ops_->scal_by_real(kHeadroom, column);
  }

  // X <- inv(L D L') X.
  void substitute(Out x) {
    if (!system_->pivoting()) return substitute_without_pivots(x);
    forward(x);
    kernels_->divide(system_->form(), a_, steps_, x);
    backward(x);
  }

  // The panel's triangle, and the rows below it.
  std::pair<In, In> unpacked(Index index) {
    const Range columns = panel(index);
    const Out l = l_.block(0, 0, order() - columns.begin, columns.size());
    if (std::exchange(held_, index) != index) {
      kernels_->unpack(system_->form(), a_, steps_, columns, source_list(index), l);
    }
    return l.split_rows(columns.size());
  }

  // X <- inv(L) X.
  void forward(Out x) {
    for (Index index = 0; index < panels_; ++index) {
      const auto [l11, l21] = unpacked(index);
      const auto [x1, x2] = x.rows_from(index * width_).split_rows(l11.rows());
      ops_->trsm(Side::left, Uplo::lower, Op::none, Diag::unit, l11, x1);
      if (!l21.empty()) ops_->gemm(Op::none, Op::none, T{-1}, l21, x1, T{1}, x2);
    }
  }

  // X <- inv(L') X.
  void backward(Out x) {
    for (Index index = panels_ - 1; index >= 0; --index) {
      const auto [l11, l21] = unpacked(index);
      const auto [x1, x2] = x.rows_from(index * width_).split_rows(l11.rows());
      if (!l21.empty()) ops_->gemm(Op::adjoint, Op::none, T{-1}, l21, x2, T{1}, x1);
      ops_->trsm(Side::left, Uplo::lower, Op::adjoint, Diag::unit, l11, x1);
    }
  }

  void substitute_without_pivots(Out b) const {
    const Uplo uplo = system_->uplo;
    ops_->trsm(Side::left, uplo, uplo == Uplo::lower ? Op::none : Op::adjoint, Diag::unit, a_, b);
    kernels_->divide(system_->form(), a_, {}, b);
    ops_->trsm(Side::left, uplo, uplo == Uplo::lower ? Op::adjoint : Op::none, Diag::unit, a_, b);
  }

  const LdlSystem<T>* system_ = nullptr;
  Blas<T>* ops_ = nullptr;
  LdlKernels<T>* kernels_ = nullptr;
  Index width_ = 1;
  Index panels_ = 0;
  Index held_ = -1;  // the panel in l_
  In a_;
  Out l_;
  Out x_;
  DeviceView<Real<T>> norm_work_;
  DeviceView<LdlStep> steps_;
  DeviceView<int> sources_;
  HostView<LdlStep> host_steps_;
  HostView<int> host_sources_;
};

}  // namespace tephra
