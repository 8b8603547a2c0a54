// The norms of pivoted QR, and what goes by them: the choice of candidates, and the swaps of
// pivots. Any shape is fine.
#include "magmablas/device/line_reflector.cuh"
#include "magmablas/pivoted_qr/pass.cuh"

namespace tephra::magmablas {
namespace pivoted_qr {

constexpr int kMeasureThreads = 1024;
constexpr int kDowndateWarps = 8;
constexpr int kChoiceWarps = 32;
constexpr int kSwapWarps = 16;
constexpr int kSwapBatch = 64;

// A block takes a column.
template <class N>
__global__ void __launch_bounds__(kMeasureThreads)
    measure_kernel(Matrix<const N> a, Matrix<const N> factors, Matrix<RealOf<N>> norms) {
  using Squares = line_reflectors::Squares<RealOf<N>>;
  await_previous_kernel();
  const Index col = blockIdx.x;
  Squares squares = Squares::of(N{});
#pragma unroll 4
  for (Index i = threadIdx.x; i < a.rows; i += blockDim.x)
    squares = squares + Squares::of(a(i, col));
  squares = block_reduce(squares, Sum{}, shared_memory<Squares>());
  if (threadIdx.x != 0) return;
  norms(col) = norms(col, kMeasured) = sqrt(squares.sum) * inverse_of_power(squares.scale);
  if (factors.rows > 0) norms(col, kShrinkage) = inverse_of_power(real_part(factors(col)));
}

// A warp takes a column.
template <class N>
__global__ void __launch_bounds__(kDowndateWarps* kWarpSize)
    downdate_kernel(Matrix<const N> r, Matrix<RealOf<N>> norms) {
  await_previous_kernel();
  admit_next_kernel();
  const Index col = Index{blockIdx.x} * kDowndateWarps + warp_index();
  if (col >= r.cols) return;
  const RealOf<N> norm = norms(col);
  const ShareOf share_of(norm);
  RealOf<N> share = 0;
  for (Index i = lane_index(); i < r.rows; i += kWarpSize) share += share_of(r(i, col));
  share = warp_reduce(share, Sum{});
  if (lane_index() == 0) norms(col) = downdated(norm, norms(col, kMeasured), share);
}

// Keys follow it in shared memory, as many as fit.
struct alignas(16) Tallies {
  int digits[8][256];
  int above[kChoiceWarps];
  int level[kChoiceWarps];
};

TEPHRA_DEVICE int sum_of_lower_lanes(int value) {
  int sum = value;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int lower = from_lane(sum, lane_index() - distance);
    if (lane_index() >= distance) sum += lower;
  }
  return sum - value;
}

// By a warp: the digit of the key that has `rank` larger ones. The rank then counts within it.
TEPHRA_DEVICE int digit_at(const int (&tally)[256], int& rank) {
  constexpr int kEach = 256 / kWarpSize;
  int digit = 255 - kEach * lane_index();
  int own = 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i) own += tally[digit - i];
  rank -= sum_of_lower_lanes(own);
  const bool holds = rank >= 0 && rank < own;
  while (holds && rank >= tally[digit]) rank -= tally[digit--];
  const int holder = __ffs(__ballot_sync(~0U, holds)) - 1;
  rank = from_lane(rank, holder);
  return from_lane(digit, holder);
}

// One block finds the last key that is wanted, byte by byte until only it is left. It lists the
// columns above that, and then those that are level with it.
template <class R>
__global__ void __launch_bounds__(kChoiceWarps* kWarpSize, 1)
    choose_kernel(Matrix<const R> norms, Index fixed, Index kept, Matrix<int> chosen) {
  constexpr int kThreads = kChoiceWarps * kWarpSize;
  await_previous_kernel();
  admit_next_kernel();
  Tallies& tallies = *shared_memory<Tallies>();
  auto* const keys = reinterpret_cast<std::uint64_t*>(&tallies + 1);
  const auto fetch = [&](Index j) { return key(norms(j), norms(j, kShrinkage), j < fixed); };
  const auto key_of = [&](Index j) { return j < kept ? keys[j] : fetch(j); };
#pragma unroll 4
  for (Index j = threadIdx.x; j < kept; j += kThreads) keys[j] = fetch(j);
  for (int i = threadIdx.x; i < 8 * 256; i += kThreads) tallies.digits[i / 256][i % 256] = 0;
  __syncthreads();

  std::uint64_t last = 0;
  int rank = narrow(chosen.rows) - 1;
  int byte = 7;
#pragma unroll 1
  for (;; --byte) {
    for (Index j = threadIdx.x; j < norms.rows; j += kThreads) {
      const std::uint64_t head = key_of(j) >> 8 * byte;
      if (head >> 8 == last) atomicAdd(&tallies.digits[byte][head & 255], 1);
    }
    __syncthreads();
    last = last << 8 | digit_at(tallies.digits[byte], rank);
    if (byte == 0 || tallies.digits[byte][last & 255] == 1) break;
  }

  // Each warp counts within its own stretch of the columns, and then lists them.
  const Index stretch = round_up(ceil_div(norms.rows, kChoiceWarps), kWarpSize);
  const auto walk = [&](int& above, int& level, bool lists) {
    for (Index i = lane_index(); i < stretch; i += kWarpSize) {
      const Index j = warp_index() * stretch + i;
      const bool is_present = j < norms.rows;
      const std::uint64_t own = is_present ? key_of(j) >> 8 * byte : 0;
      const unsigned are_above = __ballot_sync(~0U, own > last);
      const unsigned are_level = __ballot_sync(~0U, is_present && own == last);
      const unsigned lower = (1U << lane_index()) - 1;
      const int slot =
          own > last ? above + __popc(are_above & lower) : level + __popc(are_level & lower);
      if (lists && is_present && own >= last && slot < chosen.rows) chosen(slot) = narrow(j);
      above += __popc(are_above);
      level += __popc(are_level);
    }
  };
  int above = 0;
  int level = 0;
  walk(above, level, false);
  if (lane_index() == 0) tallies.above[warp_index()] = above;
  if (lane_index() == 0) tallies.level[warp_index()] = level;
  __syncthreads();
  above = from_lane(sum_of_lower_lanes(tallies.above[lane_index()]), warp_index());
  level = from_lane(sum_of_lower_lanes(tallies.level[lane_index()]), warp_index());
  level += narrow(chosen.rows) - 1 - rank;
  walk(above, level, true);
}

