// Balancing. One cooperative launch finds the permutation and the exponents without writing the
// matrix, and a second launch applies them.
//
// Both searches are sequential, but most matrices need no step of either. So the blocks deal out
// the indices to find those that do, and the first block then takes these in turn.
#include "magmablas/device/line_reflector.cuh"
#include "magmablas/nonsymmetric/nonsymmetric.hpp"

namespace tephra::magmablas {
namespace balancing {

using line_reflectors::Squares;

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kIsolated = -1;
constexpr int kMostSweeps = 256;  // a matrix that is balanced in part is still similar

template <class N>
struct Job {
  Matrix<const N> a;
  bool scales;
  int* order;
  int* exponents;
  int* active;
  int* in_row;     // active entries off the diagonal that are not zero, or kIsolated
  int* in_column;  // the same
  int* is_uneven;
  int* stored;  // for grid_reduce
};

// Of a row or column.
template <class R>
struct Size {
  Squares<R> active;
  R largest;

  TEPHRA_DEVICE Size operator+(Size other) const {
    return {active + other.active, fmax(largest, other.largest)};
  }
  TEPHRA_DEVICE R norm() const { return sqrt(active.sum) * inverse_of_power(active.scale); }

  // The doublings that leave its entries far enough from overflow for the later steps.
  TEPHRA_DEVICE int room() const {
    return max(5 * std::numeric_limits<R>::max_exponent / 8 - ilogb(largest), 0);
  }
};

template <class N>
struct Memory {
  Size<RealOf<N>> sizes[kWarps];
  int slots[kWarps];
};

struct Later {
  TEPHRA_DEVICE int operator()(int x, int y) const { return max(x, y); }
};

template <class N>
TEPHRA_DEVICE N times_power(N x, int exponent) {
  if constexpr (kIsComplex<N>) {
    return {scalbn(x.re, exponent), scalbn(x.im, exponent)};
  } else {
    return scalbn(x, exponent);
  }
}

template <class N>
TEPHRA_DEVICE void count_entries(const Job<N>& job, Memory<N>& shared, int i) {
  int in_row = 0;
  int in_column = 0;
  for (Index k = threadIdx.x; k < job.a.rows; k += kThreads) {
    in_row += k != i && !is_zero(job.a(i, k));
    in_column += k != i && !is_zero(job.a(k, i));
  }
  in_row = block_reduce(in_row, Sum{}, shared.slots);
  in_column = block_reduce(in_column, Sum{}, shared.slots);
  if (threadIdx.x != 0) return;
  job.in_row[i] = in_row;
  job.in_column[i] = in_column;
  job.exponents[i] = 0;
}

// Removes the last empty row or the first empty column, and returns its index or -1. That leaves
// the counts of the other kind as they are. Each count is only used by one thread.
template <class N>
TEPHRA_DEVICE int isolate_one(const Job<N>& job, Memory<N>& shared, bool is_row) {
  const int n = narrow(job.a.rows);
  int* const counts = is_row ? job.in_row : job.in_column;
  int best = -1;
  for (int k = static_cast<int>(threadIdx.x); k < n; k += kThreads) {
    if (counts[k] == 0) best = max(best, is_row ? k : n - 1 - k);
  }
  best = block_reduce(best, Later{}, shared.slots);
  if (best < 0) return best;
  const int i = is_row ? best : n - 1 - best;
  for (int k = static_cast<int>(threadIdx.x); k < n; k += kThreads) {
    if (k == i) job.in_row[k] = job.in_column[k] = kIsolated;
    if (counts[k] > 0 && !is_zero(is_row ? job.a(k, i) : job.a(i, k))) --counts[k];
  }
  return i;
}

template <class N>
TEPHRA_DEVICE void permute(const Job<N>& job, Memory<N>& shared) {
  const int n = narrow(job.a.rows);
  int begin = 0;
  int end = n;
  for (bool is_row = true; end - begin > 1;) {
    const int i = isolate_one(job, shared, is_row);
    if (i < 0 && !is_row) break;
    if (i < 0) {
      is_row = false;
      continue;
    }
    const int place = is_row ? --end : begin++;
    if (threadIdx.x == 0) job.order[place] = i;
  }
  __syncthreads();
  if (threadIdx.x == 0) job.active[0] = begin, job.active[1] = end;
  if (warp_index() != 0) return;
  // The others keep their order.
  for (int from = 0; from < n; from += kWarpSize) {
    const int k = from + lane_index();
    const bool stays = k < n && job.in_row[k] != kIsolated;
    const unsigned lanes = __ballot_sync(~0U, stays);
    if (stays) job.order[begin + __popc(lanes & ((1U << lane_index()) - 1))] = k;
    begin += __popc(lanes);
  }
}

// The exponent that evens out row and column i, or the present one if that gains little. The norms
// include the diagonal, which keeps nearly triangular matrices from a harmful scaling.
template <class N>
TEPHRA_DEVICE int best_exponent(const Job<N>& job, Memory<N>& shared, int i) {
  using R = RealOf<N>;
  constexpr int kReach = std::numeric_limits<R>::max_exponent - std::numeric_limits<R>::digits;
  const int own = job.exponents[i];
  Size<R> row{Squares<R>::of(N{}), 0};
  Size<R> column = row;
  for (Index k = threadIdx.x; k < job.a.rows; k += kThreads) {
    const auto size_of = [is_active = job.in_row[k] != kIsolated](N x) {
      return Size<R>{Squares<R>::of(is_active ? x : N{}), magnitude(x)};
    };
    row = row + size_of(times_power(job.a(i, k), job.exponents[k] - own));
    column = column + size_of(times_power(job.a(k, i), own - job.exponents[k]));
  }
  row = block_reduce(row, Sum{}, shared.sizes);
  column = block_reduce(column, Sum{}, shared.sizes);
  const R r = row.norm();
  const R c = column.norm();
  if (r == 0 || c == 0) return own;
  const int gap = ilogb(r) - ilogb(c);
  const int shift = min(max(gap / 2 != 0 ? gap / 2 : gap, -min(row.room(), kReach + own)),
                        min(column.room(), kReach - own));
  return scalbn(c, shift) + scalbn(r, -shift) < R(0.95) * (c + r) ? own + shift : own;
}

template <class N>
__global__ void __launch_bounds__(kThreads)
    find_balance_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  Memory<N>& shared = *shared_memory<Memory<N>>();
  const int n = narrow(job.a.rows);
  const int blocks = static_cast<int>(gridDim.x);
  for (int i = static_cast<int>(blockIdx.x); i < n; i += blocks) count_entries(job, shared, i);
  sync_grid();
  if (blockIdx.x == 0) permute(job, shared);
  for (int sweep = 0; job.scales && sweep < kMostSweeps; ++sweep) {
    sync_grid();
    int any = 0;
    for (int i = static_cast<int>(blockIdx.x); i < n; i += blocks) {
      const bool is_uneven =
          job.in_row[i] != kIsolated && best_exponent(job, shared, i) != job.exponents[i];
      if (threadIdx.x == 0) job.is_uneven[i] = is_uneven;
      any |= is_uneven;
    }
    if (grid_reduce(any, Later{}, shared.slots, job.stored) == 0) return;
    for (int i = 0; blockIdx.x == 0 && i < n; ++i) {
      if (job.is_uneven[i] == 0) continue;
      const int exponent = best_exponent(job, shared, i);
      if (threadIdx.x == 0) job.exponents[i] = exponent;
      __syncthreads();
    }
  }
}

// A block takes a column.
template <class N>
__global__ void __launch_bounds__(kThreads)
    apply_balance_kernel(Matrix<const N> a, const int* order, const int* exponents, Matrix<N> b) {
  await_previous_kernel();
  const int q = order[blockIdx.x];
  for (Index i = threadIdx.x; i < a.rows; i += kThreads)
    b(i, blockIdx.x) = times_power(a(order[i], q), exponents[q] - exponents[order[i]]);
}

}  // namespace balancing

Index balance_work(Index order) { return 3 * order + kMaxGridBlocks; }

template <Scalar T>
void balance(Stream& stream, bool scales, DeviceView<const T> a, DeviceView<T> b, Balancing how,
             DeviceView<int> work) {
  namespace own = balancing;
  using N = Number<T>;
  const Index n = a.rows();
  int* const start = work.data();
  const own::Job<N> job{to_matrix(a),      scales, how.order.data(), how.exponents.data(),
                        how.active.data(), start,  start + n,        start + 2 * n,
                        start + 3 * n};
  launch_grid<own::find_balance_kernel<N>>("find balance", stream,
                                           {n, own::kThreads, sizeof(own::Memory<N>)}, job);
  launch<own::apply_balance_kernel<N>>("apply balance", stream, {n, own::kThreads}, job.a,
                                       job.order, job.exponents, to_matrix(b));
}

#define TEPHRA_INSTANTIATE(T)                                                         \
  template void balance(Stream&, bool, DeviceView<const T>, DeviceView<T>, Balancing, \
                        DeviceView<int>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
