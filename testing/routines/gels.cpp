// Least squares: geqrs takes the factors of QR, and gels makes them.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "support/flops.hpp"
#include "support/solution_check.hpp"

namespace tephra::catalogue::gels {
namespace {

constexpr Ratio kTallSystemRatio{"solve", "|b-Ax|/(m|A||x|)"};
constexpr Ratio kOptimalityRatio{"optimality", "optimality"};

bool factors(const Call& call) { return call.routine().role == Role::driver; }

// A wide matrix is factored as its adjoint.
Call as_tall(Call call) {
  if (call.m < call.n) std::swap(call.m, call.n);
  return call;
}

std::vector<Operand> operands(const Call& call) {
  const Size dt = dt_size(call);
  const Operand b = kept_on_failure(updates("B", std::max(call.m, call.n), call.nrhs));
  if (factors(call)) return {updates("A", call.m, call.n), b, scratch("work", 1)};
  return {reads("A", call.m, call.n), reads("tau", call.n), reads("T", dt.rows, dt.cols), b,
          scratch("work", 1)};
}

Arrays inputs(const Call& call, const Source& source, const Values& in) {
  const char* const factorization = call.entry->name == "geqrs3_gpu" ? "geqrf3_gpu" : "geqrf_gpu";
  Arrays arrays = factors(call) ? Arrays() : factors_from(factorization, call, in);
  arrays["B"] = right_hand_sides(call, source, in);
  return arrays;
}

Arrays lapack_inputs(const Call& call, const Source& /*source*/, const Values& in) {
  return lapacks_factors("geqrf", call, in, IfSingular::go_on);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const HostView<T> a = in["original"];
  if (out["B"].empty() && out.info == 0) return {};
  if (is_member_with_nan(call, in.values)) return expect_nan_in(out.values["B"], true);
  if (factors(call) && !call.is_batched() && support::one_norm<T>(a) == 0) {
    return {out.info == 0 && support::one_norm<T>(out["B"]) == 0 ? 0 : kWrong};
  }
  if (out.info != (factors(call) ? support::first_zero_on_diagonal<T>(out["A"]) : 0)) {
    return {kWrong};
  }
  if (out.info > 0) return {};
  const Op op = factors(call) ? call.trans : Op::none;
  const HostView<T> b = in["B"].top(op == Op::none ? call.m : call.n);
  const HostView<T> x = out["B"].top(call.m + call.n - b.rows());
  if (x.rows() > b.rows()) {
    return {support::system_ratio<T>(op, a, x, b), support::least_norm_ratio<T>(op, a, x, b)};
  }
  return {support::system_ratio<T>(op, a, even_columns(x), even_columns(b)),
          support::least_squares_ratio<T>(op, a, x, b)};
}

template <Scalar T>
double flops(const Call& call) {
  const Call tall = as_tall(call);
  const auto [m, n, k, nrhs] = real_sizes(tall);
  return multiply_adds(call, (2 * m - n / 2) * n * nrhs) +
         (factors(call) ? support::qr_flops<T>(tall.m, tall.n) : 0);
}

}  // namespace

Description describe() {
  const Routine geqrs{
      .entries = {TEPHRA_ENTRY(geqrs_gpu, "m n nrhs dA ldda tau dT dB lddb hwork lwork info"),
                  TEPHRA_ENTRY(geqrs3_gpu, "m n nrhs dA ldda tau dT dB lddb hwork lwork info"),
                  TEPHRA_ENTRY(geqrs_batched,
                               "m n nrhs dA_array ldda dtau_array dB_array lddb batchCount queue"),
                  TEPHRA_ENTRY(geqrs_batched_strided,
                               "m n nrhs dA ldda strideA dtau stride_tau dB lddb strideB "
                               "batchCount queue")},
      .lapack = {{"ormqr",
                  TEPHRA_FOUR(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work,
                              LAPACKE_zunmqr_work),
                  "layout L C m nrhs n A lda tau B ldb work lwork"},
                 TEPHRA_LAPACK_ENTRY(trtrs, "U N N n nrhs A lda B ldb")},
      .needs_tall_matrix = true,
      .operands = operands,
      .inputs = inputs,
      .lapack_inputs = lapack_inputs,
      .ratios = always<kTallSystemRatio, kOptimalityRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = TEPHRA_TYPED(flops)};
  const Routine gels{
      .role = Role::driver,
      .factorization = "geqrf",
      .entries = {TEPHRA_ENTRY(gels_gpu, "trans m n nrhs dA ldda dB lddb hwork lwork info"),
                  TEPHRA_ENTRY(gels, "trans m n nrhs A lda B ldb hwork lwork info")},
      .lapack = {TEPHRA_LAPACK_ENTRY(gels, "trans m n nrhs A lda B ldb work lwork")},
      .complex_transposes = "NC",
      .operands = operands,
      .inputs = inputs,
      .ratios = always<kTallSystemRatio, kOptimalityRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = TEPHRA_TYPED(flops),
      .usage = [](const Call& call) { return qr_usage(as_tall(call)); }};
  Routine batched = gels;
  batched.entries = {
      TEPHRA_ENTRY(gels_batched,
                   "trans m n nrhs dA_array ldda dB_array lddb hwork lwork info batchCount queue")};
  batched.queues_workspace = true;
  return {{geqrs, gels, batched},
          {Tester{"geqrs_gpu", {"geqrs_gpu"}, {{"qr", {"", "--nrhs 9"}}}},
           Tester{"geqrs3_gpu", {"geqrs3_gpu"}, {{"qr", {"--nrhs 9", ""}}}},
           Tester{"geqrs_batched",
                  {"geqrs_batched", "geqrs_batched_strided"},
                  {{"batched", {"", "--version 2 --nrhs 9"}}}},
           Tester{"gels_batched", {"gels_batched"}, {{"batched", {"", "-C --nrhs 9"}}}},
           Tester{"gels_gpu", {"gels_gpu"}, {{"qr", {"--nrhs 9", "-C"}}}},
           Tester{"gels", {"gels"}, {{"qr", {"", "-C --nrhs 9"}}}}}};
}

}  // namespace tephra::catalogue::gels
