#include "algorithms/eigen/band_reduction.hpp"

#include "core/qr_limits.hpp"

namespace tephra {

template <Scalar T>
PanelQr<T>::PanelQr(Arena& arena, Index rows, Index width)
    : gram_(arena.device<T>(width, width)),
      products_(arena.device<T>(width, width)),
      leaf_scratch_(arena.device<T>(qr_scratch_rows(rows), qr_scratch_cols(precision_letter<T>))) {}

template <Scalar T>
void PanelQr<T>::run(Queue& queue, DeviceView<T> panel, DeviceView<T> tau, DeviceView<T> v) const {
  auto& kernels = HouseholderKernels<T>::on(queue);
  constexpr Index kLeaf = leaf_width(precision_letter<T>);
  const Range all{0, tau.rows()};
  for (Index first = 0; first < all.end; first += kLeaf) {
    const Range leaf = all.piece(first, kLeaf);
    const auto rows = panel.rows_from(first);
    const auto own = v.rows_from(first).cols(leaf);
    kernels.qr_leaf(rows.cols(leaf), tau.rows(leaf), own, gram(leaf), leaf_scratch_);
    kernels.reflect(Side::left, Op::adjoint, own, gram(leaf), tau.rows(leaf),
                    rows.cols_from(leaf.end),
                    products_.block(0, 0, leaf.size(), panel.cols() - leaf.end));
    Blas<T>::on(queue).fill(Part::all, T{0}, T{0}, v.top(first).cols(leaf));
  }
  if (all.end > kLeaf) Blas<T>::on(queue).herk(Uplo::lower, Op::adjoint, 1, v, 0, gram(all));
}

template <Scalar T>
BandReduction<T>::BandReduction(Arena& arena, const Overrides& overrides, Index order)
    : width_(band_width(overrides)),
      x_(arena.device<T>(order, 2 * width_ * panels_per_update(order, overrides))),
      y_(arena.device<T>(order, x_.cols())),
      panel_(arena.device<T>(order, width_)),
      products_(arena.device<T>(x_.cols(), width_)),
      qr_(arena, order, width_) {}

template <Scalar T>
void BandReduction<T>::run(Queue& queue, Uplo uplo, DeviceView<T> a, DeviceView<T> tau) const {
  Blas<T>& ops = Blas<T>::on(queue);
  const Index n = a.rows();
  const bool lower = uplo == Uplo::lower;
  Index pending = 0;  // columns of X and Y
  const auto update = [&](Range lines) {
    const Range rest{lines.begin, n};
    BandKernels<T>::on(queue).hermitian_update(uplo, x_.block(rest, {0, pending}),
                                               y_.block(rest, {0, pending}),
                                               lower ? a.block(rest, lines) : a.block(lines, rest));
  };
  Index first = 0;
  for (; first + width_ < n; first += width_) {
    const Range cols{first, first + width_};
    const Range rest{cols.end, n};
    const bool is_full = pending == x_.cols();
    update(is_full ? Range{first, n} : cols);
    if (is_full) pending = 0;

    const auto panel = lower ? a.block(rest, cols) : panel_.top(rest.size());
    const auto scales = tau.rows(cols.common({0, n - width_}));
    if (!lower) ops.transpose(Op::adjoint, a.block(cols, rest), panel);
    qr_.run(queue, panel, scales, x_.block(rest, {pending, pending + scales.rows()}));
    if (!lower) {
      ops.transpose(Op::adjoint, panel.top(scales.rows()),
                    a.block(cols, rest.piece(cols.end, width_)));
    }
    form_update(queue, uplo, a.block(rest, rest), scales, pending);
    pending += 2 * scales.rows();
  }
  update({first, n});
}

// With Q = I - V T V' and P = A V T, Q' A Q is A - V W' - W V' for W = P - V T' V' P / 2.
template <Scalar T>
void BandReduction<T>::form_update(Queue& queue, Uplo uplo, DeviceView<const T> rest,
                                   DeviceView<const T> tau, Index pending) const {
  Blas<T>& ops = Blas<T>::on(queue);
  auto& kernels = HouseholderKernels<T>::on(queue);
  const Range rows{x_.rows() - rest.rows(), x_.rows()};
  const Range all{0, tau.rows()};
  const Range due{0, pending};
  const Range first{pending, pending + all.end};
  const Range second{first.end, first.end + all.end};
  const auto v = x_.block(rows, first);
  const auto w = x_.block(rows, second);

  const auto c = products_.block(due, all);
  ops.gemm(Op::adjoint, Op::none, T{-1}, y_.block(rows, due), v, T{0}, c);
  BandKernels<T>::on(queue).hermitian_product(uplo, rest, v, x_.block(rows, due), c, w);
  kernels.apply_t(Side::right, Op::none, qr_.gram(all), tau, w);
  const auto s = products_.block(all, all);
  ops.gemm(Op::adjoint, Op::none, T{1}, v, w, T{0}, s);
  kernels.apply_t(Side::left, Op::adjoint, qr_.gram(all), tau, s);
  ops.gemm(Op::none, Op::none, T{-0.5}, v, s, T{1}, w);
  ops.copy(Part::all, w, y_.block(rows, first));
  ops.copy(Part::all, v, y_.block(rows, second));
}

#define TEPHRA_INSTANTIATE(T) \
  template class PanelQr<T>;  \
  template class BandReduction<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
