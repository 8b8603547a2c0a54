// Entry points that factor members of varying size.
#include "algorithms/varying_batches/varying_batches.hpp"
#include "api/varying_arguments.hpp"
#include "magma_vbatched.h"

namespace tephra::api::varying {
namespace {

// No routine needs a caller's workspace, but callers allocate what a query answers.
constexpr magma_int_t kTokenBytes = 256;

template <Scalar T>
void getrf(Form form, const BatchInt* dm, const BatchInt* dn, Pointers da, const BatchInt* ldda,
           Pointers ipiv, BatchInt* info, Index count, magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const int unused = form.kind == Form::given ? 2 : 0;
  const Sizes& m = in.sizes("m", dm, form.max_m);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  in.maximum("max_m", form.max_m);
  in.maximum("max_n", form.max_n);
  in.skip(unused);
  const auto a = in.matrices<T>(batch::kA, da, ldda, m, n);
  BatchInt* const* const pivots = in.addresses<BatchInt>(batch::kPivots, ipiv);
  in.info(info);
  in.skip(unused);
  in.count();
  VaryingBatched<T> solver(in.surveyed(queue), read_overrides());
  const Sizes diagonals{dm, std::min(m.most, n.most), dn};
  solver.getrf(a(), {pivots, diagonals, {.most = 1}, nullptr, count}, info);
}

// Answers a query, if this is one.
bool is_query(magma_int_t* lwork, magma_queue_t queue) {
  require_on_host(queue_of(queue).device(), "lwork", lwork);
  if (*lwork >= 0) return false;
  *lwork = kTokenBytes;
  return true;
}

template <Scalar T>
void getrf_nopiv(const BatchInt* dm, const BatchInt* dn, Pointers da, const BatchInt* ldda,
                 std::optional<PivotTolerances<Real<T>>> tolerances, BatchInt* info, Index count,
                 magma_queue_t queue) {
  VaryingArguments in(count, Form::checked);
  const Sizes& m = in.sizes("m", dm);
  const Sizes& n = in.sizes("n", dn);
  const auto a = in.matrices<T>(batch::kA, da, ldda, m, n);
  if (tolerances) {
    in.array<Real<T>>({"dtol_array"}, tolerances->list, tolerances->list != nullptr && count > 0);
    in.skip();
  }
  in.info(info);
  in.count();
  VaryingBatched<T> solver(in.surveyed(queue), read_overrides());
  solver.getrf_nopiv(a(), tolerances.value_or(PivotTolerances<Real<T>>{}), info);
}

template <Scalar T>
void potrf(Form form, Index uplo, const BatchInt* dn, Pointers da, const BatchInt* ldda,
           BatchInt* info, Index count, magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const Uplo triangle = in.triangle(uplo);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  const auto a = in.matrices<T>(batch::kA, da, ldda, n, n);
  in.info(info);
  in.count();
  in.maximum("max_n", form.max_n);
  VaryingBatched<T> solver(in.surveyed(queue), read_overrides());
  solver.potrf(triangle, a(), info);
}

}  // namespace
}  // namespace tephra::api::varying

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_VARYING_FACTORS(x, C, T)                                                            \
  magma_int_t magma_##x##getrf_vbatched(magma_int_t* m, magma_int_t* n, C** dA, magma_int_t* ldda, \
                                        magma_int_t** ipiv, magma_int_t* info, magma_int_t count,  \
                                        magma_queue_t queue) {                                     \
    return guarded(__func__,                                                                       \
                   [&] { varying::getrf<T>({}, m, n, dA, ldda, ipiv, info, count, queue); });      \
  }                                                                                                \
  magma_int_t magma_##x##getrf_vbatched_max_nocheck_work(                                          \
      magma_int_t* m, magma_int_t* n, magma_int_t max_m, magma_int_t max_n,                        \
      magma_int_t /*max_minmn*/, magma_int_t /*max_mxn*/, C** dA, magma_int_t* ldda,               \
      magma_int_t** ipiv, magma_int_t* info, void* /*dwork*/, magma_int_t* lwork,                  \
      magma_int_t count, magma_queue_t queue) {                                                    \
    return guarded(__func__, [&] {                                                                 \
      if (varying::is_query(lwork, queue)) return;                                                 \
      varying::getrf<T>({varying::Form::given, max_m, max_n}, m, n, dA, ldda, ipiv, info, count,   \
                        queue);                                                                    \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##getrf_nopiv_vbatched(magma_int_t* m, magma_int_t* n, C** dA,              \
                                              magma_int_t* ldda, magma_int_t* info,                \
                                              magma_int_t count, magma_queue_t queue) {            \
    return guarded(__func__,                                                                       \
                   [&] { varying::getrf_nopiv<T>(m, n, dA, ldda, {}, info, count, queue); });      \
  }                                                                                                \
  magma_int_t magma_##x##getrf_nopiv_expert_vbatched(                                              \
      magma_int_t* m, magma_int_t* n, C** dA, magma_int_t* ldda, Real<T>* dtol, Real<T> eps,       \
      magma_int_t* info, magma_int_t count, magma_queue_t queue) {                                 \
    return guarded(__func__, [&] {                                                                 \
      varying::getrf_nopiv<T>(m, n, dA, ldda, PivotTolerances<Real<T>>{dtol, eps}, info, count,    \
                              queue);                                                              \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##potrf_vbatched(magma_uplo_t uplo, magma_int_t* n, C** dA,                 \
                                        magma_int_t* ldda, magma_int_t* info, magma_int_t count,   \
                                        magma_queue_t queue) {                                     \
    return guarded(__func__,                                                                       \
                   [&] { varying::potrf<T>({}, uplo, n, dA, ldda, info, count, queue); });         \
  }                                                                                                \
  magma_int_t magma_##x##potrf_vbatched_max_nocheck(                                               \
      magma_uplo_t uplo, magma_int_t* n, C** dA, magma_int_t* ldda, magma_int_t* info,             \
      magma_int_t count, magma_int_t max_n, magma_queue_t queue) {                                 \
    return guarded(__func__, [&] {                                                                 \
      varying::potrf<T>({varying::Form::given, 0, max_n}, uplo, n, dA, ldda, info, count, queue);  \
    });                                                                                            \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_VARYING_FACTORS)
}
