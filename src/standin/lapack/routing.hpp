// The way that each call goes.
#pragma once

#include <algorithm>
#include <type_traits>

#include "standin/common/settings.hpp"
#include "standin/common/statistics.hpp"
#include "standin/lapack/calls.hpp"
#include "standin/lapack/offload.hpp"
#include "standin/lapack/usual_lapack.hpp"

namespace tephra::standin {

// Set while a thread works on a call that has gone one way. LAPACK's drivers and Tephra's panels
// call LAPACK's symbols, which lead back here.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_bypassed = false;

template <class Call, char Precision>
constinit UsualRoutine usual{{Precision, Call::kStem}};

template <class Call, char Precision>
constinit Tally tally{Precision, Call::kStem};

// Where calls of the plain name below `shortcut_order` go without more ado, once that is known for
// every caller and if nobody counts. LAPACK takes only some 40 ns over the smallest.
template <class Call, char Precision>
constinit std::atomic<void*> shortcut = nullptr;
inline constinit std::atomic<int> shortcut_order = 0;

template <class Call>
bool is_for_tephra(const Call& call, int order) {
  if (!call.problem().reaches(order)) return false;
  if constexpr (requires { call.suits_tephra(order); }) return call.suits_tephra(order);
  return true;
}

// On return, the first entry of each work array is the answer to a query.
template <class Call>
void leave_best_lengths(Call call, void* usual_routine) {
  Int ignored = 0;
  call.info = &ignored;
  if constexpr (requires { call.found; }) call.found = &ignored;
  if constexpr (requires { call.space; }) {
    call.space.lwork = &kQuery;
    call.on_lapack(usual_routine);
  } else if constexpr (requires { call.lwork; }) {
    call.lwork = &kQuery;
    call.on_lapack(usual_routine);
  }
}

// Ends a large call that LAPACK might never return from, and says whether it has.
template <char Precision, class Call>
bool ends_as_not_finite(const Call& call, int order) {
  if constexpr (requires { Call::kNotFinite; }) {
    const Problem problem = call.problem();
    if (!problem.reaches(order) || is_finite<Precision>(problem.factored)) return false;
    poison(problem, Precision);
    if constexpr (requires { call.found; }) call.found.set(0);
    call.info.set(Call::kNotFinite);
    return true;
  }
  return false;
}

// Whether a large call's work array is shorter than both the length that LAPACK documents and the
// one that it asks for. Only LAPACK can then say whether that is an error.
template <char Precision, class Call>
bool may_lack_work(const Call& call, int order, void* usual_routine) {
  if constexpr (requires { call.least_work(); }) {
    if (!call.problem().reaches(order) || !call.space.bad_argument(1, {call.least_work()}))
      return false;
    leave_best_lengths(call, usual_routine);
    return static_cast<double>(*call.space.lwork) < real_at<Precision>(call.space.work);
  }
  return false;
}

template <char Precision, class Call>
bool done_by_tephra(const Call& call, void* usual_routine) {
  const Attempt attempt = [](const void* erased, void* routine) {
    const Call& same = *static_cast<const Call*>(erased);
    const magma_int_t status = same.on_tephra(routine);
    return status == MAGMA_ERR_NAN && ends_as_not_finite<Precision>(same, 0) ? magma_int_t{0}
                                                                             : status;
  };
  const char* stem = Call::kStem;
  if constexpr (requires { Call::kTephraStem; }) stem = Call::kTephraStem;
  if (!offload({Precision, Call::kStem}, stem, call.problem(), attempt, &call)) return false;
  leave_best_lengths(call, usual_routine);
  return true;
}

template <char Precision, class Call>
void leave_to_lapack(Caller caller, const Call& call, void* usual_routine) {
  if constexpr (std::is_same_v<Call, Gesv>) {
    // LAPACK factors A even then, but OpenBLAS does not, and the result must not depend on the way.
    if (*call.nrhs == 0) {
      return call.factorization().on_lapack(usual<Getrf, Precision>.binding_for(caller).address);
    }
  }
  call.on_lapack(usual_routine);
}

template <char Precision, class Call>
[[gnu::noinline]] void route(Caller caller, const Call& call) {
  const Binding& lapack = usual<Call, Precision>.binding_for(caller);
  if (is_bypassed) return call.on_lapack(lapack.address);
  const Settings& chosen = settings();
  const auto count = [&](Way way) {
    if (chosen.statistics) tally<Call, Precision>.count(way);
  };
  if (!lapack.has_expected_integers) {
    count(Way::usual);
    return call.on_lapack(lapack.address);
  }

  if (caller.naming == Naming::plain && lapack.serves_all() && !chosen.statistics &&
      shortcut<Call, Precision> == nullptr) {
    shortcut_order = chosen.crossover.order;
    shortcut<Call, Precision> = lapack.address;
  }

  const int order = chosen.crossover.order;
  // The usual LAPACK knows which XERBLA the caller means, and that one may never return.
  const int bad_argument = call.bad_argument(Precision);
  if (bad_argument != 0 || call.problem().empty()) {
    count(Way::without_work);
    call.info.set(-bad_argument);  // OpenBLAS's getrs leaves it unset
    return call.on_lapack(lapack.address);
  }

  if (may_lack_work<Precision>(call, order, lapack.address)) {
    count(Way::without_work);
    if (!ends_as_not_finite<Precision>(call, order)) call.on_lapack(lapack.address);
    return;
  }

  is_bypassed = true;
  const bool done = is_for_tephra(call, order) && done_by_tephra<Precision>(call, lapack.address);
  count(done ? Way::tephra : Way::usual);
  if (!done && !ends_as_not_finite<Precision>(call, order)) {
    leave_to_lapack<Precision>(caller, call, lapack.address);
  }
  is_bypassed = false;
}

// Whether `route` would only hand the call on.
template <char Precision, class Call>
bool is_plainly_small(const Call& call, int order) {
  if constexpr (std::is_same_v<Call, Gesv>) return *call.n < order && *call.nrhs != 0;
  if constexpr (std::is_same_v<Call, Getrs>)
    return *call.n < order && !call.bad_argument(Precision);
  if constexpr (requires { call.w; })
    order = crossover_of(
        requires { call.vr; } ? Goal::nonsymmetric : Goal::eigenvectors, order);
  if constexpr (requires { call.jpvt; }) order = crossover_of(Goal::pivoted_qr, order);
  if constexpr (requires { call.s; }) order = crossover_of(Goal::singular_values, order);
  if constexpr (requires { call.m; }) return std::max(*call.m, *call.n) < order;
  return *call.n < order;
}

template <char Precision, class Call>
[[gnu::always_inline]] inline void serve(Caller caller, const Call& call) {
  void* const lapack = shortcut<Call, Precision>;
  if (caller.naming == Naming::plain && lapack != nullptr &&
      is_plainly_small<Precision>(call, shortcut_order)) {
    return call.on_lapack(lapack);
  }
  route<Precision>(caller, Call(call));  // a copy, so that only this path builds it in memory
}

}  // namespace tephra::standin
