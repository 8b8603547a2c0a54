// Solves with the factors of LU.
#include <numeric>

#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "support/solution_check.hpp"

namespace tephra::catalogue::getrs {
namespace {

std::vector<Operand> operands(const Call& call) {
  return {reads("A", call.n, call.n), holding(Element::integer, reads("ipiv", call.n)),
          updates("B", call.n, call.nrhs)};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  Arrays arrays = factors_from(call.takes("ipiv") ? "getrf_gpu" : "getrf_nopiv_gpu", call, in);
  arrays["B"] = right_hand_sides(call, source, in);
  std::vector<int> no_swaps(call.n);
  std::iota(no_swaps.begin(), no_swaps.end(), 1);
  arrays.try_emplace("ipiv", Array::of_integers(no_swaps));  // LAPACK always takes pivots
  return arrays;
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (is_member_with_nan(call, in.values)) return expect_nan_in(out.values["B"], true);
  if (out.info != 0) return {kWrong};
  return {support::system_ratio<T>(call.trans, in["original"], out["B"], in["B"])};
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(call, n * n * nrhs);
}

}  // namespace

Description describe() {
  const Routine routine{
      .entries = {TEPHRA_ENTRY(getrs_gpu, "trans n nrhs dA ldda ipiv dB lddb info"),
                  TEPHRA_ENTRY(getrs_nopiv_gpu, "trans n nrhs dA ldda dB lddb info"),
                  TEPHRA_ENTRY(getrs, "trans n nrhs A lda ipiv B ldb info"),
                  TEPHRA_ENTRY(getrs_batched,
                               "trans n nrhs dA_array ldda dipiv_array dB_array lddb batchCount "
                               "queue"),
                  TEPHRA_ENTRY(getrs_batched_strided,
                               "trans n nrhs dA ldda strideA dipiv stride_ipiv dB lddb strideB "
                               "batchCount queue"),
                  TEPHRA_ENTRY(
                      getrs_nopiv_batched,
                      "trans n nrhs dA_array ldda dB_array lddb info_array batchCount queue")},
      .lapack = {TEPHRA_LAPACK_ENTRY(getrs, "trans n nrhs A lda ipiv B ldb")},
      .operands = operands,
      .inputs = inputs,
      .ratios = always<kSystemRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = flops,
      .usage = [](const Call& call) { return usage_with_host_factors(lu_usage(call), call); }};
  return {
      {routine},
      {Tester{"getrs_gpu",
              {"getrs_gpu", "getrs_nopiv_gpu"},
              {{"lu", {"", "-T --nrhs 9", "-C", "--version 2 --nrhs 9"}}}},
       Tester{"getrs",
              {"getrs"},
              {{"lu", {"--nrhs 64", "-T --nrhs 65 --pinned", "-C --nrhs 64", ""}}}},
       Tester{"getrs_nopiv_batched", {"getrs_nopiv_batched"}, {{"batched", {"", "-C --nrhs 9"}}}},
       Tester{"getrs_batched",
              {"getrs_batched", "getrs_batched_strided"},
              {{"batched", {"", "--version 2 --nrhs 9", "-T --nrhs 9", "-C --version 2"}}}}}};
}

}  // namespace tephra::catalogue::getrs
