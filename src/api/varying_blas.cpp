// Entry points of the BLAS on members of varying size.
#include "algorithms/varying_batches/varying_batches.hpp"
#include "api/varying_arguments.hpp"
#include "magma_vbatched.h"

namespace tephra::api::varying {
namespace {

using List = const BatchInt*;

template <Scalar T>
void gemm(Form form, Index trans_a, Index trans_b, List dm, List dn, List dk, T alpha, Pointers da,
          List ldda, Pointers db, List lddb, T beta, Pointers dc, List lddc, Index count,
          magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const Op op_a = in.op(trans_a, "transA");
  const Op op_b = in.op(trans_b, "transB");
  const Sizes& m = in.sizes("m", dm, form.max_m);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  const Sizes& k = in.sizes("k", dk);
  in.skip();
  const auto a = in.matrices<const T>(batch::kA, da, ldda, op_a == Op::none ? m : k,
                                      op_a == Op::none ? k : m, alpha != T{0});
  const auto b = in.matrices<const T>(batch::kB, db, lddb, op_b == Op::none ? k : n,
                                      op_b == Op::none ? n : k, alpha != T{0});
  in.skip();
  const auto c = in.matrices<T>(batch::kC, dc, lddc, m, n);
  in.count();
  in.maximum("max_m", form.max_m);
  in.maximum("max_n", form.max_n);
  auto& kernels = VaryingKernels<T>::on(in.surveyed(queue));
  kernels.multiply({Part::all, op_a, op_b, alpha, a(), b(), beta, c()});
}

template <Scalar T>
void gemv(Form form, Index trans, List dm, List dn, T alpha, Pointers da, List ldda, Pointers dx,
          List incx, T beta, Pointers dy, List incy, Index count, magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const Op op = in.op(trans);
  const Sizes& m = in.sizes("m", dm, form.max_m);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  in.skip();
  const auto a = in.matrices<const T>(batch::kA, da, ldda, m, n, alpha != T{0});
  const auto x = in.vectors<const T>(batch::kX, dx, incx, op == Op::none ? n : m, alpha != T{0});
  in.skip();
  const auto y = in.vectors<T>(batch::kY, dy, incy, op == Op::none ? m : n);
  in.count();
  in.maximum("max_m", form.max_m);
  in.maximum("max_n", form.max_n);
  auto& kernels = VaryingKernels<T>::on(in.surveyed(queue));
  kernels.gemv(op, alpha, a(), x(), beta, y());
}

// syrk, or with an adjoint `mirror` herk.
template <Scalar T>
void rank_update(Form form, Op mirror, Index uplo, Index trans, List dn, List dk, T alpha,
                 Pointers da, List ldda, T beta, Pointers dc, List lddc, Index count,
                 magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.none_or<T>(mirror, trans);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  const Sizes& k = in.sizes("k", dk);
  in.skip();
  const auto a = in.matrices<const T>(batch::kA, da, ldda, op == Op::none ? n : k,
                                      op == Op::none ? k : n, alpha != T{0});
  in.skip();
  const auto c = in.matrices<T>(batch::kC, dc, lddc, n, n);
  in.count();
  in.maximum("max_n", form.max_n);
  auto& kernels = VaryingKernels<T>::on(in.surveyed(queue));
  kernels.rank_update(mirror, triangle, op, alpha, a(), beta, c());
}

template <Scalar T>
void trsm(Form form, Index side, Index uplo, Index trans, Index diag, List dm, List dn, T alpha,
          Pointers da, List ldda, Pointers db, List lddb, Index count, magma_queue_t queue) {
  VaryingArguments in(count, form.kind);
  const Side from = in.side(side);
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.op(trans);
  const Diag diagonal = in.diag(diag);
  in.maximum("max_m", form.max_m);
  in.maximum("max_n", form.max_n);
  const Sizes& m = in.sizes("m", dm, form.max_m);
  const Sizes& n = in.sizes("n", dn, form.max_n);
  in.skip();
  const Sizes& order = from == Side::left ? m : n;
  const auto a = in.matrices<const T>(batch::kA, da, ldda, order, order, alpha != T{0});
  const auto b = in.matrices<T>(batch::kB, db, lddb, m, n);
  in.count();
  VaryingBatched<T> solver(in.surveyed(queue), {});
  solver.trsm(from, triangle, op, diagonal, alpha, a(), b());
}

}  // namespace
}  // namespace tephra::api::varying

using namespace tephra;
using namespace tephra::api;

// In these, `form` may name the maxima that follow it, which are parameters.
#define TEPHRA_VARYING_GEMM(name, C, T, form, ...)                                              \
  void name(magma_trans_t transA, magma_trans_t transB, magma_int_t* m, magma_int_t* n,         \
            magma_int_t* k, C alpha, const C* const* dA, magma_int_t* ldda, const C* const* dB, \
            magma_int_t* lddb, C beta, C** dC, magma_int_t* lddc, magma_int_t count,            \
            __VA_ARGS__ __VA_OPT__(, ) magma_queue_t queue) {                                   \
    guarded(__func__, [&] {                                                                     \
      varying::gemm(form, transA, transB, m, n, k, inside<T>(alpha), dA, ldda, dB, lddb,        \
                    inside<T>(beta), dC, lddc, count, queue);                                   \
    });                                                                                         \
  }

