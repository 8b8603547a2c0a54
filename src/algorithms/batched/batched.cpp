// A member that one kernel can hold is a single leaf. A larger one is swept by panels until the
// rest is one: LU and QR update the columns to their right, and Cholesky looks to its left.
#include "algorithms/batched/batched.hpp"

#include "algorithms/cholesky/substitution.hpp"
#include "algorithms/lu/substitution.hpp"

namespace tephra {

template <Scalar T>
Index Batched<T>::panel_width(Index leaves) const {
  const Index widest = leaves * leaf_width(precision_letter<T>);
  return std::min(widest, forced_.value_or(widest));
}

template <Scalar T>
template <class Kernels>
Range Batched<T>::panel_at(const Kernels& kernels, Index width, In a, Index first) const {
  const In rest = a.rows_from(first).cols_from(first);
  if (!forced_ && kernels.is_one_leaf(rest.rows(), rest.cols())) return {first, a.cols()};
  return Range{0, std::min(a.rows(), a.cols())}.piece(first, width);
}

template <Scalar T>
void Batched<T>::getrf(Out a, Batch<BatchInt> pivots, BatchInt* info) {
  auto& kernels = BatchedLuKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.check_diagonals(a, info);
  Range panel;
  while (panel.end < std::min(a.rows(), a.cols())) {
    panel = panel_at(kernels, panel_width(), a, panel.end);
    const Out rows = a.rows_from(panel.begin);
    const auto swaps = pivots.empty() ? pivots : pivots.rows(panel.common({0, pivots.rows()}));
    kernels.lu_leaf(rows.cols(panel), swaps, {info, narrow(panel.begin)});
    kernels.lu_update(rows.cols(panel), swaps, panel.begin, rows.cols_from(panel.end));
  }
  ops_.swap_lines({.pivots = pivots, .panel = panel_width()}, a.cols({0, panel.begin}));
}

template <Scalar T>
void Batched<T>::geqrf(Out a, Out tau, BatchInt* info) {
  auto& kernels = BatchedQrKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.check_diagonals(a, info);
  for (Range panel; panel.end < tau.rows();) {
    panel = panel_at(kernels, panel_width(), a, panel.end);
    const Out rows = a.rows_from(panel.begin);
    const Out scales = tau.rows(panel.common({0, tau.rows()}));
    kernels.qr_leaf(rows.cols(panel), scales, {info, narrow(panel.begin)});
    kernels.qr_update(rows.cols(panel), scales, rows.cols_from(panel.end));
  }
}

template <Scalar T>
void Batched<T>::potrf(Uplo uplo, Out a, BatchInt* info) {
  auto& kernels = BatchedCholeskyKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.check_diagonals(a, info);
  // Updates pass over a member that has failed, so it stays finite. Leaves take every member.
  a = a.unless_failed(info);
  for (Range panel; panel.end < a.cols();) {
    panel = panel_at(kernels, panel_width(2), a, panel.end);
    const Range done{0, panel.begin};
    const Range rest{panel.begin, a.cols()};
    const Range beyond{panel.end, a.cols()};
    const bool lower = uplo == Uplo::lower;
    lower ? ops_.subtract_product(Part::lower, Op::none, Op::adjoint, a.block(rest, done),
                                  a.block(panel, done), a.block(rest, panel))
          : ops_.subtract_product(Part::upper, Op::adjoint, Op::none, a.block(done, panel),
                                  a.block(done, rest), a.block(panel, rest));
    kernels.cholesky_leaf(uplo, a.block(panel, panel), {info, narrow(panel.begin)});
    ops_.trsm(lower ? Side::right : Side::left, uplo, Op::adjoint, Diag::non_unit,
              a.block(panel, panel), lower ? a.block(beyond, panel) : a.block(panel, beyond));
  }
}

template <Scalar T>
void Batched<T>::getrs(Op op, In lu, Pivots pivots, Out b) {
  if (op == Op::none) ops_.swap_lines({pivots}, b);
  substitute_lu(ops_, op, lu, b);
  if (op != Op::none) ops_.swap_lines({.pivots = pivots, .backward = true}, b);
}

template <Scalar T>
void Batched<T>::potrs(Uplo uplo, In factor, Out b) {
  substitute_cholesky(ops_, uplo, factor, b);
}

template <Scalar T>
void Batched<T>::geqrs(In qr, In tau, Out b) {
  auto& kernels = BatchedQrKernels<T>::on(ops_.queue());
  const Range all{0, qr.cols()};
  for (Index first = 0; first < all.end; first += panel_width()) {
    const Range panel = all.piece(first, panel_width());
    kernels.qr_update(qr.rows_from(first).cols(panel), tau.rows(panel), b.rows_from(first));
  }
  ops_.trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, qr.rows(all), b.rows(all));
}

template <Scalar T>
void Batched<T>::gesv(Out a, Batch<BatchInt> pivots, Out b, BatchInt* info) {
  getrf(a, pivots, info);
  getrs(Op::none, a, pivots, b.unless_failed(info));
}

template <Scalar T>
void Batched<T>::posv(Uplo uplo, Out a, Out b, BatchInt* info) {
  potrf(uplo, a, info);
  potrs(uplo, a, b.unless_failed(info));
}

// Solves X A = I, as LAPACK does, and so shares its bound on |I - X A|.
template <Scalar T>
void Batched<T>::getri(In lu, Pivots pivots, Out inverse, BatchInt* info) {
  ops_.check_diagonals(lu, info);
  const Out x = inverse.unless_failed(info);
  ops_.scale_and_shift(T{0}, T{1}, x);
  ops_.trsm(Side::right, Uplo::upper, Op::none, Diag::non_unit, lu, x);
  ops_.trsm(Side::right, Uplo::lower, Op::none, Diag::unit, lu, x);
  ops_.swap_lines({.pivots = pivots, .side = Side::right, .backward = true}, x);
}

template <Scalar T>
void Batched<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (alpha != T{1}) ops_.scale_and_shift(alpha, T{0}, b);
  if (alpha != T{0}) ops_.trsm(side, uplo, op, diag, a, b);
}

#define TEPHRA_INSTANTIATE(T) template class Batched<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
