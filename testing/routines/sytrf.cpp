// LDL of an indefinite matrix, with its solves, its condition, its inertia and its inverse.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/flops.hpp"
#include "support/ldl_check.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "support/solve.hpp"
#include "support/trapezoid.hpp"

namespace tephra::catalogue::sytrf {
namespace {

constexpr Ratio kLdlRatio{"factorization", "|A-LDL'|/(n|A|)"};
constexpr Ratio kEstimateRatio{"estimate", "max(r/r0,r0/r)"};
constexpr Ratio kInertiaRatio{"inertia", "wrong counts"};
constexpr Ratio kDeterminantRatio{"determinant", "|d-d0|/(n|d0|)"};

// Without pivots it is quasi-definite: a definite matrix with the odd rows' block negated.
template <Scalar T>
Array indefinite_matrix(const Call& call, support::Recipe recipe) {
  using support::Kind;
  const bool pivots = call.takes("ipiv");
  if (!pivots && recipe.kind == Kind::rank_deficient) recipe.kind = Kind::dominant;
  recipe.positive_definite =
      !pivots || recipe.kind == Kind::conditioned || recipe.kind == Kind::rank_deficient;
  Matrix<T> a = support::Hermitian<T>{support::generate<T>(recipe, call.n, call.n)}.dense();
  for (Index j = 1; j < call.n && !pivots; j += 2) {
    for (Index i = 1; i < call.n; i += 2) a(i, j) = -a(i, j);
  }
  return a;
}

// LAPACK alone uses the last two.
std::vector<Operand> operands(const Call& call) {
  const Index n = call.n;
  const bool factors = call.routine().role != Role::computation;
  const Entries part{call.takes("uplo") ? call.uplo : Part::lower};
  const Operand a = updates("A", n, n, part);
  return {factors ? a : (call.takes("job") ? kept_on_failure(a) : reads("A", n, n, part)),
          holding(Element::integer, factors ? writes("ipiv", n) : reads("ipiv", n)),
          kept_on_failure(updates("B", n, call.takes("nrhs") ? call.nrhs : 0)),
          holding(Element::real, writes("rcond", 1)),
          holding(Element::plain_int, writes("counts", 3)),
          holding(Element::integer, writes("inert", 3)),
          holding(Element::real, writes("hdet", 2)),
          scratch("work", 64 * n),
          scratch("iwork", n)};
}

Arrays rhs(const Call& call, const Source& source, const Values& in) {
  if (!call.takes("nrhs")) return {};
  return {{"B", right_hand_sides(call, source, in)}};
}

template <Scalar T>
Arrays factored(const Call& call, const Source& source, Data<T> in) {
  Arrays arrays =
      factors_from(call.takes("ipiv") ? "sytrf_gpu" : "sytrf_nopiv_gpu", call, in.values,
                   call.takes("nrhs") ? IfSingular::refuse : IfSingular::go_on);
  arrays.merge(rhs(call, source, in.values));
  arrays["anorm"] =
      Array::of_number(support::one_norm<T>(in["original"]), real_type(call.precision));
  arrays["job"] = Array::of_number(111);
  return arrays;
}

template <Scalar T>
support::UnpackedLdl<T> unpacked(const Call& call, Data<T> data) {
  return {call.triangle(), data["A"], call.takes("ipiv") ? data.pivots() : std::vector<int>()};
}

// LAPACK's own solve with our factors.
template <Scalar T>
void solve_by_lapack(const Call& call, Data<T> factors, HostView<T> b) {
  const HostView<T> a = factors["A"];
  if (b.empty()) return;
  if (call.takes("ipiv")) {
    // This form has matrix products, but rearranges the factors meanwhile.
    const auto copy = Matrix<T>::copy_of(a);
    std::vector<T> work(a.rows());
    by_scalar<T>(LAPACKE_ssytrs2_work, LAPACKE_dsytrs2_work, LAPACKE_chetrs2_work,
                 LAPACKE_zhetrs2_work)(
        LAPACK_COL_MAJOR, static_cast<char>(call.triangle()), narrow(b.rows()), narrow(b.cols()),
        copy.data(), narrow(copy.ld()), factors.values["ipiv"].template as<lapack_int>().data(),
        b.data(), narrow(b.ld()), work.data());
    return;
  }
  const Op first = call.uplo == Part::lower ? Op::none : Op::adjoint;
  Lapack<T>::trsm(Side::left, call.triangle(), first, Diag::unit, a, b);
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < b.rows(); ++i) b(i, j) /= std::real(a(i, i));
  }
  Lapack<T>::trsm(Side::left, call.triangle(), support::reversed(first), Diag::unit, a, b);
}

