// LAPACK's symbols.
#include <utility>

#include "standin/common/message.hpp"
#include "standin/lapack/routing.hpp"
#include "standin/lapack/subset_calls.hpp"

namespace tephra::standin {

const char* const kLibraryName = "libmagma_lapack";
const char* const kUsualName = "LAPACK";

namespace {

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

// The workspaces of syev, syevd and syevx, as parameters and as a Workspace. C(...) keeps what only
// the complex routines take.
#define TEPHRA_KEEP(...) __VA_ARGS__
#define TEPHRA_DROP(...)
#define TEPHRA_EV_WORK(C) void *work, In lwork C(, void*rwork)
#define TEPHRA_EVD_WORK(C) TEPHRA_EV_WORK(C) C(, In lrwork), Int *iwork, In liwork
#define TEPHRA_EV_SPACE(C, ...) \
  Workspace { .work = work, .lwork = lwork, C(.rwork = rwork, ) __VA_ARGS__ }
#define TEPHRA_EVD_SPACE(C) \
  TEPHRA_EV_SPACE(C, C(.lrwork = lrwork, ).iwork = iwork, .liwork = liwork)

#define TEPHRA_SUBSET_PARAMETERS                                                                 \
  Option jobz, Option range, Option uplo, In n, void *a, In lda, const void *vl, const void *vu, \
      In il, In iu, const void *abstol, Int *m, void *w, void *z, In ldz
#define TEPHRA_SUBSET_ARGUMENTS jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, m, w, z, ldz

#define TEPHRA_EIGEN_ROUTINES(x, sy, C)                                                            \
  void x##sy##ev_(Option jobz, Option uplo, In n, void* a, In lda, void* w, TEPHRA_EV_WORK(C),     \
                  Int* info) {                                                                     \
    TEPHRA_SERVE(x, Syev<#x[0], false>{jobz, uplo, n, a, lda, w, TEPHRA_EV_SPACE(C, ), info});     \
  }                                                                                                \
  void x##sy##evd_(Option jobz, Option uplo, In n, void* a, In lda, void* w, TEPHRA_EVD_WORK(C),   \
                   Int* info) {                                                                    \
    TEPHRA_SERVE(x, Syev<#x[0], true>{jobz, uplo, n, a, lda, w, TEPHRA_EVD_SPACE(C), info});       \
  }                                                                                                \
  void x##sy##gv_(In itype, Option jobz, Option uplo, In n, void* a, In lda, void* b, In ldb,      \
                  void* w, TEPHRA_EV_WORK(C), Int* info) {                                         \
    TEPHRA_SERVE(x, Sygv<#x[0], false>{itype, jobz, uplo, n, a, lda, b, ldb, w,                    \
                                       TEPHRA_EV_SPACE(C, ), info});                               \
  }                                                                                                \
  void x##sy##gvd_(In itype, Option jobz, Option uplo, In n, void* a, In lda, void* b, In ldb,     \
                   void* w, TEPHRA_EVD_WORK(C), Int* info) {                                       \
    TEPHRA_SERVE(                                                                                  \
        x, Sygv<#x[0], true>{itype, jobz, uplo, n, a, lda, b, ldb, w, TEPHRA_EVD_SPACE(C), info}); \
  }                                                                                                \
  void x##sy##evr_(TEPHRA_SUBSET_PARAMETERS, Int* isuppz, TEPHRA_EVD_WORK(C), Int* info) {         \
    TEPHRA_SERVE(x,                                                                                \
                 Subset<#x[0], true>{TEPHRA_SUBSET_ARGUMENTS, isuppz, TEPHRA_EVD_SPACE(C), info}); \
  }                                                                                                \
  void x##sy##evx_(TEPHRA_SUBSET_PARAMETERS, TEPHRA_EV_WORK(C), Int* iwork, Int* ifail,            \
                   Int* info) {                                                                    \
    TEPHRA_SERVE(x, Subset<#x[0], false>{TEPHRA_SUBSET_ARGUMENTS, ifail,                           \
                                         TEPHRA_EV_SPACE(C, .iwork = iwork), info});               \
  }

#pragma GCC visibility push(default)
extern "C" {
TEPHRA_ROUTINES(s)
TEPHRA_ROUTINES(d)
TEPHRA_ROUTINES(c)
TEPHRA_ROUTINES(z)
TEPHRA_EIGEN_ROUTINES(s, sy, TEPHRA_DROP)
TEPHRA_EIGEN_ROUTINES(d, sy, TEPHRA_DROP)
TEPHRA_EIGEN_ROUTINES(c, he, TEPHRA_KEEP)
TEPHRA_EIGEN_ROUTINES(z, he, TEPHRA_KEEP)

// For libmagma, which calls LAPACK from threads of its own, and for programs that call it directly.
// Returns the thread's earlier state.
bool magma_lapack_bypass(bool bypass) { return std::exchange(is_bypassed, bypass); }
}
#pragma GCC visibility pop
