// LAPACK's arguments, and how they are passed on. Callers in one process may have integers of 32
// and of 64 bits, so each integer argument carries its width.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "magma_types.h"
#include "standin/common/loader.hpp"
#include "standin/common/problem.hpp"
#include "standin/common/symbols.hpp"

namespace tephra::standin {

using Int = std::int64_t;
using Option = const char*;

// Fortran's hidden argument for an option. Callers in C often leave it out, so theirs is not read.
inline constexpr std::size_t kOptionLength = 1;
inline constexpr Int kQuery = -1;  // which reads the same at either width

// An integer of the caller's, or an array of them.
class In {
 public:
  In() = default;
  template <std::signed_integral Integer>
  In(const Integer* address) : address_(address), is_wide_(sizeof(Integer) == sizeof(Int)) {}

  explicit operator bool() const { return address_ != nullptr; }
  Int operator*() const { return (*this)[0]; }
  Int operator[](Int i) const {
    return is_wide_ ? static_cast<const Int*>(address_)[i] : static_cast<const int*>(address_)[i];
  }
  Int largest() const {
    return is_wide_ ? std::numeric_limits<Int>::max() : std::numeric_limits<int>::max();
  }
  const void* address() const { return address_; }

 protected:
  const void* address_ = nullptr;
  bool is_wide_ = false;
};

// The same, for a result.
class Out : public In {
 public:
  Out() = default;
  template <std::signed_integral Integer>
  Out(Integer* address) : In(address) {}

  void set(Int value, Int i = 0) const {
    void* const array = const_cast<void*>(address_);
    if (is_wide_) {
      static_cast<Int*>(array)[i] = value;
    } else {
      static_cast<int*>(array)[i] = static_cast<int>(value);
    }
  }
};

constexpr bool is(Option option, char capital) {
  return *option == capital || *option == capital - 'A' + 'a';
}

inline bool is_too_short(In ld, Int rows) { return *ld < std::max<Int>(rows, 1); }

template <char Precision>
using Real = std::conditional_t<is_double(Precision), double, float>;

template <char Precision>
Real<Precision> real_at(const void* address) {
  return *static_cast<const Real<Precision>*>(address);
}

// The real and imaginary parts of a column's entries.
template <char Precision>
std::span<Real<Precision>> column(const Array& array, Int j) {
  constexpr Int kParts = is_complex(Precision) ? 2 : 1;
  return std::span(static_cast<Real<Precision>*>(array.data) + kParts * j * array.ld,
                   kParts * array.rows);
}

template <char Precision>
bool is_finite(const Array& array) {
  const auto is_number = [](Real<Precision> part) { return std::isfinite(part); };
  for (Int j = 0; j < array.cols; ++j) {
    if (!std::ranges::all_of(column<Precision>(array, j), is_number)) return false;
  }
  return true;
}

template <class Argument>
auto for_lapack(Argument argument) {
  if constexpr (std::derived_from<Argument, In>) {
    return argument.address();
  } else {
    return argument;
  }
}

template <class... Arguments>
void call_lapack(void* routine, Arguments... arguments) {
  call_at(routine, for_lapack(arguments)...);
}

template <class... Tuples>
void call_with_all(void* routine, const Tuples&... parts) {
  std::apply([=](auto... all) { call_lapack(routine, all...); }, std::tuple_cat(parts...));
}

// Integers that Tephra takes by address. It gets a copy, so a call that fails leaves them alone.
struct List {
  In from{};
  Out to{};
  Int count = 1;
};

// An argument as Tephra takes it. `obstacle` says why it cannot be passed, or is null.
template <class Argument>
struct ForTephra {
  Argument argument;

  const char* obstacle() const { return nullptr; }
  Argument get() const { return argument; }
  void give_back() const {}
};

template <>
struct ForTephra<Int> {
  Int value;

  const char* obstacle() const {
    return std::in_range<magma_int_t>(value) ? nullptr : "a size does not fit in magma_int_t";
  }
  magma_int_t get() const { return static_cast<magma_int_t>(value); }
  void give_back() const {}
};

template <>
struct ForTephra<In> : ForTephra<Int> {
  explicit ForTephra(In argument) : ForTephra<Int>{*argument} {}
};

template <>
struct ForTephra<List> {
  explicit ForTephra(const List& given)
      : list(given), copy(std::calloc(given.count + 1, sizeof(magma_int_t)), &std::free) {
    // Only jpvt can hold a number beyond the sizes, and any but 0 means the same there.
    constexpr Int kLargest = std::numeric_limits<magma_int_t>::max();
    for (Int i = 0; copy && list.from && i < list.count; ++i) {
      get()[i] = static_cast<magma_int_t>(std::clamp(list.from[i], -kLargest, kLargest));
    }
  }

  const char* obstacle() const { return copy ? nullptr : "cannot allocate host memory"; }
  magma_int_t* get() const { return static_cast<magma_int_t*>(copy.get()); }
  void give_back() const {
    for (Int i = 0; list.to && i < list.count; ++i) list.to.set(get()[i], i);
  }

  List list;
  std::unique_ptr<void, decltype(&std::free)> copy;
};

// Calls a routine of Tephra's that ends in `info`, and returns that.
template <class... Arguments>
magma_int_t call_tephra(void* routine, Out info, Arguments... arguments) {
  const auto call = [&](const auto&... passed) {
    for (const char* obstacle : {passed.obstacle()...}) {
      if (obstacle == nullptr) continue;
      decline(obstacle);
      return magma_int_t{MAGMA_ERR_NOT_SUPPORTED};
    }
    magma_int_t status = 0;
    call_at<magma_int_t>(routine, passed.get()..., &status);
    if (status >= 0) (passed.give_back(), ...);
    info.set(status);
    return status;
  };
  return call(ForTephra<Arguments>{arguments}...);
}

template <class... Tuples>
magma_int_t call_tephra_with_all(void* routine, Out info, const Tuples&... parts) {
  return std::apply([=](auto... all) { return call_tephra(routine, info, all...); },
                    std::tuple_cat(parts...));
}

// The length of a work array, of which Tephra needs little.
inline Int work_length(In lwork) {
  return std::min<Int>(*lwork, std::numeric_limits<magma_int_t>::max());
}

}  // namespace tephra::standin
