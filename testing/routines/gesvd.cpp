// The SVD, least squares by it, and the reduction to bidiagonal form.
#include "algorithms/svd/svd.hpp"
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/problem.hpp"
#include "support/solution_check.hpp"
#include "support/svd_check.hpp"

namespace tephra::catalogue::gesvd {
namespace {

constexpr Ratio kValuesRatio{"values", "|s-s0|/(n|s|)"};
constexpr Ratio kResidualRatio{"residual", "|A-USV'|/(n|A|)"};
constexpr Ratio kVectorsRatio{"orthogonality", "orthogonality"};
constexpr Ratio kOptimalRatio{"optimality", "optimality"};
constexpr Ratio kLeastNormRatio{"least_norm", "least norm"};
constexpr Ratio kReductionRatio{"factorization", "|Q'AP-B|/(n|A|)"};

Index shorter(const Call& call) { return std::min(call.m, call.n); }
Index longer(const Call& call) { return std::max(call.m, call.n); }

// The letters of jobu and jobvt.
std::string jobs_of(const Call& call) {
  if (!call.takes("jobz")) return {call.jobu, call.jobvt};
  if (call.jobz != 'O') return {call.jobz, call.jobz};
  return call.m >= call.n ? "OS" : "SO";
}

// Each job is here for each side, and each side is wanted alone.
bool is_worth_testing(const Call& call) {
  const auto is_it = [&](const char* jobs) { return jobs_of(call) == jobs; };
  return call.takes("jobz") || std::ranges::any_of(std::array{"NN", "NO", "SN", "AA", "OS"}, is_it);
}

Operand destroyed(const Call& call) {
  Operand a = updates("A", call.m, call.n);
  a.is_scratch = true;
  return a;
}

std::vector<Operand> operands(const Call& call) {
  const std::string jobs = jobs_of(call);
  const Index k = shorter(call);
  const auto vectors = [&](const char* name, char job, Index all, Size thin) {
    Operand side = writes(name, 0, 0);
    if (job == 'A') side = writes(name, all, all);
    if (job == 'S') side = writes(name, thin.rows, thin.cols);
    if (k == 0) side.written = kNoEntries;
    return side;
  };
  return {jobs.find('O') == jobs.npos ? destroyed(call) : updates("A", call.m, call.n),
          holding(Element::real, writes("s", k)), vectors("U", jobs[0], call.m, {call.m, k}),
          vectors("VT", jobs[1], call.n, {k, call.n})};
}

// LAPACK would take long over a large matrix, so the library's values with both sides of vectors
// stand in, for which the residual and the orthogonality vouch.
template <Scalar T>
double values_ratio(const Call& call, Data<T> in, Data<T> out) {
  const auto compare = [&](const std::vector<double>& reference) {
    return support::singular_value_ratio<T>(out.values["s"].template as<Real<T>>(), reference,
                                            longer(call));
  };
  const auto values_of = [&](const Values& result) {
    const Real<T>* const first = result["s"].as<Real<T>>().data();
    return std::vector<double>(first, first + shorter(call));
  };
  if (shorter(call) <= support::full_check_limit)
    return compare(support::lapacks_singular_values<T>(in["original"]));
  if (call.takes("U") && jobs_of(call).find('N') == std::string::npos)
    return compare(values_of(out.values));
  Call whole = call_of("gesvd_gpu", call.precision, call.m, call.n);
  whole.jobu = whole.jobvt = 'S';
  Problem problem(whole, {}, {.first = {.given = in.values["original"]}});
  return problem.solve().passes() ? compare(values_of(problem.result())) : kWrong;
}

std::vector<Ratio> ratios(const Call& call) {
  if (jobs_of(call) == "NN") return {kValuesRatio};
  return {kValuesRatio, kResidualRatio, kVectorsRatio};
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const std::string jobs = jobs_of(call);
  const Index k = shorter(call);
  if (out.info != 0) return {kWrong};
  if (k == 0) return {0};
  const double values = values_ratio(call, in, out);
  if (jobs == "NN") return {values};
  const HostView<T> u = jobs[0] == 'O' ? out["A"].cols({0, k}) : out["U"];
  const HostView<T> vt = jobs[1] == 'O' ? out["A"].top(k) : out["VT"];
  return {
      values,
      support::svd_residual_ratio<T>(in["original"], u, out.values["s"].template as<Real<T>>(), vt,
                                     call.method),
      support::worst(u.empty() ? 0 : support::orthogonality_ratio<T>(u),
                     vt.empty() ? 0 : support::orthogonality_ratio<T>(support::adjoint_of<T>(vt)))};
}

// The usual count of the reduction in one stage.
double reduction_flops(const Call& call) {
  const auto k = static_cast<double>(shorter(call));
  return multiply_adds(call, 2 * k * k * (static_cast<double>(longer(call)) - k / 3));
}

// That, and the back transformation of each side.
double flops(const Call& call) {
  const auto side = [&](char job, Index length) {
    const auto k = static_cast<double>(shorter(call));
    const auto rows = static_cast<double>(length);
    return job == 'N' ? 0 : multiply_adds(call, (2 * rows - k) * k * (job == 'A' ? rows : k));
  };
  const std::string jobs = jobs_of(call);
  return reduction_flops(call) + side(jobs[0], call.m) + side(jobs[1], call.n);
}

Usage usage(const Call& call) {
  if (shorter(call) == 0) return {};
  if (call.takes("U") && svd_stays_on_cpu(call.m, call.n, read_overrides()))
    return {0, "small: solved by LAPACK on the CPU"};
  return {1, call.ngpu > 1 ? concat("on 1 of ", call.ngpu, " devices: this routine uses one") : ""};
}

// LAPACK's gesdd where it has the jobs, since it is much the faster, and otherwise its gesvd.
template <Scalar T>
lapack_int by_lapack(char jobu, char jobvt, lapack_int m, lapack_int n, T* a, lapack_int lda,
                     Real<T>* s, T* u, lapack_int ldu, T* vt, lapack_int ldvt) {
  const bool overwrites = m >= n ? jobu == 'O' && jobvt == 'S' : jobu == 'S' && jobvt == 'O';
  if (jobu == jobvt || overwrites) {
    return by_scalar<T>(LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd)(
        LAPACK_COL_MAJOR, overwrites ? 'O' : jobu, m, n, a, lda, s, u, ldu, vt, ldvt);
  }
  std::vector<Real<T>> unused(std::min(m, n) + 1);
  return by_scalar<T>(LAPACKE_sgesvd, LAPACKE_dgesvd, LAPACKE_cgesvd, LAPACKE_zgesvd)(
      LAPACK_COL_MAJOR, jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, unused.data());
}

Routine decomposition(std::vector<Entry> entries, Entry lapack) {
  return {.entries = std::move(entries),
          .lapack = {std::move(lapack)},
          .in_core_only = true,
          .jobs = "NSAO",
          .is_worth_testing = is_worth_testing,
          .operands = operands,
          .ratios = ratios,
          .check = TEPHRA_TYPED(check),
          .flops = flops,
          .usage = usage};
}

// Unless it is given, it lies above the rounding errors of a singular matrix.
double rcond_of(const Call& call) {
  const double epsilon = real_type(call.precision) == 's' ? 0x1p-23 : 0x1p-52;
  return call.rcond > 0 && call.rcond < 1 ? call.rcond
                                          : epsilon * static_cast<double>(longer(call) + 4);
}

template <Scalar T>
Ratios check_solution(const Call& call, Data<T> in, Data<T> out) {
  const Index rank = out.values["rank"].integers().at(0);
  const HostView<T> x = out["B"].top(call.n);
  if (out.info != 0) return {kWrong};
  if (shorter(call) == 0) return {rank == 0 && support::one_norm<T>(x) == 0 ? 0 : kWrong};

  // A value may lie on either side of the bound if it is within rounding of it.
  const auto values = out.values["s"].template as<Real<T>>();
  const auto above = [&](double margin) {
    return std::count_if(values.data(), values.data() + values.rows(), [&](double value) {
      return value > 0 && value / values(0) > rcond_of(call) * margin;
    });
  };
  if (rank < above(1.001) || rank > above(0.999)) return {kWrong};
  // What counts as zero is a perturbation of A, beside that of rounding.
  const double dropped = rank < values.rows() && rank > 0 ? values(rank) / values(0) : 0;
  const double allowance = 1 + dropped / (static_cast<double>(longer(call)) * support::epsilon<T>);
  return {
      values_ratio(call, in, out),
      support::least_squares_ratio<T>(Op::none, in["original"], x, in["B"].top(call.m)) / allowance,
      support::row_space_ratio<T>(in["original"], rank, x)};
}

// LAPACKE also looks for NaNs in the rows of B that are only written.
template <Scalar T>
lapack_int solve_by_lapack(lapack_int m, lapack_int n, lapack_int nrhs, T* a, lapack_int lda, T* b,
                           lapack_int ldb, Real<T>* s, Real<T> rcond, lapack_int* rank) {
  for (Index j = 0; m < n && j < nrhs; ++j) std::fill_n(b + j * ldb + m, n - m, T{0});
  return by_scalar<T>(LAPACKE_sgelsd, LAPACKE_dgelsd, LAPACKE_cgelsd, LAPACKE_zgelsd)(
      LAPACK_COL_MAJOR, m, n, nrhs, a, lda, b, ldb, s, rcond, rank);
}

Routine least_norm() {
  const std::string rest =
      " s rcond rank work=unused lwork=unused {rwork=unused} iwork=unused info";
  return {.entries = {TEPHRA_ENTRY(gelsd_gpu, "m n nrhs dA ldda dB lddb" + rest),
                      TEPHRA_ENTRY(gelsd, "m n nrhs A lda B ldb" + rest)},
          .lapack = {{"gelsd", TEPHRA_EACH_SCALAR(solve_by_lapack),
                      "m n nrhs A lda B ldb s rcond rank"}},
          .in_core_only = true,
          .operands = [](const Call& call) -> std::vector<Operand> {
            return {destroyed(call), updates("B", longer(call), call.nrhs),
                    holding(Element::real, writes("s", shorter(call))),
                    holding(Element::integer, writes("rank", 1))};
          },
          .inputs = [](const Call& call, const Source& source, const Values& in) -> Arrays {
            return {{"B", right_hand_sides(call, source, in)},
                    {"rcond", Array::of_number(rcond_of(call))}};
          },
          .ratios = always<kValuesRatio, kOptimalRatio, kLeastNormRatio>,
          .check = TEPHRA_TYPED(check_solution),
          .flops =
              [](const Call& call) {
                const auto [m, n, k, nrhs] = real_sizes(call);
                return reduction_flops(call) + multiply_adds(call, 2 * m * n * nrhs);
              },
          .usage = usage};
}

template <Scalar T>
Ratios check_reduction(const Call& call, Data<T> in, Data<T> out) {
  const Index k = shorter(call);
  if (out.info != 0) return {kWrong};
  if (k == 0) return {0};
  const HostView<T> a = out["A"];
  const bool wide = call.m < call.n;
  for (Index i = 0; i < k; ++i) {
    if (Number(a(i, i)) != out.values["main"].at(i)) return {kWrong};
    if (i > 0 && Number(wide ? a(i, i - 1) : a(i - 1, i)) != out.values["e"].at(i - 1))
      return {kWrong};
  }
  if (out[wide ? "tauq" : "taup"](k - 1) != T{0}) return {kWrong};
  const auto found = support::bidiagonal_ratios<T>(in["original"], a, out["tauq"], out["taup"]);
  return {found.factorization, found.orthogonality};
}

Routine reduction() {
  return {.entries = {TEPHRA_ENTRY(gebrd,
                                   "m n A lda d=main e tauq taup work=unused lwork=unused info")},
          .lapack = {TEPHRA_LAPACK_ENTRY(gebrd, "m n A lda d=main e tauq taup work lwork")},
          .in_core_only = true,
          .operands = [](const Call& call) -> std::vector<Operand> {
            const Index k = shorter(call);
            return {updates("A", call.m, call.n), holding(Element::real, writes("main", k)),
                    holding(Element::real, writes("e", std::max<Index>(k - 1, 0))),
                    writes("tauq", k), writes("taup", k)};
          },
          .ratios = always<kReductionRatio, kVectorsRatio>,
          .check = TEPHRA_TYPED(check_reduction),
          .flops = reduction_flops,
          .usage = usage};
}

}  // namespace

Description describe() {
  const std::string arrays = " m n A lda s U ldu VT ldvt";
  const std::string work = " work=unused lwork=unused {rwork=unused}";
  const std::vector<std::string> runs{"-UN -VN", "-US -VS", "-UO -VS", "-UN -VO"};
  const std::vector<std::string> systems{"", "--nrhs 9 --matrix rank-deficient"};
  return {
      {decomposition({TEPHRA_ENTRY(gesvd_gpu, "jobu jobvt m n dA ldda s dU lddu dVT lddvt info"),
                      TEPHRA_ENTRY(gesvd, "jobu jobvt" + arrays + work + " info")},
                     {"gesvd", TEPHRA_EACH_SCALAR(by_lapack), "jobu jobvt" + arrays}),
       decomposition(
           {repeating(TEPHRA_ENTRY(gesdd, "jobz" + arrays + work + " iwork=unused info"))},
           {"gesdd", TEPHRA_SDCZ(LAPACKE_, gesdd), "layout jobz" + arrays}),
       least_norm(), reduction()},
      {Tester{"gesvd_gpu", {"gesvd_gpu"}, {{"svd", runs}}},
       Tester{"gesvd", {"gesvd"}, {{"svd", {"-US -VS", "-US -VO"}}}},
       Tester{"gesdd", {"gesdd"}, {{"svd", {"-UO", "-UN"}}}},
       Tester{"gelsd_gpu", {"gelsd_gpu"}, {{"svd", systems}}},
       Tester{"gelsd", {"gelsd"}, {{"svd", {systems.back()}}}},
       Tester{"gebrd", {"gebrd"}, {{"svd"}}}}};
}

}  // namespace tephra::catalogue::gesvd
