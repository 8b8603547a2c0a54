// Vectors and matrices that own their memory. They move; to_host and to_device make copies.
// A temporary has no slices, which would outlive its memory.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "magma/copy.hpp"

namespace magma {

// Asks a constructor not to zero the elements.
struct Uninitialized {
  explicit Uninitialized() = default;
};
inline constexpr Uninitialized uninitialized{};

template <class T, Space S>
class Matrix {
  static_assert(!std::is_const_v<T>, "make the matrix const, not its elements");

 public:
  Matrix() = default;

  Matrix(Index rows, Index cols, Uninitialized /*tag*/)
      : memory_(allocate(rows, cols)), view_(memory_.get(), rows, cols) {}

  // A matrix of zeros. A DeviceMatrix is on the current device.
  Matrix(Index rows, Index cols) : Matrix(rows, cols, uninitialized) { fill(view_, T{}); }

  // Row by row, as one writes a matrix.
  Matrix(std::initializer_list<std::initializer_list<T>> rows)
      : Matrix(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size(), uninitialized) {
    Index i = 0;
    for (const auto& entries : rows) {
      const HostVectorView<const T> given(entries.begin(), entries.size());
      detail::require(given.size() == cols(), "row ", i, " has ", given.size(),
                      " elements, but row 0 has ", cols());
      magma::copy(given, row(i++));
    }
  }

  Matrix(Matrix&& other) noexcept
      : memory_(std::move(other.memory_)), view_(std::exchange(other.view_, {})) {}

  Matrix& operator=(Matrix&& other) noexcept {
    memory_ = std::move(other.memory_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  Index rows() const noexcept { return view_.rows(); }
  Index cols() const noexcept { return view_.cols(); }

  // The leading dimension: element (i, j) is data()[i + j * ld()]. It is at least max(1, rows()).
  Index ld() const noexcept { return view_.ld(); }

  MatrixView<T, S> view() noexcept { return view_; }
  MatrixView<const T, S> view() const { return view_; }
  operator MatrixView<T, S>() noexcept { return view(); }
  operator MatrixView<const T, S>() const { return view(); }

  // The first element. In device memory, only kernels and device routines may follow the pointer.
  T* data() noexcept { return view_.data(); }
  const T* data() const noexcept { return view_.data(); }

  // Views of the m x n block at row i and column j, of a column, of a row and of the diagonal.
  auto block(Index i, Index j, Index m, Index n) & { return view().block(i, j, m, n); }
  auto block(Index i, Index j, Index m, Index n) const& { return view().block(i, j, m, n); }
  void block(Index i, Index j, Index m, Index n) const&& = delete;
  auto column(Index j) & { return view().column(j); }
  auto column(Index j) const& { return view().column(j); }
  void column(Index j) const&& = delete;
  auto row(Index i) & { return view().row(i); }
  auto row(Index i) const& { return view().row(i); }
  void row(Index i) const&& = delete;
  auto diagonal() & { return view().diagonal(); }
  auto diagonal() const& { return view().diagonal(); }
  void diagonal() const&& = delete;
  T& operator()(Index i, Index j) { return view()(i, j); }
  const T& operator()(Index i, Index j) const { return view()(i, j); }

 private:
  struct Release {
    void operator()(T* data) const noexcept {
      if (S == Space::host) {
        magma_free_cpu(data);
      } else if (!detail::cuda_is_unloading) {
        magma_free(data);
      }
    }
  };

  static T* allocate(Index rows, Index cols) {
    constexpr Index most = std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T);
    detail::require(rows >= 0 && cols >= 0 && rows <= most / std::max<Index>(cols, 1),
                    "cannot allocate ", rows, " x ", cols, " elements");
    const std::size_t bytes = rows * cols * sizeof(T);
    void* data = nullptr;
    if (S == Space::host) {
      detail::throwing_errors([&] { return magma_malloc_cpu(&data, bytes); });
    } else {
      detail::call(magma_malloc, &data, bytes);
    }
    return static_cast<T*>(data);
  }

  std::unique_ptr<T, Release> memory_;
  MatrixView<T, S> view_;
};

template <class T, Space S>
class Vector {
 public:
  Vector() = default;
  Vector(Index size, Uninitialized tag) : column_(size, 1, tag) {}

  // A vector of zeros. A DeviceVector is on the current device.
  explicit Vector(Index size) : column_(size, 1) {}

  Vector(std::initializer_list<T> entries) : Vector(entries.size(), uninitialized) {
    magma::copy(HostVectorView<const T>(entries.begin(), size()), view());
  }

  Index size() const noexcept { return column_.rows(); }

  VectorView<T, S> view() { return {data(), size()}; }
  VectorView<const T, S> view() const { return {data(), size()}; }
  operator VectorView<T, S>() { return view(); }
  operator VectorView<const T, S>() const { return view(); }

  // The first element. In device memory, only kernels and device routines may follow the pointer.
  T* data() noexcept { return column_.data(); }
  const T* data() const noexcept { return column_.data(); }

  // A view of `count` elements from index `first`.
  auto slice(Index first, Index count) & { return view().slice(first, count); }
  auto slice(Index first, Index count) const& { return view().slice(first, count); }
  void slice(Index first, Index count) const&& = delete;
  T& operator[](Index i) { return view()[i]; }
  const T& operator[](Index i) const { return view()[i]; }

 private:
  Matrix<T, S> column_;
};

template <class T>
using HostVector = Vector<T, Space::host>;
template <class T>
using DeviceVector = Vector<T, Space::device>;
template <class T>
using HostMatrix = Matrix<T, Space::host>;
template <class T>
using DeviceMatrix = Matrix<T, Space::device>;

namespace detail {

// An uninitialized vector or matrix. In device memory it is on the queue's device.
template <class T, Space S, bool IsVector>
auto allocate(Index rows, Index cols, const Queue& queue) {
  std::optional<OnDevice> scope;
  if (S == Space::device) scope.emplace(queue.device());
  if constexpr (IsVector) {
    return Vector<T, S>(rows, uninitialized);
  } else {
    return Matrix<T, S>(rows, cols, uninitialized);
  }
}

template <Space S, class View>
auto clone(View view, const Queue& queue) {
  auto result =
      allocate<typename View::Scalar, S, View::is_vector>(view.rows(), view.cols(), queue);
  magma::copy(view, result, queue);
  return result;
}

// The view itself if it is on a device, and otherwise a copy there.
template <class View>
auto staged(View view, const Queue& queue) {
  if constexpr (View::space == Space::device) {
    return view;
  } else {
    return clone<Space::device>(view, queue);
  }
}

// Copies an array to a space, unless it is an owner there that the caller gives up.
template <Space S, class Array>
auto take(Array&& array, const Queue& queue) {
  if constexpr (std::is_same_v<Array, decltype(clone<S>(array.view(), queue))>) {
    return std::forward<Array>(array);
  } else {
    return clone<S>(array.view(), queue);
  }
}

}  // namespace detail

// A new host copy of a vector or a matrix, wherever that is.
template <class Array>
auto to_host(const Array& array, const Queue& queue = {}) {
  return detail::clone<Space::host>(array.view(), queue);
}

// A new copy of a vector or a matrix on the queue's device, or without a queue on the current one.
template <class Array>
auto to_device(const Array& array, const Queue& queue = {}) {
  return detail::clone<Space::device>(array.view(), queue);
}

}  // namespace magma
