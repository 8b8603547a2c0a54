// LAPACK's symbols.
#include <utility>

#include "standin/common/message.hpp"
#include "standin/lapack/gelsy_call.hpp"
#include "standin/lapack/mixed_calls.hpp"
#include "standin/lapack/nonsymmetric_calls.hpp"
#include "standin/lapack/qr_calls.hpp"
#include "standin/lapack/routing.hpp"
#include "standin/lapack/subset_calls.hpp"
#include "standin/lapack/svd_calls.hpp"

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

// The types of each naming's integer parameters.
#define TEPHRA_INTEGERS(naming, Integer)     \
  namespace naming {                         \
  using In = const Integer*;                 \
  using Out = std::add_pointer_t<Integer>;   \
  constexpr Naming kNaming = Naming::naming; \
  }
TEPHRA_INTEGERS(plain, magma_int_t)
TEPHRA_INTEGERS(scipy, std::int32_t)
TEPHRA_INTEGERS(scipy64, std::int64_t)

#define TEPHRA_SYMBOL(naming, symbol, x, parameters, ...)                     \
  namespace naming {                                                          \
  extern "C" [[gnu::visibility("default")]] void symbol parameters {          \
    serve<#x[0]>({__builtin_return_address(0), Naming::naming}, __VA_ARGS__); \
  }                                                                           \
  }

// Defines a routine under all its names. The further arguments make its call.
#define TEPHRA_EXPORT(x, stem, parameters, ...)                        \
  TEPHRA_SYMBOL(plain, x##stem##_, x, parameters, __VA_ARGS__)         \
  TEPHRA_SYMBOL(scipy, scipy_##x##stem##_, x, parameters, __VA_ARGS__) \
  TEPHRA_SYMBOL(scipy64, scipy_##x##stem##_64_, x, parameters, __VA_ARGS__)

// clang-format off
// The workspaces of syev, syevd and syevx, as parameters and as a Workspace. C(...) keeps what only
// the complex routines take.
#define TEPHRA_KEEP(...) __VA_ARGS__
#define TEPHRA_DROP(...)
#define TEPHRA_WORK(C) void* work, In lwork C(, void* rwork)
#define TEPHRA_EVD_WORK(C) TEPHRA_WORK(C) C(, In lrwork), void* iwork, In liwork
#define TEPHRA_SPACE(C, ...) Workspace{.work = work, .lwork = lwork, C(.rwork = rwork,) __VA_ARGS__}
#define TEPHRA_EVD_SPACE(C) TEPHRA_SPACE(C, C(.lrwork = lrwork,) .iwork = iwork, .liwork = liwork)

#define TEPHRA_SOLVERS(x, sy)                                                                      \
  TEPHRA_EXPORT(x, getrf, (In m, In n, void* a, In lda, Out ipiv, Out info),                       \
                Getrf{m, n, a, lda, ipiv, info})                                                   \
  TEPHRA_EXPORT(x, getrs, (Option trans, In n, In nrhs, void* a, In lda, In ipiv, void* b, In ldb, \
                           Out info),                                                              \
                Getrs{trans, n, nrhs, a, lda, ipiv, b, ldb, info})                                 \
  TEPHRA_EXPORT(x, gesv, (In n, In nrhs, void* a, In lda, Out ipiv, void* b, In ldb, Out info),    \
                Gesv{n, nrhs, a, lda, ipiv, b, ldb, info})                                         \
  TEPHRA_EXPORT(x, potrf, (Option uplo, In n, void* a, In lda, Out info),                          \
                Potrf{uplo, n, a, lda, info})                                                      \
  TEPHRA_EXPORT(x, potrs, (Option uplo, In n, In nrhs, void* a, In lda, void* b, In ldb, Out info),\
                Potrs{uplo, n, nrhs, a, lda, b, ldb, info})                                        \
  TEPHRA_EXPORT(x, posv, (Option uplo, In n, In nrhs, void* a, In lda, void* b, In ldb, Out info), \
                Posv{{uplo, n, nrhs, a, lda, b, ldb, info}})                                       \
  TEPHRA_EXPORT(x, sy##trf, (Option uplo, In n, void* a, In lda, Out ipiv, void* work, In lwork,   \
                             Out info),                                                            \
                Sytrf<#x[0]>{uplo, n, a, lda, ipiv, work, lwork, info})                            \
  TEPHRA_EXPORT(x, sy##sv, (Option uplo, In n, In nrhs, void* a, In lda, Out ipiv, void* b, In ldb,\
                            void* work, In lwork, Out info),                                       \
                Sysv<#x[0]>{uplo, n, nrhs, a, lda, ipiv, b, ldb, work, lwork, info})

#define TEPHRA_MIXED_SOLVERS(y, single, C, RWORK)                                                  \
  TEPHRA_EXPORT(y, single##gesv, (In n, In nrhs, void* a, In lda, Out ipiv, void* b, In ldb,       \
                                  void* x, In ldx, void* work, void* swork, C(void* rwork,)        \
                                  Out iter, Out info),                                             \
                MixedGesv<#y[0]>{n, nrhs, a, lda, ipiv, b, ldb, {x, ldx, work, swork, RWORK, iter},\
                                 info})                                                            \
  TEPHRA_EXPORT(y, single##posv, (Option uplo, In n, In nrhs, void* a, In lda, void* b, In ldb,    \
                                  void* x, In ldx, void* work, void* swork, C(void* rwork,)        \
                                  Out iter, Out info),                                             \
                MixedPosv<#y[0]>{uplo, n, nrhs, a, lda, b, ldb, {x, ldx, work, swork, RWORK, iter},\
                                 info})

