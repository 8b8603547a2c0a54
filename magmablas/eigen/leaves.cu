// The leaves of divide and conquer, by implicit QL. Half a warp takes a leaf.
#include "magmablas/eigen/implicit_ql.cuh"
#include "magmablas/eigen/merge_tree.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kLeafLanes = kMaxLeaf / 2;

constexpr int leaf_entries(int leaf) { return round_up(((leaf | 1) + 4) * leaf, 2); }

template <class R>
__global__ void __launch_bounds__(kWarpSize)
    leaves_kernel(MergeTree<R> tree, Matrix<R> d, Matrix<R> e, Matrix<R> vectors, BatchInt* info) {
  const int half = threadIdx.x / kLeafLanes;
  const int lane = threadIdx.x % kLeafLanes;
  const TreeBlock leaf(tree, tree.leaf, blockIdx.x * 2 + half);
  const int ld = tree.leaf | 1;
  auto* const rows =
      reinterpret_cast<TridiagonalRow<R>*>(shared_memory<R>() + half * leaf_entries(tree.leaf));
  auto* const spare = rows + tree.leaf;
  R* const z = reinterpret_cast<R*>(spare + tree.leaf);
  for (int i = lane; i < leaf.size; i += kLeafLanes) {
    const int row = leaf.top + i;
    const R before = i == 0 ? coupling(d, e, leaf.member, row) : 0;
    const R after = coupling(d, e, leaf.member, row + 1);
    rows[i] = {d(row, leaf.member) - fabs(before) - (i + 1 == leaf.size ? fabs(after) : 0), after};
    for (int j = 0; j < leaf.size; ++j) z[i + j * ld] = i == j ? 1 : 0;
  }
  __syncwarp();
  R* const values = reinterpret_cast<R*>(spare);
  const bool has_converged = ImplicitQl<R>(rows, spare, leaf.size, z, ld, kLeafLanes).run(values);
  if (!has_converged && lane == 0) info[leaf.member] = 1;

  int* const ranks = reinterpret_cast<int*>(rows);
  for (int j = lane; j < leaf.size; j += kLeafLanes) {
    const int at = leaf.base + (ranks[j] = count_before(values, leaf.size, j));
    tree.sorted.values[at] = values[j];
    tree.sorted.first[at] = z[j * ld];
    tree.sorted.last[at] = z[leaf.size - 1 + j * ld];
  }
  __syncwarp();
  if (vectors.data == nullptr) return;
  for (int i = lane; i < tree.leaf; i += kLeafLanes) {
    for (int j = 0; j < tree.leaf; ++j) {
      const bool is_real = j < leaf.size;
      vectors(leaf.base + i, is_real ? ranks[j] : j) = is_real && i < leaf.size ? z[i + j * ld] : 0;
    }
  }
}

}  // namespace

template <class R>
void solve_leaves(Stream& stream, const MergeTree<R>& tree, Tridiagonals<R> t,
                  DeviceView<R> vectors, BatchInt* info) {
  const Index pairs = Index{tree.count} * (tree.padded / tree.leaf) / 2;
  batched::launch_batch<leaves_kernel<R>>(
      "tridiagonal leaves", stream, {pairs, kWarpSize, 2 * leaf_entries(tree.leaf) * sizeof(R)},
      tree, to_matrix(t.d), to_matrix(t.e), to_matrix(vectors.empty() ? DeviceView<R>() : vectors),
      info);
}

#define TEPHRA_INSTANTIATE(R)                                                              \
  template void solve_leaves(Stream&, const MergeTree<R>&, Tridiagonals<R>, DeviceView<R>, \
                             BatchInt*);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
