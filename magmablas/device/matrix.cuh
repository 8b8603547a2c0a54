// Views as kernel arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

// Column-major.
template <class N>
struct Matrix {
  N* data;
  Index rows;
  Index cols;
  Index ld;

  TEPHRA_DEVICE N& operator()(Index row, Index col = 0) const { return data[row + col * ld]; }

  __host__ TEPHRA_DEVICE Matrix block(Index row, Index col, Index height, Index width) const {
    return {data + row + col * ld, height, width, ld};
  }
};

template <class T>
auto to_matrix(DeviceView<T> view) {
  using Plain = Number<std::remove_const_t<T>>;
  using N = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return Matrix<N>{reinterpret_cast<N*>(view.data()), view.rows(), view.cols(), view.ld()};
}

// Whether every column starts on a multiple of 16 bytes.
template <class T>
bool is_aligned(DeviceView<T> a) {
  return (reinterpret_cast<std::uintptr_t>(a.data()) | a.ld() * sizeof(T)) % 16 == 0;
}

TEPHRA_DEVICE bool in_part(Part part, Index row, Index col) {
  return part == Part::all || (part == Part::lower ? row >= col : row <= col);
}

// Reads `count` entries that lie `stride` apart, and makes the rest zero. The walking pointer keeps
// the compiler from putting each guarded access behind a branch of its own.
template <class N, int Size>
TEPHRA_DEVICE void load_line(N (&line)[Size], const N* from, Index stride, int count) {
#pragma unroll
  for (int i = 0; i < Size; ++i, from += stride) line[i] = i < count ? *from : N{};
}

template <class N, int Size>
TEPHRA_DEVICE void store_line(const N (&line)[Size], N* to, Index stride, int count) {
#pragma unroll
  for (int i = 0; i < Size; ++i, to += stride) {
    if (i < count) *to = line[i];
  }
}

// Any two strides, so that one kernel serves transposed and reversed operands.
template <class N>
struct Strided {
  N* data;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;

  constexpr explicit Strided(Matrix<N> a)
      : data(a.data), rows(a.rows), cols(a.cols), row_stride(1), col_stride(a.ld) {}

  TEPHRA_DEVICE N& operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }

  TEPHRA_DEVICE bool contains(Index row, Index col) const { return row < rows && col < cols; }
  TEPHRA_DEVICE bool columns_are_contiguous() const { return row_stride * row_stride == 1; }

  constexpr void transpose() {
    std::swap(rows, cols);
    std::swap(row_stride, col_stride);
  }
  constexpr void reverse_rows() {
    data += (rows - 1) * row_stride;
    row_stride = -row_stride;
  }
  constexpr void reverse_cols() {
    data += (cols - 1) * col_stride;
    col_stride = -col_stride;
  }
};

}  // namespace tephra::magmablas
