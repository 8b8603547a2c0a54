// Cholesky of members in registers, and in shared memory. U is held as its transpose, which is the
// L of the conjugate matrix. A member that fails runs to the end, and then its columns from the
// failure on become zeros, but for the failing pivot.
#include "magmablas/batched/border.cuh"
#include "magmablas/batched/resident.cuh"
#include "magmablas/batched/teams.cuh"

namespace tephra::magmablas::batched {
namespace {

// A lane holds a row of some columns, and lane s of each group of Lanes has the diagonal entry of
// register s. Returns what belongs in its place: the pivot's root, or a pivot that is not positive.
// Any other lane gets 1.
template <int Lanes, class N, int Size>
TEPHRA_DEVICE RealOf<N> factor_rows(N (&x)[Size], int begin, int end,
                                    BroadcastBuffer<N, Size>& broadcast) {
  const int lane = threadIdx.x % Lanes;
  RealOf<N> own_pivot = 1;
#pragma unroll
  for (int s = 0; s < Size; ++s) {
    if (s < begin || s >= end) continue;
    const RealOf<N> pivot = __shfl_sync(~0U, real_part(x[s]), s, Lanes);
    own_pivot = lane == s ? pivot : own_pivot;
    if (s + 1 == Lanes) break;
    x[s] = x[s] * rsqrt(pivot);
    if (s + 1 == Size) break;
    N* const column = broadcast.lines[s % 2];
    if (lane < Size) column[lane] = x[s];
    __syncwarp();
#pragma unroll
    for (int k = s + 1; k < Size; ++k) x[k] = multiply_add(-x[s], conjugated(column[k]), x[k]);
  }
  return own_pivot > 0 ? sqrt(own_pivot) : own_pivot;
}

// Returns the first column whose pivot is not positive, counted from 1; or 0.
template <class N, int Size>
TEPHRA_DEVICE int factor_border(const Border<N, Size>& border, N (&x)[Size]) {
  const int lane = threadIdx.x % Size;
  int failure = 0;
#pragma unroll 1
  for (int j = 0; j < border.width(); ++j) {
    BorderLine<N, Size>& line = border[j];
    const bool has_two = lane >= j && lane < border.width();
    const N entry = has_two ? line.corner[lane] : N{};
    const RealOf<N> pivot = __shfl_sync(~0U, real_part(entry), j, Size);
    if (failure == 0 && !(pivot > 0)) failure = j + 1;
    const RealOf<N> scale = rsqrt(pivot);
    const N lower = line.left[lane] = line.left[lane] * scale;
    const N upper = lane == j ? from_real<N>(pivot > 0 ? sqrt(pivot) : pivot) : entry * scale;
    if (has_two) line.corner[lane] = upper;
    __syncwarp();
#pragma unroll
    for (int k = 0; k < Size; ++k) x[k] = multiply_add(-lower, conjugated(line.left[k]), x[k]);
#pragma unroll 1
    for (int k = j + 1; k < border.width(); ++k) {
      BorderLine<N, Size>& later = border[k];
      const N above = conjugated(line.corner[k]);
      later.left[lane] = multiply_add(-lower, above, later.left[lane]);
      if (has_two && lane >= k)
        later.corner[lane] = multiply_add(-upper, above, later.corner[lane]);
    }
  }
  return failure;
}

// Where a member's leaf has failed, counted from 1. After an earlier leaf's failure, at column 1.
struct Failure {
  TEPHRA_DEVICE Failure(const BatchReport& report, Index member, int failure)
      : is_first(report.origin == 0 || report.info[member] == 0), column(is_first ? failure : 1) {}

  TEPHRA_DEVICE bool clears(int row, int col) const {
    return col + 1 >= column && (!is_first || row + 1 != column);
  }

