// Solves with the factor of Cholesky.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "support/solution_check.hpp"

namespace tephra::catalogue::potrs {
namespace {

std::vector<Operand> operands(const Call& call) {
  return {reads("A", call.n, call.n, {call.uplo}), updates("B", call.n, call.nrhs)};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  Arrays arrays = factors_from("potrf_gpu", call, in);
  arrays["B"] = right_hand_sides(call, source, in);
  return arrays;
}

template <Scalar T>
Ratios check(const Call& /*call*/, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  return {support::system_ratio<T>(Op::none, in["original"], out["B"], in["B"])};
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(call, n * n * nrhs);
}

}  // namespace

Description describe() {
  const Routine routine{
      .entries = {TEPHRA_ENTRY(potrs_gpu, "uplo n nrhs dA ldda dB lddb info"),
                  TEPHRA_ENTRY(potrs, "uplo n nrhs A lda B ldb info"),
                  TEPHRA_ENTRY(potrs_batched,
                               "uplo n nrhs dA_array ldda dB_array lddb batchCount queue"),
                  TEPHRA_ENTRY(potrs_batched_strided,
                               "uplo n nrhs dA ldda strideA dB lddb strideB batchCount queue")},
      .lapack = {TEPHRA_LAPACK_ENTRY(potrs, "uplo n nrhs A lda B ldb")},
      .positive_definite = true,
      .operands = operands,
      .inputs = inputs,
      .ratios = always<kSystemRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = flops,
      .usage = [](const Call& call) {
        return usage_with_host_factors(cholesky_usage(call), call);
      }};
  return {{routine},
          {Tester{"potrs_gpu", {"potrs_gpu"}, {{"chol", {"-L", "-U --nrhs 9"}}}},
           Tester{"potrs", {"potrs"}, {{"chol", {"-L --nrhs 64", "-U --nrhs 65 --pinned", "-U"}}}},
           Tester{"potrs_batched",
                  {"potrs_batched", "potrs_batched_strided"},
                  {{"batched", {"-L", "-U --version 2 --nrhs 9"}}}}}};
}

}  // namespace tephra::catalogue::potrs
