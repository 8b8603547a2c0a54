// Cholesky, and posv, which goes on to solve.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/flops.hpp"
#include "support/solution_check.hpp"
#include "support/solve.hpp"

namespace tephra::catalogue::potrf {
namespace {

std::vector<Operand> operands(const Call& call) {
  const auto blocks = call.uplo == Part::lower ? support::Blocks::rows : support::Blocks::columns;
  return {in_blocks(cholesky_nb(call), blocks, updates("A", call.n, call.n, {call.uplo})),
          kept_on_failure(updates("B", call.n, call.takes("nrhs") ? call.nrhs : 0))};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  return {{"B", right_hand_sides(call, source, in)}};
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const HostView<T> a = in["original"];
  if (out.info < 0) return {kWrong};
  if (out.info > 0) {
    return {support::stopped_cholesky_ratio<T>(call.triangle(), a, out["A"], out.info)};
  }
  const double cholesky = support::cholesky_ratio<T>(call.triangle(), a, out["A"], call.method);
  if (!call.takes("nrhs")) return {cholesky};
  return {cholesky, support::system_ratio<T>(Op::none, a, out["B"], in["B"])};
}

template <Scalar T>
double solve(const Call& call, Data<T> in, Data<T> out) {
  const Op first = call.uplo == Part::lower ? Op::none : Op::adjoint;
  return support::solve_ratio<T>(in["original"], call.nrhs, [&](HostView<T> b) {
    for (const Op op : {first, support::reversed(first)}) {
      Lapack<T>::trsm(Side::left, call.triangle(), op, Diag::non_unit, out["A"], b);
    }
  });
}

template <Scalar T>
double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return support::cholesky_flops<T>(call.n) +
         (call.takes("nrhs") ? multiply_adds(call, n * n * nrhs) : 0);
}

Routine factorization() {
  return {
      .role = Role::factorization,
      .entries = {TEPHRA_ENTRY(potrf_gpu, "uplo n dA ldda info"),
                  TEPHRA_ENTRY(potrf_native, "uplo n dA ldda info"),
                  TEPHRA_ENTRY(potrf_mgpu, "ngpu uplo n dA[] ldda info"),
                  TEPHRA_ENTRY(potrf, "uplo n A lda info"),
                  TEPHRA_ENTRY(potrf_m, "ngpu uplo n A lda info"),
                  TEPHRA_ENTRY(potrf_batched, "uplo n dA_array ldda info_array batchCount queue"),
                  TEPHRA_ENTRY(potrf_batched_strided,
                               "uplo n dA ldda strideA info_array batchCount queue"),
                  TEPHRA_ENTRY(potrf_vbatched, "uplo n dA_array ldda info_array batchCount queue"),
                  TEPHRA_ENTRY(potrf_vbatched_max_nocheck,
                               "uplo n dA_array ldda info_array batchCount max_n queue")},
      .lapack = {TEPHRA_LAPACK_ENTRY(potrf, "uplo n A lda")},
      .positive_definite = true,
      .operands = operands,
      .ratios = always<kCholeskyRatio>,
      .check = TEPHRA_TYPED(check),
      .solve = TEPHRA_TYPED(solve),
      .flops = TEPHRA_TYPED(flops),
      .usage = cholesky_usage};
}

Routine driver() {
  return {.role = Role::driver,
          .factorization = "potrf",
          .entries = {TEPHRA_ENTRY(posv_gpu, "uplo n nrhs dA ldda dB lddb info"),
                      TEPHRA_ENTRY(posv, "uplo n nrhs A lda B ldb info"),
                      TEPHRA_ENTRY(posv_batched,
                                   "uplo n nrhs dA_array ldda dB_array lddb info_array batchCount "
                                   "queue"),
                      TEPHRA_ENTRY(posv_batched_strided,
                                   "uplo n nrhs dA ldda strideA dB lddb strideB info_array "
                                   "batchCount queue")},
          .lapack = {TEPHRA_LAPACK_ENTRY(posv, "uplo n nrhs A lda B ldb")},
          .positive_definite = true,
          .operands = operands,
          .inputs = inputs,
          .ratios = always<kCholeskyRatio, kSystemRatio>,
          .check = TEPHRA_TYPED(check),
          .flops = TEPHRA_TYPED(flops),
          .usage = cholesky_usage};
}

}  // namespace

Description describe() {
  const std::vector<std::string> both_versions{"-L", "-U", "-L --version 2", "-U --version 2"};
  return {
      {factorization(), driver()},
      {Tester{"potrf_gpu", {"potrf_gpu", "potrf_native"}, {{"chol", both_versions}}},
       Tester{"potrf_mgpu", {"potrf_mgpu"}, {{"mgpu", {"-L", "-U"}}}},
       Tester{"potrf",
              {"potrf", "potrf_m"},
              {{"chol", {"-L", "-U", "--pinned"}}, {"mgpu", {"-L --version 2", "-U --version 2"}}}},
       Tester{"potrf_batched",
              {"potrf_batched", "potrf_batched_strided"},
              {{"batched", both_versions}}},
       Tester{"potrf_vbatched",
              {"potrf_vbatched", "potrf_vbatched_max_nocheck"},
              {{"batched", both_versions}}},
       Tester{"posv_gpu", {"posv_gpu"}, {{"chol", {"-L --nrhs 9", "-U"}}}},
       Tester{"posv", {"posv"}, {{"chol", {"-L", "-U --nrhs 9"}}}},
       Tester{"posv_batched",
              {"posv_batched", "posv_batched_strided"},
              {{"batched", {"-L --version 2 --nrhs 9", "-U"}}}}}};
}

}  // namespace tephra::catalogue::potrf
