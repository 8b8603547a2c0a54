// Inverses from LU, by solving X A = I as LAPACK does. Each row of X is found by itself: with the
// transpose of U, and then with that of L. Its entries are swapped as they are stored.
#include "magmablas/batched/groups.cuh"
#include "magmablas/batched/strips.cuh"
#include "magmablas/batched/swaps.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kInverseGroup = 4;
constexpr int kRowThreads = 128;
constexpr int kMaxStripWarps = 16;
constexpr int kReservedBytes = 1024;  // of shared memory, which CUDA takes for each block

// For orders up to kInverseGroup. A lane holds a row of the factors, and one of X.
template <class N>
__global__ void __launch_bounds__(kGroupThreads, kGroupBlocks<N, kInverseGroup>)
    inverse_registers_kernel(Batch<const N> factors, Batch<const BatchInt> pivots,
                             Batch<N> inverses, BatchInt* info) {
  await_previous_kernel();
  const GroupPosition<kInverseGroup> own(factors.count());
  const int start = lane_index() - own.lane;
  const int n = factors.rows();
  const bool has_row = own.present && own.lane < n;
  const Matrix<const N> lu = member_of(factors, own.member);
  const BatchInt* const own_pivots = member_of(pivots, own.member).data;
  const Matrix<N> inverse = member_of(inverses, own.member);
  N row[kInverseGroup];
  load_line(row, &lu(own.lane), lu.ld, has_row ? n : 0);
  const int partner = has_row ? partner_of(own.lane, own_pivots[own.lane], n) : own.lane;
  N diagonal = row[0];
#pragma unroll
  for (int j = 1; j < kInverseGroup; ++j) diagonal = own.lane == j ? row[j] : diagonal;
  const int failure = own.first_lane_with(has_row && !(magnitude(diagonal) > 0));
  const Divisor<N> divisor = make_divisor(diagonal);

  N x[kInverseGroup]{};
  const auto subtract = [&](int j, int k) {
    x[j] = multiply_add(-x[k], from_lane(row[j], start + k), x[j]);
  };
#pragma unroll
  for (int j = 0; j < kInverseGroup; ++j) {
    x[j] = from_real<N>(j == own.lane ? 1 : 0);
#pragma unroll
    for (int k = 0; k < j; ++k) subtract(j, k);
    x[j] = j < n ? from_lane(divisor, start + j).divide(x[j]) : N{};
  }
  int target = own.lane;
#pragma unroll
  for (int j = kInverseGroup - 1; j >= 0; --j) {
#pragma unroll
    for (int k = j + 1; k < kInverseGroup; ++k) subtract(j, k);
    target = after_swap(target, j, from_lane(partner, start + j));
  }
#pragma unroll
  for (int j = 0; j < kInverseGroup; ++j) {
    const int col = from_lane(target, start + j);
    if (has_row && j < n && failure == 0) store_global(&inverse(own.lane, col), x[j]);
  }
  if (own.present && own.lane == 0) info[own.member] = failure;
}

// The shared memory of a block in which a thread takes a row of X, and `order` threads a member.
template <class N>
struct RowsLayout {
  constexpr explicit RowsLayout(int n) : order((n + 1) & -2), members(kRowThreads / order) {}

  // These keep neighbouring rows, and members, in different banks.
  constexpr int ld() const { return order | 2; }
  constexpr int factor_entries() const { return order * ld() + 2; }

  constexpr std::size_t bytes() const {
    return kRowThreads * (sizeof(Divisor<N>) + 3 * sizeof(int) + order * sizeof(N)) +
           members * factor_entries() * sizeof(N);
  }

  int order;  // even
  int members;
};

