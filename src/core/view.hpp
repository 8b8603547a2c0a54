// Non-owning, column-major matrix views. A vector is a view of one column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "core/scalar.hpp"

namespace tephra {

// The half-open interval [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Index size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }

  constexpr Range relative_to(Index origin) const { return {begin - origin, end - origin}; }

  constexpr Range common(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  // Two parts, the first a whole number of `unit`s. Neither is empty if size() > unit.
  constexpr std::pair<Range, Range> halves(Index unit) const {
    const Index middle = begin + ceil_div(size(), 2 * unit) * unit;
    return {{begin, middle}, {middle, end}};
  }

  // The piece of at most `width` that starts at `at`; empty at the end.
  constexpr Range piece(Index at, Index width) const { return {at, std::min(at + width, end)}; }
};

// The bytes of a view: `columns` runs of `column_bytes`, `pitch` apart.
struct Region {
  std::byte* data = nullptr;
  Index column_bytes = 0;
  Index columns = 0;
  Index pitch = 0;

  constexpr bool empty() const { return column_bytes == 0 || columns == 0; }

  constexpr Region block(Range bytes, Range cols) const {
    return {data + bytes.begin + cols.begin * pitch, bytes.size(), cols.size(), pitch};
  }
};

enum class Space { host, device };

template <class T, Space S>
class View {
 public:
  constexpr View() = default;
  constexpr View(T* data, Index rows, Index cols, Index ld)
      : data_(data), rows_(rows), cols_(cols), ld_(ld) {}
  constexpr View(T* data, Index size) : View(data, size, 1, std::max<Index>(size, 1)) {}

  template <class Mutable>
  requires std::same_as<const Mutable, T>
  constexpr View(View<Mutable, S> other)  // NOLINT(google-explicit-constructor)
      : View(other.data(), other.rows(), other.cols(), other.ld()) {}

  constexpr T* data() const { return data_; }
  constexpr Index rows() const { return rows_; }
  constexpr Index cols() const { return cols_; }
  constexpr Index ld() const { return ld_; }
  constexpr bool empty() const { return rows_ == 0 || cols_ == 0; }

  constexpr T& operator()(Index row, Index col = 0) const requires(S == Space::host) {
    return data_[row + col * ld_];
  }

  constexpr View block(Index row, Index col, Index rows, Index cols) const {
    return {rows > 0 && cols > 0 ? data_ + row + col * ld_ : data_, rows, cols, ld_};
  }
  constexpr View block(Range rows, Range cols) const {
    return block(rows.begin, cols.begin, rows.size(), cols.size());
  }
  constexpr View rows(Range range) const { return block(range, {0, cols_}); }
  constexpr View cols(Range range) const { return block({0, rows_}, range); }
  constexpr View top(Index count) const { return rows({0, count}); }
  constexpr View rows_from(Index first) const { return rows({first, rows_}); }
  constexpr View cols_from(Index first) const { return cols({first, cols_}); }

  constexpr std::pair<View, View> split_rows(Index at) const { return {top(at), rows_from(at)}; }

  Region region() const {
    constexpr Index element = sizeof(T);
    return {reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(data_)),
            rows_ * element, cols_, ld_ * element};
  }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index ld_ = 1;
};

template <class T>
using HostView = View<T, Space::host>;

template <class T>
using DeviceView = View<T, Space::device>;

// For the host back end, whose device memory is host memory.
template <class T>
HostView<T> in_host(DeviceView<T> view) {
  return {view.data(), view.rows(), view.cols(), view.ld()};
}

}  // namespace tephra
