// QR goes by panels as the LU of sweeps.hpp does.
#include "algorithms/batched/batched.hpp"

#include <tuple>

#include "algorithms/batched/sweeps.hpp"
#include "algorithms/cholesky/substitution.hpp"
#include "algorithms/lu/substitution.hpp"
#include "runtime/queued_workspace.hpp"

namespace tephra {

template <Scalar T>
void Batched<T>::getrf(Out a, Batch<BatchInt> pivots, BatchInt* info) {
  auto& kernels = BatchedLuKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.check_diagonals(a, info);
  sweep_lu<T>(forced_, kernels, kernels, ops_, a, pivots, info);
}

template <Scalar T>
void Batched<T>::geqrf(Out a, Out tau, BatchInt* info) {
  auto& kernels = BatchedQrKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.check_diagonals(a, info);
  for (Range panel; panel.end < tau.rows();) {
    panel = BatchPanels<T>(forced_, 1).at(kernels, a, panel.end);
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
  sweep_cholesky<T>(forced_, kernels, kernels, ops_, uplo, a, info);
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
  const Index width = BatchPanels<T>(forced_, 1).width();
  for (Index first = 0; first < all.end; first += width) {
    const Range panel = all.piece(first, width);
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

template <Scalar T>
void Batched<T>::getrs_nopiv(Op op, In lu, Out b, BatchInt* info) {
  ops_.check_diagonals(lu, info);
  getrs(op, lu, {}, b.unless_failed(info));
}

// A' X = B, from the QR of A.
template <Scalar T>
void Batched<T>::solve_with_least_norm(In qr, In tau, Out b) {
  const Index n = qr.cols();
  ops_.trsm(Side::left, Uplo::upper, Op::adjoint, Diag::non_unit, qr.top(n), b.top(n));
  ops_.scale_and_shift(T{0}, T{0}, b.rows_from(n));
  BatchedQrKernels<T>::on(ops_.queue()).multiply_by_q(qr, tau, b);
}

// A wide member is factored as a copy of its adjoint.
template <Scalar T>
void Batched<T>::gels(Op op, Out a, Out b) {
  auto& kernels = BatchedQrKernels<T>::on(ops_.queue());
  if (a.empty()) return ops_.scale_and_shift(T{0}, T{0}, b);
  const bool is_wide = a.rows() < a.cols();
  const Index steps = std::min(a.rows(), a.cols());
  const QueuedWorkspace work(ops_.queue(), [&](Arena& arena) {
    const auto members = [&](Index rows, Index cols) {
      const DeviceView<T> all = arena.device<T>(rows, cols * a.count());
      return Out::strided(all.data(), all.ld() * cols, rows, cols, all.ld(), a.count());
    };
    return std::tuple{is_wide ? members(a.cols(), steps) : a, members(steps, 1),
                      arena.device<BatchInt>(a.count())};
  });
  const auto [tall, tau, info] = work.views;
  if (is_wide) kernels.copy_adjoint(a, tall);
  geqrf(tall, tau, info.data());
  if (is_wide) kernels.copy_adjoint(tall, a);
  is_wide == (op == Op::none) ? solve_with_least_norm(tall, tau, b) : geqrs(tall, tau, b);
}

// Solves X A = I, as LAPACK does, and so shares its bound on |I - X A|.
template <Scalar T>
void Batched<T>::getri(In lu, Pivots pivots, Out inverse, BatchInt* info) {
  auto& kernels = BatchedLuKernels<T>::on(ops_.queue());
  if (!lu.empty() && !forced_ && kernels.inverts(lu.rows())) {
    return kernels.invert(lu, pivots, inverse, info);
  }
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