template <Scalar T>
Ratios check_factors(const Call& call, Data<T> in, Data<T> out) {
  const auto factors = unpacked(call, out);
  if (!factors.is_valid() || out.info != factors.info()) return {kWrong};
  if (out.info != 0 && !call.takes("ipiv")) return {};
  const double ldl = factors.ratio(in["original"], call.method);
  if (out.info != 0 || !call.takes("nrhs")) return {ldl};
  return {ldl, support::system_ratio<T>(Op::none, in["original"], out["B"], in["B"])};
}

template <Scalar T>
double solve(const Call& call, Data<T> in, Data<T> out) {
  if (!unpacked(call, out).is_valid()) return kWrong;
  return support::solve_ratio<T>(in["original"], call.nrhs,
                                 [&](HostView<T> b) { solve_by_lapack(call, out, b); });
}

template <Scalar T>
Ratios check_solution(const Call& /*call*/, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  return {support::system_ratio<T>(Op::none, in["original"], out["B"], in["B"])};
}

// Far below epsilon, one number is as good as another.
template <Scalar T>
Ratios check_condition(const Call& call, Data<T> in, Data<T> out) {
  const double estimate = out.values["rcond"].at(0).real();
  if (out.info != 0 || !(estimate >= 0)) return {kWrong};
  if (call.n == 0) return {0};
  const double scale = scale_of(in.values["original"]);
  const auto inverse = Matrix<T>::identity(call.n);
  support::scale<T>(1 / scale, inverse);
  solve_by_lapack<T>(call, in, inverse);
  const double condition = in.values["anorm"].at(0).real() * scale * support::one_norm<T>(inverse);
  const double least = std::pow(std::numeric_limits<Real<T>>::epsilon(), 2);
  const double ratio =
      std::max(estimate, least) / std::max(condition > 0 ? 1 / condition : 0, least);
  return {std::max(ratio, 1 / ratio)};
}

template <Scalar T>
Ratios check_inertia(const Call& call, Data<T> in, Data<T> out) {
  const std::vector<int> counts = out.values[call.takes("job") ? "inert" : "counts"].integers();
  return {std::ranges::equal(counts, unpacked(call, in).inertia()) ? 0 : kWrong};
}

template <Scalar T>
Ratios check_sidi(const Call& call, Data<T> in, Data<T> out) {
  const auto factors = unpacked(call, in);
  const long double mantissa = out.values["hdet"].at(0).real();
  const bool is_normalized = std::abs(mantissa) >= 1 && std::abs(mantissa) < 10;
  if (out.info != factors.info() || (out.info == 0 ? !is_normalized : mantissa != 0))
    return {kWrong};
  Ratios ratios = check_inertia(call, in, out);
  if (out.info != 0 || call.n == 0) return ratios;
  // The result over the eigenvalues, with its powers of ten kept apart.
  long double quotient = mantissa;
  long double exponent = out.values["hdet"].at(1).real();
  for (const long double value : factors.eigenvalues()) {
    const long double digits = std::round(std::log10(std::abs(quotient / value)));
    quotient /= value * std::pow(10.0L, digits);
    exponent += digits;
  }
  const auto error = static_cast<double>(std::abs(quotient * std::pow(10.0L, exponent) - 1));
  ratios.push_back(support::ratio<T>(error, call.n, 1));
  ratios.push_back(support::inverse_ratio<T>(
      in["original"], support::Hermitian<T>{out["A"], call.triangle()}.dense()));
  return ratios;
}

