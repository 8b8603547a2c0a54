// The batched SVD.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/problem.hpp"
#include "support/solution_check.hpp"
#include "support/svd_check.hpp"

namespace tephra::catalogue::gesvj {
namespace {

bool has_vectors(const Call& call) { return call.jobu != 'N' || call.jobvt != 'N'; }

// V and S mean the same.
bool is_worth_testing(const Call& call) {
  const std::string jobs{call.jobu, call.jobvt};
  return jobs == "NN" || jobs == "NV" || jobs == "VN" || jobs == "SS";
}

std::vector<Operand> operands(const Call& call) {
  const Index k = std::min(call.m, call.n);
  const auto vectors = [&](const char* name, char job, Index rows) {
    return job == 'N' ? writes(name, 0, 0) : writes(name, rows, k);
  };
  return {reads("A", call.m, call.n), holding(Element::real, writes("S", k)),
          vectors("U", call.jobu, call.m), vectors("V", call.jobvt, call.n)};
}

std::vector<Ratio> ratios(const Call& call) {
  std::vector<Ratio> columns{{"values", "|s-s0|/(n|s|)"}};
  if (!has_vectors(call)) return columns;
  columns.push_back({"residual", "|A-USV'|/(n|A|)"});
  columns.push_back({"orthogonality", "orthogonality"});
  return columns;
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (!std::isfinite(support::one_norm<T>(in["original"], 0x1p-64))) {
    return expect_nan_in(out.values["S"], out.info == MAGMA_ERR_NAN);
  }
  if (out.info != 0) return {kWrong};
  if (call.m == 0 || call.n == 0) return {0};
  const auto values = out.values["S"].template as<Real<T>>();
  const double error = support::singular_value_ratio<T>(
      values, support::lapacks_singular_values<T>(in["original"]), std::max(call.m, call.n));
  if (!has_vectors(call)) return {error};
  const auto orthogonality = [](HostView<const T> q) {
    return q.empty() ? 0 : support::orthogonality_ratio<T>(q);
  };
  return {error,
          support::svd_residual_ratio<T>(in["original"], out["U"], values,
                                         support::adjoint_of<T>(out["V"]), call.method),
          support::worst(orthogonality(out["U"]), orthogonality(out["V"]))};
}

// Those of a reduction to bidiagonal form and its back transformations, as for one matrix.
double flops(const Call& call) {
  const auto [m, n, unused_k, unused_nrhs] = real_sizes(call);
  const double k = std::min(m, n);
  return multiply_adds(call,
                       k * k *
                           (2 * (std::max(m, n) - k / 3) + (call.jobu == 'N' ? 0 : 2 * m - k) +
                            (call.jobvt == 'N' ? 0 : 2 * n - k)));
}

// LAPACK's gesvd, on a copy, and with V in place of its adjoint.
template <Scalar T>
lapack_int by_lapack(char jobu, char jobv, lapack_int m, lapack_int n, const T* a, lapack_int lda,
                     Real<T>* s, T* u, lapack_int ldu, T* v, lapack_int ldv) {
  const lapack_int k = std::min(m, n);
  if (k == 0) return 0;
  const Matrix<T> copy(m, n + 1);  // OpenBLAS 0.3.21's gemv reads past a row
  support::copy<T>({a, m, n, lda}, copy.cols({0, n}));
  const Matrix<T> vt(k, n + 1);
  std::vector<Real<T>> unused(k);
  const auto gesvd = by_scalar<T>(LAPACKE_sgesvd, LAPACKE_dgesvd, LAPACKE_cgesvd, LAPACKE_zgesvd);
  const lapack_int info = gesvd(LAPACK_COL_MAJOR, jobu == 'N' ? 'N' : 'S', jobv == 'N' ? 'N' : 'S',
                                m, n, copy.data(), m, s, u, ldu, vt.data(), k, unused.data());
  if (jobv != 'N') support::copy<T>(support::adjoint_of<T>(vt.cols({0, n})), {v, n, k, ldv});
  return info;
}

}  // namespace

Description describe() {
  const std::string rest = " info_array batchCount queue";
  return {
      {{.entries = {TEPHRA_ENTRY(
                        gesvj_batched,
                        "jobu jobv m n dA_array ldda dS_array dU_array lddu dV_array lddv" + rest),
                    TEPHRA_ENTRY(
                        gesvj_batched_strided,
                        "jobu jobv m n dA ldda strideA dS strideS dU lddu strideU dV lddv strideV" +
                            rest)},
        .lapack = {{"gesvd", TEPHRA_EACH_SCALAR(by_lapack), "jobu jobv m n A lda S U ldu V ldv"}},
        .queues_workspace = true,
        .jobs = "NVS",
        .is_worth_testing = is_worth_testing,
        .operands = operands,
        .ratios = ratios,
        .check = TEPHRA_TYPED(check),
        .flops = flops}},
      {Tester{
          "gesvj_batched",
          {"gesvj_batched", "gesvj_batched_strided"},
          {{"batched", {"-UV -VV", "-UV -VN --version 2", "-UN -VV", "-UN -VN --version 2"}}}}}};
}

}  // namespace tephra::catalogue::gesvj
