// The work arrays of LAPACK's drivers, whose number depends on the precision.
#pragma once

#include <array>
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
  In lwork{};
  void* rwork = nullptr;
  In lrwork{};
  void* iwork = nullptr;
  In liwork{};

  bool is_query() const {
    return std::ranges::any_of(std::array{lwork, lrwork, liwork},
                               [](In length) { return length && *length == kQuery; });
  }

  // The position of the first length that is too short, or 0. lwork is at `position`. No caller can
  // give a length that overflows an integer, so Tephra takes those calls without it.
  int bad_argument(int position, const Lengths& least) const {
    if (is_query()) return 0;
    const auto largest = static_cast<double>(lwork.largest());
    for (const auto& [length, needed] :
         {std::pair(lwork, least.work), {lrwork, least.rwork}, {liwork, least.iwork}}) {
      if (!length) continue;
      if (*length < 1 || (static_cast<double>(*length) < needed && needed <= largest)) {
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

  // As syev takes them, for a routine of Tephra's that does not use them.
  template <char Precision>
  auto unused() const {
    auto all = arguments<Precision, false>();
    static constexpr Int kOne = 1;
    std::get<In>(all) = &kOne;
    return all;
  }
};

// Calls one of Tephra's eigensolvers, which take work arrays before `info` but do not use them.
template <char Precision, class... Arguments>
magma_int_t call_eigensolver(void* routine, Out info, Arguments... arguments) {
  std::array<double, 2> unused{};
  const Int one = 1;
  if constexpr (is_complex(Precision)) {
    return call_tephra(routine, info, arguments..., &unused, one, &unused, one, &unused, one);
  } else {
    return call_tephra(routine, info, arguments..., &unused, one, &unused, one);
  }
}

}  // namespace tephra::standin
