// The eigenvectors of each merge's own problem, with its deflation undone, so that a plain product
// with the vectors of its halves finishes the merge. A group of lanes takes a column.
#include "magmablas/eigen/merge_tree.cuh"

namespace tephra::magmablas {
namespace {

template <class R, bool Left>
__global__ void __launch_bounds__(MergeLine::kThreads)
    merge_vectors_kernel(MergeTree<R> tree, MergeLevel<R> level, int first, Matrix<R> m,
                         int lanes) {
  const MergeLine own(tree, level.size, static_cast<int>(m.cols), lanes);
  const int base = own.block.base;
  const int rows = first + own.line < own.block.size ? own.block.size : 0;
  const Merge<R> merge = rows > 0 ? level.merges[own.block.index] : Merge<R>{};
  const int slot = rows > 0 ? level.slot_of_col[base + first + own.line] : 0;
  const int poles = slot < merge.poles ? merge.poles : 0;
  const R origin = poles > 0 ? level.origins[base + slot] : 0;
  const R offset = poles > 0 ? level.offsets[base + slot] : 0;
  const R inverse_norm = poles > 0 ? level.inverse_norms[base + slot] : 0;
  R* const __restrict__ column = &m(base, own.line);
  const int padded_rows = own.block.member < tree.count ? level.size : 0;
#pragma unroll 4
  for (int row = own.lane; row < padded_rows; row += lanes) {
    const int i = row < rows ? __ldg(&level.slot_of_row[base + row]) : level.size;
    column[row] =
        i < poles
            ? __ldg(&level.weights[base + i]) * inverse_norm *
                  (Left && i == 0
                       ? 1
                       : moderate_reciprocal((__ldg(&level.poles[base + i]) - origin) - offset))
            : (i == slot ? 1 : 0);
  }
  __syncwarp();
  if (own.lane != 0) return;
  for (int k = merge.rotations - 1; k >= (Left ? 1 : 0); --k) {
    const auto [cosine, sine, deflated_row, kept_row] = level.rotations[base + k];
    const R deflated = column[deflated_row];
    const R kept = column[kept_row];
    if (deflated == 0 && kept == 0) continue;
    column[deflated_row] = cosine * deflated + sine * kept;
    column[kept_row] = cosine * kept - sine * deflated;
  }
}

template <class R>
__global__ void __launch_bounds__(batched::LinePosition::kThreads)
    to_complex_kernel(Batch<const R> from, Batch<Complex<R>> to) {
  const batched::LinePosition own(to.count(), to.cols(), kWarpSize);
  if (!own.present) return;
  const R* const source = &batched::member_of(from, own.member)(0, own.line);
  Complex<R>* const target = &batched::member_of(to, own.member)(0, own.line);
#pragma unroll 4
  for (int row = own.lane; row < to.rows(); row += kWarpSize)
    target[row] = {__ldg(source + row), 0};
}

}  // namespace

template <class R, bool Left>
void form_merge_vectors(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
                        Index first, DeviceView<R> m) {
  const int lanes = batched::LinePosition::lanes_for(level.size / 4);
  batched::launch_batch<merge_vectors_kernel<R, Left>>(
      "merge vectors", stream, MergeLine::shape(tree, level.size, m.cols(), lanes), tree, level,
      narrow(first), to_matrix(m), lanes);
}

template <class R>
void to_complex(Stream& stream, Batch<const R> from, Batch<std::complex<R>> to) {
  batched::launch_batch<to_complex_kernel<R>>(
      "real to complex", stream, batched::LinePosition::shape(to.count(), to.cols(), kWarpSize),
      from, batched::to_numbers(to));
}

#define TEPHRA_INSTANTIATE(R)                                                                    \
  template void form_merge_vectors<R, true>(Stream&, const MergeTree<R>&, const MergeLevel<R>&,  \
                                            Index, DeviceView<R>);                               \
  template void form_merge_vectors<R, false>(Stream&, const MergeTree<R>&, const MergeLevel<R>&, \
                                             Index, DeviceView<R>);                              \
  template void to_complex(Stream&, Batch<const R>, Batch<std::complex<R>>);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
