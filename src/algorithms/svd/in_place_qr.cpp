#include "algorithms/svd/in_place_qr.hpp"

#include "core/qr_limits.hpp"

namespace tephra {
namespace {

Index qr_panel_width(Index order, const Overrides& overrides) {
  if (overrides.block_size) return 3 * *overrides.block_size;
  return order <= 8192 ? 512 : 1024;
}

}  // namespace

template <Scalar T>
InPlaceQr<T>::InPlaceQr(Queue& queue, Arena& arena, const Overrides& overrides, Index rows,
                        Index cols)
    : ops_(Blas<T>::on(queue)),
      kernels_(HouseholderKernels<T>::on(queue)),
      a_{{nullptr, rows, cols, rows}, rows < cols},
      width_(std::min(a_.cols(), qr_panel_width(a_.cols(), overrides))),
      leaf_(
          std::min<Index>(leaf_width(precision_letter<T>), overrides.block_size.value_or(width_))),
      tau_(arena.device<T>(a_.cols())),
      gram_(arena.device<T>(width_, a_.cols())) {
  // The copy of a leaf and its scratch must be smaller than the matrix.
  if (a_.is_adjoint) leaf_ = std::clamp<Index>(a_.cols() * 3 / 4, 1, leaf_);
}

template <Scalar T>
void InPlaceQr<T>::lay_out_factor(Arena& arena) {
  constexpr Index kWidestLeaf = leaf_width('d');
  factor_products_ = arena.device<T>(width_, a_.cols() - std::min(leaf_, a_.cols()));
  leaf_copy_ = arena.device<T>(a_.is_adjoint ? a_.rows() : 0, leaf_);
  // The scratch holds a triangle for each chunk of rows, so a narrow leaf needs less.
  leaf_scratch_ = arena.device<T>(ceil_div(qr_scratch_rows(a_.rows()) * leaf_, kWidestLeaf),
                                  qr_scratch_cols(precision_letter<T>));
}

template <Scalar T>
void InPlaceQr<T>::lay_out_apply(Arena& arena, Index cols) {
  apply_products_ = packed_matrix<T>(arena, width_, cols);
}

template <Scalar T>
void InPlaceQr<T>::factor(DeviceView<T> a, DeviceView<T> r) {
  a_.stored = a;
  const Range all{0, a_.cols()};
  for (Index first = 0; first < all.end; first += width_) {
    const Range panel = all.piece(first, width_);
    factor_panel(panel, r);
    update(panel, {panel.end, all.end});
  }
  ops_.fill(Part::lower, T{0}, T{0}, r.rows_from(1));
}

template <Scalar T>
void InPlaceQr<T>::factor_panel(Range cols, DeviceView<T> r) const {
  if (cols.size() <= leaf_) return factor_leaf(cols, r);
  const auto [left, right] = cols.halves(leaf_);
  factor_panel(left, r);
  update(left, right);
  factor_panel(right, r);
  multiply(vectors(right), a_.block({right.begin, a_.rows()}, left), gram(right, left));
}

template <Scalar T>
void InPlaceQr<T>::factor_leaf(Range cols, DeviceView<T> r) const {
  const auto leaf = vectors(cols).stored;
  const auto top = a_.block({0, cols.end}, cols).stored;
  const auto part_of_r = r.block({0, cols.end}, cols);
  if (a_.is_adjoint) {
    const auto copy = leaf_copy_.block(0, 0, leaf.cols(), leaf.rows());
    ops_.transpose(Op::adjoint, leaf, copy);
    kernels_.qr_leaf(copy, tau_.rows(cols), {}, {}, leaf_scratch_);
    ops_.transpose(Op::adjoint, copy, leaf);
    ops_.transpose(Op::adjoint, top, part_of_r);
  } else {
    kernels_.qr_leaf(leaf, tau_.rows(cols), {}, {}, leaf_scratch_);
    ops_.copy(Part::all, top, part_of_r);
  }
  ops_.fill(Part::all, T{0}, T{0}, a_.block({0, cols.begin}, cols).stored);
  ops_.fill(a_.is_adjoint ? Part::lower : Part::upper, T{0}, T{1}, a_.block(cols, cols).stored);
  ops_.herk(Uplo::lower, a_.is_adjoint ? Op::none : Op::adjoint, 1, leaf, 0, gram(cols, cols));
}

template <Scalar T>
void InPlaceQr<T>::update(Range reflectors, Range cols) const {
  reflect(Op::adjoint, reflectors, a_.block({0, a_.rows()}, cols), a_.rows(), factor_products_);
}

template <Scalar T>
void InPlaceQr<T>::apply_adjoint(Oriented<T> c) const {
  const Range all{0, a_.cols()};
  for (Index first = 0; first < all.end; first += width_)
    reflect(Op::adjoint, all.piece(first, width_), c, c.rows(), apply_products_);
}

template <Scalar T>
void InPlaceQr<T>::apply(Oriented<T> c, Index filled) const {
  const Range all{0, a_.cols()};
  for (Index first = (all.end - 1) / width_ * width_; first >= 0; first -= width_) {
    reflect(Op::none, all.piece(first, width_), c, std::exchange(filled, c.rows()),
            apply_products_);
  }
}

// C <- op(I - V T V') C.
template <Scalar T>
void InPlaceQr<T>::reflect(Op op, Range reflectors, Oriented<T> c, Index filled,
                           DeviceView<T> products) const {
  if (c.cols() == 0) return;
  const auto w = products.block(0, 0, reflectors.size(), c.cols());
  const Range terms{reflectors.begin, filled};
  multiply(a_.block(terms, reflectors), c.rows(terms), w);
  kernels_.apply_t(Side::left, op, gram(reflectors, reflectors), tau_.rows(reflectors), w);
  const auto v = vectors(reflectors).stored;
  const auto changed = c.rows({reflectors.begin, c.rows()}).stored;
  if (c.is_adjoint) {
    ops_.gemm(Op::adjoint, a_.is_adjoint ? Op::none : Op::adjoint, T{-1}, w, v, T{1}, changed);
  } else {
    ops_.gemm(a_.is_adjoint ? Op::adjoint : Op::none, Op::none, T{-1}, v, w, T{1}, changed);
  }
}

// V' C.
template <Scalar T>
void InPlaceQr<T>::multiply(Oriented<T> v, Oriented<T> c, DeviceView<T> product) const {
  ops_.gemm(v.is_adjoint ? Op::none : Op::adjoint, c.is_adjoint ? Op::adjoint : Op::none, T{1},
            v.stored, c.stored, T{0}, product);
}

#define TEPHRA_INSTANTIATE(T) template class InPlaceQr<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
