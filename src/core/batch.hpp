// Non-owning views of many matrices of one shape, in device memory.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// magma_int_t. A batch's pivots and info stay in the caller's arrays.
#ifdef TEPHRA_WIDE_BATCH_INT
using BatchInt = long long;
#else
using BatchInt = int;
#endif

// The members are listed in an array that only the device reads, or lie a stride apart.
template <class T>
class Batch {
 public:
  constexpr Batch() = default;

  static constexpr Batch listed(T* const* members, Index rows, Index cols, Index ld, Index count) {
    return {{members, nullptr, 0, 0, nullptr}, rows, cols, ld, count};
  }
  static constexpr Batch strided(T* first, Index stride, Index rows, Index cols, Index ld,
                                 Index count) {
    return {{nullptr, first, stride, 0, nullptr}, rows, cols, ld, count};
  }

  static constexpr Batch of(DeviceView<T> a) {
    return strided(a.data(), 0, a.rows(), a.cols(), a.ld(), 1);
  }

  template <class Mutable>
  requires std::same_as<const Mutable, T>
  constexpr Batch(const Batch<Mutable>& other)  // NOLINT(google-explicit-constructor)
      : Batch(other.template as<T>()) {}

  // For a type of the same layout.
  template <class U>
  Batch<U> as() const {
    return {{reinterpret_cast<U* const*>(where_.list), reinterpret_cast<U*>(where_.first),
             where_.stride, where_.offset, where_.info},
            rows_,
            cols_,
            ld_,
            count_};
  }

  constexpr int rows() const { return rows_; }
  constexpr int cols() const { return cols_; }
  constexpr int count() const { return count_; }
  constexpr Index ld() const { return ld_; }
  constexpr bool empty() const { return rows_ == 0 || cols_ == 0 || count_ == 0; }

  // Where the whole members are, whatever block of them this is. Strided ones have a null list.
  constexpr T* const* list() const { return where_.list; }
  constexpr T* first() const { return where_.first; }
  constexpr Index stride() const { return where_.stride; }

  constexpr Batch block(Range rows, Range cols) const {
    Where where = where_;
    where.offset += rows.begin + cols.begin * ld_;
    return {where, rows.size(), cols.size(), ld_, count_};
  }
  constexpr Batch rows(Range range) const { return block(range, {0, cols_}); }
  constexpr Batch cols(Range range) const { return block({0, rows_}, range); }
  constexpr Batch top(Index count) const { return rows({0, count}); }
  constexpr Batch rows_from(Index first) const { return rows({first, rows_}); }
  constexpr Batch cols_from(Index first) const { return cols({first, cols_}); }

  constexpr Batch members(Range range) const {
    Where where = where_;
    if (where.list != nullptr) where.list += range.begin;
    if (where.first != nullptr) where.first += range.begin * where.stride;
    if (where.info != nullptr) where.info += range.begin;
    return {where, rows_, cols_, ld_, range.size()};
  }

  // For observers: the only member, if the host knows where that is, and otherwise an empty view.
  constexpr DeviceView<T> sole() const {
    return count_ == 1 && where_.list == nullptr ? (*this)[0] : DeviceView<T>();
  }

  // As a result of a solve, the members whose info is not 0 by then stay as they are.
  constexpr Batch unless_failed(const BatchInt* info) const {
    Batch result = *this;
    result.where_.info = info;
    return result;
  }

  // These two read device memory.
  constexpr bool has_failed(Index member) const {
    return where_.info != nullptr && where_.info[member] != 0;
  }
  constexpr DeviceView<T> operator[](Index member) const {
    T* const start =
        where_.list != nullptr ? where_.list[member] : where_.first + member * where_.stride;
    return {start + where_.offset, rows_, cols_, ld_};
  }

 private:
  template <class>
  friend class Batch;

  struct Where {
    T* const* list = nullptr;
    T* first = nullptr;
    Index stride = 0;
    Index offset = 0;
    const BatchInt* info = nullptr;
  };

  constexpr Batch(Where where, Index rows, Index cols, Index ld, Index count)
      : where_(where), ld_(ld), rows_(narrow(rows)), cols_(narrow(cols)), count_(narrow(count)) {}

  Where where_;
  Index ld_ = 1;
  int rows_ = 0;
  int cols_ = 0;
  int count_ = 0;
};

// Where a leaf of a batched factorization reports. It starts at row and column `origin` of the
// members. A member's info takes the 1-based column of a failure unless it already holds one; the
// leaf at origin 0 starts it afresh.
struct BatchReport {
  BatchInt* info;
  int origin;

  // `column` counts from 1 within the leaf, or is 0 for none.
  constexpr void note(Index member, int column) const {
    if (origin == 0 || (column != 0 && info[member] == 0)) {
      info[member] = column != 0 ? origin + column : 0;
    }
  }
};

// Swap j exchanges line j with line pivots(j) - 1, and is passed over if that is out of range.
struct Swaps {
  Batch<const BatchInt> pivots;
  Side side = Side::left;  // the lines are rows, or else columns
  bool backward = false;   // from the last swap to the first
  Index panel = 0;         // if positive, column c takes only those past the panel that holds it
};

}  // namespace tephra
