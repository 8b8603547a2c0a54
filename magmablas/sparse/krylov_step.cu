// One fused step of a Krylov solver: vector updates, inner products and a rule for the scalars.
// A thread keeps to its own rows, so it needs no barrier between those parts. Each block stores its
// share of the sums. The block that arrives last adds them in a fixed order, and applies the rule.
#include <bit>

#include "magmablas/device/grid.cuh"
#include "magmablas/sparse/sparse.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kStepThreads = 256;
constexpr int kStepRows = 4;  // of a thread at once, so that several loads are in flight
constexpr int kStepTile = kStepThreads * kStepRows;

template <class N>
struct StepShared {
  DoubleOf<N> slots[kStepThreads / kWarpSize];
  bool is_last;
};

template <class N>
TEPHRA_DEVICE DoubleOf<N> from_wide(krylov::Wide x) {
  if constexpr (kIsComplex<N>) {
    return {x.re, x.im};
  } else {
    return x.re;
  }
}

template <class N>
TEPHRA_DEVICE DoubleOf<N> step_entry(const N* x, Index row, Index rows) {
  return convert<DoubleOf<N>>(row < rows ? x[row] : N{});
}

template <class N>
TEPHRA_DEVICE void update_tile(const krylov::Vectors& v, const krylov::Update<N>& update,
                               Index first) {
  DoubleOf<N> sums[kStepRows] = {};
#pragma unroll
  for (const krylov::Term<N>& term : update.terms) {
    for (int j = 0; j < term.count; ++j) {
      const DoubleOf<N> weight = from_wide<N>(term.weight(v.state, j));
#pragma unroll
      for (int i = 0; i < kStepRows; ++i) {
        const auto x = step_entry(term.vectors + j * v.stride, first + i * kStepThreads, v.rows);
        sums[i] = multiply_add(weight, x, sums[i]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kStepRows; ++i) {
    const Index row = first + i * kStepThreads;
    if (row < v.rows) update.result[row] = convert<N>(sums[i]);
  }
}

template <class N>
TEPHRA_DEVICE void add_tile_dot(const N* x, const N* y, Index first, Index rows, DoubleOf<N>& sum) {
#pragma unroll
  for (int i = 0; i < kStepRows; ++i) {
    const Index row = first + i * kStepThreads;
    sum = multiply_add(conjugated(step_entry(x, row, rows)), step_entry(y, row, rows), sum);
  }
}

// By one warp. The loads are volatile because other blocks of this launch wrote the shares.
TEPHRA_DEVICE krylov::Wide add_shares(const volatile krylov::Wide* shares) {
  Complex<double> sum{};
  for (int block = lane_index(); block < static_cast<int>(gridDim.x); block += kWarpSize) {
    sum = sum + Complex<double>{shares[block].re, shares[block].im};
  }
  sum = warp_reduce(sum, Sum{});
  return {sum.re, sum.im};
}

template <class N>
__global__ void __launch_bounds__(kStepThreads)
    krylov_step_kernel(const krylov::Vectors v, const krylov::Step<N> step) {
  await_previous_kernel();
  if (!step.after_stop && v.state->stop != krylov::Stop::not_yet) return;
  StepShared<N>& shared = *shared_memory<StepShared<N>>();
  const Index start = Index{blockIdx.x} * kStepTile + threadIdx.x;
  const Index leap = Index{gridDim.x} * kStepTile;

  // The first inner product of each set shares the pass with the updates.
  DoubleOf<N> sums[2] = {};
  for (Index first = start; first < v.rows; first += leap) {
#pragma unroll
    for (const krylov::Update<N>& update : step.updates) {
      if (update.result != nullptr) update_tile(v, update, first);
    }
#pragma unroll
    for (int set = 0; set < 2; ++set) {
      const krylov::Dots<N>& dots = step.dots[set];
      if (dots.count > 0) add_tile_dot(dots.left, dots.right, first, v.rows, sums[set]);
    }
  }
  const int products = step.dots[0].count + step.dots[1].count;
  if (products == 0 && step.rule == krylov::Rule::none) return;

  krylov::Wide* share = v.partials + blockIdx.x;
#pragma unroll
  for (int set = 0; set < 2; ++set) {
    const krylov::Dots<N>& dots = step.dots[set];
    for (int j = 0; j < dots.count; ++j, share += gridDim.x) {
      DoubleOf<N> sum = j == 0 ? sums[set] : DoubleOf<N>{};
      for (Index first = start; j > 0 && first < v.rows; first += leap) {
        add_tile_dot(dots.left + j * v.stride, dots.right, first, v.rows, sum);
      }
      sum = block_reduce(sum, Sum{}, shared.slots);
      if (threadIdx.x == 0) *share = {real_part(sum), imaginary_part(sum)};
    }
  }

  __syncthreads();  // this block has finished with the scalars
  if (threadIdx.x == 0) {
    __threadfence();
    shared.is_last = atomicAdd(&v.state->arrivals, 1U) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!shared.is_last) return;
  for (int j = warp_index(); j < products; j += kStepThreads / kWarpSize) {
    const krylov::Wide sum = add_shares(v.partials + Index{j} * gridDim.x);
    const int beyond = j - step.dots[0].count;
    const int slot = beyond < 0 ? step.dots[0].slot + j : step.dots[1].slot + beyond;
    if (lane_index() == 0) v.state->scalars[slot] = sum;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  v.state->arrivals = 0;
  krylov::Rules(*v.state).apply(step.rule, step.column);
}

}  // namespace

template <Scalar T>
void krylov_step(Stream& stream, const krylov::Vectors& vectors, const krylov::Step<T>& step) {
  using N = Number<T>;
  const Index most = std::min(4 * stream.card().multiprocessors, krylov::kMaxStepBlocks);
  const Index blocks = std::min(ceil_div(vectors.rows, kStepTile), most);
  launch<krylov_step_kernel<N>>("krylov_step", stream,
                                {blocks, kStepThreads, sizeof(StepShared<N>)}, vectors,
                                std::bit_cast<krylov::Step<N>>(step));
}

#define INSTANTIATE(T) \
  template void krylov_step<T>(Stream&, const krylov::Vectors&, const krylov::Step<T>&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::magmablas