  bool is_first;
  int column;
};

// For orders up to Size, and a border. A group of lanes takes a member, and a lane holds a row.
template <class N, int Size, bool Bordered>
__global__ void __launch_bounds__(kGroupThreads, kGroupBlocks<N, Size>)
    cholesky_registers_kernel(bool upper, Batch<N> batch, BatchReport report, int width) {
  const int border_width = Bordered ? width : 0;
  const GroupPosition<Size> own(batch.count());
  const Matrix<N> a = member_of(batch, own.member);
  auto* const broadcasts = shared_memory<BroadcastBuffer<N, Size>>();
  auto* const buffers =
      reinterpret_cast<TransposeBuffer<N, Size>*>(broadcasts + kGroupThreads / Size);
  auto& buffer = buffers[own.group];
  const Border<N, Size> border(buffers + (upper ? kGroupThreads / Size : 0), border_width, true);
  const auto as_lower = [&] {
    Strided<N> lower(a);
    if (upper) lower.transpose();
    return lower;
  };
  const int skipped = Size - batch.cols();
  N* const row = &a(own.lane - skipped, -skipped);
  const int begin = upper ? own.lane : skipped;
  const int end = !own.present || own.lane < skipped ? 0 : upper ? Size : own.lane + 1;
  N x[Size];
  load_slots(x, row, a.ld, begin, end);
  if (Bordered) border.load(as_lower(), own.present);
  if (upper) buffer.transpose(x, own.lane);
  int failed = factor_border(border, x);
  const RealOf<N> root = factor_rows<Size>(x, skipped, Size, broadcasts[own.group]);
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = own.lane == s ? from_real<N>(root) : x[s];
  const int shift = border_width - skipped;  // from lanes and registers to the whole member
  if (const int lane = own.first_lane_with(!(root > 0)); failed == 0 && lane != 0) {
    failed = lane + shift;
  }
  if (upper) buffer.transpose(x, own.lane);
  store_slots(x, row, a.ld, begin, end);
  if (const Failure failure(report, own.member, failed); failure.column != 0) {
#pragma unroll 1
    for (int s = begin; s < end; ++s) {
      if (failure.clears(max(own.lane, s) + shift, min(own.lane, s) + shift)) row[s * a.ld] = N{};
    }
    border.for_each(as_lower(), own.lane, [&](N& held, N*, int i, int j) {
      if (failure.clears(i, j)) held = N{};
    });
  }
  if (own.present) border.store(as_lower(), own.lane);
  __syncwarp();
  if (own.present && own.lane == 0) report.note(own.member, failed);
}

// Every warp factors a step's diagonal block for itself, beside this many rows below it.
constexpr int kOwnRows = kWarpSize - kStep;
constexpr int kMaxWarps = ceil_div(kMaxResidentOrder - kStep, kOwnRows);

// For orders up to kMaxResidentOrder. A block takes a member, kStep columns at a time: a thread
// factors a row of them, and then the warps share the update of the rest.
template <class N>
TEPHRA_DEVICE void factor_cholesky_resident(bool upper, const Batch<N>& batch,
                                            const BatchReport& report, unsigned member) {
  const auto whole = Resident<N, true>::of(batch);
  const int warp = uniform_warp_index();
  BroadcastBuffer<N, kStep>& broadcast =
      whole.template following<BroadcastBuffer<N, kStep>>()[warp];
  whole.load(member_of(batch, member), upper);
  const int lane = threadIdx.x % kWarpSize;
  const int row = lane + (lane < kStep ? 0 : warp * kOwnRows);
  int failure = 0;
  for (auto a = whole; a.cols > 0; a = a.rest()) {
    Line<N> x{};
    RealOf<N> root = 1;
    if (warp == 0 || kStep + warp * kOwnRows < a.rows) {
      if (row < a.rows) x = a.corner[row].line;
      root = factor_rows<kWarpSize>(x.entries, 0, a.cols, broadcast);
      const int failed = __ffs(__ballot_sync(~0U, !(root > 0)));
      if (failure == 0 && failed != 0) failure = whole.cols - a.cols + failed;
      if (row >= kStep && row < a.rows) a.corner[row].line = x;
    }
    __syncthreads();
    if (threadIdx.x < kStep) {
      a.corner[row].line = x;
      a.corner[row][row] = from_real<N>(root);
    }
    subtract_step(a, kStep, [&](int p, int k, int j) {
      const Entries<N, 2> l = a.corner[p * kStep + j].pair(k);
      return Entries<N, 2>{conjugated(l[0]), conjugated(l[1])};
    });
    __syncthreads();
  }
  if (const Failure found(report, member, failure); warp == 0 && found.column != 0) {
#pragma unroll 1
    for (int col = found.column - 1; col < whole.cols; ++col) {
      for (int i = col + lane; i < whole.rows; i += kWarpSize) {
        if (found.clears(i, col)) whole.panel(col / kStep)[i][col % kStep] = N{};
      }
    }
  }
  whole.store(member_of(batch, member), upper);
  if (threadIdx.x == 0) report.note(member, failure);
}

template <class N>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize, sizeof(N) <= 8 ? 6 : 4)
    cholesky_block_kernel(bool upper, Batch<N> batch, BatchReport report) {
  factor_cholesky_resident(upper, batch, report, blockIdx.x);
}

template <class N>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize, sizeof(N) <= 8 ? 6 : 4)
    varying_cholesky_kernel(SizeClass taken, bool upper, VaryingBatch<N> batch,
                            BatchReport report) {
  for_each_in_class(taken, batch, [&](unsigned member) {
    factor_cholesky_resident(upper, alone(batch, member), report, member);
  });
}

