// Finds the small eigenvalues of a graded tridiagonal matrix again, by Sturm counts. Divide and
// conquer gives them only to the accuracy of the largest, but such a matrix fixes their own digits,
// and LAPACK finds those when it is asked for values alone. A group of lanes takes an eigenvalue,
// and each lane tries one point. Other matrices cost next to nothing.
#include "magmablas/eigen/merge_tree.cuh"
#include "magmablas/eigen/sturm.cuh"

namespace tephra::magmablas {
namespace {

// Beside the norm: an eigenvalue that has lost enough digits to matter, and a row of a graded
// matrix.
constexpr float kSmallValue = 0x1p-10;
constexpr float kSmallRow = 0x1p-14;

// The points are spaced by order_key, so each round gains as many bits at any scale. All groups
// start from one interval, which keeps their results in order.
template <class R>
__global__ void __launch_bounds__(MergeLine::kThreads)
    bisection_kernel(MergeTree<R> tree, Matrix<R> all_d, Matrix<R> all_e, int lanes) {
  const MergeLine own(tree, tree.padded, tree.padded, lanes);
  const int order = own.line < own.block.size ? tree.order : 0;
  const R* const values = tree.sorted.values + own.block.base;
  const R* const d = &all_d(0, own.block.member);
  const R* const e = &all_e(0, own.block.member);
  const R norm = order > 0 ? fmax(-values[0], values[order - 1]) : 0;
  const R value = order > 0 ? values[own.line] : 0;
  bool has_small_row = false;
  for (int i = own.lane; fabs(value) < norm * kSmallValue && i < order; i += lanes) {
    has_small_row |= fabs(d[i]) + (i > 0 ? fabs(e[i - 1]) : 0) < norm * kSmallRow;
  }
  const bool is_wanted = group_max(has_small_row, lanes) != 0;

  // The eigenvalue is above `low`, and at most `high`.
  using Key = decltype(order_key(norm));
  using Width = std::make_unsigned_t<Key>;
  Key high = is_wanted ? order_key(norm * kSmallValue) : 0;
  Key low = is_wanted ? order_key(-norm * kSmallValue) : -1;
  while (__any_sync(~0U, low + 1 < high)) {
    const Width width = static_cast<Width>(high) - static_cast<Width>(low);
    const auto point = [&](int number) {
      const Width offset = min(((width - 1) / (lanes + 1) + 1) * number, width);
      return static_cast<Key>(low + offset);
    };
    const R bound = from_order_key(point(own.lane + 1));
    const bool is_above = width == 1 || count_up_to(d, e, order, bound) > own.line;
    const int first = lanes - group_max(is_above ? lanes - own.lane : 0, lanes);
    high = point(first + 1);
    low = min(point(first), high - 1);
  }
  if (order > 0 && own.lane == 0) {
    tree.slotted.values[own.group] = is_wanted ? from_order_key(high) + 0 : value;  // never -0
  }
}

}  // namespace

template <class R>
void refine_small_values(Stream& stream, const MergeTree<R>& tree, Tridiagonals<R> t) {
  // More lanes take fewer rounds, but more work.
  const int lanes = Index{tree.order} * tree.count <= 2048 ? kWarpSize : 4;
  batched::launch_batch<bisection_kernel<R>>(
      "bisection", stream, MergeLine::shape(tree, tree.padded, tree.padded, lanes), tree,
      to_matrix(t.d), to_matrix(t.e), lanes);
}

#define TEPHRA_INSTANTIATE(R) \
  template void refine_small_values(Stream&, const MergeTree<R>&, Tridiagonals<R>);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
