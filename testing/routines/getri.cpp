// The inverse from the factors of LU: in place, or for a batch in another array.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "support/c_interface.hpp"
#include "support/solution_check.hpp"

namespace tephra::catalogue::getri {
namespace {

template <Scalar T>
std::vector<Operand> operands(const Call& call) {
  const Index n = call.n;
  const Operand pivots = holding(Element::integer, reads("ipiv", n));
  if (call.is_batched()) return {reads("A", n, n), pivots, kept_on_failure(writes("invA", n, n))};
  const Index nb = TEPHRA_MAGMA(magma_get_, getri_nb)(support::narrow(n));
  return {kept_on_failure(updates("A", n, n)), pivots,
          scratch("work", call.lwork.value_or(n * support::require_success("get_getri_nb", nb)))};
}

Arrays inputs(const Call& call, const Source& /*source*/, const Values& in) {
  return factors_from("getrf_gpu", call, in, IfSingular::go_on);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const bool has_nan = is_member_with_nan(call, in.values);
  if (has_nan ? out.info <= 0 : out.info != support::first_zero_on_diagonal<T>(in["A"])) {
    return {kWrong};
  }
  if (out.info > 0) return {};
  return {support::inverse_ratio<T>(in["original"], out[call.is_batched() ? "invA" : "A"])};
}

double flops(const Call& call) {
  const auto n = static_cast<double>(call.n);
  return multiply_adds(call, 2 * n * n * n / 3);
}

}  // namespace

Description describe() {
  const Routine routine{
      .entries = {TEPHRA_ENTRY(getri_gpu, "n dA ldda ipiv dwork lwork info"),
                  TEPHRA_ENTRY(getri_outofplace_batched,
                               "n dA_array ldda dipiv_array dinvA_array lddia info_array "
                               "batchCount queue"),
                  TEPHRA_ENTRY(getri_outofplace_batched_strided,
                               "n dA ldda strideA dipiv stride_ipiv dinvA lddia strideinvA "
                               "info_array batchCount queue")},
      .lapack = {TEPHRA_LAPACK_ENTRY(getri, "n A lda ipiv work lwork")},
      .operands = TEPHRA_TYPED(operands),
      .inputs = inputs,
      .ratios = always<kInverseRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = flops};
  return {{routine},
          {Tester{"getri_gpu", {"getri_gpu"}, {{"lu"}}},
           Tester{"getri_batched",
                  {"getri_outofplace_batched", "getri_outofplace_batched_strided"},
                  {{"batched", {"", "--version 2"}}}}}};
}

}  // namespace tephra::catalogue::getri
