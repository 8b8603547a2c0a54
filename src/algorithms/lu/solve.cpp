// Square systems, by LU.
#include <vector>

#include "algorithms/lu/lu.hpp"
#include "algorithms/lu/reordering.hpp"
#include "algorithms/lu/substitution.hpp"
#include "lapack/lapack.hpp"
#include "schedule/host_solve.hpp"

namespace tephra {
namespace {

template <Scalar T>
void solve_lu(Context& context, Reordering<T>& rows, Op op, DeviceView<const T> lu,
              HostView<const int> pivots, DeviceView<T> b) {
  Blas<T>& ops = Blas<T>::on(context.panel_queue());
  if (op == Op::none) rows.apply(ops, pivots, false, b);
  substitute_lu(ops, op, lu, b);
  if (op != Op::none) rows.apply(ops, pivots, true, b);
}

template <Scalar T>
void solve_lu_on_cpu(Op op, HostView<const T> lu, HostView<const int> pivots, HostView<T> b) {
  if (op != Op::none) substitute_lu(Lapack<T>(), op, lu, b);
  for (Index col = 0; col < b.cols(); ++col) {
    for (Index step = 0; step < pivots.rows(); ++step) {
      const Index j = op == Op::none ? step : pivots.rows() - 1 - step;
      std::swap(b(j, col), b(pivots(j) - 1, col));
    }
  }
  if (op == Op::none) substitute_lu(Lapack<T>(), op, lu, b);
}

}  // namespace

template <Scalar T>
Index gesv(const Job<T>& a, std::span<BatchInt> pivots, Rhs<T> b) {
  const Operand<T>& matrix = a.operand();
  std::vector<int> found(pivots.size());
  const HostView<int> swaps(found.data(), std::ssize(found));
  if (!pivots.empty() && a.stays_on_cpu()) {
    const Index info = Lapack<T>::guarded_quick_getrf(matrix.host, swaps, 1);
    std::ranges::copy(found, pivots.begin());
    if (info == 0 && b.cols() > 0) solve_lu_on_cpu<T>(Op::none, matrix.host, swaps, b.host);
    return info;
  }
  return a.run([&](DeviceGroup& group) {
    const auto factorization = make_lu<T>(group, a.plan(), swaps);
    StagedRhs<T> rhs(group, matrix.layout, b);
    Reordering<T> rows;
    group.claim_workspace([&](Arenas& arenas) {
      if (b.cols() > 0) {
        rhs.lay_out(arenas[0], [&](Arena& arena, Index columns) {
          rows = {arena, Side::left, std::ssize(pivots), columns};
        });
      }
      factorization->lay_out(arenas);
    });
    const Factored<T> lu = factorization->run(matrix);
    // While no kernel runs, since the caller's array may be managed memory.
    std::ranges::copy(found, pivots.begin());
    if (lu.info == 0 && b.cols() > 0) {
      rhs.solve(
          lu.factors,
          [&](DeviceView<T> x) { solve_lu(group[0], rows, Op::none, lu.factors, swaps, x); },
          [&](HostView<T> x) { solve_lu_on_cpu<T>(Op::none, matrix.host, swaps, x); });
    }
    return lu.info;
  });
}

template <Scalar T>
void getrs(const Resources& resources, Op op, DeviceView<const T> lu, HostView<const int> pivots,
           DeviceView<T> b) {
  resources.run([&](DeviceGroup& group) {
    Reordering<T> rows;
    group.claim_workspace([&](Arenas& arenas) {
      rows = {arenas[0], Side::left, pivots.rows(), b.cols()};
    });
    solve_lu(group[0], rows, op, lu, pivots, b);
  });
}

template <Scalar T>
void getrs(const Job<T>& lu, Op op, HostView<const int> pivots, HostView<T> b) {
  Reordering<T> rows;
  solve_from_host(
      lu, b,
      [&](Arena& arena, Index columns) {
        rows = {arena, Side::left, pivots.rows(), columns};
      },
      [&](Context& context, DeviceView<const T> copy, DeviceView<T> x) {
        solve_lu(context, rows, op, copy, pivots, x);
      },
      [&](HostView<T> x) { solve_lu_on_cpu<T>(op, lu.operand().host, pivots, x); });
}

#define TEPHRA_INSTANTIATE(T)                                                         \
  template Index gesv(const Job<T>&, std::span<BatchInt>, Rhs<T>);                    \
  template void getrs(const Resources&, Op, DeviceView<const T>, HostView<const int>, \
                      DeviceView<T>);                                                 \
  template void getrs(const Job<T>&, Op, HostView<const int>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
