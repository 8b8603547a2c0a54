// Non-owning views of many matrices whose sizes differ, and lie in device memory. The host knows
// only a bound, so algorithms cut blocks as if every member were that large. Each member then has
// what falls within it, which may be nothing.
#pragma once

#include <limits>

#include "core/batch.hpp"
#include "core/eigen_limits.hpp"

namespace tephra {

// The rows, or the columns, of each member.
struct Sizes {
  const BatchInt* list = nullptr;  // without it, every member has `most`
  Index most = 0;
  const BatchInt* cap = nullptr;  // a second list; the smaller entry counts
  Index skipped = 0;

  constexpr Sizes part(Range range) const {
    return {list, range.size(), cap, skipped + range.begin};
  }

  // This reads device memory.
  constexpr Index operator[](Index member) const {
    if (list == nullptr) return most;
    const Index size = cap != nullptr ? std::min(list[member], cap[member]) : list[member];
    return size > skipped ? std::min(size - skipped, most) : 0;
  }
};

template <class T>
class VaryingBatch {
 public:
  constexpr VaryingBatch() = default;

  // Without `lds`, every member's leading dimension is `ld`.
  constexpr VaryingBatch(T* const* members, Sizes rows, Sizes cols, const BatchInt* lds,
                         Index count, Index ld = 1)
      : members_(members), rows_(rows), cols_(cols), lds_(lds), ld_(ld), count_(count) {}

  // From whole, listed members.
  constexpr explicit VaryingBatch(Batch<T> a)
      : VaryingBatch(a.list(), {.most = a.rows()}, {.most = a.cols()}, nullptr, a.count(), a.ld()) {
  }

  template <class Mutable>
  requires std::same_as<const Mutable, T>
  constexpr VaryingBatch(const VaryingBatch<Mutable>& other)  // NOLINT(google-explicit-constructor)
      : VaryingBatch(other.template as<T>()) {}

  // For a type of the same layout.
  template <class U>
  VaryingBatch<U> as() const {
    return VaryingBatch<U>(reinterpret_cast<U* const*>(members_), rows_, cols_, lds_, count_, ld_)
        .unless_failed(info_);
  }

  // The bounds.
  constexpr Index rows() const { return rows_.most; }
  constexpr Index cols() const { return cols_.most; }
  constexpr Index count() const { return count_; }
  constexpr bool empty() const { return rows() <= 0 || cols() <= 0 || count_ == 0; }

  constexpr VaryingBatch block(Range rows, Range cols) const {
    VaryingBatch result = *this;
    result.rows_ = rows_.part(rows);
    result.cols_ = cols_.part(cols);
    return result;
  }
  constexpr VaryingBatch rows(Range range) const { return block(range, {0, cols()}); }
  constexpr VaryingBatch cols(Range range) const { return block({0, rows()}, range); }
  constexpr VaryingBatch rows_from(Index first) const { return rows({first, rows()}); }
  constexpr VaryingBatch cols_from(Index first) const { return cols({first, cols()}); }

  // As for a Batch.
  constexpr VaryingBatch unless_failed(const BatchInt* info) const {
    VaryingBatch result = *this;
    result.info_ = info;
    return result;
  }

  // The rest read device memory.
  constexpr bool has_failed(Index member) const { return info_ != nullptr && info_[member] != 0; }
  constexpr Index rows_of(Index member) const { return rows_[member]; }
  constexpr Index cols_of(Index member) const { return cols_[member]; }

  // An empty member's address and leading dimension are not read.
  constexpr DeviceView<T> operator[](Index member) const {
    const Index rows = rows_[member];
    const Index cols = cols_[member];
    if (rows == 0 || cols == 0) return {nullptr, rows, cols, rows + 1};
    const Index ld = lds_ != nullptr ? lds_[member] : ld_;
    return {members_[member] + rows_.skipped + cols_.skipped * ld, rows, cols, ld};
  }

 private:
  T* const* members_ = nullptr;
  Sizes rows_;
  Sizes cols_;
  const BatchInt* lds_ = nullptr;
  Index ld_ = 1;
  Index count_ = 0;
  const BatchInt* info_ = nullptr;
};

// C <- alpha op(A) op(B) + beta C on a part of C. If beta is 0, C is not read.
template <class T>
struct VaryingProduct {
  Part part;
  Op op_a;
  Op op_b;
  T alpha;
  VaryingBatch<const T> a;
  VaryingBatch<const T> b;
  T beta;
  VaryingBatch<T> c;
  bool is_hermitian = false;  // the imaginary part of C's diagonal is then taken, and left, as zero

  constexpr Index depth_of(Index member) const {
    return op_a == Op::none ? a.cols_of(member) : a.rows_of(member);
  }
};

// Column c takes the swaps of rows past the panel that holds it.
struct VaryingSwaps {
  VaryingBatch<const BatchInt> pivots;
  Index panel;
};

// In LU without pivoting, a pivot whose |re| + |im| is less than its member's tolerance is replaced
// by that, with the sign of its real part.
template <class R>
struct PivotTolerances {
  const R* list = nullptr;
  R common = 0;  // without a list

  // These two use device memory. With a positive tolerance, info counts the replaced pivots, and
  // only a NaN can still fail.
  constexpr R operator[](Index member) const { return list != nullptr ? list[member] : common; }
  constexpr void note(const BatchReport& report, Index member, int replaced, int failure) const {
    if (!((*this)[member] > 0)) return report.note(member, failure);
    BatchInt& info = report.info[member];
    info = failure != 0 || info < 0 ? kNotFinite : info + replaced;
  }
};

// What each entry of a list of sizes, leading dimensions or increments must be.
struct SizeRule {
  static constexpr Index kMost = std::numeric_limits<int>::max();

  const BatchInt* values = nullptr;
  Index least = 0;                 // a negative one is for increments, which may not be 0
  const BatchInt* rows = nullptr;  // a second lower bound

  // These two read device memory.
  constexpr Index least_of(Index member) const {
    return rows != nullptr && rows[member] > least ? rows[member] : least;
  }
  constexpr bool holds(Index member) const {
    const Index value = values[member];
    return value >= least_of(member) && value <= kMost && (least >= 0 || value != 0);
  }
};

struct SizeRules {
  static constexpr int kMost = 6;

  SizeRule rules[kMost];
  int count = 0;
};

// Of one list.
struct SizeFindings {
  Index largest;    // at least 0
  Index first_bad;  // or the number of members
  Index bad_value;
  Index its_least;
};

}  // namespace tephra
