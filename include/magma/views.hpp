// Vectors and column-major matrices in memory that something else owns. Indices start at 0.
// Like a pointer, a view is read-only when its element type is const.
#pragma once

#include <algorithm>
#include <complex>
#include <type_traits>
#include <utility>

#include "magma/error.hpp"

namespace magma {

enum class Space { host, device };

namespace detail {

template <class T>
inline constexpr bool is_scalar =
    std::is_same_v<T, float> || std::is_same_v<T, double> ||
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

inline void require_range(const char* items, Index first, Index count, Index size) {
  require(first >= 0 && count >= 0 && first <= size && count <= size - first, "cannot take ", count,
          " of ", size, " ", items, " from index ", first);
}

inline void require_square(const char* name, Index rows, Index cols) {
  require(rows == cols, name, ": the matrix is ", rows, " x ", cols, ", but must be square");
}

// What the vectors and matrices of one element type and space have in common.
template <class T, Space S>
struct Elements {
  using Scalar = std::remove_const_t<T>;
  static constexpr Space space = S;
  static_assert(is_scalar<Scalar>, "elements are float, double or std::complex of either");
};

}  // namespace detail

template <class T, Space S>
class VectorView : public detail::Elements<T, S> {
 public:
  static constexpr bool is_vector = true;

  VectorView() = default;

  // `size` elements, from 0, that lie `stride` apart, from 1. `data` must be in space S.
  VectorView(T* data, Index size, Index stride = 1) : data_(data), size_(size), stride_(stride) {
    detail::require(size >= 0 && stride >= 1, "a vector cannot have size ", size, " and stride ",
                    stride);
    if (data == nullptr && size > 0) throw Error(MAGMA_ERR_INVALID_PTR, "a vector's data is null");
  }

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  VectorView(VectorView<U, S> other) : VectorView(other.data(), other.size(), other.stride()) {}

  // Element i is data()[i * stride()].
  T* data() const noexcept { return data_; }
  Index size() const noexcept { return size_; }
  Index stride() const noexcept { return stride_; }

  // In products and systems a vector is a column.
  Index rows() const noexcept { return size_; }
  Index cols() const noexcept { return 1; }

  VectorView view() const noexcept { return *this; }

  VectorView slice(Index first, Index count) const {
    detail::require_range("elements", first, count, size_);
    return {count > 0 ? data_ + first * stride_ : data_, count, stride_};
  }

  T& operator[](Index i) const {
    static_assert(S == Space::host, "the host cannot index device memory; use to_host or copy");
    detail::require_range("elements", i, 1, size_);
    return data_[i * stride_];
  }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  Index stride_ = 1;
};

template <class T, Space S>
class MatrixView : public detail::Elements<T, S> {
 public:
  static constexpr bool is_vector = false;

  MatrixView() = default;

  MatrixView(T* data, Index rows, Index cols) : MatrixView(data, rows, cols, rows) {}

  // Columns that start `ld` elements apart, which is at least `rows`. `data` must be in space S.
  MatrixView(T* data, Index rows, Index cols, Index ld)
      : data_(data), rows_(rows), cols_(cols), ld_(std::max<Index>(ld, 1)) {
    detail::require(rows >= 0 && cols >= 0 && ld >= rows, "a matrix cannot be ", rows, " x ", cols,
                    " with leading dimension ", ld);
    if (data == nullptr && !empty()) throw Error(MAGMA_ERR_INVALID_PTR, "a matrix's data is null");
  }

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  MatrixView(MatrixView<U, S> other)
      : MatrixView(other.data(), other.rows(), other.cols(), other.ld()) {}

  // The first element. In device memory, only kernels and device routines may follow the pointer.
  T* data() const noexcept { return data_; }
  Index rows() const noexcept { return rows_; }
  Index cols() const noexcept { return cols_; }

  // The leading dimension: element (i, j) is data()[i + j * ld()]. It is at least max(1, rows()).
  Index ld() const noexcept { return ld_; }
  bool empty() const noexcept { return rows_ == 0 || cols_ == 0; }

  MatrixView view() const noexcept { return *this; }

  MatrixView block(Index first_row, Index first_col, Index rows, Index cols) const {
    detail::require_range("rows", first_row, rows, rows_);
    detail::require_range("columns", first_col, cols, cols_);
    return {rows > 0 && cols > 0 ? data_ + first_row + first_col * ld_ : data_, rows, cols, ld_};
  }

  VectorView<T, S> column(Index j) const { return {block(0, j, rows_, 1).data_, rows_}; }
  VectorView<T, S> row(Index i) const { return {block(i, 0, 1, cols_).data_, cols_, ld_}; }
  VectorView<T, S> diagonal() const { return {data_, std::min(rows_, cols_), ld_ + 1}; }

  T& operator()(Index i, Index j) const {
    static_assert(S == Space::host, "the host cannot index device memory; use to_host or copy");
    return *block(i, j, 1, 1).data_;
  }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index ld_ = 1;
};

template <class T>
using HostVectorView = VectorView<T, Space::host>;
template <class T>
using DeviceVectorView = VectorView<T, Space::device>;
template <class T>
using HostMatrixView = MatrixView<T, Space::host>;
template <class T>
using DeviceMatrixView = MatrixView<T, Space::device>;

namespace detail {

// Operations take anything that has a view: vectors, matrices and views themselves.
template <class Array>
using ViewOf = decltype(std::declval<Array&>().view());
template <class Array>
using ScalarOf = typename ViewOf<Array>::Scalar;

template <class Array>
inline constexpr bool is_writable =
    std::is_same_v<decltype(std::declval<ViewOf<Array>>().data()), ScalarOf<Array>*>;

// The memory of a view, as a matrix. A strided vector is a row of one.
template <class T, Space S>
MatrixView<T, S> footprint(MatrixView<T, S> a) {
  return a;
}

template <class T, Space S>
MatrixView<T, S> footprint(VectorView<T, S> x) {
  if (x.stride() == 1) return {x.data(), x.size(), 1};
  return {x.data(), 1, x.size(), x.stride()};
}

// Whether two views share an element. Blocks that only interleave do not.
template <class First, class Second>
bool overlap(First first, Second second) {
  const auto a = footprint(first);
  const auto b = footprint(second);
  if (a.empty() || b.empty()) return false;
  constexpr auto size = static_cast<Index>(sizeof(*a.data()));
  const Index offset =
      reinterpret_cast<std::intptr_t>(a.data()) - reinterpret_cast<std::intptr_t>(b.data());
  const auto span = [](auto m) { return ((m.cols() - 1) * m.ld() + m.rows()) * size; };
  if (offset >= span(b) || -offset >= span(a)) return false;
  for (Index j = 0; j < a.cols(); ++j) {
    const Index start = offset + j * a.ld() * size;
    // The first column of b that ends after this column of a starts.
    const Index k = start < b.rows() * size ? 0 : (start / size - b.rows()) / b.ld() + 1;
    if (k < b.cols() && k * b.ld() * size < start + a.rows() * size) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace magma
