// LU, and gesv, which goes on to solve.
#include <numeric>

#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/flops.hpp"
#include "support/parallel.hpp"
#include "support/solution_check.hpp"
#include "support/solve.hpp"

namespace tephra::catalogue::getrf {
namespace {

std::vector<Operand> operands(const Call& call) {
  return {in_blocks(lu_nb(call), support::Blocks::columns, updates("A", call.m, call.n)),
          holding(Element::integer, writes("ipiv", std::min(call.m, call.n))),
          kept_on_failure(updates("B", call.n, call.takes("nrhs") ? call.nrhs : 0))};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  return {{"B", right_hand_sides(call, source, in)}};
}

bool are_rows(const std::vector<int>& pivots, Index rows) {
  Index row = 0;
  return std::ranges::all_of(pivots, [&](int pivot) { return pivot >= ++row && pivot <= rows; });
}

// Pivots are chosen by |re| + |im|, so a complex multiplier can reach sqrt(2).
template <Scalar T>
bool has_small_multipliers(HostView<const T> l) {
  std::vector<double> largest(l.cols());
  support::parallel_for(l.cols(), l.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const T* const column = &l(0, j);
      for (Index i = j + 1, rows = l.rows(); i < rows; ++i) {
        largest[j] = support::worst(largest[j], std::norm(column[i]));
      }
    }
  });
  return std::accumulate(largest.begin(), largest.end(), 0.0, support::worst) <
         (ComplexScalar<T> ? 2.001 : 1.001);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const HostView<T> factors = out["A"];
  const std::vector<int> pivots = out.pivots();
  if (is_member_with_nan(call, in.values)) {
    return expect_nan_in(out.values["A"], out.info > 0 && are_rows(pivots, call.m));
  }
  if (out.info != support::first_zero_on_diagonal<T>(factors) ||
      !has_small_multipliers<T>(factors.cols({0, std::ssize(pivots)}))) {
    return {kWrong};
  }
  const double lu = support::lu_ratio<T>(in["original"], factors, pivots, call.method);
  if (out.info != 0 || !call.takes("nrhs")) return {lu};
  return {lu, support::system_ratio<T>(Op::none, in["original"], out["B"], in["B"])};
}

template <Scalar T>
double solve(const Call& call, Data<T> in, Data<T> out) {
  const std::vector<int> pivots = out.pivots();
  if (!are_rows(pivots, call.m)) return kWrong;
  return support::solve_ratio<T>(in["original"], call.nrhs, [&](HostView<T> b) {
    Lapack<T>::swap_rows({pivots.data(), std::ssize(pivots)}, 1, 0, b);
    Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, out["A"], b);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, out["A"], b);
  });
}

template <Scalar T>
double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return support::lu_flops<T>(call.m, call.n) +
         (call.takes("nrhs") ? multiply_adds(call, n * n * nrhs) : 0);
}

Routine factorization() {
  return {
      .role = Role::factorization,
      .entries =
          {TEPHRA_ENTRY(getrf_gpu, "m n dA ldda ipiv info"),
           TEPHRA_ENTRY(getrf_native, "m n dA ldda ipiv info"),
           TEPHRA_ENTRY(getrf_nopiv_gpu, "m n dA ldda info"),
           TEPHRA_ENTRY(getrf_mgpu, "ngpu m n dA[] ldda ipiv info"),
           TEPHRA_ENTRY(getrf, "m n A lda ipiv info"),
           TEPHRA_ENTRY(getrf_m, "ngpu m n A lda ipiv info"),
           TEPHRA_ENTRY(getrf_batched, "m n dA_array ldda dipiv_array info_array batchCount queue"),
           TEPHRA_ENTRY(getrf_batched_strided,
                        "m n dA ldda strideA dipiv stride_ipiv info_array batchCount queue"),
           TEPHRA_ENTRY(getrf_nopiv_batched, "m n dA_array ldda info_array batchCount queue"),
           TEPHRA_ENTRY(getrf_nopiv_batched_strided,
                        "m n dA ldda strideA info_array batchCount queue"),
           TEPHRA_ENTRY(getrf_vbatched,
                        "m n dA_array ldda dipiv_array info_array batchCount queue"),
           TEPHRA_ENTRY(getrf_vbatched_max_nocheck_work,
                        "m n max_m max_n max_minmn=unused max_mxn=unused dA_array ldda dipiv_array "
                        "info_array dwork=unused &lwork batchCount queue"),
           TEPHRA_ENTRY(getrf_nopiv_vbatched, "m n dA_array ldda info_array batchCount queue"),
           repeating(TEPHRA_ENTRY(
               getrf_nopiv_expert_vbatched,
               "m n dA_array ldda dtol_array=unused eps=unused info_array batchCount queue"))},
      .lapack = {TEPHRA_LAPACK_ENTRY(getrf, "m n A lda ipiv")},
      .operands = operands,
      .ratios = always<kLuRatio>,
      .check = TEPHRA_TYPED(check),
      .solve = TEPHRA_TYPED(solve),
      .flops = TEPHRA_TYPED(flops),
      .usage = lu_usage};
}

