// ScaLAPACK's symbols, and the way that each call goes.
#include <dlfcn.h>

#include "standin/common/message.hpp"
#include "standin/common/settings.hpp"
#include "standin/common/symbols.hpp"
#include "standin/scalapack/offload.hpp"

const char* const tephra::standin::kLibraryName = "libmagma_scalapack";
const char* const tephra::standin::kUsualName = "ScaLAPACK";

namespace tephra::scalapack {
namespace {

using standin::Way;

// Returns whether the call is done. `routine` is its symbol.
bool serve(const char* routine, standin::Tally& tally, const Call& call, int* info) {
  Way way = call.way();
  if (way == Way::tephra) {
    const std::optional<int> result = offload(routine, call);
    if (result) *info = *result;
    way = result ? Way::tephra : Way::usual;
  }
  if (standin::settings().statistics) tally.count(way);
  return way == Way::tephra;
}

// This library depends on ScaLAPACK, which therefore comes either after it or before it.
void* usual(const char* routine) {
  void* const next = dlsym(RTLD_NEXT, routine);
  return next != nullptr ? next : dlsym(RTLD_DEFAULT, routine);
}

[[gnu::destructor]] void print_statistics() {
  if (standin::settings().statistics) standin::Tally::print_all("p");
}

}  // namespace
}  // namespace tephra::scalapack

using namespace tephra;
using namespace tephra::scalapack;

#define TEPHRA_SERVE(x, stem, call, ...)              \
  static constinit standin::Tally tally{#x[0], stem}; \
  if (!serve(__func__, tally, call, info)) standin::call_at(usual(__func__), __VA_ARGS__)

#define TEPHRA_ROUTINES(x)                                                                    \
  void p##x##getrf_(In m, In n, void* a, In ia, In ja, const Descriptor* desca, int* ipiv,    \
                    int* info) {                                                              \
    const Call call{Routine::lu, #x[0], *m, *n, a, *ia, *ja, *desca, 'A', ipiv};              \
    TEPHRA_SERVE(x, "getrf", call, m, n, a, ia, ja, desca, ipiv, info);                       \
  }                                                                                           \
  void p##x##potrf_(const char* uplo, In n, void* a, In ia, In ja, const Descriptor* desca,   \
                    int* info) {                                                              \
    const Call call{Routine::cholesky, #x[0], *n, *n, a, *ia, *ja, *desca, *uplo};            \
    TEPHRA_SERVE(x, "potrf", call, uplo, n, a, ia, ja, desca, info, sizeof(*uplo));           \
  }                                                                                           \
  void p##x##geqrf_(In m, In n, void* a, In ia, In ja, const Descriptor* desca, void* tau,    \
                    void* work, In lwork, int* info) {                                        \
    const Call call{Routine::qr, #x[0], *m, *n, a, *ia, *ja, *desca, 'A', tau, work, *lwork}; \
    TEPHRA_SERVE(x, "geqrf", call, m, n, a, ia, ja, desca, tau, work, lwork, info);           \
  }

#pragma GCC visibility push(default)
extern "C" {
TEPHRA_ROUTINES(s)
TEPHRA_ROUTINES(d)
TEPHRA_ROUTINES(c)
TEPHRA_ROUTINES(z)
}
#pragma GCC visibility pop