// A batch of swaps, composed so that no move waits for another.
struct Moves {
  int pivots[kSwapBatch];
  int sources[2 * kSwapBatch];
  int targets[2 * kSwapBatch];
};

// A lane takes a row, and the warps deal out the moves.
template <class Entry>
TEPHRA_DEVICE void swap_in_rows(int first, Matrix<const int> pivots, Strided<Entry> a, Index tile) {
  constexpr int kEach = 2 * kSwapBatch / kSwapWarps;
  Moves& moves = *shared_memory<Moves>();
  const Index row = tile * kWarpSize + lane_index();
  const int thread = threadIdx.x;
  for (int done = 0; done < pivots.rows; done += kSwapBatch) {
    const int count = min(narrow(pivots.rows) - done, kSwapBatch);
    if (thread < count) moves.pivots[thread] = pivots(done + thread);
    __syncthreads();
    if (thread < 2 * count) {
      const int target = thread < count ? first + done + thread : moves.pivots[thread - count];
      moves.targets[thread] = target;
      moves.sources[thread] = source_of(target, moves.pivots, first + done, count);
    }
    __syncthreads();
    Entry entries[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int move = warp_index() + i * kSwapWarps;
      if (row < a.rows && move < 2 * count) entries[i] = a(row, moves.sources[move]);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int move = warp_index() + i * kSwapWarps;
      if (row < a.rows && move < 2 * count) a(row, moves.targets[move]) = entries[i];
    }
  }
}

// The first block takes the norms, and each other one 32 rows of W or of A.
template <class N>
__global__ void __launch_bounds__(kSwapWarps* kWarpSize)
    swap_kernel(int first, Matrix<const int> pivots, Strided<N> a, Strided<N> w,
                Strided<RealOf<N>> norms) {
  await_previous_kernel();
  admit_next_kernel();
  if (blockIdx.x == 0) return swap_in_rows(first, pivots, norms, 0);
  const Index tile = blockIdx.x - 1;
  const Index beyond = tile - ceil_div(w.rows, kWarpSize);
  swap_in_rows(first, pivots, beyond < 0 ? w : a, beyond < 0 ? tile : beyond);
}

}  // namespace pivoted_qr

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> a, DeviceView<const T> factors,
                     DeviceView<Real<T>> norms) {
  using namespace pivoted_qr;
  const Index threads =
      std::min<Index>(round_up(ceil_div(a.rows(), 8), kWarpSize), kMeasureThreads);
  launch<measure_kernel<Number<T>>>(
      "measure_columns", stream,
      {a.cols(), narrow(threads), kWarpSize * sizeof(line_reflectors::Squares<Real<T>>)},
      to_matrix(a), to_matrix(factors), to_matrix(norms));
}

template <Scalar T>
void downdate_norms(Stream& stream, DeviceView<const T> r, DeviceView<Real<T>> norms) {
  using namespace pivoted_qr;
  launch<downdate_kernel<Number<T>>>(
      "downdate_norms", stream, {ceil_div(r.cols(), kDowndateWarps), kDowndateWarps * kWarpSize},
      to_matrix(r), to_matrix(norms));
}

template <std::floating_point R>
void choose_candidates(Stream& stream, DeviceView<const R> norms, Index fixed, IntsOut chosen) {
  using namespace pivoted_qr;
  const Index kept = std::min<Index>(
      norms.rows(), (stream.card().shared_bytes - sizeof(Tallies)) / sizeof(std::uint64_t));
  launch<choose_kernel<R>>(
      "choose_candidates", stream,
      {1, kChoiceWarps * kWarpSize, sizeof(Tallies) + kept * sizeof(std::uint64_t)},
      to_matrix(norms), fixed, kept, to_matrix(chosen));
}

template <Scalar T>
void swap_pivots(Stream& stream, Index first, IntsIn pivots, DeviceView<T> a, DeviceView<T> w,
                 DeviceView<Real<T>> norms) {
  using namespace pivoted_qr;
  Strided facts(to_matrix(norms));
  facts.transpose();
  launch<swap_kernel<Number<T>>>("swap_pivots", stream,
                                 {1 + ceil_div(w.rows(), kWarpSize) + ceil_div(a.rows(), kWarpSize),
                                  kSwapWarps * kWarpSize, sizeof(Moves)},
                                 narrow(first), to_matrix(pivots), Strided(to_matrix(a)),
                                 Strided(to_matrix(w)), facts);
}

#define TEPHRA_INSTANTIATE(T)                                                      \
  template void measure_columns(Stream&, DeviceView<const T>, DeviceView<const T>, \
                                DeviceView<Real<T>>);                              \
  template void downdate_norms(Stream&, DeviceView<const T>, DeviceView<Real<T>>); \
  template void swap_pivots(Stream&, Index, IntsIn, DeviceView<T>, DeviceView<T>,  \
                            DeviceView<Real<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

template void choose_candidates(Stream&, DeviceView<const float>, Index, IntsOut);
template void choose_candidates(Stream&, DeviceView<const double>, Index, IntsOut);

}  // namespace tephra::magmablas
