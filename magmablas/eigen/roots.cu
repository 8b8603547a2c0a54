// The eigenvalues of each merge, and what its vectors are made from. A group of lanes takes a slot.
// As Gu and Eisenstat showed, the vectors are orthogonal if they come from the z for which the
// computed roots are exact. If `Singular`, the poles and roots are squares of singular values.
#include "magmablas/eigen/merge_tree.cuh"
#include "magmablas/eigen/secular.cuh"

namespace tephra::magmablas {
namespace {

template <class R, bool Singular>
__global__ void __launch_bounds__(MergeLine::kThreads)
    roots_kernel(MergeTree<R> tree, MergeLevel<R> level, int lanes) {
  const MergeSlot<R> own(tree, level, lanes);
  const int base = own.block.base;
  SecularRoot<R> root(level.poles + base, tree.z + base, own.poles, own.merge.rho, own.line, lanes);
  root.solve();
  if (own.poles == 0 || own.lane != 0) return;
  level.origins[own.group] = root.origin();
  level.offsets[own.group] = root.offset();
  const R value = root.origin() + root.offset();
  tree.slotted.values[own.group] = (Singular ? sqrt(value) : value) * own.merge.unit;
}

// Each root is paired with a pole, which keeps every partial product within range.
template <class R>
__global__ void __launch_bounds__(MergeLine::kThreads)
    weights_kernel(MergeTree<R> tree, MergeLevel<R> level, int lanes) {
  const MergeSlot<R> own(tree, level, lanes);
  const R pole = own.poles > 0 ? level.poles[own.group] : 0;
  R product = 1;
#pragma unroll 4
  for (int j = own.block.base + own.lane; j < own.block.base + own.poles; j += lanes) {
    const R distance = (level.origins[j] - pole) + level.offsets[j];
    product *=
        distance * moderate_reciprocal(j == own.group ? own.merge.rho : level.poles[j] - pole);
  }
  product = warp_reduce(
      product, [](R x, R y) { return x * y; }, lanes);
  if (own.poles == 0 || own.lane != 0) return;
  level.weights[own.group] = copysign(sqrt(fabs(product)), tree.z[own.group]);
}

template <class R, bool Singular>
__global__ void __launch_bounds__(MergeLine::kThreads)
    spectrum_kernel(MergeTree<R> tree, MergeLevel<R> level, int lanes) {
  const MergeSlot<R> own(tree, level, lanes);
  const int base = own.block.base;
  const bool is_present = own.line < own.block.size;
  const R origin = own.poles > 0 ? level.origins[own.group] : 0;
  const R offset = own.poles > 0 ? level.offsets[own.group] : 0;
  // A root may be so near a squared pole that the square of the entry would overflow.
  const R scale = Singular ? fabs(offset) : 1;
  R squares = 0;
  R first = 0;
  R last = 0;
#pragma unroll 4
  for (int i = base + own.lane; i < base + own.poles; i += lanes) {
    const R entry =
        level.weights[i] * moderate_reciprocal((level.poles[i] - origin) - offset) * scale;
    squares = fma(entry, entry, squares);
    first = fma(entry, tree.slotted.first[i], first);
    last = fma(entry, tree.slotted.last[i], last);
  }
  const R inverse_norm = moderate_root(warp_reduce(squares, Sum{}, lanes)).reciprocal;
  first = warp_reduce(first, Sum{}, lanes) * inverse_norm;
  last = warp_reduce(last, Sum{}, lanes) * inverse_norm;
  const int before = is_present ? count_before(tree.slotted.values + base, own.block.size, own.line,
                                               own.lane, lanes)
                                : 0;
  const int col = base + warp_reduce(before, Sum{}, lanes);
  if (!is_present || own.lane != 0) return;
  level.inverse_norms[own.group] = inverse_norm * scale;
  level.slot_of_col[col] = own.line;
  tree.sorted.values[col] = tree.slotted.values[own.group];
  tree.sorted.first[col] = own.poles > 0 ? first : tree.slotted.first[own.group];
  tree.sorted.last[col] = own.poles > 0 ? last : tree.slotted.last[own.group];
}

template <class R>
__global__ void export_kernel(MergeTree<R> tree, Matrix<const R> factors, const BatchInt* info,
                              Batch<R> values) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const int member = at / tree.padded;
  const int row = at % tree.padded;
  if (member >= tree.count || row >= tree.order) return;
  batched::member_of(values, member)(row) = info[member] < 0
                                                ? std::numeric_limits<R>::quiet_NaN()
                                                : tree.sorted.values[at] / factors(0, member);
}

}  // namespace

template <class R, bool Singular>
void find_roots(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level) {
  const int lanes = MergeSlot<R>::lanes_for(level.size);
  const Shape shape = MergeLine::shape(tree, level.size, level.size, lanes);
  batched::launch_batch<roots_kernel<R, Singular>>("secular equations", stream, shape, tree, level,
                                                   lanes);
  batched::launch_batch<weights_kernel<R>>("secular weights", stream, shape, tree, level, lanes);
  batched::launch_batch<spectrum_kernel<R, Singular>>("merged spectrum", stream, shape, tree, level,
                                                      lanes);
}

template <class R>
void export_values(Stream& stream, const MergeTree<R>& tree, DeviceView<const R> factors,
                   const BatchInt* info, Batch<R> values) {
  batched::launch_batch<export_kernel<R>>("eigenvalues", stream,
                                          {ceil_div(Index{tree.count} * tree.padded, 128), 128},
                                          tree, to_matrix(factors), info, values);
}

#define TEPHRA_INSTANTIATE(R)                                                                     \
  template void find_roots<R, false>(Stream&, const MergeTree<R>&, const MergeLevel<R>&);         \
  template void find_roots<R, true>(Stream&, const MergeTree<R>&, const MergeLevel<R>&);          \
  template void export_values(Stream&, const MergeTree<R>&, DeviceView<const R>, const BatchInt*, \
                              Batch<R>);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