template <class N>
Shape cholesky_block_shape(Index count, int order) {
  const int warps = std::max(narrow(ceil_div(order - kStep, kOwnRows)), 1);
  return {count, warps * kWarpSize,
          resident_bytes<N>(order, order, true) + warps * sizeof(BroadcastBuffer<N, kStep>)};
}

}  // namespace

template <Scalar T>
void cholesky_in_registers(Stream& stream, Uplo uplo, Batch<T> a, BatchReport report) {
  using N = Number<T>;
  const bool upper = uplo == Uplo::upper;
  const int border = border_of(stream.card(), cholesky_borders(uplo), a);
  with_group_size<N>(a.cols() - border, [&](auto size) {
    const std::size_t bytes = Border<N, size>::bytes(border) + sizeof(BroadcastBuffer<N, size>) +
                              (upper ? sizeof(TransposeBuffer<N, size>) : 0);
    const auto run = border > 0 ? launch_batch<cholesky_registers_kernel<N, size, true>, bool,
                                               Batch<N>, BatchReport, int>
                                : launch_batch<cholesky_registers_kernel<N, size, false>, bool,
                                               Batch<N>, BatchReport, int>;
    run("batched Cholesky", stream, group_shape(a.count(), size, bytes), upper,
        inside_border(a, border), report, border);
  });
}

template <Scalar T>
void cholesky_in_block(Stream& stream, Uplo uplo, Batch<T> a, BatchReport report) {
  using N = Number<T>;
  launch_batch<cholesky_block_kernel<N>>("batched Cholesky", stream,
                                         cholesky_block_shape<N>(a.count(), a.rows()),
                                         uplo == Uplo::upper, to_numbers(a), report);
}

template <Scalar T>
void varying_cholesky_in_block(Stream& stream, SizeClass taken, Uplo uplo, VaryingBatch<T> a,
                               BatchReport report) {
  using N = Number<T>;
  const Shape one = cholesky_block_shape<N>(1, narrow(taken.most));
  launch_batch<varying_cholesky_kernel<N>>(
      "vbatched Cholesky", stream, team_shape(stream, a.count(), 1, one.threads, one.shared_bytes),
      taken, uplo == Uplo::upper, to_numbers(a), report);
}

#define TEPHRA_INSTANTIATE(T)                                                \
  template void cholesky_in_registers(Stream&, Uplo, Batch<T>, BatchReport); \
  template void cholesky_in_block(Stream&, Uplo, Batch<T>, BatchReport);     \
  template void varying_cholesky_in_block(Stream&, SizeClass, Uplo, VaryingBatch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