#define TEPHRA_QR(x, orgqr, C)                                                                     \
  TEPHRA_EXPORT(x, geqrf, (In m, In n, void* a, In lda, void* tau, void* work, In lwork, Out info),\
                Geqrf{m, n, a, lda, tau, work, lwork, info})                                       \
  TEPHRA_EXPORT(x, gels, (Option trans, In m, In n, In nrhs, void* a, In lda, void* b, In ldb,     \
                          void* work, In lwork, Out info),                                         \
                Gels{trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info})                        \
  TEPHRA_EXPORT(x, geqp3, (In m, In n, void* a, In lda, Out jpvt, void* tau, TEPHRA_WORK(C),       \
                           Out info),                                                              \
                Geqp3<#x[0]>{m, n, a, lda, jpvt, tau, TEPHRA_SPACE(C, ), info})                    \
  TEPHRA_EXPORT(x, orgqr, (In m, In n, In k, void* a, In lda, void* tau, void* work, In lwork,     \
                           Out info),                                                              \
                Orgqr<#x[0]>{m, n, k, a, lda, tau, work, lwork, info})

#define TEPHRA_SVD(x, C)                                                                           \
  TEPHRA_EXPORT(x, gesvd, (Option jobu, Option jobvt, In m, In n, void* a, In lda, void* s,        \
                           void* u, In ldu, void* vt, In ldvt, TEPHRA_WORK(C), Out info),          \
                Gesvd<#x[0]>{jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, TEPHRA_SPACE(C, ),    \
                             info})                                                                \
  TEPHRA_EXPORT(x, gesdd, (Option jobz, In m, In n, void* a, In lda, void* s, void* u, In ldu,     \
                           void* vt, In ldvt, TEPHRA_WORK(C), void* iwork, Out info),              \
                Gesdd<#x[0]>{jobz, m, n, a, lda, s, u, ldu, vt, ldvt,                              \
                             TEPHRA_SPACE(C, .iwork = iwork), info})                               \
  TEPHRA_EXPORT(x, gelsd, (In m, In n, In nrhs, void* a, In lda, void* b, In ldb, void* s,         \
                           const void* rcond, Out rank, TEPHRA_WORK(C), void* iwork, Out info),    \
                Gelsd<#x[0]>{m, n, nrhs, a, lda, b, ldb, s, rcond, rank,                           \
                             TEPHRA_SPACE(C, .iwork = iwork), info})                               \
  TEPHRA_EXPORT(x, gelsy, (In m, In n, In nrhs, void* a, In lda, void* b, In ldb, Out jpvt,        \
                           const void* rcond, Out rank, TEPHRA_WORK(C), Out info),                 \
                Gelsy<#x[0]>{{__builtin_return_address(0), kNaming}, m, n, nrhs, a, lda, b, ldb,   \
                             jpvt, rcond, rank, TEPHRA_SPACE(C, ), info})

#define TEPHRA_SUBSET_PARAMETERS                                                                   \
  Option jobz, Option range, Option uplo, In n, void* a, In lda, const void* vl, const void* vu,   \
  In il, In iu, const void* abstol, Out m, void* w, void* z, In ldz
