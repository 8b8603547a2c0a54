// Copies, fills, gathers and transposition. A block takes a patch of the matrix; any shape is fine.
#include "magmablas/device/intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/movement/movement.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kThreads = 256;
constexpr int kPatchCols = 8;
constexpr int kSquare = kWarpSize;

// Writes a part of `to`. Entries in the part `copied` come from `from`, if there is one, and with
// `set_diagonal` never those of the diagonal; the others take the two constants.
template <class N>
struct Assignment {
  Part part;
  Part copied;
  bool set_diagonal;
  Matrix<const N> from;
  N off_diagonal;
  N diagonal;
  Matrix<N> to;
};

// A thread takes kPatchCols entries of a row.
template <class N>
__global__ void __launch_bounds__(kThreads) assign_kernel(Assignment<N> job) {
  await_previous_kernel();
  admit_next_kernel();
  const Index patches_down = ceil_div(job.to.rows, kThreads);
  const Index row = blockIdx.x % patches_down * kThreads + threadIdx.x;
  const Index first = blockIdx.x / patches_down * kPatchCols;
  if (row >= job.to.rows) return;
  N values[kPatchCols];
#pragma unroll
  for (int j = 0; j < kPatchCols; ++j) {
    const Index col = first + j;
    const bool copies = job.from.data != nullptr && col < job.to.cols &&
                        in_part(job.copied, row, col) && !(job.set_diagonal && row == col);
    values[j] = copies ? job.from(row, col) : (row == col ? job.diagonal : job.off_diagonal);
  }
#pragma unroll
  for (int j = 0; j < kPatchCols; ++j) {
    const Index col = first + j;
    if (col < job.to.cols && in_part(job.part, row, col)) job.to(row, col) = values[j];
  }
}

template <class N>
void assign(const char* name, Stream& stream, const Assignment<N>& job) {
  const Index patches = ceil_div(job.to.rows, kThreads) * ceil_div(job.to.cols, kPatchCols);
  launch<assign_kernel<N>>(name, stream, {patches, kThreads}, job);
}

// Row or column i of `to` <- the one of `from` that sources(i) names. Threads are split likewise.
template <class N>
__global__ void __launch_bounds__(kThreads)
    reorder_kernel(bool rows, Matrix<const int> sources, Matrix<const N> from, Matrix<N> to) {
  await_previous_kernel();
  admit_next_kernel();
  const Index patches_down = ceil_div(to.rows, kThreads);
  const Index row = blockIdx.x % patches_down * kThreads + threadIdx.x;
  const Index first = blockIdx.x / patches_down * kPatchCols;
  if (row >= to.rows) return;
  const Index source_row = rows ? sources(row) : row;
  N values[kPatchCols];
#pragma unroll
  for (int j = 0; j < kPatchCols; ++j) {
    const Index col = min(first + j, to.cols - 1);
    values[j] = from(source_row, rows ? col : sources(col));
  }
  store_line(values, &to(row, first), to.ld,
             static_cast<int>(min(to.cols - first, Index{kPatchCols})));
}

template <class N>
using TransposeTile = N[kSquare][kSquare + 1];

// A square passes through shared memory, so that reads and writes both run down columns.
template <class N>
__global__ void __launch_bounds__(kThreads)
    transpose_kernel(bool conjugate, Matrix<const N> from, Matrix<N> to) {
  await_previous_kernel();
  admit_next_kernel();
  auto& tile = *shared_memory<TransposeTile<N>>();
  const Index squares_down = ceil_div(from.rows, kSquare);
  const Index row = blockIdx.x % squares_down * kSquare;
  const Index col = blockIdx.x / squares_down * kSquare;
  const int i = lane_index();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (row + i < from.rows && col + j < from.cols) tile[j][i] = from(row + i, col + j);
  }
  __syncthreads();
  for (int j = warp_index(); j < kSquare; j += kThreads / kWarpSize) {
    if (col + i < to.rows && row + j < to.cols) {
      to(col + i, row + j) = conj_if(conjugate, tile[i][j]);
    }
  }
}

}  // namespace

template <Scalar T>
void copy(Stream& stream, Part part, DeviceView<const T> from, DeviceView<T> to) {
  assign<Number<T>>("copy", stream, {part, part, false, to_matrix(from), {}, {}, to_matrix(to)});
}

template <Scalar T>
void fill(Stream& stream, Part part, T off_diagonal, T diagonal, DeviceView<T> a) {
  assign<Number<T>>(
      "fill", stream,
      {part, part, true, {}, to_number(off_diagonal), to_number(diagonal), to_matrix(a)});
}

template <Scalar T>
void extract_reflectors(Stream& stream, DeviceView<const T> a, DeviceView<T> v) {
  assign<Number<T>>(
      "extract_reflectors", stream,
      {Part::all, Part::lower, true, to_matrix(a), {}, to_number(T{1}), to_matrix(v)});
}

template <Scalar T>
void gather(Stream& stream, Side side, IntsIn sources, DeviceView<const T> from, DeviceView<T> to) {
  const Index patches = ceil_div(to.rows(), kThreads) * ceil_div(to.cols(), kPatchCols);
  launch<reorder_kernel<Number<T>>>("gather", stream, {patches, kThreads}, side == Side::left,
                                    to_matrix(sources), to_matrix(from), to_matrix(to));
}

template <Scalar T>
void transpose(Stream& stream, Op op, DeviceView<const T> from, DeviceView<T> to) {
  using N = Number<T>;
  const Index squares = ceil_div(from.rows(), kSquare) * ceil_div(from.cols(), kSquare);
  launch<transpose_kernel<N>>("transpose", stream, {squares, kThreads, sizeof(TransposeTile<N>)},
                              op == Op::adjoint, to_matrix(from), to_matrix(to));
}

#define TEPHRA_INSTANTIATE(T)                                                      \
  template void copy(Stream&, Part, DeviceView<const T>, DeviceView<T>);           \
  template void fill(Stream&, Part, T, T, DeviceView<T>);                          \
  template void extract_reflectors(Stream&, DeviceView<const T>, DeviceView<T>);   \
  template void gather(Stream&, Side, IntsIn, DeviceView<const T>, DeviceView<T>); \
  template void transpose(Stream&, Op, DeviceView<const T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
