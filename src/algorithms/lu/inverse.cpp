// The inverse from LU, by LAPACK's method, which bounds |I - inv(A) A|.
#include "algorithms/triangular/inverse.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/lu/reordering.hpp"

namespace tephra {
namespace {

// Solves X L = inv(U) from the last columns back, moving each block of L out of the way first.
template <Scalar T>
void divide_by_l(Blas<T>& ops, DeviceView<T> a, DeviceView<T> work) {
  const Index n = a.rows();
  for (Index first = round_up(n, work.cols()) - work.cols(); first >= 0; first -= work.cols()) {
    const Range cols = Range{0, n}.piece(first, work.cols());
    const auto in_a = a.block({first, n}, cols);
    const auto l = work.block(0, 0, in_a.rows(), in_a.cols());
    ops.copy(Part::lower, in_a, l);
    ops.fill(Part::lower, T{0}, T{0}, off_diagonal(Uplo::lower, in_a));
    const auto [l11, l21] = l.split_rows(cols.size());
    if (!l21.empty()) {
      ops.gemm(Op::none, Op::none, T{-1}, a.cols_from(cols.end), l21, T{1}, a.cols(cols));
    }
    ops.trsm(Side::right, Uplo::lower, Op::none, Diag::unit, l11, a.cols(cols));
  }
}

}  // namespace

template <Scalar T>
Index getri(const Resources& resources, DeviceView<T> a, HostView<const int> pivots,
            DeviceView<T> work) {
  const Index n = a.rows();
  return resources.run([&](DeviceGroup& group) {
    TriangularInverse<T> upper;
    Reordering<T> columns;
    group.claim_workspace([&](Arenas& arenas) {
      {
        const Arena::Scope first_phase(arenas[0]);
        upper = {arenas[0], resources.overrides, Uplo::upper, n};
      }
      columns = {arenas[0], Side::right, n, n, triangle_block_size(n, resources.overrides)};
    });
    Blas<T>& ops = Blas<T>::on(group[0].panel_queue());
    const Index info = upper.invert(ops, Diag::non_unit, a);
    if (info != 0) return info;
    divide_by_l(ops, a, work);
    columns.apply(ops, pivots, true, a);
    return info;
  });
}

#define TEPHRA_INSTANTIATE(T) \
  template Index getri(const Resources&, DeviceView<T>, HostView<const int>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
