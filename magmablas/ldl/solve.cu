// The kernels that read the factors of LDL, of any order. A thread takes one row.
#include "magmablas/device/grid.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/ldl/ldl.hpp"
#include "magmablas/ldl/views.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kLdlStrip = 128;
constexpr int kUnpackedColumns = 64;
constexpr int kUnpackedAtOnce = 16;
constexpr int kDividedColumns = 8;
constexpr int kInertiaThreads = 512;

struct LdlTile {
  int row;  // this thread's
  Range cols;
};

TEPHRA_DEVICE LdlTile own_ldl_tile(Index rows, Index cols, int width) {
  const auto strips = static_cast<unsigned>(ceil_div(rows, kLdlStrip));
  return {static_cast<int>(blockIdx.x % strips * kLdlStrip + threadIdx.x),
          Range{0, cols}.piece(Index{blockIdx.x / strips} * width, width)};
}

Shape ldl_tiles(Index rows, Index cols, int width) {
  return {ceil_div(rows, kLdlStrip) * ceil_div(cols, width), kLdlStrip};
}

TEPHRA_DEVICE int block_order(const LdlStep* steps, Index k) {
  return steps == nullptr ? 1 : steps[k].order;
}

// A thread goes from the last column to the first, and follows its row back through the swaps. The
// block keeps those in shared memory, as pairs of rows.
template <class N>
__global__ void __launch_bounds__(kLdlStrip)
    ldl_unpack_kernel(LowerView<const N> a, const LdlStep* steps, int first, const int* sources,
                      Matrix<N> l) {
  await_previous_kernel();
  const LdlTile tile = own_ldl_tile(l.rows, l.cols, kUnpackedColumns);
  const int begin = narrow(tile.cols.begin);
  int2* const swaps = shared_memory<int2>();
#pragma unroll 8
  for (int j = begin + threadIdx.x; j < narrow(l.cols); j += kLdlStrip) {
    const LdlStep step = steps[first + j];
    swaps[j] = {step.last_row(first + j), step.row};
  }
  __syncthreads();
  if (tile.row >= l.rows) return;
  const int row = first + tile.row;
  int source = sources[row];
  int j = narrow(l.cols) - 1;
#pragma unroll 16
  for (; j >= narrow(tile.cols.end); --j) source = after_swap(source, swaps[j].x, swaps[j].y);
  for (; j >= begin; j -= kUnpackedAtOnce) {
    N line[kUnpackedAtOnce];
#pragma unroll
    for (int i = 0; i < kUnpackedAtOnce; ++i) {
      const int2 swap = swaps[max(j - i, begin)];
      line[i] = j - i >= begin && row > swap.x ? a(source, first + j - i) : N{};
      source = after_swap(source, swap.x, swap.y);
    }
    store_line(line, &l(tile.row, j), -l.ld, j + 1 - begin);
  }
}

// The first row of a block of order 2 takes the second too.
template <class N>
__global__ void __launch_bounds__(kLdlStrip)
    ldl_divide_kernel(LowerView<const N> d, const LdlStep* steps, Matrix<N> b) {
  await_previous_kernel();
  const auto [k, cols] = own_ldl_tile(b.rows, b.cols, kDividedColumns);
  if (k >= b.rows) return;
  const auto diagonal = real_part(d(k, k));
  if (block_order(steps, k) == 1) {
    for (Index j = cols.begin; j < cols.end; ++j) b(k, j) = divided(b(k, j), diagonal);
  } else if (block_order(steps, k) == 2) {
    const auto pair = make_pivot_pair(diagonal, d(k + 1, k), real_part(d(k + 1, k + 1)));
    for (Index j = cols.begin; j < cols.end; ++j) pair.solve(b(k, j), b(k + 1, j));
  }
}

// One block.
template <class N>
__global__ void __launch_bounds__(kInertiaThreads)
    ldl_inertia_kernel(LowerView<const N> d, Index order, const LdlStep* steps, int* counts) {
  await_previous_kernel();
  int own[3] = {};
#pragma unroll 4
  for (Index k = threadIdx.x; k < order; k += kInertiaThreads) {
    const int found = inertia_class(block_order(steps, k), real_part(d(k, k)));
#pragma unroll
    for (int i = 0; i < 3; ++i) own[i] += found == i ? 1 : 0;
  }
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    const int total = block_reduce(own[i], Sum{}, shared_memory<int>());
    if (threadIdx.x == 0) counts[i] = total;
  }
}

const LdlStep* steps_or_null(LdlSteps steps) { return steps.empty() ? nullptr : steps.data(); }

}  // namespace

template <Scalar T>
void ldl_unpack(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps, Range columns,
                IntsIn sources, DeviceView<T> l) {
  Shape shape = ldl_tiles(l.rows(), l.cols(), kUnpackedColumns);
  shape.shared_bytes = l.cols() * sizeof(int2);
  launch<ldl_unpack_kernel<Number<T>>>("ldl_unpack", stream, shape, to_lower_view(form, a),
                                       steps.data(), narrow(columns.begin), sources.data(),
                                       to_matrix(l));
}

template <Scalar T>
void ldl_divide(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps,
                DeviceView<T> b) {
  launch<ldl_divide_kernel<Number<T>>>("ldl_divide", stream,
                                       ldl_tiles(b.rows(), b.cols(), kDividedColumns),
                                       to_lower_view(form, a), steps_or_null(steps), to_matrix(b));
}

template <Scalar T>
void ldl_inertia(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps,
                 IntsOut counts) {
  launch<ldl_inertia_kernel<Number<T>>>(
      "inertia", stream, {1, kInertiaThreads, kInertiaThreads / kWarpSize * sizeof(int)},
      to_lower_view(form, a), a.rows(), steps_or_null(steps), counts.data());
}

#define TEPHRA_INSTANTIATE(T)                                                               \
  template void ldl_unpack(Stream&, LdlForm, DeviceView<const T>, LdlSteps, Range, IntsIn,  \
                           DeviceView<T>);                                                  \
  template void ldl_divide(Stream&, LdlForm, DeviceView<const T>, LdlSteps, DeviceView<T>); \
  template void ldl_inertia(Stream&, LdlForm, DeviceView<const T>, LdlSteps, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