Routine driver() {
  return {.role = Role::driver,
          .factorization = "getrf",
          .entries = {TEPHRA_ENTRY(gesv_gpu, "n nrhs dA ldda ipiv dB lddb info"),
                      TEPHRA_ENTRY(gesv_nopiv_gpu, "n nrhs dA ldda dB lddb info"),
                      TEPHRA_ENTRY(gesv, "n nrhs A lda ipiv B ldb info"),
                      TEPHRA_ENTRY(gesv_batched,
                                   "n nrhs dA_array ldda dipiv_array dB_array lddb info_array "
                                   "batchCount queue"),
                      TEPHRA_ENTRY(gesv_batched_strided,
                                   "n nrhs dA ldda strideA dipiv stride_ipiv dB lddb strideB "
                                   "info_array batchCount queue")},
          .lapack = {TEPHRA_LAPACK_ENTRY(gesv, "n nrhs A lda ipiv B ldb")},
          .operands = operands,
          .inputs = inputs,
          .ratios = always<kLuRatio, kSystemRatio>,
          .check = TEPHRA_TYPED(check),
          .flops = TEPHRA_TYPED(flops),
          .usage = lu_usage};
}

}  // namespace

Description describe() {
  return {
      {factorization(), driver()},
      {Tester{"getrf_gpu",
              {"getrf_gpu", "getrf_nopiv_gpu", "getrf_native"},
              {{"lu", {"", "--version 2", "--version 3"}}}},
       Tester{"getrf_mgpu", {"getrf_mgpu"}, {{"mgpu"}}},
       Tester{"getrf", {"getrf", "getrf_m"}, {{"lu", {"", "--pinned"}}, {"mgpu", {"--version 2"}}}},
       Tester{"getrf_batched",
              {"getrf_batched", "getrf_batched_strided"},
              {{"batched", {"", "--version 2"}}}},
       Tester{"getrf_nopiv_batched",
              {"getrf_nopiv_batched", "getrf_nopiv_batched_strided"},
              {{"batched", {"", "--version 2"}}}},
       Tester{"getrf_vbatched",
              {"getrf_vbatched", "getrf_vbatched_max_nocheck_work"},
              {{"batched", {"", "--version 2"}}}},
       Tester{"getrf_nopiv_vbatched",
              {"getrf_nopiv_vbatched", "getrf_nopiv_expert_vbatched"},
              {{"batched", {"", "--version 2"}}}},
       Tester{"gesv_gpu", {"gesv_gpu"}, {{"lu", {"", "--nrhs 9"}}}},
       Tester{"gesv_nopiv_gpu", {"gesv_nopiv_gpu"}, {{"lu"}}},
       Tester{"gesv", {"gesv"}, {{"lu", {"", "--nrhs 9 --pinned"}}}},
       Tester{"gesv_batched",
              {"gesv_batched", "gesv_batched_strided"},
              {{"batched", {"", "--version 2 --nrhs 9"}}}}}};
}

}  // namespace tephra::catalogue::getrf
