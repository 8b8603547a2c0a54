// LAPACK's symbols, and the way that each call goes.
#include <type_traits>
#include <utility>

#include "standin/common/loader.hpp"
#include "standin/common/message.hpp"
#include "standin/common/settings.hpp"
#include "standin/common/statistics.hpp"
#include "standin/lapack/calls.hpp"
#include "standin/lapack/offload.hpp"
#include "standin/lapack/usual_lapack.hpp"

namespace tephra::standin {

const char* const kLibraryName = "libmagma_lapack";
const char* const kUsualName = "LAPACK";

namespace {

// Set while a thread works on a call that has gone one way. LAPACK's drivers and Tephra's panels
// call LAPACK's symbols, which lead back here.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_bypassed = false;

template <class Call, char Precision>
constinit UsualRoutine usual{{Precision, Call::kStem}};

template <class Call, char Precision>
constinit Tally tally{Precision, Call::kStem};

// Where calls below `shortcut_order` go without more ado, once that is known for every caller and
// if nobody counts. LAPACK takes only some 40 ns over the smallest.
template <class Call, char Precision>
constinit std::atomic<void*> shortcut = nullptr;
constinit std::atomic<int> shortcut_order = 0;

template <class Call>
bool done_by_tephra(char precision, Call call, void* usual_routine) {
  const Attempt attempt = [](const void* erased, void* routine) {
    const Call& same = *static_cast<const Call*>(erased);
    same.on_tephra(routine);
    return *same.info;
  };
  if (!offload({precision, Call::kStem}, call.problem(), attempt, &call)) return false;
  if constexpr (requires { call.lwork; }) {
    // On return, work[0] is the answer to a query.
    Int ignored = 0;
    call.lwork = &kQuery;
    call.info = &ignored;
    call.on_lapack(usual_routine);
  }
  return true;
}

template <char Precision, class Call>
void leave_to_lapack(const void* caller, const Call& call, void* usual_routine) {
  if constexpr (std::is_same_v<Call, Gesv>) {
    // LAPACK factors A even then, but OpenBLAS does not, and the result must not depend on the way.
    if (*call.nrhs == 0) {
      return call.factorization().on_lapack(usual<Getrf, Precision>.binding_for(caller).address);
    }
  }
  call.on_lapack(usual_routine);
}

template <char Precision, class Call>
[[gnu::noinline]] void route(const void* caller, const Call& call) {
  const Binding& lapack = usual<Call, Precision>.binding_for(caller);
  if (is_bypassed) return call.on_lapack(lapack.address);
  const Settings& chosen = settings();
  const auto count = [&](Way way) {
    if (chosen.statistics) tally<Call, Precision>.count(way);
  };
  if (!lapack.has_our_integers) {
    count(Way::usual);
    return call.on_lapack(lapack.address);
  }

  if (lapack.serves_all() && !chosen.statistics && shortcut<Call, Precision> == nullptr) {
    shortcut_order = chosen.crossover.order;
    shortcut<Call, Precision> = lapack.address;
  }

  // The usual LAPACK knows which XERBLA the caller means, and that one may never return.
  const int bad_argument = call.bad_argument(Precision);
  if (bad_argument != 0 || call.problem().empty()) {
    count(Way::without_work);
    *call.info = -bad_argument;  // OpenBLAS's getrs leaves it unset
    return call.on_lapack(lapack.address);
  }

  is_bypassed = true;
  const bool done = call.problem().reaches(chosen.crossover.order) &&
                    done_by_tephra(Precision, call, lapack.address);
  count(done ? Way::tephra : Way::usual);
  if (!done) leave_to_lapack<Precision>(caller, call, lapack.address);
  is_bypassed = false;
}

// Whether `route` would only hand the call on.
template <char Precision, class Call>
bool is_plainly_small(const Call& call, int order) {
  if constexpr (std::is_same_v<Call, Gesv>) return *call.n < order && *call.nrhs != 0;
  if constexpr (std::is_same_v<Call, Getrs>)
    return *call.n < order && !call.bad_argument(Precision);
  if constexpr (requires { call.m; }) return std::max(*call.m, *call.n) < order;
  return *call.n < order;
}

template <char Precision, class Call>
[[gnu::always_inline]] inline void serve(const void* caller, const Call& call) {
  void* const lapack = shortcut<Call, Precision>;
  if (lapack != nullptr && is_plainly_small<Precision>(call, shortcut_order)) {
    return call.on_lapack(lapack);
  }
  route<Precision>(caller, Call(call));  // a copy, so that only this path builds it in memory
}

[[gnu::destructor]] void print_statistics() {
  if (settings().statistics) Tally::print_all("");
}

}  // namespace
}  // namespace tephra::standin

using namespace tephra::standin;

#define TEPHRA_SERVE(x, ...) serve<#x[0]>(__builtin_return_address(0), __VA_ARGS__)

#define TEPHRA_ROUTINES(x)                                                                       \
  void x##getrf_(In m, In n, void* a, In lda, Int* ipiv, Int* info) {                            \
    TEPHRA_SERVE(x, Getrf{m, n, a, lda, ipiv, info});                                            \
  }                                                                                              \
  void x##getrs_(Option trans, In n, In nrhs, void* a, In lda, In ipiv, void* b, In ldb,         \
                 Int* info) {                                                                    \
    TEPHRA_SERVE(x, Getrs{trans, n, nrhs, a, lda, ipiv, b, ldb, info});                          \
  }                                                                                              \
  void x##gesv_(In n, In nrhs, void* a, In lda, Int* ipiv, void* b, In ldb, Int* info) {         \
    TEPHRA_SERVE(x, Gesv{n, nrhs, a, lda, ipiv, b, ldb, info});                                  \
  }                                                                                              \
  void x##potrf_(Option uplo, In n, void* a, In lda, Int* info) {                                \
    TEPHRA_SERVE(x, Potrf{uplo, n, a, lda, info});                                               \
  }                                                                                              \
  void x##potrs_(Option uplo, In n, In nrhs, void* a, In lda, void* b, In ldb, Int* info) {      \
    TEPHRA_SERVE(x, Potrs{uplo, n, nrhs, a, lda, b, ldb, info});                                 \
  }                                                                                              \
  void x##posv_(Option uplo, In n, In nrhs, void* a, In lda, void* b, In ldb, Int* info) {       \
    TEPHRA_SERVE(x, Posv{{uplo, n, nrhs, a, lda, b, ldb, info}});                                \
  }                                                                                              \
  void x##geqrf_(In m, In n, void* a, In lda, void* tau, void* work, In lwork, Int* info) {      \
    TEPHRA_SERVE(x, Geqrf{m, n, a, lda, tau, work, lwork, info});                                \
  }                                                                                              \
  void x##gels_(Option trans, In m, In n, In nrhs, void* a, In lda, void* b, In ldb, void* work, \
                In lwork, Int* info) {                                                           \
    TEPHRA_SERVE(x, Gels{trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info});                 \
  }

#pragma GCC visibility push(default)
extern "C" {
TEPHRA_ROUTINES(s)
TEPHRA_ROUTINES(d)
TEPHRA_ROUTINES(c)
TEPHRA_ROUTINES(z)

// For libmagma, which calls LAPACK from threads of its own, and for programs that call it directly.
// Returns the thread's earlier state.
bool magma_lapack_bypass(bool bypass) { return std::exchange(is_bypassed, bypass); }
}
#pragma GCC visibility pop
