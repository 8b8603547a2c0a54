// Launchers of the batched kernels. Their interfaces in src/kernels state what they compute. No
// batch is empty. None uses the stream's scratch memory, so threads and CUDA graphs can share a
// stream.
#pragma once

#include "core/batch.hpp"
#include "core/limits.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas::batched {

using Pivots = Batch<BatchInt>;

// A group of lanes holds a member in registers.
template <Scalar T>
constexpr bool fits_registers(Index rows, Index cols) {
  return std::max(rows, cols) <= leaf_width(precision_letter<T>);
}

template <Scalar T>
void lu_in_registers(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report);
template <Scalar T>
void qr_in_registers(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report);
template <Scalar T>
void cholesky_in_registers(Stream& stream, Uplo uplo, Batch<T> a, BatchReport report);

// A block holds a member in shared memory, with a thread for each row; resident.cuh has the layout.
inline constexpr int kMaxResidentRows = 512;
inline constexpr int kMaxResidentOrder = 128;  // of Cholesky
inline constexpr int kStep = 8;
inline constexpr int kRowPadding = 16;   // bytes
inline constexpr int kPanelPadding = 4;  // rows

constexpr int padded(int size) { return (size + kStep - 1) & -kStep; }

constexpr int resident_rows(int rows, int cols, bool triangle) {
  return padded(cols) / kStep *
         (triangle ? (padded(rows) + kStep) / 2 : padded(rows) + kPanelPadding);
}

template <class N>
constexpr Index resident_bytes(int rows, int cols, bool triangle = false) {
  return resident_rows(rows, cols, triangle) * Index{kStep * sizeof(N) + kRowPadding};
}

// With room for the warps' exchanges and for QR's products.
template <Scalar T>
constexpr bool fits_block(const Capabilities& card, Index rows, Index cols, bool triangle = false) {
  return std::max(rows, cols) <= kMaxResidentRows &&
         resident_bytes<T>(narrow(rows), narrow(cols), triangle) +
                 resident_bytes<T>(narrow(rows / 4 + cols) + 4 * kStep, 1) <=
             card.shared_bytes;
}

template <Scalar T>
void lu_in_block(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report);
template <Scalar T>
void qr_in_block(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report);
template <Scalar T>
void cholesky_in_block(Stream& stream, Uplo uplo, Batch<T> a, BatchReport report);

// Any height, and at most leaf_width columns.
template <Scalar T>
void lu_in_place(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report);
template <Scalar T>
void qr_in_place(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report);

template <Scalar T>
void lu_update(Stream& stream, Batch<const T> panel, Batch<const BatchInt> pivots, Index origin,
               Batch<T> c);
template <Scalar T>
void qr_update(Stream& stream, Batch<const T> panel, Batch<const T> tau, Batch<T> c);

template <Scalar T>
void subtract_product(Stream& stream, Part part, Op op_a, Op op_b, Batch<const T> a,
                      Batch<const T> b, Batch<T> c);

// The largest triangle to give to `substitute`.
template <Scalar T>
Index max_substitution_order(Index nrhs);

template <Scalar T>
void substitute(Stream& stream, Side side, Uplo uplo, Op op, Diag diag, Batch<const T> a,
                Batch<T> b);

template <Scalar T>
void swap_lines(Stream& stream, const Swaps& swaps, Batch<T> a);
template <Scalar T>
void scale_and_shift(Stream& stream, T alpha, T shift, Batch<T> a);
template <Scalar T>
void check_diagonals(Stream& stream, Batch<const T> a, BatchInt* info);

void list_pointers(Stream& stream, void** list, void* first, Index stride_bytes, Index count);
void displace_pointers(Stream& stream, void* const* from, Index bytes, void** to, Index count);

}  // namespace tephra::magmablas::batched