#define TEPHRA_SUBSET_ARGUMENTS jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, m, w, z, ldz

#define TEPHRA_EIGENSOLVERS(x, sy, C)                                                              \
  TEPHRA_EXPORT(x, sy##ev, (Option jobz, Option uplo, In n, void* a, In lda, void* w,              \
                            TEPHRA_WORK(C), Out info),                                             \
                Syev<#x[0], false>{jobz, uplo, n, a, lda, w, TEPHRA_SPACE(C, ), info})             \
  TEPHRA_EXPORT(x, sy##evd, (Option jobz, Option uplo, In n, void* a, In lda, void* w,             \
                             TEPHRA_EVD_WORK(C), Out info),                                        \
                Syev<#x[0], true>{jobz, uplo, n, a, lda, w, TEPHRA_EVD_SPACE(C), info})            \
  TEPHRA_EXPORT(x, sy##gv, (In itype, Option jobz, Option uplo, In n, void* a, In lda, void* b,    \
                            In ldb, void* w, TEPHRA_WORK(C), Out info),                            \
                Sygv<#x[0], false>{itype, jobz, uplo, n, a, lda, b, ldb, w, TEPHRA_SPACE(C, ),     \
                                   info})                                                          \
  TEPHRA_EXPORT(x, sy##gvd, (In itype, Option jobz, Option uplo, In n, void* a, In lda, void* b,   \
                             In ldb, void* w, TEPHRA_EVD_WORK(C), Out info),                       \
                Sygv<#x[0], true>{itype, jobz, uplo, n, a, lda, b, ldb, w, TEPHRA_EVD_SPACE(C),    \
                                  info})                                                           \
  TEPHRA_EXPORT(x, sy##evr, (TEPHRA_SUBSET_PARAMETERS, Out isuppz, TEPHRA_EVD_WORK(C), Out info),  \
                Subset<#x[0], true>{TEPHRA_SUBSET_ARGUMENTS, isuppz, TEPHRA_EVD_SPACE(C), info})   \
  TEPHRA_EXPORT(x, sy##evx, (TEPHRA_SUBSET_PARAMETERS, TEPHRA_WORK(C), void* iwork, Out ifail,     \
                             Out info),                                                            \
                Subset<#x[0], false>{TEPHRA_SUBSET_ARGUMENTS, ifail,                               \
                                     TEPHRA_SPACE(C, .iwork = iwork), info})

#define TEPHRA_GEEV(x, C, WI, ...)                                                                 \
  TEPHRA_EXPORT(x, geev, (Option jobvl, Option jobvr, In n, void* a, In lda, __VA_ARGS__, void* vl,\
                          In ldvl, void* vr, In ldvr, TEPHRA_WORK(C), Out info),                   \
                Geev<#x[0]>{jobvl, jobvr, n, a, lda, w, WI, vl, ldvl, vr, ldvr, TEPHRA_SPACE(C, ), \
                            info})
// clang-format on

#define TEPHRA_ROUTINES(x, sy, orgqr, C) \
  TEPHRA_SOLVERS(x, sy)                  \
  TEPHRA_QR(x, orgqr, C)                 \
  TEPHRA_SVD(x, C)                       \
  TEPHRA_EIGENSOLVERS(x, sy, C)

TEPHRA_ROUTINES(s, sy, orgqr, TEPHRA_DROP)
TEPHRA_ROUTINES(d, sy, orgqr, TEPHRA_DROP)
TEPHRA_ROUTINES(c, he, ungqr, TEPHRA_KEEP)
TEPHRA_ROUTINES(z, he, ungqr, TEPHRA_KEEP)
TEPHRA_GEEV(s, TEPHRA_DROP, wi, void* w, void* wi)
TEPHRA_GEEV(d, TEPHRA_DROP, wi, void* w, void* wi)
TEPHRA_GEEV(c, TEPHRA_KEEP, nullptr, void* w)
TEPHRA_GEEV(z, TEPHRA_KEEP, nullptr, void* w)
TEPHRA_MIXED_SOLVERS(d, s, TEPHRA_DROP, nullptr)
TEPHRA_MIXED_SOLVERS(z, c, TEPHRA_KEEP, rwork)

// For libmagma, which calls LAPACK from threads of its own, and for programs that call it directly.
// Returns the thread's earlier state.
extern "C" [[gnu::visibility("default")]] bool magma_lapack_bypass(bool bypass) {
  return std::exchange(is_bypassed, bypass);
}
