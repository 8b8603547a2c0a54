// LU of members of order at most kTile, and a border. A group of lanes takes a member, and a lane
// holds a row.
#include "magmablas/batched/border.cuh"
#include "magmablas/batched/elimination.cuh"

namespace tephra::magmablas::batched {
namespace {

// A lane looks at its own row, and at one of the border's.
template <class N, int Size>
TEPHRA_DEVICE int find_border_pivot(const Border<N, Size>& border, int j) {
  const int lane = threadIdx.x % Size;
  const bool has_two = lane >= j && lane < border.width();
  const PivotKey upper = make_pivot_key(border[j].corner[has_two ? lane : j], lane, has_two);
  const PivotKey lower = make_pivot_key(border[j].left[lane], border.width() + lane, true);
  const PivotKey best = upper.beats(lower) ? upper : lower;
  return from_lane(best.position, warp_argmax<Size>(best));
}

template <class N, int Size>
TEPHRA_DEVICE void swap_with_border(const Border<N, Size>& border, int j, int pivot, N (&x)[Size]) {
  const int lane = threadIdx.x % Size;
  const int holder = pivot - border.width();
  if (lane < border.width()) {
    BorderLine<N, Size>& column = border[lane];
    std::swap(column.corner[j], holder < 0 ? column.corner[pivot] : column.left[holder]);
  }
  if (holder < 0) std::swap(border[j].top[lane], border[pivot].top[lane]);
  if (lane == holder) {
#pragma unroll
    for (int k = 0; k < Size; ++k) std::swap(x[k], border[j].top[k]);
  }
}

// Returns the first column whose pivot is zero or NaN, or kNoFailure. `pivots` may be null.
template <class N, int Size>
TEPHRA_DEVICE int eliminate_border(const Border<N, Size>& border, N (&x)[Size], bool pivoting,
                                   BatchInt* pivots, int origin) {
  const int lane = threadIdx.x % Size;
  int failure = kNoFailure;
#pragma unroll 1
  for (int j = 0; j < border.width(); ++j) {
    if (pivoting) {
      const int pivot = find_border_pivot(border, j);
      if (pivots != nullptr && lane == 0) store_global<BatchInt>(&pivots[j], origin + pivot + 1);
      __syncwarp();
      swap_with_border(border, j, pivot, x);
    }
    __syncwarp();
    BorderLine<N, Size>& line = border[j];
    if (!(magnitude(line.corner[j]) > 0)) failure = min(failure, j);
    const Divisor<N> divisor = make_divisor(line.corner[j]);
    const bool has_two = lane > j && lane < border.width();
    const N lower = line.left[lane] = divisor.divide(line.left[lane]);
    N upper{};
    if (has_two) upper = line.corner[lane] = divisor.divide(line.corner[lane]);
    __syncwarp();
#pragma unroll
    for (int k = 0; k < Size; ++k) x[k] = multiply_add(-lower, line.top[k], x[k]);
#pragma unroll 1
    for (int k = j + 1; k < border.width(); ++k) {
      BorderLine<N, Size>& later = border[k];
      const N above = later.corner[j];
      later.left[lane] = multiply_add(-lower, above, later.left[lane]);
      later.top[lane] = multiply_add(-line.corner[k], line.top[lane], later.top[lane]);
      if (has_two) later.corner[lane] = multiply_add(-upper, above, later.corner[lane]);
    }
    __syncwarp();
  }
  return failure;
}

// An exact member fills the registers and has pivots, which spares every test of that.
enum class Fit { any, exact, bordered };

template <class N, int Size, Fit How>
__global__ void __launch_bounds__(kGroupThreads, kGroupBlocks < N, Size,
                                  How == Fit::bordered && Size < 32 ? 8 : 0 >)
    lu_registers_kernel(Batch<N> batch, Pivots pivots, BatchReport report, int border_width) {
  const GroupPosition<Size> own(batch.count());
  const Matrix<N> a = member_of(batch, own.member);
  const bool pivoting = How == Fit::exact || !pivots.empty();
  BatchInt* const own_pivots = pivoting ? member_of(pivots, own.member).data : nullptr;
  const int rows = How == Fit::any ? batch.rows() : Size;
  const int skipped = How == Fit::any ? Size - batch.cols() : 0;
  const bool has_row = own.present & (own.lane < rows);
  const int first_slot = has_row ? skipped : Size;
  N x[Size];
  load_slots(x, &a(own.lane, -skipped), a.ld, first_slot, Size);
  const Border<N, Size> border(shared_memory<void>(), How == Fit::bordered ? border_width : 0);
  if constexpr (How == Fit::bordered) {
    border.load(Strided(a), own.present);
    const int failure =
        eliminate_border(border, x, pivoting, own.present ? own_pivots : nullptr, report.origin);
    if (own.present && own.lane == 0) report.note(own.member, counted_from_one(failure));
    report.origin += border.width();
  }
  RowState row(skipped + own.lane, has_row, pivoting);
  const int failure = eliminate_in_group<Size>(x, skipped, skipped + rows, row);

  const int position = row.position() - skipped;
  store_slots(x, &a(position, -skipped), a.ld, first_slot, Size);
  if (own.present) border.store(Strided(a), position);
  if (pivoting && has_row && !row.is_left()) {
    store_global<BatchInt>(&own_pivots[border.width() + position],
                           report.origin + row.former_position() - skipped + 1);
  }
  if (own.present && own.lane == 0) {
    report.note(own.member, failure == kNoFailure ? 0 : failure - skipped + 1);
  }
}

}  // namespace

template <Scalar T>
void lu_in_registers(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report) {
  using N = Number<T>;
  const int border = border_of(stream.card(), kLuBorders, a);
  with_group_size<N>(std::max(a.rows(), a.cols()) - border, [&](auto size) {
    const auto run = [&]<Fit How>() {
      launch_batch<lu_registers_kernel<N, size, How>>(
          "batched LU", stream, group_shape(a.count(), size, Border<N, size>::bytes(border)),
          inside_border(a, border), pivots, report, border);
    };
    if constexpr (size > 4) {
      if (border > 0) return run.template operator()<Fit::bordered>();
    }
    if constexpr (size == 8 || size == 16) {
      if (a.rows() == size && a.cols() == size && !pivots.empty())
        return run.template operator()<Fit::exact>();
    }
    run.template operator()<Fit::any>();
  });
}

#define TEPHRA_INSTANTIATE(T) template void lu_in_registers(Stream&, Batch<T>, Pivots, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
