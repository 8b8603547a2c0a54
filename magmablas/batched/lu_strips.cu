// LU of a member of at most kMaxResidentRows rows by one block, with a thread for each row. It
// looks to the left: a strip of kTile columns comes into shared memory, takes the swaps and updates
// of all earlier strips, and is factored. So each entry is written once, and L once more for its
// late swaps.
#include "magmablas/batched/lu_steps.cuh"
#include "magmablas/batched/strips.cuh"
#include "magmablas/batched/teams.cuh"

namespace tephra::magmablas::batched {
namespace {

// Where the rows began that a strip's swaps bring to one of its diagonal entries and to its pivot.
struct Sources {
  short of_row;
  short of_pivot;
};

template <class N>
class LuByStrips {
 public:
  static constexpr int kWidth = kTile<N>;

  static constexpr std::size_t bytes(int rows) {
    const int warps = narrow(ceil_div(rows, kWarpSize));
    return resident_bytes<N>(rows, kWidth) + sizeof(SharedTile<N>) +
           warps * kWarpSize * (sizeof(int) + sizeof(Sources)) + LuStepState<N>::bytes(warps);
  }

  TEPHRA_DEVICE LuByStrips(Matrix<N> a, BatchInt* pivots, int origin)
      : a_(a),
        rows_(static_cast<int>(a.rows)),
        cols_(static_cast<int>(a.cols)),
        pivots_(pivots),
        origin_(origin) {}

  // As factor_lu_resident.
  TEPHRA_DEVICE int factor() const {
    int failure = kNoFailure;
    for (int left = 0; left < cols_; left += kWidth) {
      const Resident<N> strip = held(0, min(cols_ - left, kWidth));
      catch_up(strip, left);
      if (left < rows_) {
        failure =
            min(failure, left + factor_lu_resident(held(left, strip.cols), step_state(),
                                                   pivots_ != nullptr ? pivots_ + left : nullptr,
                                                   origin_ + left));
      }
      strip.store(columns(0, left));
      if (pivots_ != nullptr && left < rows_ && uniform_warp_index() == 0) trace_swaps(left);
      __syncthreads();
    }
    if (pivots_ != nullptr) swap_in_l();
    return failure;
  }

 private:
  TEPHRA_DEVICE Resident<N> held(int top, int cols) const {
    return {shared_memory<Row<N>>() + top, rows_ - top, cols, padded(rows_) + kPanelPadding};
  }
  TEPHRA_DEVICE SharedTile<N>* triangle() const {
    return held(0, kWidth).template following<SharedTile<N>>();
  }
  TEPHRA_DEVICE int* partners() const { return reinterpret_cast<int*>(triangle() + 1); }
  TEPHRA_DEVICE Sources* sources() const {
    return reinterpret_cast<Sources*>(partners() + blockDim.x);
  }
  TEPHRA_DEVICE LuStepState<N>& step_state() const {
    return *reinterpret_cast<LuStepState<N>*>(sources() + blockDim.x);
  }

  TEPHRA_DEVICE Matrix<N> columns(int top, int left) const {
    return a_.block(top, left, rows_ - top, cols_ - left);
  }

  TEPHRA_DEVICE void catch_up(Resident<N> strip, int left) const {
    constexpr auto kHow = kUsesMma<N> ? Substitution::by_panels : Substitution::by_one_warp;
    const int end = min(left, rows_);
    const StripSolve<N> solve{Strided(Matrix<const N>{a_.data, rows_, end, a_.ld}), strip,
                              triangle(), nullptr};
    solve.fetch(0);
    strip.load(columns(0, left));
    for (int first = 0; first < end; first += kWidth) {
      solve.template eliminate<kHow>(first, [&](Row<N>* panel) {
        if (pivots_ != nullptr) swap_rows(panel, first);
      });
    }
  }

  // By one warp, for the strip that has just been factored.
  TEPHRA_DEVICE void trace_swaps(int left) const {
    const int row = left + lane_index();
    const bool is_own = lane_index() < kWidth;
    __builtin_assume(__isGlobal(pivots_));
    const int partner =
        is_own && row < min(rows_, cols_) ? static_cast<int>(pivots_[row]) - 1 - origin_ : row;
    if (is_own) partners()[row] = partner;
    __syncwarp();
    if (!is_own) return;
    sources()[row] = {static_cast<short>(source_of(row, partners() + left, left, kWidth)),
                      static_cast<short>(source_of(partner, partners() + left, left, kWidth))};
  }