template <Scalar T>
double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  if (call.takes("job")) return multiply_adds(call, n * n * n / 3);
  return (call.routine().role == Role::computation ? 0 : support::cholesky_flops<T>(call.n)) +
         (call.takes("nrhs") ? multiply_adds(call, n * n * nrhs) : 0);
}

Routine indefinite(Routine routine) {
  routine.hermitian = true;
  routine.in_core_only = true;
  routine.has_cpu_panels = false;
  routine.operands = operands;
  routine.matrix = TEPHRA_TYPED(indefinite_matrix);
  routine.inputs = rhs;
  if (routine.role == Role::computation) routine.inputs = TEPHRA_TYPED(factored);
  routine.usage = [](const Call& call) { return Usage{call.n > 0 ? 1 : 0, ""}; };
  return routine;
}

#define TEPHRA_LDL_ENTRY(name, parameters)                                               \
  Entry("sy" #name,                                                                      \
        TEPHRA_FOUR(magma_ssy##name, magma_dsy##name, magma_che##name, magma_zhe##name), \
        parameters)
#define TEPHRA_LAPACK_LDL_ENTRY(name, parameters)                                                 \
  Entry("sy" #name,                                                                               \
        TEPHRA_FOUR(LAPACKE_ssy##name##_work, LAPACKE_dsy##name##_work, LAPACKE_che##name##_work, \
                    LAPACKE_zhe##name##_work),                                                    \
        "layout " parameters)

Routine factorization() {
  return indefinite({.role = Role::factorization,
                     .entries = {TEPHRA_LDL_ENTRY(trf_gpu, "uplo n dA ldda ipiv info"),
                                 TEPHRA_LDL_ENTRY(trf_nopiv_gpu, "uplo n dA ldda info"),
                                 TEPHRA_LDL_ENTRY(trf, "uplo n A lda ipiv info"),
                                 repeating(TEPHRA_LDL_ENTRY(trf_nopiv, "uplo n A lda info"))},
                     .lapack = {TEPHRA_LAPACK_LDL_ENTRY(trf, "uplo n A lda ipiv work lwork")},
                     .ratios = always<kLdlRatio>,
                     .check = TEPHRA_TYPED(check_factors),
                     .solve = TEPHRA_TYPED(solve),
                     .flops = TEPHRA_TYPED(flops)});
}

Routine driver() {
  return indefinite(
      {.role = Role::driver,
       .factorization = "sytrf",
       .entries = {TEPHRA_LDL_ENTRY(sv_gpu, "uplo n nrhs dA ldda ipiv dB lddb info"),
                   repeating(TEPHRA_LDL_ENTRY(sv_nopiv_gpu, "uplo n nrhs dA ldda dB lddb info")),
                   TEPHRA_LDL_ENTRY(sv, "uplo n nrhs A lda ipiv B ldb info")},
       .lapack = {TEPHRA_LAPACK_LDL_ENTRY(sv, "uplo n nrhs A lda ipiv B ldb work lwork")},
       .ratios = always<kLdlRatio, kSystemRatio>,
       .check = TEPHRA_TYPED(check_factors),
       .flops = TEPHRA_TYPED(flops)});
}

std::vector<Routine> uses_of_factors() {
  const Functions inertia = TEPHRA_FOUR(magmablas_ssiinertia, magmablas_dsiinertia,
                                        magmablas_cheinertia, magmablas_zheinertia);
  return {
      indefinite(
          {.entries = {TEPHRA_LDL_ENTRY(trs_gpu, "uplo n nrhs dA ldda ipiv dB lddb info queue"),
                       TEPHRA_LDL_ENTRY(trs, "uplo n nrhs A lda ipiv B ldb info")},
           .lapack = {TEPHRA_LAPACK_LDL_ENTRY(trs, "uplo n nrhs A lda ipiv B ldb")},
           .ratios = always<kSystemRatio>,
           .check = TEPHRA_TYPED(check_solution),
           .flops = TEPHRA_TYPED(flops)}),
      indefinite({.entries = {TEPHRA_LDL_ENTRY(trs_nopiv_gpu, "uplo n nrhs dA ldda dB lddb info")},
                  .ratios = always<kSystemRatio>,
                  .check = TEPHRA_TYPED(check_solution),
                  .flops = TEPHRA_TYPED(flops)}),
      indefinite({.entries = {TEPHRA_LDL_ENTRY(con_gpu, "uplo n dA ldda ipiv anorm rcond info")},
                  .ratios = always<kEstimateRatio>,
                  .check = TEPHRA_TYPED(check_condition)}),
      indefinite(
          {.entries = {{"magmablas_siinertia", inertia, "uplo n dA ldda ipiv dcounts queue"}},
           .queues_workspace = true,
           .ratios = always<kInertiaRatio>,
           .check = TEPHRA_TYPED(check_inertia)}),
      indefinite({.entries = {TEPHRA_MAGMABLAS_ENTRY(diinertia, "n dA ldda dcounts queue")},
                  .ratios = always<kInertiaRatio>,
                  .check = TEPHRA_TYPED(check_inertia)}),
      indefinite({.entries = {{"sidi", TEPHRA_REAL(magma_ssidi, magma_dsidi),
                               "uplo A lda n ipiv hdet inert work=unused job info"}},
                  .ratios = always<kInertiaRatio, kDeterminantRatio, kInverseRatio>,
                  .check = TEPHRA_TYPED(check_sidi),
                  .flops = TEPHRA_TYPED(flops)})};
}

}  // namespace

Description describe() {
  std::vector<Routine> routines = uses_of_factors();
  routines.insert(routines.begin(), {factorization(), driver()});
  const std::vector<std::string> factoring{"-L", "-U", "-L --matrix saddle-point", "-L --version 2",
                                           "-U --version 2"};
  const std::vector<std::string> solving{"-L", "-U --nrhs 9", "-L --version 2 --nrhs 9",
                                         "-U --version 2"};
  return {routines,
          {Tester{"sytrf_gpu/hetrf_gpu", {"sytrf_gpu", "sytrf_nopiv_gpu"}, {{"hesv", factoring}}},
           Tester{"sytrf/hetrf", {"sytrf", "sytrf_nopiv"}, {{"hesv", factoring}}},
           Tester{"sysv_gpu/hesv_gpu", {"sysv_gpu", "sysv_nopiv_gpu"}, {{"hesv", solving}}},
           Tester{"sysv_nopiv_gpu/hesv_nopiv_gpu", {"sysv_nopiv_gpu"}, {{"hesv", {"-U --nrhs 9"}}}},
           Tester{"sysv/hesv", {"sysv"}, {{"hesv", {"-L --nrhs 9", "-U --matrix saddle-point"}}}},
           Tester{"sytrs_gpu/hetrs_gpu", {"sytrs_gpu", "sytrs_nopiv_gpu"}, {{"hesv", solving}}},
           Tester{"sytrs/hetrs", {"sytrs"}, {{"hesv", {"-L", "-U --nrhs 9"}}}},
           Tester{"sycon_gpu/hecon_gpu", {"sycon_gpu"}, {{"hesv", {"-L", "-U"}}}},
           Tester{"siinertia/heinertia",
                  {"magmablas_siinertia", "magmablas_diinertia"},
                  {{"hesv", {"-L", "-U", "--version 2"}}}},
           Tester{"sidi/", {"sidi"}, {{"hesv", {"-L", "-U"}, "sd"}}}}};
}

}  // namespace tephra::catalogue::sytrf
