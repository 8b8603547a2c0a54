// Entry points that multiply every member of a batch.
#include "api/batch_arguments.hpp"
#include "kernels/varying_batches.hpp"
#include "magma_batched.h"

namespace tephra::api::batch {
namespace {

template <class C>
Members list_of(const C* const* list, std::optional<Index> ld = {}) {
  return listed(static_cast<const void*>(list), ld);
}

// The members that `op` turns into `rows` by `cols`. Unless they are read, they are left empty.
template <Scalar T>
Batch<const T> factors(BatchArguments& in, const BatchNames& names, Members given, Op op,
                       Index rows, Index cols, bool read) {
  if (op != Op::none) std::swap(rows, cols);
  return in.members<const T>(names, given, rows, read ? cols : 0);
}

template <Scalar T>
void gemm(Index trans_a, Index trans_b, Index m, Index n, Index k, T alpha, Members da, Members db,
          T beta, Members dc, Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Op op_a = in.op(trans_a, "transA");
  const Op op_b = in.op(trans_b, "transB");
  in.size("m", m);
  in.size("n", n);
  in.size("k", k);
  in.skip();
  const bool has_terms = alpha != T{0} && m > 0 && n > 0;
  const auto a = factors<T>(in, kA, da, op_a, m, k, has_terms);
  const auto b = factors<T>(in, kB, db, op_b, k, n, has_terms);
  in.skip();
  const auto c = in.members<T>(kC, dc, m, n);
  BatchedBlas<T>::on(in.count_and_queue(queue)).gemm(op_a, op_b, alpha, a, b, beta, c);
}

template <Scalar T>
void gemv(Index trans, Index m, Index n, T alpha, Members da, Members dx, Index incx, T beta,
          Members dy, Index incy, Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Op op = in.op(trans);
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const bool has_entries = m > 0 && n > 0;
  const bool has_terms = has_entries && alpha != T{0};
  const auto a = factors<T>(in, kA, da, Op::none, m, n, has_terms);
  const auto x = in.vectors<const T>(kX, dx, op == Op::none ? n : m, incx, has_terms);
  in.skip();
  const auto y = in.vectors<T>(kY, dy, op == Op::none ? m : n, incy, has_entries);
  BatchedBlas<T>::on(in.count_and_queue(queue)).gemv(op, alpha, a, x, beta, y);
}

// syrk, or with an adjoint `mirror` herk. cuBLAS has neither for batches.
template <Scalar T>
void rank_update(Op mirror, Index uplo, Index trans, Index n, Index k, T alpha, Members da, T beta,
                 Members dc, Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.none_or<T>(mirror, trans);
  in.size("n", n);
  in.size("k", k);
  in.skip();
  const auto a = factors<T>(in, kA, da, op, n, k, alpha != T{0});
  in.skip();
  const auto c = in.members<T>(kC, dc, n, n);
  VaryingKernels<T>::on(in.count_and_queue(queue))
      .rank_update(mirror, triangle, op, alpha, VaryingBatch(a), beta, VaryingBatch(c));
}

}  // namespace
}  // namespace tephra::api::batch

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_LISTED_GEMM(name, C, T)                                                        \
  void name(magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n,         \
            magma_int_t k, C alpha, const C* const* dA, magma_int_t ldda, const C* const* dB, \
            magma_int_t lddb, C beta, C** dC, magma_int_t lddc, magma_int_t count,            \
            magma_queue_t queue) {                                                            \
    guarded(__func__, [&] {                                                                   \
      batch::gemm(transA, transB, m, n, k, inside<T>(alpha), batch::list_of(dA, ldda),        \
                  batch::list_of(dB, lddb), inside<T>(beta), batch::list_of(dC, lddc), count, \
                  queue);                                                                     \
    });                                                                                       \
  }

// Its coefficients are an F in C and a Factor inside.
#define TEPHRA_LISTED_RANK_UPDATE(name, mirror, C, T, F, Factor)                           \
  void name(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, F alpha, \
            const C* const* dA, magma_int_t ldda, F beta, C** dC, magma_int_t lddc,        \
            magma_int_t count, magma_queue_t queue) {                                      \
    guarded(__func__, [&] {                                                                \
      batch::rank_update<T>(mirror, uplo, trans, n, k, inside<Factor>(alpha),              \
                            batch::list_of(dA, ldda), inside<Factor>(beta),                \
                            batch::list_of(dC, lddc), count, queue);                       \
    });                                                                                    \
  }

#define TEPHRA_BATCHED_PRODUCTS(x, C, T)                                                          \
  TEPHRA_LISTED_RANK_UPDATE(magmablas_##x##syrk_batched, Op::transpose, C, T, C, T)               \
  TEPHRA_LISTED_GEMM(magma_##x##gemm_batched, C, T)                                               \
  TEPHRA_LISTED_GEMM(magmablas_##x##gemm_batched, C, T)                                           \
  void magmablas_##x##gemm_batched_strided(                                                       \
      magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k,    \
      C alpha, const C* dA, magma_int_t ldda, magma_int_t strideA, const C* dB, magma_int_t lddb, \
      magma_int_t strideB, C beta, C* dC, magma_int_t lddc, magma_int_t strideC,                  \
      magma_int_t count, magma_queue_t queue) {                                                   \
    guarded(__func__, [&] {                                                                       \
      batch::gemm(transA, transB, m, n, k, inside<T>(alpha), batch::strided(dA, ldda, strideA),   \
                  batch::strided(dB, lddb, strideB), inside<T>(beta),                             \
                  batch::strided(dC, lddc, strideC), count, queue);                               \
    });                                                                                           \
  }                                                                                               \
  void magmablas_##x##gemv_batched(magma_trans_t trans, magma_int_t m, magma_int_t n, C alpha,    \
                                   const C* const* dA, magma_int_t ldda, const C* const* dx,      \
                                   magma_int_t incx, C beta, C** dy, magma_int_t incy,            \
                                   magma_int_t count, magma_queue_t queue) {                      \
    guarded(__func__, [&] {                                                                       \
      batch::gemv(trans, m, n, inside<T>(alpha), batch::list_of(dA, ldda), batch::list_of(dx),    \
                  incx, inside<T>(beta), batch::list_of(dy), incy, count, queue);                 \
    });                                                                                           \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_BATCHED_PRODUCTS)
TEPHRA_LISTED_RANK_UPDATE(magmablas_cherk_batched, Op::adjoint, magmaFloatComplex,
                          std::complex<float>, float, float)
TEPHRA_LISTED_RANK_UPDATE(magmablas_zherk_batched, Op::adjoint, magmaDoubleComplex,
                          std::complex<double>, double, double)
}
