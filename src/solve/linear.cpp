// Square systems, by LU or Cholesky.
#include "lapack/lapack.hpp"
#include "solve/pending_sides.hpp"
#include "solve/reordering.hpp"

namespace tephra {
namespace {

// `ops` is an Ops or a Lapack.
template <class Operations, class In, class Out>
void substitute_lu(Operations&& ops, Op op, In lu, Out b) {
  for (const bool first : {true, false}) {
    const bool lower = first == (op == Op::none);
    ops.trsm(Side::left, lower ? Uplo::lower : Uplo::upper, op, lower ? Diag::unit : Diag::non_unit,
             lu, b);
  }
}

template <class Operations, class In, class Out>
void substitute_cholesky(Operations&& ops, Uplo uplo, In factor, Out b) {
  for (const bool first : {true, false}) {
    const Op op = first == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
    ops.trsm(Side::left, uplo, op, Diag::non_unit, factor, b);
  }
}

template <Scalar T>
void solve_lu(Context& context, Reordering<T>& rows, Op op, DeviceView<const T> lu,
              HostView<const int> pivots, DeviceView<T> b) {
  Ops<T> ops(context.panel_queue());
  if (op == Op::none) rows.apply(ops, pivots, false, b);
  substitute_lu(ops, op, lu, b);
  if (op != Op::none) rows.apply(ops, pivots, true, b);
}

}  // namespace

template <Scalar T>
void Linear<T>::getrs(Team& team, Op op, In lu, Pivots pivots, DeviceView<T> b) {
  Reordering<T> rows;
  team[0].workspace(
      [&](Arena& arena) {
        rows = {arena, Side::left, pivots.rows(), b.cols()};
      },
      Purpose::solve);
  solve_lu(team[0], rows, op, lu, pivots, b);
}

template <Scalar T>
void Linear<T>::potrs(Team& team, Uplo uplo, In factor, DeviceView<T> b) {
  substitute_cholesky(Ops<T>(team[0].panel_queue()), uplo, factor, b);
}

template <Scalar T>
void Linear<T>::getrs_on_cpu(HostView<const T> lu, Pivots pivots, HostView<T> b) {
  for (Index col = 0; col < b.cols(); ++col) {
    for (Index j = 0; j < pivots.rows(); ++j) std::swap(b(j, col), b(pivots(j) - 1, col));
  }
  substitute_lu(Lapack<T>(), Op::none, lu, b);
}

template <Scalar T>
void Linear<T>::potrs_on_cpu(Uplo uplo, HostView<const T> factor, HostView<T> b) {
  substitute_cholesky(Lapack<T>(), uplo, factor, b);
}

template <Scalar T>
Factored<T> Linear<T>::gesv(Team& team, const Blocking& blocking, Pivoting pivoting,
                            const Operand<T>& a, Sides<T> b) {
  if (b.cols() == 0) return factor_lu(team, blocking, pivoting, a);
  Reordering<T> rows;
  PendingSides<T> sides(team, a.layout, b, [&](Arena& arena, Index columns) {
    rows = {arena, Side::left, pivoting == Pivoting::partial ? b.rows() : 0, columns};
  });
  const Factored<T> lu = factor_lu(team, blocking, pivoting, a);
  if (lu.info != 0) return lu;
  sides.solve(
      lu.factors,
      [&](DeviceView<T> x) {
        solve_lu(team[0], rows, Op::none, lu.factors, lu.pivots, x);
        return 0;
      },
      [&](HostView<T> x) {
        getrs_on_cpu(a.host, lu.pivots, x);
        return 0;
      });
  return lu;
}

template <Scalar T>
Index Linear<T>::posv(Team& team, const Blocking& blocking, const Operand<T>& a, Sides<T> b) {
  if (b.cols() == 0) return factor_cholesky(team, blocking, a).info;
  const Uplo uplo = a.layout.form == Part::lower ? Uplo::lower : Uplo::upper;
  PendingSides<T> sides(team, a.layout, b, [](Arena& /*arena*/, Index /*columns*/) {});
  const Factored<T> cholesky = factor_cholesky(team, blocking, a);
  if (cholesky.info != 0) return cholesky.info;
  return sides.solve(
      cholesky.factors,
      [&](DeviceView<T> x) {
        potrs(team, uplo, cholesky.factors, x);
        return 0;
      },
      [&](HostView<T> x) {
        potrs_on_cpu(uplo, a.host, x);
        return 0;
      });
}

#define TEPHRA_INSTANTIATE(T) template struct Linear<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
