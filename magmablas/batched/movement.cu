// Swaps, scaling and bookkeeping on each member of a batch.
#include "magmablas/batched/swaps.cuh"
#include "magmablas/batched/teams.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kMaxSwapThreads = 512;
constexpr int kSwapStrip = 32;
constexpr int kFewSwaps = 64;  // of single entries, in a member
constexpr int kThreads = 128;

template <class N>
TEPHRA_DEVICE Strided<N> swapped_as_rows(const Swaps& swaps, const Batch<N>& batch, Index member) {
  Strided<N> a(member_of(batch, member));
  if (swaps.side == Side::right) a.transpose();
  return a;
}

// A block takes a strip of `width`, and a thread one swap of those that are made at once. It
// traces what ends in the swap's two lines back to where it began.
template <class N>
TEPHRA_DEVICE void swap_in_strip(const Swaps& swaps, const Batch<N>& batch, int width, int member,
                                 int strip) {
  constexpr int kAtOnce = 64 / sizeof(N);
  int* const others = shared_memory<int>();
  if (batch.has_failed(member)) return;
  const Strided<N> a = swapped_as_rows(swaps, batch, member);
  const Matrix<const BatchInt> pivots = member_of(swaps.pivots, member);
  const Range cols = Range{0, a.cols}.piece(Index{strip} * width, width);
  const Range all{swaps.panel > 0 ? cols.begin + width : 0, pivots.rows};
  const int rounds = static_cast<int>(ceil_div(all.size(), blockDim.x));
  for (int round = 0; round < rounds; ++round) {
    const Index turn = swaps.backward ? rounds - 1 - round : round;
    const Range now = all.piece(all.begin + turn * blockDim.x, blockDim.x);
    const int line = static_cast<int>(now.begin + threadIdx.x);
    const int other = line < now.end ? partner_of(line, pivots(line), a.rows) : line;
    others[threadIdx.x] = other;
    __syncthreads();
    N* from[2];
    N* to[2];
    bool moves[2] = {line < now.end, other != line && (other < now.begin || other >= now.end)};
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int end = i == 0 ? line : other;
      const int source =
          source_of(end, others, narrow(now.begin), moves[i] ? narrow(now.size()) : 0);
      moves[i] = source != end;
      from[i] = &a(swaps.backward ? end : source, 0);
      to[i] = &a(swaps.backward ? source : end, 0);
    }
    for (Index col = cols.begin; col < cols.end; col += kAtOnce) {
      const int count = narrow(cols.end - col);
      N x[2][kAtOnce];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        load_line(x[i], from[i] + col * a.col_stride, a.col_stride, moves[i] ? count : 0);
      }
      __syncthreads();
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        store_line(x[i], to[i] + col * a.col_stride, a.col_stride, moves[i] ? count : 0);
      }
    }
  }
}

template <class N>
__global__ void __launch_bounds__(kMaxSwapThreads)
    swap_kernel(Swaps swaps, Batch<N> batch, int width, int strips) {
  const BlockPosition own(strips);
  swap_in_strip(swaps, batch, width, own.member, own.part);
}

// Only the panels that have pivots past them count as parts.
template <class N>
__global__ void __launch_bounds__(kThreads)
    varying_swap_kernel(VaryingSwaps swaps, VaryingBatch<N> batch) {
  const auto strips_of = [&](Index member) {
    return min(ceil_div(batch.cols_of(member), swaps.panel),
               max(swaps.pivots.rows_of(member) - 1, Index{0}) / swaps.panel);
  };
  for_each_part(batch.count(), strips_of, [&](Index member, int strip) {
    swap_in_strip(Swaps{.pivots = alone(swaps.pivots, member), .panel = swaps.panel},
                  alone(batch, member), narrow(swaps.panel), 0, strip);
  });
}

// For few, short lines: a thread makes the swaps of one, in turn.
template <class N>
__global__ void swap_in_turn_kernel(Swaps swaps, Batch<N> batch, int lines) {
  const LinePosition own(batch.count(), lines, 1);
  if (!own.present || batch.has_failed(own.member)) return;
  const Strided<N> a = swapped_as_rows(swaps, batch, own.member);
  const Matrix<const BatchInt> pivots = member_of(swaps.pivots, own.member);
  for (int step = 0; step < pivots.rows; ++step) {
    const int row = swaps.backward ? narrow(pivots.rows) - 1 - step : step;
    const int other = partner_of(row, pivots(row), a.rows);
    if (other != row) std::swap(a(row, own.line), a(other, own.line));
  }
}

