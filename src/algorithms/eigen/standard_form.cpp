// By wide panels, so that most of the n^3 operations are in deep products and the workspace is a
// few panels. A panel is a copy of a block column of the whole matrix, whichever triangle holds it.
#include "algorithms/eigen/standard_form.hpp"

namespace tephra {
namespace {

// A diagonal block takes twice the operations, but few launches.
constexpr Index kLargestWholeOrder = 2048;
constexpr Index kPanelWidth = 1024;

}  // namespace

template <Scalar T>
StandardForm<T>::StandardForm(Queue& queue, Arena& arena, const Overrides& overrides, Pencil pencil,
                              Uplo uplo, Index order)
    : ops_(Blas<T>::on(queue)),
      products_(BandKernels<T>::on(queue)),
      pencil_(pencil),
      uplo_(uplo),
      width_(std::min(
          order, overrides.block_size.value_or(order <= kLargestWholeOrder ? order : kPanelWidth))),
      diagonal_(arena.device<T>(width_, width_)),
      mean_(arena.device<T>(width_, width_)),
      panels_(arena.device<T>(order > width_ ? order : 0, 4 * width_)) {}

template <Scalar T>
void StandardForm<T>::run(Out a, In factor) {
  const Range all{0, a.rows()};
  for (Index first = 0; first < all.end; first += width_) {
    const Range cols = all.piece(first, width_);
    pencil_ == Pencil::ax_bx ? divide(a, factor, cols) : multiply(a, factor, cols);
  }
}

// A11 <- inv(L11) A11 inv(L11)', and with W = A21 inv(L11)' the rest as in `update`.
template <Scalar T>
void StandardForm<T>::divide(Out a, In l, Range cols) {
  const In l11 = l.block(cols, cols);
  const Range below{cols.end, a.rows()};
  solve_rows(a, l, cols);
  const Out whole = load_diagonal(a.block(cols, cols));
  ops_.trsm(Side::left, uplo_, of_l(Op::none), Diag::non_unit, l11, whole);
  ops_.trsm(Side::right, uplo_, of_l(Op::adjoint), Diag::non_unit, l11, whole);
  const Out diagonal = store_diagonal(whole, a.block(cols, cols));
  if (below.empty()) return;
  const Out w = load_panel(a, l, below, cols);
  ops_.trsm(Side::right, uplo_, of_l(Op::adjoint), Diag::non_unit, l11, w);
  update(diagonal, a.block(below, below));
  store_panel(w, a, below, cols);
}

// Each panel still needs A21 <- inv(L22) A21. All earlier panels take this step of that together.
template <Scalar T>
void StandardForm<T>::solve_rows(Out a, In l, Range rows) {
  const Range left{0, rows.begin};
  const Range below{rows.end, a.rows()};
  if (left.empty()) return;
  const Out x = lower() ? a.block(rows, left) : a.block(left, rows);
  ops_.trsm(lower() ? Side::left : Side::right, uplo_, Op::none, Diag::non_unit,
            l.block(rows, rows), x);
  if (lower()) {
    ops_.gemm(Op::none, Op::none, T{-1}, l.block(below, rows), x, T{1}, a.block(below, left));
  } else {
    ops_.gemm(Op::none, Op::none, T{-1}, x, l.block(rows, below), T{1}, a.block(left, below));
  }
}

// With W = -L00' A01, the leading block as in `update`. Then A01 <- -W L11 and A11 <- L11' A11 L11.
template <Scalar T>
void StandardForm<T>::multiply(Out a, In l, Range cols) {
  const In l11 = l.block(cols, cols);
  const Range above{0, cols.begin};
  const Out whole = load_diagonal(a.block(cols, cols));
  if (!above.empty()) {
    const Out w = load_panel(a, l, above, cols);
    ops_.trmm(Side::left, uplo_, of_l(Op::adjoint), Diag::non_unit, T{-1}, l.block(above, above),
              w);
    update(whole, a.block(above, above));
    ops_.trmm(Side::right, uplo_, of_l(Op::none), Diag::non_unit, T{-1}, l11, w);
    store_panel(w, a, above, cols);
  }
  ops_.trmm(Side::left, uplo_, of_l(Op::adjoint), Diag::non_unit, T{1}, l11, whole);
  ops_.trmm(Side::right, uplo_, of_l(Op::none), Diag::non_unit, T{1}, l11, whole);
  store_diagonal(whole, a.block(cols, cols));
}

template <Scalar T>
DeviceView<T> StandardForm<T>::load_diagonal(In stored) {
  const Out whole = diagonal_.block(0, 0, stored.rows(), stored.cols());
  ops_.copy(part_of(uplo_), stored, whole);
  ops_.symmetrize(uplo_, whole);
  return whole;
}

// Rounding has left the block not quite Hermitian. The mean of its triangles keeps the backward
// error small, which either one alone does not.
template <Scalar T>
DeviceView<T> StandardForm<T>::store_diagonal(Out whole, Out stored) {
  const Out mean = mean_.block(0, 0, whole.rows(), whole.cols());
  ops_.fill(Part::all, T{0}, T{0}, mean);
  ops_.geadd(T{0.5}, whole, mean);
  ops_.transpose(Op::adjoint, mean, whole);
  ops_.geadd(T{1}, whole, mean);
  ops_.copy(part_of(uplo_), mean, stored);
  return mean;
}

// W comes from A, and X from L + L'. Returns W.
template <Scalar T>
DeviceView<T> StandardForm<T>::load_panel(In a, In l, Range rows, Range cols) {
  const auto load = [&](In from, int place) {
    const Out to = panel(place, rows.size(), cols.size());
    if (lower() == (rows.begin > cols.begin)) {
      ops_.copy(Part::all, from.block(rows, cols), to);
    } else {
      ops_.transpose(Op::adjoint, from.block(cols, rows), to);
    }
    return to;
  };
  load(l, 0);
  load(l, 2);
  return load(a, 1);
}

// With H = X D and V = W - H / 2: rest <- rest - X V' - V X', and W <- W - H.
template <Scalar T>
void StandardForm<T>::update(In diagonal, Out rest) {
  const Index rows = rest.rows();
  const Index cols = diagonal.cols();
  const Out w = panel(1, rows, cols);
  const Out h = panel(3, rows, cols);
  ops_.gemm(Op::none, Op::none, T{1}, panel(0, rows, cols), diagonal, T{0}, h);
  ops_.geadd(T{-0.5}, h, w);
  products_.hermitian_update(uplo_, panels_.block(0, 0, rows, 2 * cols),
                             panels_.block(0, cols, rows, 2 * cols), rest);
  ops_.geadd(T{-0.5}, h, w);
}

template <Scalar T>
void StandardForm<T>::store_panel(In panel, Out a, Range rows, Range cols) {
  if (lower() == (rows.begin > cols.begin)) return ops_.copy(Part::all, panel, a.block(rows, cols));
  ops_.transpose(Op::adjoint, panel, a.block(cols, rows));
}

#define TEPHRA_INSTANTIATE(T) template class StandardForm<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