template <class N>
__global__ void __launch_bounds__(kRowThreads, sizeof(N) <= 8 ? 8 : 4)
    inverse_rows_kernel(RowsLayout<N> layout, Batch<const N> factors, Batch<const BatchInt> pivots,
                        Batch<N> inverses, BatchInt* info) {
  await_previous_kernel();

  const int n = factors.rows();
  const int order = layout.order;
  const int group = threadIdx.x / order;
  const int start = group * order;
  const int row = threadIdx.x - start;
  const Index member = Index{blockIdx.x} * layout.members + group;
  const bool present = group < layout.members && member < factors.count();
  const bool has_row = present && row < n;
  Divisor<N>* const divisors = shared_memory<Divisor<N>>() + start;
  int* const partners = reinterpret_cast<int*>(shared_memory<Divisor<N>>() + kRowThreads) + start;
  int* const targets = partners + kRowThreads;
  int* const failure = targets + kRowThreads;
  N* const unknowns = reinterpret_cast<N*>(failure - start + kRowThreads);
  N* const x = unknowns + threadIdx.x;
  N* const by_rows = unknowns + order * kRowThreads + group * layout.factor_entries();
  N* const own_row = by_rows + row * layout.ld();

  N* stored = nullptr;
  if (present) {
    const Matrix<const N> lu = member_of(factors, member);
    const BatchInt* const own_pivots = member_of(pivots, member).data;
    stored = &member_of(inverses, member)(row);
    const N* from = &lu(row);
#pragma unroll 2
    for (int col = 0; col < order; ++col, from += lu.ld) {
      copy_async<sizeof(N)>(own_row + col, from, has_row && col < n ? sizeof(N) : 0);
      x[col * kRowThreads] = from_real<N>(col == row ? 1 : 0);
    }
    commit_copies();
    partners[row] = has_row ? partner_of(row, own_pivots[row], n) : row;
    failure[row] = kNoFailure;
    await_copies<0>();
    divisors[row] = make_divisor(own_row[row]);
  }
  __syncthreads();
  if (has_row) {
    if (!(magnitude(own_row[row]) > 0)) atomicMin(failure, row);
    targets[row] = source_of(row, partners, 0, n);
    substitute_in_steps(SharedTriangle<N>{by_rows, layout.ld()}, DividingDiagonal<N>{divisors},
                        order, x, kRowThreads);
    const int last = order - 1;
    substitute_in_steps(SharedTriangle<N, -1>{by_rows + last * layout.ld() + last, layout.ld()},
                        UnitDiagonal{}, order, x + last * kRowThreads, -kRowThreads);
  }
  __syncthreads();
  if (!has_row) return;
  if (row == 0) info[member] = counted_from_one(*failure);
  if (*failure != kNoFailure) return;
#pragma unroll 4
  for (int col = 0; col < n; ++col) {
    store_global(stored + targets[col] * inverses.ld(), x[col * kRowThreads]);
  }
}

// The strip, a triangle, and a divisor and a pivot for each row.
template <class N>
constexpr Index inverse_strip_bytes(int order, int width) {
  return resident_bytes<N>(order, width) + sizeof(SharedTile<N>) +
         padded(order) * (sizeof(Divisor<N>) + sizeof(int));
}

// A block takes `width` rows of X, which are the columns of its strip.
template <class N>
__global__ void __launch_bounds__(kMaxStripWarps* kWarpSize, 1)
    inverse_strips_kernel(Batch<const N> factors, Batch<const BatchInt> pivots, Batch<N> inverses,
                          int width, int strips) {
  await_previous_kernel();
  const BlockPosition own(strips);
  if (inverses.has_failed(own.member)) return;
  const int n = factors.rows();
  const int left = own.part * width;
  const int lane = lane_index();
  const int warps = blockDim.x / kWarpSize;
  const Resident<N> strip{shared_memory<Row<N>>(), n, min(n - left, width),
                          padded(n) + kPanelPadding};
  auto* const triangle = strip.template following<SharedTile<N>>();
  auto* const divisors = reinterpret_cast<Divisor<N>*>(triangle + 1);
  int* const partners = reinterpret_cast<int*>(divisors + padded(n));
  Row<N>* const own_panel = strip.panel(lane / kStep);
  const auto entry = [&](int row) -> N& { return own_panel[row][lane % kStep]; };
  StripSolve<N> solve{Strided(member_of(factors, own.member)), strip, triangle, divisors};
  solve.l.transpose();
  int first = left / kTile<N> * kTile<N>;  // the rows above stay zero
  solve.fetch(first);
  for (int row = threadIdx.x; row < padded(n); row += blockDim.x) {
    const int own_row = min(row, n - 1);
    partners[row] = partner_of(row, member_of(pivots, own.member)(own_row), n);
    divisors[row] = make_divisor(solve.l(own_row, own_row));
  }
  for (int row = warp_index(); row < padded(n) && lane < padded(strip.cols); row += warps) {
    entry(row) = from_real<N>(row == left + lane ? 1 : 0);
  }
  for (;; first = 0) {
    await_copies<0>();
    __syncthreads();
    for (; first < n; first += kTile<N>) {
      solve.template eliminate<Substitution::by_one_warp>(first, nullptr);
    }
    if (solve.divisors == nullptr) break;
    // With its rows and columns reversed, the transpose of L is a lower triangle too.
    solve.l.reverse_rows();
    solve.l.reverse_cols();
    solve.divisors = nullptr;
    solve.fetch(0);
    for (int row = warp_index(); row < n / 2 && lane < strip.cols; row += warps) {
      std::swap(entry(row), entry(n - 1 - row));
    }
  }
  const Matrix<N> x = member_of(inverses, own.member);
  for (int top = uniform_warp_index() * kWarpSize; top < n; top += blockDim.x) {
    const int targets = source_of(top + lane, partners, 0, n);
#pragma unroll 4
    for (int col = top; col < min(top + kWarpSize, n); ++col) {
      const int target = from_lane(targets, col - top);
      if (lane < strip.cols) store_global(&x(left + lane, target), entry(n - 1 - col));
    }
  }
}

