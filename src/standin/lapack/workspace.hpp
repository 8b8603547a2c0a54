// The work arrays of LAPACK's eigenvalue drivers, whose number depends on the precision.
#pragma once

#include <array>
#include <limits>
#include <tuple>

#include "standin/lapack/calls.hpp"

namespace tephra::standin {

// As doubles, which do not overflow.
struct Lengths {
  double work = 1;
  double rwork = 1;
  double iwork = 1;
};

// What a routine does not take is null.
struct Workspace {
  void* work = nullptr;
  In lwork = nullptr;
  void* rwork = nullptr;
  In lrwork = nullptr;
  Int* iwork = nullptr;
  In liwork = nullptr;

  bool is_query() const {
    return std::ranges::any_of(std::array{lwork, lrwork, liwork},
                               [](In length) { return length != nullptr && *length == kQuery; });
  }

  // The position of the first length that is too short, or 0. lwork is at `position`. No caller can
  // give a length that overflows an integer, so Tephra takes those calls without it.
  int bad_argument(int position, const Lengths& least) const {
    if (is_query()) return 0;
    constexpr auto kLargest = static_cast<double>(std::numeric_limits<Int>::max());
    for (const auto& [length, needed] :
         {std::pair(lwork, least.work), {lrwork, least.rwork}, {liwork, least.iwork}}) {
      if (length == nullptr) continue;
      if (*length < 1 || (static_cast<double>(*length) < needed && needed <= kLargest)) {
        return position;
      }
      position += 2;
    }
    return 0;
  }

  // As syevd takes them, or else as syev does.
  template <char Precision, bool HasAllLengths>
  auto arguments() const {
    if constexpr (is_complex(Precision) && HasAllLengths) {
      return std::tuple(work, lwork, rwork, lrwork, iwork, liwork);
    } else if constexpr (is_complex(Precision)) {
      return std::tuple(work, lwork, rwork);
    } else if constexpr (HasAllLengths) {
      return std::tuple(work, lwork, iwork, liwork);
    } else {
      return std::tuple(work, lwork);
    }
  }
};

template <class... Tuples>
void call_with_all(void* routine, const Tuples&... parts) {
  std::apply([=](auto... arguments) { call_at(routine, arguments...); }, std::tuple_cat(parts...));
}

// Calls one of Tephra's eigensolvers, which take work arrays before `info` but do not use them.
template <char Precision, class... Arguments>
void call_eigensolver(void* routine, Int* info, Arguments... arguments) {
  std::array<double, 2> unused{};
  Int integer = 0;
  const Int one = 1;
  if constexpr (is_complex(Precision)) {
    call_at<Int>(routine, arguments..., &unused, one, &unused, one, &integer, one, info);
  } else {
    call_at<Int>(routine, arguments..., &unused, one, &integer, one, info);
  }
}

}  // namespace tephra::standin
