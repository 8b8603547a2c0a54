// The Q of QR: orgqr forms its first columns, and ormqr multiplies by it.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/one_device.hpp"
#include "support/solution_check.hpp"

// The four whose names start with "or", or with "un" where they are complex.
#define TEPHRA_OR(before, after) \
  TEPHRA_FOUR(before##sor##after, before##dor##after, before##cun##after, before##zun##after)

namespace tephra::catalogue::ormqr {
namespace {

using support::adjoint_of;
using support::reflection_ratio;

constexpr Ratio kQRatio{"product", "|Q-Qref|/m"};
constexpr Ratio kProductRatio{"product", "|P-QC|/(m|C|)"};

// Both take the reflectors of any of these.
constexpr std::array kForms{"geqrf_gpu", "geqrf2_gpu", "geqrf3_gpu"};

Entries reflectors(const Call& call) { return {Part::lower, false, call.k}; }
Index order_of_q(const Call& call) { return call.side == Side::left ? call.m : call.n; }

std::vector<Operand> orgqr_operands(const Call& call) {
  return {{"A", call.m, call.n, reflectors(call), kAllEntries}, reads("tau", call.k)};
}

std::vector<Operand> ormqr_operands(const Call& call) {
  return {reads("A", order_of_q(call), call.k, reflectors(call)), reads("tau", call.k),
          updates("C", call.m, call.n), scratch("work", 1)};
}

// C then has as many vectors as A has columns.
void fit(Call& call, Size a) {
  if (call.side == Side::right) std::swap(a.rows, a.cols);
  call.m = a.rows;
  call.n = a.cols;
}

template <Scalar T>
Arrays inputs(const Call& call, const Source& source, const Values& in) {
  Arrays arrays = factors_from(kForms.at(call.form), call, in);
  if (!call.takes("C")) return arrays;
  arrays["C"] = support::generate<T>({.seed = 0x501e + source.rhs_seed}, call.m, call.n);
  return arrays;
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  const support::Reflectors<T> q(in["A"].cols({0, call.k}), in.tau());
  if (!call.takes("C")) {
    const Matrix<T> identity(call.m, call.n);
    Lapack<T>::fill(Part::all, T{}, T{1}, identity);
    return {reflection_ratio<T>(Op::none, q, identity, out["A"]),
            support::orthogonality_ratio<T>(out["A"])};
  }
  if (call.side == Side::left) return {reflection_ratio<T>(call.trans, q, in["C"], out["C"])};
  return {reflection_ratio<T>(support::reversed(call.trans), q, adjoint_of<T>(in["C"]),
                              adjoint_of<T>(out["C"]))};
}

double orgqr_flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(call, 2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3);
}

double ormqr_flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(call, call.side == Side::left ? (2 * m - k) * k * n : (2 * n - k) * k * m);
}

Usage usage(const Call& call) {
  Call widest = call;
  if (call.takes("side")) {
    widest.m = order_of_q(call);
    widest.n = std::max(call.k, call.m + call.n - widest.m);
  }
  return on_one_device(qr_usage(widest), call);
}

}  // namespace

Description describe() {
  const Routine orgqr{
      .entries = {{"orgqr_gpu", TEPHRA_OR(magma_, gqr_gpu),
                   "m n k dA ldda tau dT=unused nb=unused info"},
                  {"orgqr2", TEPHRA_OR(magma_, gqr2), "m n k A lda tau info"},
                  repeating({"orgqr", TEPHRA_OR(magma_, gqr),
                             "m n k A lda tau dT=unused nb=unused info"}),
                  repeating({"orgqr_m", TEPHRA_OR(magma_, gqr_m),
                             "m n k A lda tau T=unused nb=unused info"})},
      .lapack = {{"orgqr", TEPHRA_OR(LAPACKE_, gqr_work), "layout m n k A lda tau work lwork"}},
      .needs_tall_matrix = true,
      .in_core_only = true,
      .largest_k = [](const Call& call) { return call.n; },
      .forms = kForms.size(),
      .operands = orgqr_operands,
      .inputs = TEPHRA_TYPED(inputs),
      .ratios = always<kQRatio, kOrthogonalityRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = orgqr_flops,
      .usage = usage};
  const Routine ormqr{
      .entries = {{"ormqr_gpu", TEPHRA_OR(magma_, mqr_gpu),
                   "side trans m n k dA ldda tau dC lddc hwork lwork dT=unused nb=unused info"},
                  {"ormqr", TEPHRA_OR(magma_, mqr),
                   "side trans m n k A lda tau C ldc work=unused lwork=unused info"},
                  repeating(
                      {"ormqr_m", TEPHRA_OR(magma_, mqr_m),
                       "ngpu side trans m n k A lda tau C ldc work=unused lwork=unused info"})},
      .lapack = {{"ormqr", TEPHRA_OR(LAPACKE_, mqr_work),
                  "layout side trans m n k A lda tau C ldc work lwork"}},
      .in_core_only = true,
      .largest_k = order_of_q,
      .complex_transposes = "NC",
      .forms = kForms.size(),
      .operands = ormqr_operands,
      .matrix_size =
          [](const Call& call) {
            return Size{order_of_q(call), call.k};
          },
      .inputs = TEPHRA_TYPED(inputs),
      .fit = fit,
      .ratios = always<kProductRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = ormqr_flops,
      .usage = usage};
  return {
      {orgqr, ormqr},
      {Tester{"orgqr_gpu/ungqr_gpu", {"orgqr_gpu"}, {{"qr"}}},
       Tester{"ormqr_gpu/unmqr_gpu", {"ormqr_gpu"}, {{"qr", {"-SL", "-SL -C", "-SR", "-SR -C"}}}},
       Tester{"orgqr/ungqr", {"orgqr", "orgqr2", "orgqr_m"}, {{"qr", {"", "--version 2"}}}},
       Tester{"ormqr/unmqr", {"ormqr", "ormqr_m"}, {{"qr", {"-SL", "-SL -C", "-SR", "-SR -C"}}}}}};
}

}  // namespace tephra::catalogue::ormqr
