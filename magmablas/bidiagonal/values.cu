// The steps before and after the bidiagonal divide and conquer: one block scales B, and the values
// are scaled back. A bidiagonal matrix fixes the digits of even its smallest singular values, which
// divide and conquer does not find. So Sturm counts on Golub and Kahan's tridiagonal matrix find
// those again: a group of lanes takes a value, and each lane tries one point.
#include "magmablas/bidiagonal/bidiagonal.hpp"
#include "magmablas/device/grid.cuh"
#include "magmablas/eigen/merge_tree.cuh"
#include "magmablas/eigen/sturm.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kBidiagonalThreads = 512;

template <class R>
__global__ void __launch_bounds__(kBidiagonalThreads)
    scale_bidiagonal_kernel(Matrix<const R> d, Matrix<const R> e, ScaledBidiagonal<R> b,
                            int* info) {
  await_previous_kernel();
  const Index count = 2 * d.rows;
  const auto entry = [&](Index i) { return i + 1 == count ? 0 : (i % 2 == 0 ? d : e)(i / 2); };
  unsigned word = 0;
  for (Index i = threadIdx.x; i < count; i += blockDim.x) word = max(word, size_word(entry(i)));
  const R largest = from_high_word<R>(block_reduce(
      word, [](unsigned x, unsigned y) { return max(x, y); }, shared_memory<unsigned>()));
  const bool is_finite = isfinite(largest);
  for (Index i = threadIdx.x; i < count; i += blockDim.x) {
    b.entries[i] = is_finite ? entry(i) * normalizer(largest) : 0;
    b.zeros[i] = 0;
  }
  if (threadIdx.x != 0) return;
  *b.factor = is_finite ? normalizer(largest) : std::numeric_limits<R>::quiet_NaN();
  *info = is_finite ? 0 : kNotFinite;
}

// Each result is the least number whose count includes it, whatever the way there, so they stay in
// order. The points are spaced by order_key, so each round gains as many bits at any scale.
template <class R>
__global__ void __launch_bounds__(MergeLine::kThreads)
    singular_bisection_kernel(MergeTree<R> tree, ScaledBidiagonal<R> b, int lanes) {
  await_previous_kernel();
  const MergeLine own(tree, tree.padded, tree.padded, lanes);
  const bool is_present = own.line < own.block.size;
  const R norm = tree.sorted.values[tree.order - 1];
  const R value = is_present ? tree.sorted.values[own.line] : norm;
  const R limit = norm / 16;
  const R likely_error = 16 * std::numeric_limits<R>::epsilon() * norm;

  // The value is above `low`, and at most `high`. The first round looks where it should be.
  using Key = decltype(order_key(norm));
  Key low = -1;
  Key high = value < limit ? order_key(limit) : 0;
  Key from = value > likely_error ? order_key(value - likely_error) : low;
  Key to = min(order_key(value + likely_error), high);
  for (; __any_sync(~0U, low + 1 < high); from = low, to = high) {
    const bool is_open = low + 1 < high;
    const Key step = (to - from - 1) / (lanes + 1) + 1;
    const auto point = [&](int lane) { return min(from + step * (lane + 1), to); };
    const bool is_above =
        is_open && count_up_to(b.zeros, b.entries, 2 * tree.order,
                               from_order_key(point(own.lane))) > tree.order + own.line;
    const int first = lanes - group_max(is_above ? lanes - own.lane : 0, lanes);
    if (is_open && first < lanes) high = point(first);
    if (is_open && first > 0) low = min(point(first - 1), high - 1);
  }
  if (is_present && own.lane == 0) {
    tree.slotted.values[own.line] = value < limit ? from_order_key(high) : value;
  }
}

template <class R>
__global__ void __launch_bounds__(kBidiagonalThreads)
    export_singular_kernel(const R* ascending, const R* factor, int* slot_of_col,
                           Matrix<R> values) {
  await_previous_kernel();
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index mirror = values.rows - 1 - i;
  if (mirror < 0) return;
  values(i) = ascending[mirror] / *factor;
  if (i >= mirror) return;
  const int slot = slot_of_col[i];
  slot_of_col[i] = slot_of_col[mirror];
  slot_of_col[mirror] = slot;
}

}  // namespace

template <class R>
void scale_bidiagonal(Stream& stream, DeviceView<const R> d, DeviceView<const R> e,
                      ScaledBidiagonal<R> b, IntsOut info) {
  batched::launch_batch<scale_bidiagonal_kernel<R>>(
      "bidiagonal scaling", stream, {1, kBidiagonalThreads, kWarpSize * sizeof(unsigned)},
      to_matrix(d), to_matrix(e), b, info.data());
}

template <class R>
void refine_singular_values(Stream& stream, const MergeTree<R>& tree, ScaledBidiagonal<R> b) {
  // More lanes take fewer rounds, but more work.
  const int lanes = tree.order <= 4096 ? kWarpSize : 8;
  batched::launch_batch<singular_bisection_kernel<R>>(
      "singular bisection", stream, MergeLine::shape(tree, tree.padded, tree.padded, lanes), tree,
      b, lanes);
}

template <class R>
void export_singular_values(Stream& stream, const R* ascending, ScaledBidiagonal<R> b,
                            const MergeLevel<R>& root, DeviceView<R> values) {
  batched::launch_batch<export_singular_kernel<R>>(
      "singular values", stream, {ceil_div(values.rows(), kBidiagonalThreads), kBidiagonalThreads},
      ascending, b.factor, root.slot_of_col, to_matrix(values));
}

#define TEPHRA_INSTANTIATE(R)                                                              \
  template void scale_bidiagonal(Stream&, DeviceView<const R>, DeviceView<const R>,        \
                                 ScaledBidiagonal<R>, IntsOut);                            \
  template void refine_singular_values(Stream&, const MergeTree<R>&, ScaledBidiagonal<R>); \
  template void export_singular_values(Stream&, const R*, ScaledBidiagonal<R>,             \
                                       const MergeLevel<R>&, DeviceView<R>);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