// A <- alpha A + shift I. A thread takes an entry.
template <class N>
__global__ void scale_kernel(N alpha, N shift, Batch<N> batch) {
  const Index entry = Index{blockIdx.x} * kThreads + threadIdx.x;
  const Index column = entry / batch.rows();
  const Index member = column / batch.cols();
  if (member >= batch.count() || batch.has_failed(member)) return;
  const Index row = entry - column * batch.rows();
  const Index col = column - member * batch.cols();
  N& stored = member_of(batch, member)(row, col);
  stored = (is_zero(alpha) ? N{} : alpha * stored) + (row == col ? shift : N{});
}

// Finds the first diagonal entry that is zero or NaN. A thread takes a member.
template <class N>
__global__ void check_diagonal_kernel(Batch<const N> batch, BatchInt* info) {
  const Index member = Index{blockIdx.x} * kThreads + threadIdx.x;
  if (member >= batch.count()) return;
  int first = 0;
#pragma unroll 8
  for (int j = min(batch.rows(), batch.cols()); j > 0; --j) {
    first = magnitude(member_of(batch, member)(j - 1, j - 1)) > 0 ? first : j;
  }
  info[member] = first;
}

// Lists the addresses of evenly spaced members. A thread takes a member.
__global__ void list_kernel(void** list, std::byte* first, Index stride_bytes, Index count) {
  const Index member = Index{blockIdx.x} * kThreads + threadIdx.x;
  if (member < count) list[member] = first + member * stride_bytes;
}

__global__ void __launch_bounds__(kThreads)
    displace_kernel(void* const* from, Index bytes, void** to, Index count) {
  await_previous_kernel();
  const Index member = Index{blockIdx.x} * kThreads + threadIdx.x;
  if (member < count) to[member] = static_cast<std::byte*>(from[member]) + bytes;
}

}  // namespace

template <Scalar T>
void swap_lines(Stream& stream, const Swaps& swaps, Batch<T> a) {
  const int lines = swaps.side == Side::left ? a.cols() : a.rows();
  if (swaps.panel == 0 && Index{lines} * swaps.pivots.rows() <= kFewSwaps) {
    return launch_batch<swap_in_turn_kernel<Number<T>>>("batched swaps", stream,
                                                        LinePosition::shape(a.count(), lines, 1),
                                                        swaps, to_numbers(a), lines);
  }
  const Index width = swaps.panel > 0 ? swaps.panel : kSwapStrip;
  const Index strips = ceil_div(lines, width);
  const int threads = narrow(std::clamp<Index>(
      round_up(swaps.pivots.rows() - swaps.panel, kWarpSize), kWarpSize, kMaxSwapThreads));
  launch_batch<swap_kernel<Number<T>>>("batched swaps", stream,
                                       {strips * a.count(), threads, threads * sizeof(int)}, swaps,
                                       to_numbers(a), narrow(width), narrow(strips));
}

template <Scalar T>
void varying_swap_rows(Stream& stream, const VaryingSwaps& swaps, VaryingBatch<T> a) {
  launch_batch<varying_swap_kernel<Number<T>>>(
      "vbatched swaps", stream,
      team_shape(stream, a.count(), ceil_div(a.cols(), swaps.panel), kThreads,
                 kThreads * sizeof(int)),
      swaps, to_numbers(a));
}

template <Scalar T>
void scale_and_shift(Stream& stream, T alpha, T shift, Batch<T> a) {
  const Index entries = Index{a.rows()} * a.cols() * a.count();
  launch_batch<scale_kernel<Number<T>>>("batched scaling", stream,
                                        {ceil_div(entries, kThreads), kThreads}, to_number(alpha),
                                        to_number(shift), to_numbers(a));
}

template <Scalar T>
void check_diagonals(Stream& stream, Batch<const T> a, BatchInt* info) {
  launch_batch<check_diagonal_kernel<Number<T>>>(
      "batched info", stream, {ceil_div(a.count(), kThreads), kThreads}, to_numbers(a), info);
}

void list_pointers(Stream& stream, void** list, void* first, Index stride_bytes, Index count) {
  launch_batch<list_kernel>("set_pointer", stream, {ceil_div(count, kThreads), kThreads}, list,
                            static_cast<std::byte*>(first), stride_bytes, count);
}

void displace_pointers(Stream& stream, void* const* from, Index bytes, void** to, Index count) {
  launch_batch<displace_kernel>("displace_pointers", stream, {ceil_div(count, kThreads), kThreads},
                                from, bytes, to, count);
}

#define TEPHRA_INSTANTIATE(T)                                                     \
  template void swap_lines(Stream&, const Swaps&, Batch<T>);                      \
  template void varying_swap_rows(Stream&, const VaryingSwaps&, VaryingBatch<T>); \
  template void scale_and_shift(Stream&, T, T, Batch<T>);                         \
  template void check_diagonals(Stream&, Batch<const T>, BatchInt*);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
