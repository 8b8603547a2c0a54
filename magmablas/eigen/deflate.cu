// Sets up the problem of each merge of tridiagonal matrices, and deflates it.
#include "magmablas/eigen/deflation.cuh"

namespace tephra::magmablas {
namespace {

template <class R>
struct TridiagonalUpdate {
  static constexpr bool kHasZeroPole = false;
  static constexpr R kRootHalf = 0.70710678118654752440;

  TEPHRA_DEVICE unsigned size() const { return size_word(2 * entry); }
  TEPHRA_DEVICE R norm() const { return 2 * fabs(entry); }
  TEPHRA_DEVICE static constexpr R upper() { return kRootHalf; }
  TEPHRA_DEVICE R lower() const { return copysign(kRootHalf, entry); }

  R entry;
};

template <class R>
__global__ void __launch_bounds__(kMaxDeflationThreads)
    deflate_kernel(const __grid_constant__ MergeTree<R> tree,
                   const __grid_constant__ MergeLevel<R> level, Matrix<R> d, Matrix<R> e) {
  const TreeBlock block(tree, level.size, blockIdx.x);
  Deflation<R, TridiagonalUpdate<R>> deflation(
      tree, level, {coupling(d, e, block.member, block.top + level.size / 2)});
  sort_and_deflate<R>(deflation);
}

}  // namespace

template <class R>
void deflate(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
             Tridiagonals<R> t) {
  batched::launch_batch<deflate_kernel<R>>("deflation", stream, deflation_shape(tree, level), tree,
                                           level, to_matrix(t.d), to_matrix(t.e));
}

#define TEPHRA_INSTANTIATE(R) \
  template void deflate(Stream&, const MergeTree<R>&, const MergeLevel<R>&, Tridiagonals<R>);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
