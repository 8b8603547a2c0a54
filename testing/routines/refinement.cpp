// The solvers that factor in a lower precision, and refine the solution to double.
#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "support/flops.hpp"
#include "support/solution_check.hpp"

namespace tephra::catalogue::refinement {
namespace {

std::vector<Operand> operands(const Call& call) {
  const Index n = call.n;
  return {updates("A", n, n, {call.takes("uplo") ? call.uplo : Part::all}),
          holding(Element::integer, writes("ipiv", n)),
          holding(Element::integer, writes("places", n)),
          reads("B", n, call.nrhs),
          writes("X", n, call.nrhs),
          scratch("workd", n * call.nrhs),
          holding(Element::single, scratch("works", n * (n + call.nrhs))),
          holding(Element::integer, writes("iter", 1))};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  return {{"B", right_hand_sides(call, source, in)}};
}

// Whether the swaps take each row to its place.
bool agree(const std::vector<int>& pivots, const std::vector<int>& places) {
  std::vector<int> moved = places;
  for (Index j = 0; j < std::ssize(pivots); ++j) {
    if (pivots[j] <= j || pivots[j] > std::ssize(pivots)) return false;
    std::swap(moved[j], moved[pivots[j] - 1]);
    if (moved[j] != j + 1) return false;
  }
  return true;
}

// A is either as it was, or its factors in double precision.
template <Scalar T>
double matrix_ratio(const Call& call, Data<T> in, Data<T> out) {
  const HostView<T> a = out["A"];
  if (out.values["iter"].integers().at(0) >= 0) {
    const Entries read{call.takes("uplo") ? call.uplo : Part::all};
    for (Index j = 0; j < call.n; ++j) {
      const Range rows = read.rows(j, call.n);
      if (!support::identical<T>(a.block(rows, {j, j + 1}), in["A"].block(rows, {j, j + 1}))) {
        return kWrong;
      }
    }
    return out.info == 0 ? 0 : kWrong;
  }
  if (call.takes("uplo")) {
    return out.info > 0
               ? support::stopped_cholesky_ratio<T>(call.triangle(), in["original"], a, out.info)
               : support::cholesky_ratio<T>(call.triangle(), in["original"], a, call.method);
  }
  if (out.info != support::first_zero_on_diagonal<T>(a)) return kWrong;
  return support::lu_ratio<T>(in["original"], a, out.pivots(), call.method);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (call.takes("places") && !agree(out.pivots(), out.values["places"].integers())) {
    return {kWrong};
  }
  const double matrix = matrix_ratio<T>(call, in, out);
  if (out.info != 0) return {matrix};
  const Op op = call.takes("trans") ? call.trans : Op::none;
  return {matrix, support::system_ratio<T>(op, in["original"], out["X"], in["B"])};
}

// Those of gesv or posv, so that the rates compare.
template <Scalar T>
double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return support::lu_flops<T>(call.n, call.n) / (call.takes("uplo") ? 2 : 1) +
         multiply_adds(call, n * n * nrhs);
}

Usage usage(const Call& call) {
  Usage factoring = call.takes("uplo") ? cholesky_usage(call) : lu_usage(call);
  if (factoring.devices <= 1) return factoring;
  return {1, concat("on 1 of ", call.ngpu, " devices: refinement uses one")};
}

Routine general() {
  constexpr const char* kOnDevice =
      "trans n nrhs dA ldda ipiv dipiv=dplaces dB lddb dX lddx dworkd dworks iter info";
  return {.role = Role::driver,
          .factorization = "getrf",
          .entries = {{"dsgesv_gpu", TEPHRA_DOUBLE(magma_dsgesv_gpu, magma_zcgesv_gpu), kOnDevice},
                      {"dsgesv_iteref_gpu",
                       TEPHRA_DOUBLE(magma_dsgesv_iteref_gpu, magma_zcgesv_iteref_gpu), kOnDevice},
                      {"dhgesv_iteref_gpu",
                       {{{}, TEPHRA_FUNCTION(magma_dhgesv_iteref_gpu), {}, {}}},
                       kOnDevice},
                      {"dsgesv", TEPHRA_DOUBLE(magma_dsgesv, magma_zcgesv),
                       "n nrhs A lda ipiv B ldb X ldx iter info"}},
          .lapack = {{"dsgesv", TEPHRA_DOUBLE(LAPACKE_dsgesv, LAPACKE_zcgesv),
                      "layout n nrhs A lda ipiv B ldb X ldx iter"}},
          .operands = operands,
          .inputs = inputs,
          .ratios = always<kLuRatio, kSystemRatio>,
          .check = TEPHRA_TYPED(check),
          .flops = TEPHRA_TYPED(flops),
          .usage = usage};
}

Routine definite() {
  return {.role = Role::driver,
          .factorization = "potrf",
          .entries = {{"dsposv_gpu", TEPHRA_DOUBLE(magma_dsposv_gpu, magma_zcposv_gpu),
                       "uplo n nrhs dA ldda dB lddb dX lddx dworkd dworks iter info"},
                      {"dsposv", TEPHRA_DOUBLE(magma_dsposv, magma_zcposv),
                       "uplo n nrhs A lda B ldb X ldx iter info"}},
          .lapack = {{"dsposv", TEPHRA_DOUBLE(LAPACKE_dsposv, LAPACKE_zcposv),
                      "layout uplo n nrhs A lda B ldb X ldx iter"}},
          .positive_definite = true,
          .operands = operands,
          .inputs = inputs,
          .ratios = always<kCholeskyRatio, kSystemRatio>,
          .check = TEPHRA_TYPED(check),
          .flops = TEPHRA_TYPED(flops),
          .usage = usage};
}

}  // namespace

Description describe() {
  return {{general(), definite()},
          {Tester{"/sgesv_gpu//cgesv_gpu",
                  {"dsgesv_gpu", "dsgesv_iteref_gpu"},
                  {{"lu", {"", "-T --nrhs 9", "--version 2 -C --nrhs 9"}, "dz"}}},
           Tester{"/hgesv_gpu//", {"dhgesv_iteref_gpu"}, {{"lu", {"", "-T --nrhs 9"}, "d"}}},
           Tester{"/sgesv//cgesv", {"dsgesv"}, {{"lu", {"", "--nrhs 9 --pinned"}, "dz"}}},
           Tester{"/sposv_gpu//cposv_gpu", {"dsposv_gpu"}, {{"chol", {"-L --nrhs 9", "-U"}, "dz"}}},
           Tester{"/sposv//cposv", {"dsposv"}, {{"chol", {"-L", "-U --nrhs 9"}, "dz"}}}}};
}

}  // namespace tephra::catalogue::refinement