#define TEPHRA_VARYING_GEMV(name, C, T, form, ...)                                                \
  void name(magma_trans_t trans, magma_int_t* m, magma_int_t* n, C alpha, C** dA,                 \
            magma_int_t* ldda, C** dx, magma_int_t* incx, C beta, C** dy, magma_int_t* incy,      \
            magma_int_t count, __VA_ARGS__ __VA_OPT__(, ) magma_queue_t queue) {                  \
    guarded(__func__, [&] {                                                                       \
      varying::gemv(form, trans, m, n, inside<T>(alpha), dA, ldda, dx, incx, inside<T>(beta), dy, \
                    incy, count, queue);                                                          \
    });                                                                                           \
  }

// Its coefficients are an F in C and a Factor inside.
#define TEPHRA_VARYING_RANK_UPDATE(name, mirror, C, T, F, Factor, form, ...)                    \
  void name(magma_uplo_t uplo, magma_trans_t trans, magma_int_t* n, magma_int_t* k, F alpha,    \
            const C* const* dA, magma_int_t* ldda, F beta, C** dC, magma_int_t* lddc,           \
            magma_int_t count, __VA_ARGS__ __VA_OPT__(, ) magma_queue_t queue) {                \
    guarded(__func__, [&] {                                                                     \
      varying::rank_update<T>(form, mirror, uplo, trans, n, k, inside<Factor>(alpha), dA, ldda, \
                              inside<Factor>(beta), dC, lddc, count, queue);                    \
    });                                                                                         \
  }

#define TEPHRA_VARYING_TRSM(name, C, T, form, ...)                                             \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,      \
            __VA_ARGS__ __VA_OPT__(, ) magma_int_t* m, magma_int_t* n, C alpha, C** dA,        \
            magma_int_t* ldda, C** dB, magma_int_t* lddb, magma_int_t count,                   \
            magma_queue_t queue) {                                                             \
    guarded(__func__, [&] {                                                                    \
      varying::trsm(form, side, uplo, trans, diag, m, n, inside<T>(alpha), dA, ldda, dB, lddb, \
                    count, queue);                                                             \
    });                                                                                        \
  }

#define TEPHRA_GIVEN_MAXIMA \
  (varying::Form{varying::Form::given, max_m, max_n}), magma_int_t max_m, magma_int_t max_n
#define TEPHRA_WITH(entry, ...) entry(__VA_ARGS__)

#define TEPHRA_VARYING_RANK_UPDATES(name, ...)                                                   \
  TEPHRA_VARYING_RANK_UPDATE(name, __VA_ARGS__, varying::Form{})                                 \
  TEPHRA_VARYING_RANK_UPDATE(name##_max_nocheck, __VA_ARGS__,                                    \
                             (varying::Form{varying::Form::given, 0, max_n}), magma_int_t max_n, \
                             magma_int_t /*max_k*/)

#define TEPHRA_VARYING_BLAS(x, C, T)                                               \
  TEPHRA_VARYING_GEMM(magmablas_##x##gemm_vbatched, C, T, varying::Form{})         \
  TEPHRA_WITH(TEPHRA_VARYING_GEMM, magmablas_##x##gemm_vbatched_max_nocheck, C, T, \
              TEPHRA_GIVEN_MAXIMA, magma_int_t /*max_k*/)                          \
  TEPHRA_VARYING_GEMV(magmablas_##x##gemv_vbatched, C, T, varying::Form{})         \
  TEPHRA_WITH(TEPHRA_VARYING_GEMV, magmablas_##x##gemv_vbatched_max_nocheck, C, T, \
              TEPHRA_GIVEN_MAXIMA)                                                 \
  TEPHRA_VARYING_TRSM(magmablas_##x##trsm_vbatched, C, T, varying::Form{})         \
  TEPHRA_VARYING_TRSM(magmablas_##x##trsm_vbatched_nocheck, C, T,                  \
                      varying::Form{varying::Form::unchecked})                     \
  TEPHRA_WITH(TEPHRA_VARYING_TRSM, magmablas_##x##trsm_vbatched_max_nocheck, C, T, \
              TEPHRA_GIVEN_MAXIMA)                                                 \
  TEPHRA_VARYING_RANK_UPDATES(magmablas_##x##syrk_vbatched, Op::transpose, C, T, C, T)

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_VARYING_BLAS)
TEPHRA_VARYING_RANK_UPDATES(magmablas_cherk_vbatched, Op::adjoint, magmaFloatComplex,
                            std::complex<float>, float, float)
TEPHRA_VARYING_RANK_UPDATES(magmablas_zherk_vbatched, Op::adjoint, magmaDoubleComplex,
                            std::complex<double>, double, double)
}