// Narrower strips read the factors too often. This one serves where it lets a multiprocessor hold
// two blocks, or one. Returns 0 if it does not fit.
constexpr int kNarrowStrip = 24;

template <class N>
int strip_width(const Capabilities& card, int order) {
  for (const int blocks : {2, 1}) {
    for (const int width : {kWarpSize, kNarrowStrip}) {
      if (blocks * (inverse_strip_bytes<N>(order, width) + kReservedBytes) <= card.shared_bytes)
        return width;
    }
  }
  return 0;
}

}  // namespace

// Past these orders, whole triangular solves are faster. Measured on Hopper.
template <Scalar T>
bool inverts(const Capabilities& card, Index order) {
  return order <= (sizeof(T) == 4 ? 512 : 680) && strip_width<Number<T>>(card, narrow(order)) > 0;
}

template <Scalar T>
void invert(Stream& stream, Batch<const T> lu, Batch<const BatchInt> pivots, Batch<T> inverse,
            BatchInt* info) {
  using N = Number<T>;
  constexpr const char* kName = "batched inverse";
  const int n = lu.rows();
  if (n <= kInverseGroup) {
    return launch_batch<inverse_registers_kernel<N>>(
        kName, stream, group_shape(lu.count(), kInverseGroup), to_numbers(lu), pivots,
        to_numbers(inverse), info);
  }
  if (const RowsLayout<N> layout(n);
      n <= 3 * kTile<N> / 2 && Index(layout.bytes()) <= stream.card().shared_bytes) {
    return launch_batch<inverse_rows_kernel<N>>(
        kName, stream, {ceil_div(lu.count(), layout.members), kRowThreads, layout.bytes()}, layout,
        to_numbers(lu), pivots, to_numbers(inverse), info);
  }
  const int width = std::min(strip_width<N>(stream.card(), n), padded(n));
  const Index bytes = inverse_strip_bytes<N>(n, width);
  // No more warps than leave the registers for as many blocks as shared memory holds.
  const Index blocks = stream.card().shared_bytes / (bytes + kReservedBytes);
  const Index warps = std::clamp<Index>(kMaxStripWarps / blocks, 1, ceil_div(n, kWarpSize));
  const Index strips = ceil_div(n, width);
  const Shape shape{strips * lu.count(), narrow(warps * kWarpSize), std::size_t(bytes)};
  check_diagonals(stream, lu, info);
  launch_batch<inverse_strips_kernel<N>>(kName, stream, shape, to_numbers(lu), pivots,
                                         to_numbers(inverse.unless_failed(info)), width,
                                         narrow(strips));
}

#define TEPHRA_INSTANTIATE(T)                           \
  template bool inverts<T>(const Capabilities&, Index); \
  template void invert(Stream&, Batch<const T>, Batch<const BatchInt>, Batch<T>, BatchInt*);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
