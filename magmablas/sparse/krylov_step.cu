// One fused step of a Krylov solver: a product, vector updates, inner products and a rule.
// A thread keeps to its own rows, so it needs no barrier between those parts. Each block stores its
// share of the sums. The block that arrives last adds them in a fixed order, and applies the rule.
#include <bit>

#include "magmablas/device/grid.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/sparse/sparse.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kStepThreads = 256;
constexpr int kStepRows = 4;  // of a thread at once, so that several loads are in flight
constexpr int kStepTile = kStepThreads * kStepRows;

template <class N>
constexpr int kStepBlocks = sizeof(N) == 16 ? 2 : 3;  // of a multiprocessor

// The terms of a product that a warp forms at once.
constexpr int kLaneTerms = 8;
constexpr int kWarpTerms = kLaneTerms * kWarpSize;

// Those of each warp follow it, if the step has a product.
template <class N>
struct alignas(16) StepShared {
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

// A warp reads the entries of 32 rows in their order in memory, and leaves their terms in shared
// memory. Each lane then sums those of its own row.
template <class N>
TEPHRA_DEVICE N multiply_rows(const krylov::Multiply<N>& product, int begin, int end, N* terms) {
  N sum{};
  const int last = from_lane(end, kWarpSize - 1);
  for (Index first = from_lane(begin, 0); first < last; first += kWarpTerms) {
    const int count = narrow(ceil_div(last - first - lane_index(), kWarpSize));
    int columns[kLaneTerms];
    N values[kLaneTerms];
    load_line(columns, product.a.columns + first + lane_index(), kWarpSize, count);
    load_line(values, product.a.values + first + lane_index(), kWarpSize, count);
    N factors[kLaneTerms];
#pragma unroll
    for (int i = 0; i < kLaneTerms; ++i) factors[i] = product.x[columns[i]];
#pragma unroll
    for (int i = 0; i < kLaneTerms; ++i)
      terms[lane_index() + i * kWarpSize] = values[i] * factors[i];
    __syncwarp();
    const int stop = min(narrow(end - first), kWarpTerms);
#pragma unroll 4
    for (int at = max(narrow(begin - first), 0); at < stop; ++at) sum = sum + terms[at];
    __syncwarp();
  }
  return sum;
}

template <class N>
TEPHRA_DEVICE void multiply_tile(const krylov::Multiply<N>& product, Index first, N* terms) {
  const CsrView<N>& a = product.a;
  const auto offset = [&](Index row) { return a.offsets[min(row, a.rows)]; };
  int begin = offset(first);
  int end = offset(first + 1);
#pragma unroll 1
  for (int i = 0; i < kStepRows; ++i, first += kStepThreads) {
    const int next_begin = offset(first + kStepThreads);
    const int next_end = offset(first + kStepThreads + 1);
    const N sum = multiply_rows(product, begin, end, terms);
    if (first < a.rows) product.y[first] = sum;
    begin = next_begin;
    end = next_end;
  }
}

// The first vectors of both terms are loaded together.
template <class N>
TEPHRA_DEVICE void update_tile(const krylov::Vectors& v, const krylov::Update<N>& update,
                               Index first) {
  const int count = narrow(min(ceil_div(v.rows - first, kStepThreads), Index{kStepRows}));
  N lines[2][kStepRows];
#pragma unroll
  for (int t = 0; t < 2; ++t) {
    const krylov::Term<N>& term = update.terms[t];
    if (term.count > 0) load_line(lines[t], term.vectors + first, kStepThreads, count);
  }
  DoubleOf<N> sums[kStepRows] = {};
#pragma unroll
  for (int t = 0; t < 2; ++t) {
    const krylov::Term<N>& term = update.terms[t];
#pragma unroll 1
    for (int j = 0; j < term.count; ++j) {
      if (j > 0) load_line(lines[t], term.vectors + j * v.stride + first, kStepThreads, count);
      const DoubleOf<N> weight = from_wide<N>(term.weight(v.state, j));
#pragma unroll
      for (int i = 0; i < kStepRows; ++i)
        sums[i] = multiply_add(weight, convert<DoubleOf<N>>(lines[t][i]), sums[i]);
    }
  }
  if (update.diagonal != nullptr) {
    load_line(lines[0], update.diagonal + first, kStepThreads, count);
#pragma unroll
    for (int i = 0; i < kStepRows; ++i) sums[i] = sums[i] * convert<DoubleOf<N>>(lines[0][i]);
  }
#pragma unroll
  for (int i = 0; i < kStepRows; ++i) lines[0][i] = convert<N>(sums[i]);
  store_line(lines[0], update.result + first, kStepThreads, count);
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
#pragma unroll 8
  for (int block = lane_index(); block < static_cast<int>(gridDim.x); block += kWarpSize) {
    sum = sum + Complex<double>{shares[block].re, shares[block].im};
  }
  sum = warp_reduce(sum, Sum{});
  return {sum.re, sum.im};
}

template <class N>
__global__ void __launch_bounds__(kStepThreads, kStepBlocks<N>)
    krylov_step_kernel(const krylov::Vectors v, const __grid_constant__ krylov::Step<N> step) {
  await_previous_kernel();
  admit_next_kernel();
  if (!step.after_stop && v.state->stop != krylov::Stop::not_yet) return;
  StepShared<N>& shared = *shared_memory<StepShared<N>>();
  const Index start = Index{blockIdx.x} * kStepTile + threadIdx.x;
  const Index leap = Index{gridDim.x} * kStepTile;

  // The first inner product of each set shares the pass with the updates.
  DoubleOf<N> sums[2] = {};
  N* const terms = reinterpret_cast<N*>(&shared + 1) + warp_index() * kWarpTerms;
  for (Index first = start; first - lane_index() < v.rows; first += leap) {
    if (step.product.y != nullptr) multiply_tile(step.product, first, terms);
#pragma unroll 1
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
  krylov::State state = *v.state;  // in registers, so that the rule waits less for memory
  for (int j = warp_index(); j < products; j += kStepThreads / kWarpSize) {
    const krylov::Wide sum = add_shares(v.partials + Index{j} * gridDim.x);
    const int beyond = j - step.dots[0].count;
    const int slot = beyond < 0 ? step.dots[0].slot + j : step.dots[1].slot + beyond;
    if (lane_index() == 0) state.scalars[slot] = sum;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  state.arrivals = 0;
  krylov::Rules(state).apply(step.rule, step.column);
  *v.state = state;
}

}  // namespace

template <Scalar T>
void krylov_step(Stream& stream, const krylov::Vectors& vectors, const krylov::Step<T>& step) {
  using N = Number<T>;
  const Index most =
      std::min(kStepBlocks<N> * stream.card().multiprocessors, krylov::kMaxStepBlocks);
  const Index blocks = std::min(ceil_div(vectors.rows, kStepTile), most);
  const std::size_t terms = step.product.y != nullptr ? kStepThreads * kLaneTerms : 0;
  launch<krylov_step_kernel<N>>("krylov_step", stream,
                                {blocks, kStepThreads, sizeof(StepShared<N>) + terms * sizeof(N)},
                                vectors, std::bit_cast<krylov::Step<N>>(step));
}

#define INSTANTIATE(T) \
  template void krylov_step<T>(Stream&, const krylov::Vectors&, const krylov::Step<T>&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::magmablas
