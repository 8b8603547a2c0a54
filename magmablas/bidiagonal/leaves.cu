// The leaves of the bidiagonal divide and conquer, by one-sided Jacobi in shared memory. A block
// takes the transpose of a leaf. The row that an open leaf leaves out is then a zero column, which
// no rotation touches, and whose completion is the null vector.
#include "magmablas/bidiagonal/bidiagonal.hpp"
#include "magmablas/eigen/merge_tree.cuh"
#include "magmablas/jacobi/one_sided.cuh"

namespace tephra::magmablas {
namespace {

template <class R>
__global__ void __launch_bounds__(JacobiLayout::kMaxTeam)
    bidiagonal_leaves_kernel(JacobiLayout layout, MergeTree<R> tree, const R* entries, Matrix<R> u,
                             Matrix<R> v, int* info) {
  await_previous_kernel();
  const TreeBlock leaf(tree, tree.leaf, blockIdx.x);
  const int size = leaf.size;
  const int rows = leaf.top + size < tree.order ? size - 1 : size;
  OneSidedJacobi<R, int> solver(layout, size, size, shared_jacobi_storage<R>(layout));
  solver.for_entries(size, size, [&](int i, int j) {
    solver.w(i, j) = j < rows && (i == j || i == j + 1) ? entries[Index{leaf.top} * 2 + i + j] : 0;
  });
  solver.prepare();
  if (!solver.iterate() && threadIdx.x == 0) *info = 1;
  solver.normalize();
  solver.complete();

  const auto place = [&](int col) { return col < size ? size - 1 - solver.rank(col) : col; };
  solver.for_entries(size, 1, [&](int j, int) {
    const int at = leaf.base + place(j);
    tree.sorted.values[at] = j < rows ? solver.value(j) : -R{0};
    tree.sorted.first[at] = solver.w(0, j);
    tree.sorted.last[at] = solver.w(size - 1, j);
  });
  solver.for_entries(tree.leaf, tree.leaf, [&](int i, int j) {
    const bool is_real = i < size && j < size;
    if (u.cols > 0) u(leaf.base + i, place(j)) = is_real ? solver.rotations(i, j) : 0;
    if (v.cols > 0) v(leaf.base + i, place(j)) = is_real ? solver.w(i, j) : 0;
  });
}

}  // namespace

template <class R>
void solve_bidiagonal_leaves(Stream& stream, const MergeTree<R>& tree, ScaledBidiagonal<R> b,
                             DeviceView<R> u, DeviceView<R> v, IntsOut info) {
  constexpr int kRowsPerLane = 4;
  const JacobiLayout layout(tree.leaf, tree.leaf, !u.empty(), kRowsPerLane, kWarpSize);
  batched::launch_batch<bidiagonal_leaves_kernel<R>>(
      "bidiagonal leaves", stream,
      {tree.padded / tree.leaf, layout.threads(), layout.shared_bytes<R>()}, layout, tree,
      b.entries, to_matrix(u), to_matrix(v), info.data());
}

#define TEPHRA_INSTANTIATE(R)                                                              \
  template void solve_bidiagonal_leaves(Stream&, const MergeTree<R>&, ScaledBidiagonal<R>, \
                                        DeviceView<R>, DeviceView<R>, IntsOut);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