  // By one warp, in which a lane takes a swap.
  TEPHRA_DEVICE void swap_rows(Row<N>* rows, int first) const {
    const int row = first + lane_index() % kWidth;
    const int partner = partners()[row];
    const Sources from = sources()[row];
    const bool moves = lane_index() < kWidth && row < rows_;
    const bool displaces = moves && partner >= first + kWidth;
#pragma unroll
    for (int k = 0; k < kStep / 2; ++k) {
      const Entries<N, 2> raised = rows[moves ? from.of_row : first].pair(k);
      const Entries<N, 2> lowered = rows[moves ? from.of_pivot : first].pair(k);
      __syncwarp();
      if (moves) rows[row].pair(k) = raised;
      if (displaces) rows[partner].pair(k) = lowered;
    }
  }

  // Each strip takes the swaps of all later ones. A thread follows the row that ends as its own.
  TEPHRA_DEVICE void swap_in_l() const {
    const int row = static_cast<int>(threadIdx.x);
    int source = row;
    for (int top = (min(rows_, cols_) - 1) / kWidth * kWidth; top > 0; top -= kWidth) {
      source = source_of(source, partners() + top, top, kWidth);
      held(top, kWidth).load(columns(top, top - kWidth));
      if (row >= top && row < rows_) {
#pragma unroll 1
        for (int p = 0; p < kWidth / kStep; ++p) {
          const Line<N> line = held(0, kWidth).panel(p)[source].line;
          N* const to = &a_(row, top - kWidth + p * kStep);
          __builtin_assume(__isGlobal(to));
          store_line(line.entries, to, a_.ld, kStep);
        }
      }
      __syncthreads();
    }
  }

  Matrix<N> a_;
  int rows_;
  int cols_;
  BatchInt* pivots_;
  int origin_;
};

template <class N>
TEPHRA_DEVICE void factor_by_strips(const Batch<N>& batch, const Pivots& pivots,
                                    const BatchReport& report, unsigned member) {
  const LuByStrips<N> lu(member_of(batch, member),
                         pivots.empty() ? nullptr : member_of(pivots, member).data, report.origin);
  const int failure = lu.factor();
  if (threadIdx.x == 0) report.note(member, counted_from_one(failure));
}

template <class N>
__global__ void __launch_bounds__(kMaxResidentRows, 1)
    lu_strips_kernel(Batch<N> batch, Pivots pivots, BatchReport report) {
  factor_by_strips<N>(batch, pivots, report, blockIdx.x);
}

template <class N>
__global__ void __launch_bounds__(kMaxResidentRows, 1)
    varying_lu_strips_kernel(SizeClass taken, VaryingBatch<N> members,
                             VaryingBatch<BatchInt> all_pivots, BatchReport report) {
  for_each_in_class(taken, members, [&](unsigned member) {
    factor_by_strips<N>(alone(members, member), alone(all_pivots, member), report, member);
  });
}

}  // namespace

template <Scalar T>
bool fits_lu_strips(const Capabilities& card, Index rows) {
  return rows <= kMaxResidentRows &&
         Index(LuByStrips<Number<T>>::bytes(narrow(rows))) <= card.shared_bytes;
}

template <Scalar T>
void lu_by_strips(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report) {
  using N = Number<T>;
  const Shape shape{a.count(), narrow(round_up(a.rows(), kWarpSize)),
                    LuByStrips<N>::bytes(a.rows())};
  launch_batch<lu_strips_kernel<N>>("batched LU", stream, shape, to_numbers(a), pivots, report);
}

template <Scalar T>
void varying_lu_by_strips(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                          VaryingBatch<BatchInt> pivots, BatchReport report) {
  using N = Number<T>;
  const int rows = narrow(std::min(a.rows(), taken.most));
  launch_batch<varying_lu_strips_kernel<N>>(
      "vbatched LU", stream,
      team_shape(stream, a.count(), 1, narrow(round_up(rows, kWarpSize)),
                 LuByStrips<N>::bytes(rows)),
      taken, to_numbers(a), pivots, report);
}

#define TEPHRA_INSTANTIATE(T)                                                                     \
  template bool fits_lu_strips<T>(const Capabilities&, Index);                                    \
  template void lu_by_strips(Stream&, Batch<T>, Pivots, BatchReport);                             \
  template void varying_lu_by_strips(Stream&, SizeClass, VaryingBatch<T>, VaryingBatch<BatchInt>, \
                                     BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
