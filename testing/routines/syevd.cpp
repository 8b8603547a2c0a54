// The Hermitian eigensolvers, standard and generalized, and sygst, which turns the second into the
// first.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/problem.hpp"
#include "support/eigen_check.hpp"
#include "support/trapezoid.hpp"

namespace tephra::catalogue::syevd {
namespace {

bool has_vectors(const Call& call) { return call.jobz == 'V'; }

// Of itype, jobz, range and uplo. Each pair that shares code is here; all 36 would only repeat it.
bool is_worth_testing(const Call& call) {
  return std::ranges::any_of(
      std::array{"1VAL", "2VIU", "3VVL", "1NVU", "2NIL"}, [&](const char* letters) {
        return std::ranges::all_of(std::array{"itype", "jobz", "range", "uplo"}, [&](auto option) {
          return call.letter(option) == *letters++ || !call.takes(option);
        });
      });
}

std::vector<Operand> operands(const Call& call) {
  Operand a = updates("A", call.n, call.n, {call.uplo});
  a.is_scratch = !has_vectors(call);
  if (has_vectors(call)) a.written = kAllEntries;
  const Index b_order = call.takes("B") ? call.n : 0;
  return {a, updates("B", b_order, b_order, {call.uplo}),
          holding(Element::real, writes("w", call.n)),
          holding(Element::integer, writes("mout", 1))};
}

// Where the recipe prescribes singular values, they are the eigenvalues.
template <Scalar T>
Array hermitian_matrix(const Call& call, support::Recipe recipe) {
  using support::Kind;
  recipe.positive_definite =
      recipe.kind == Kind::conditioned || recipe.kind == Kind::rank_deficient;
  return support::Hermitian<T>{support::generate<T>(recipe, call.n, call.n)}.dense();
}

template <Scalar T>
Matrix<T> definite_matrix(const Call& call, const Source& source) {
  return support::generate<T>({support::Kind::conditioned, 0xb + source.rhs_seed, 4, true}, call.n,
                              call.n);
}

template <Scalar T>
Arrays inputs(const Call& call, const Source& source, Data<T> /*in*/) {
  const Range wanted = call.wanted();
  Arrays arrays{{"vl", Array::of_number(call.vl, real_type(call.precision))},
                {"vu", Array::of_number(call.vu, real_type(call.precision))},
                {"il", Array::of_number(static_cast<double>(wanted.begin + 1))},
                {"iu", Array::of_number(static_cast<double>(wanted.end))}};
  if (call.takes("B")) arrays["B"] = definite_matrix<T>(call, source);
  return arrays;
}

template <Scalar T>
support::Pencil<T> pencil_of(const Call& call, Data<T> in) {
  return {in["original"], in["B"], call.takes("B") ? call.itype - '0' : 1};
}

template <Scalar T>
Ratios vector_ratios(const Call& call, Data<T> in, Data<T> out, Index count) {
  const auto pencil = pencil_of(call, in);
  const HostView<T> z = out["A"].cols({0, count});
  const auto values = out.values["w"].template as<Real<T>>().top(count);
  return {support::eigen_residual_ratio<T>(pencil, values, z, call.method),
          support::eigen_orthogonality_ratio<T>(pencil, call.triangle(), out["B"], z, call.method)};
}

// All eigenvalues. LAPACK would take long over a large problem, so the library solves that with
// vectors, whose residual and orthogonality vouch for the values. They are NaN if those fail.
template <Scalar T>
std::vector<double> reference_values(const Call& call, Data<T> in, Data<T> out) {
  if (call.n <= support::full_check_limit) return lapacks_eigenvalues(pencil_of(call, in));
  const auto values_of = [&](const Values& result) {
    const Real<T>* const first = result["w"].as<Real<T>>().data();
    std::vector<double> values(first, first + call.n);
    std::ranges::sort(values);
    return values;
  };
  if (has_vectors(call) && call.range == 'A') return values_of(out.values);
  Call whole = call_of(call.takes("B") ? "sygvdx_gpu" : "syevd_gpu", call.precision, 0, call.n);
  whole.itype = call.itype;
  whole.jobz = 'V';
  const auto same_b = [&](Arrays& arrays) { arrays["B"] = in.values["B"]; };
  Problem problem(whole, {}, {.first = {.given = in.values["original"], .edit_inputs = same_b}});
  if (problem.solve().passes()) return values_of(problem.result());
  return std::vector<double>(call.n, std::numeric_limits<double>::quiet_NaN());
}

std::vector<Ratio> ratios(const Call& call) {
  std::vector<Ratio> columns{{"values", "|w-w0|/(n|w|)"}};
  if (call.takes("B")) columns.push_back({"factorization", "|B-LL'|/(n|B|)"});
  if (!has_vectors(call)) return columns;
  columns.push_back({"residual", call.takes("B") ? "residual" : "|AZ-ZW|/(n|A|)"});
  columns.push_back({"orthogonality", call.takes("B") ? "orthogonality" : "|I-Z'Z|/n"});
  return columns;
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (call.is_batched() && !std::isfinite(support::one_norm<T>(in["original"], 0x1p-64))) {
    return expect_nan_in(out.values["w"], out.info == MAGMA_ERR_NAN);
  }
  const Index count = call.takes("mout") ? out.values["mout"].integers().at(0) : call.n;
  const bool by_value = call.range == 'V';
  if (out.info != 0 || count < 0 || count > call.n ||
      (!by_value && count != call.wanted().size())) {
    return {kWrong};
  }
  if (call.n == 0) return {0};
  const auto values = out.values["w"].template as<Real<T>>().top(count);
  const std::vector<double> all = reference_values(call, in, out);
  Ratios found{by_value ? support::eigenvalue_ratio<T>(values, all, in.values["vl"].at(0).real(),
                                                       in.values["vu"].at(0).real())
                        : support::eigenvalue_ratio<T>(values, all, call.wanted().begin)};
  if (std::isnan(all.front())) found = {kWrong};
  if (call.takes("B")) {
    found.push_back(support::cholesky_ratio<T>(call.triangle(), in["B"], out["B"], call.method));
  }
  if (!has_vectors(call)) return found;
  for (const double ratio : vector_ratios(call, in, out, count)) found.push_back(ratio);
  return found;
}

// The usual counts of the reduction and the back transformation, and of the three steps with B.
// An interval counts as all vectors.
double flops(const Call& call) {
  const auto n = static_cast<double>(call.n);
  const double vectors = has_vectors(call) ? static_cast<double>(call.wanted().size()) : 0;
  return multiply_adds(call, n * n * (2 * n / 3 + vectors)) +
         (call.takes("B") ? multiply_adds(call, n * n * (2 * n / 3 + vectors / 2)) : 0);
}

// LAPACK's syevd or sygvd, with the wanted part moved to the front.
template <Scalar T>
lapack_int by_lapack(lapack_int itype, char jobz, char range, char uplo, lapack_int n, T* a,
                     lapack_int lda, T* b, lapack_int ldb, Real<T> vl, Real<T> vu, lapack_int il,
                     lapack_int iu, lapack_int* mout, Real<T>* w) {
  const auto standard =
      by_scalar<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
  const auto general = by_scalar<T>(LAPACKE_ssygvd, LAPACKE_dsygvd, LAPACKE_chegvd, LAPACKE_zhegvd);
  const lapack_int info = b == nullptr || n == 0
                              ? standard(LAPACK_COL_MAJOR, jobz, uplo, n, a, lda, w)
                              : general(LAPACK_COL_MAJOR, itype, jobz, uplo, n, a, lda, b, ldb, w);
  const auto up_to = [&](Real<T> bound) { return std::upper_bound(w, w + n, bound) - w; };
  const Range found = range == 'V' ? Range{up_to(vl), up_to(vu)} : Range{il - 1, iu};
  for (Index j = 0; found.begin > 0 && j < found.size(); ++j) {
    w[j] = w[found.begin + j];
    if (jobz == 'V') std::copy_n(a + (found.begin + j) * lda, n, a + j * lda);
  }
  *mout = narrow(found.size());
  return info;
}

template <Scalar T>
lapack_int by_lapack_without_b(char jobz, char range, char uplo, lapack_int n, T* a, lapack_int lda,
                               Real<T> vl, Real<T> vu, lapack_int il, lapack_int iu,
                               lapack_int* mout, Real<T>* w) {
  return by_lapack<T>(1, jobz, range, uplo, n, a, lda, nullptr, 1, vl, vu, il, iu, mout, w);
}

#define TEPHRA_SY_OR_HE(name) \
  "sy" #name, TEPHRA_FOUR(magma_ssy##name, magma_dsy##name, magma_che##name, magma_zhe##name)

// The work arrays, which are not used, follow `parameters`.
Entry with_work(const char* name, const Functions& functions, const std::string& parameters) {
  return {name, functions,
          parameters +
              " work=unused lwork=unused {rwork=unused} {lrwork=unused} iwork=unused "
              "liwork=unused info"};
}

Routine solver(Routine routine) {
  routine.hermitian = true;
  routine.in_core_only = true;
  routine.queues_workspace = true;
  routine.is_worth_testing = is_worth_testing;
  routine.operands = operands;
  routine.matrix = TEPHRA_TYPED(hermitian_matrix);
  routine.inputs = TEPHRA_TYPED(inputs);
  routine.ratios = ratios;
  routine.check = TEPHRA_TYPED(check);
  routine.flops = flops;
  routine.usage = eigen_usage;
  return routine;
}

Routine standard() {
  const std::string all = "jobz uplo n A lda w";
  const std::string some = "jobz range uplo n A lda vl vu il iu mout w";
  return solver(
      {.entries = {with_work(TEPHRA_SY_OR_HE(evd_gpu),
                             "jobz uplo n dA ldda w wA=unused ldwa=unused"),
                   with_work(TEPHRA_SY_OR_HE(evdx_gpu),
                             "jobz range uplo n dA ldda vl vu il iu mout w wA=unused ldwa=unused"),
                   with_work(TEPHRA_SY_OR_HE(evd), all),
                   with_work(TEPHRA_SY_OR_HE(evdx_m), "ngpu " + some),
                   repeating(with_work(TEPHRA_SY_OR_HE(evd_m), "ngpu " + all)),
                   repeating(with_work(TEPHRA_SY_OR_HE(evdx), some)),
                   repeating(with_work(TEPHRA_SY_OR_HE(evdx_2stage), some)),
                   repeating(with_work(TEPHRA_SY_OR_HE(evdx_2stage_m), "ngpu " + some)),
                   {TEPHRA_SY_OR_HE(evd_batched),
                    "jobz uplo n dA_array ldda dW_array=dw_array info_array batchCount queue"},
                   {TEPHRA_SY_OR_HE(evd_batched_strided),
                    "jobz uplo n dA ldda strideA dW=dw strideW info_array batchCount queue"}},
       .lapack = {{"syevd", TEPHRA_EACH_SCALAR(by_lapack_without_b), some}}});
}

Routine generalized() {
  const std::string all = "itype jobz uplo n A lda B ldb w";
  const std::string some = "itype jobz range uplo n A lda B ldb vl vu il iu mout w";
  return solver({.entries = {{TEPHRA_SY_OR_HE(gvdx_gpu),
                              "itype jobz range uplo n dA ldda dB lddb vl vu il iu mout w info"},
                             with_work(TEPHRA_SY_OR_HE(gvdx), some),
                             with_work(TEPHRA_SY_OR_HE(gvd_m), "ngpu " + all),
                             repeating(with_work(TEPHRA_SY_OR_HE(gvd), all)),
                             repeating(with_work(TEPHRA_SY_OR_HE(gvdx_m), "ngpu " + some)),
                             repeating(with_work(TEPHRA_SY_OR_HE(gvdx_2stage), some)),
                             repeating(with_work(TEPHRA_SY_OR_HE(gvdx_2stage_m), "ngpu " + some))},
                 .lapack = {{"sygvd", TEPHRA_EACH_SCALAR(by_lapack), some}}});
}

constexpr Ratio kStandardFormRatio{"reduction", "backward error"};

template <Scalar T>
Arrays factor_of_b(const Call& call, const Source& source, Data<T> /*in*/) {
  return {{"B", factors_from("potrf_gpu", call, {{{"original", definite_matrix<T>(call, source)}}})
                    .at("A")}};
}

template <Scalar T>
Ratios check_standard_form(const Call& call, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  return {support::standard_form_ratio<T>(call.itype - '0', call.triangle(), in["original"],
                                          in["B"], out["A"], call.method)};
}

Routine standard_form() {
  return {
      .entries = {{TEPHRA_SY_OR_HE(gst_gpu), "itype uplo n dA ldda dB lddb info"},
                  {TEPHRA_SY_OR_HE(gst), "itype uplo n A lda B ldb info"}},
      .lapack = {{"sygst",
                  TEPHRA_FOUR(LAPACKE_ssygst_work, LAPACKE_dsygst_work, LAPACKE_chegst_work,
                              LAPACKE_zhegst_work),
                  "layout itype uplo n A lda B ldb"}},
      .hermitian = true,
      .in_core_only = true,
      .is_worth_testing = is_worth_testing,
      .operands = [](const Call& call) -> std::vector<Operand> {
        return {updates("A", call.n, call.n, {call.uplo}), reads("B", call.n, call.n, {call.uplo})};
      },
      .matrix = TEPHRA_TYPED(hermitian_matrix),
      .inputs = TEPHRA_TYPED(factor_of_b),
      .ratios = always<kStandardFormRatio>,
      .check = TEPHRA_TYPED(check_standard_form),
      .flops = [](const Call& call) { return multiply_adds(call, std::pow(call.n, 3) / 2); },
      .usage = eigen_usage};
}

}  // namespace

Description describe() {
  const std::vector<std::string> standard_runs{
      "-JV -L", "-JN -U", "-JV -U --version 2 --fraction 0.1", "-JV -L --version 2 --vrange -1,2"};
  const std::vector<std::string> generalized_runs{"-JV -L", "-JV -U --itype 2 --fraction 0.3,0.6",
                                                  "-JV -L --itype 3 --vrange -1,2", "-JN -U"};
  const std::vector<std::string> reductions{"-L", "-U", "-L --itype 2", "-U --itype 3"};
  return {{standard(), generalized(), standard_form()},
          {Tester{"syevd_gpu/heevd_gpu", {"syevd_gpu", "syevdx_gpu"}, {{"syev", standard_runs}}},
           Tester{"syevd/heevd",
                  {"syevd", "syevdx", "syevd_m", "syevdx_m"},
                  {{"syev", standard_runs},
                   {"mgpu", {"-JV --version 3", "-JV -U --version 4 --fraction 0.9"}}}},
           Tester{"syevdx_2stage/heevdx_2stage",
                  {"syevdx_2stage", "syevdx_2stage_m"},
                  {{"syev", {"-JV -U"}}}},
           Tester{"syevd_batched/heevd_batched",
                  {"syevd_batched", "syevd_batched_strided"},
                  {{"batched", {"-JV -L", "-JV -U --version 2", "-JN -U", "-JN -L --version 2"}}}},
           Tester{"sygvdx_gpu/hegvdx_gpu", {"sygvdx_gpu"}, {{"syev", generalized_runs}}},
           Tester{"sygvd/hegvd", {"sygvd", "sygvd_m"}, {{"mgpu", {"-JV --version 2"}}}},
           Tester{"sygvdx/hegvdx", {"sygvdx", "sygvdx_m"}, {{"syev", generalized_runs}}},
           Tester{"sygvdx_2stage/hegvdx_2stage",
                  {"sygvdx_2stage", "sygvdx_2stage_m"},
                  {{"syev", {"-JV"}}}},
           Tester{"sygst_gpu/hegst_gpu", {"sygst_gpu"}, {{"syev", reductions}}},
           Tester{"sygst/hegst", {"sygst"}, {{"syev", {"-U", "-L --itype 3"}}}}}};
}

}  // namespace tephra::catalogue::syevd
