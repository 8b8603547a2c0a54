#include "algorithms/svd/upper_band.hpp"

namespace tephra {

template <Scalar T>
UpperBandReduction<T>::UpperBandReduction(Arena& arena, const Overrides& overrides, Index order)
    : width_(band_width(overrides)),
      left_(arena.device<T>(order, 2 * width_ * panels_per_update(order, overrides))),
      right_(arena.device<T>(order, left_.cols())),
      panel_(arena.device<T>(order, width_)),
      products_(arena.device<T>(left_.cols(), width_)),
      qr_(arena, order, width_) {}

template <Scalar T>
void UpperBandReduction<T>::run(Queue& queue, DeviceView<T> a, BothSides<DeviceView<T>> tau) const {
  Blas<T>& ops = Blas<T>::on(queue);
  const Range all{0, a.rows()};
  Index pending = 0;  // columns of L and R
  const auto update = [&](Range rows, Range cols) {
    ops.gemm(Op::none, Op::adjoint, T{-1}, left_.block(rows, {0, pending}),
             right_.block(cols, {0, pending}), T{1}, a.block(rows, cols));
  };
  for (Index first = 0; first < all.end; first += width_) {
    const Range lines = all.piece(first, width_);
    const Range below{first, all.end};
    const Range rest{lines.end, all.end};
    const bool is_full = pending == left_.cols();
    update(below, is_full ? below : lines);
    if (is_full) pending = 0;

    const auto tauq = tau.q.rows(lines);
    qr_.run(queue, a.block(below, lines), tauq,
            left_.block(below, {pending, pending + tauq.rows()}));
    if (rest.empty()) return;
    form_update(queue, Op::adjoint, a.block(below, rest), tauq, left_.rows(below),
                right_.rows(rest), pending);
    pending += tauq.rows();

    const auto taup = tau.p.rows(lines.common({0, all.end - width_}));
    const auto panel = panel_.top(rest.size());
    update(lines, rest);
    ops.transpose(Op::adjoint, a.block(lines, rest), panel);
    qr_.run(queue, panel, taup, right_.block(rest, {pending, pending + taup.rows()}));
    ops.transpose(Op::adjoint, panel, a.block(lines, rest));
    form_update(queue, Op::none, a.block(rest, rest), taup, right_.rows(rest), left_.rows(rest),
                pending);
    pending += taup.rows();
  }
}

// The reflectors I - V T V' follow the pending columns of `own`, and the same columns of `other`
// take (op(rest) - other own') V T. That is Y for those of Q, and X for those of P.
template <Scalar T>
void UpperBandReduction<T>::form_update(Queue& queue, Op op, DeviceView<const T> rest,
                                        DeviceView<const T> tau, DeviceView<const T> own,
                                        DeviceView<T> other, Index pending) const {
  Blas<T>& ops = Blas<T>::on(queue);
  const Range all{0, tau.rows()};
  const Range due{0, pending};
  const auto v = own.cols_from(pending).cols(all);
  const auto w = other.cols_from(pending).cols(all);
  const auto c = products_.block(due, all);
  ops.gemm(op, Op::none, T{1}, rest, v, T{0}, w);
  ops.gemm(Op::adjoint, Op::none, T{1}, own.cols(due), v, T{0}, c);
  ops.gemm(Op::none, Op::none, T{-1}, other.cols(due), c, T{1}, w);
  HouseholderKernels<T>::on(queue).apply_t(Side::right, Op::none, qr_.gram(all), tau, w);
}

#define TEPHRA_INSTANTIATE(T) template class UpperBandReduction<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
