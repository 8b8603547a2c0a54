// The nonsymmetric eigenproblem: eigenvectors, the Schur form, and the Hessenberg form before it.
#include "algorithms/nonsymmetric/nonsymmetric.hpp"
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/one_device.hpp"
#include "support/nonsymmetric_check.hpp"

namespace tephra::catalogue::geev {
namespace {

using support::NonsymmetricCheck;
using support::worst;

constexpr Ratio kValuesRatio{"values", "values"};
constexpr Ratio kResidualRatio{"residual", "|AV-VW|/(n|A||V|)"};
constexpr Ratio kNormRatio{"normalization", "normalization"};
constexpr Ratio kSchurRatio{"factorization", "|AZ-ZT|/(n|A|)"};
constexpr Ratio kHessenbergRatio{"factorization", "|AQ-QH|/(n|A|)"};
constexpr Ratio kUnitaryRatio{"orthogonality", "|I-Q'Q|/n"};
constexpr Ratio kFormedRatio{"result", "|Q-Q0|/n"};

double epsilon_of(const Call& call) {
  return real_type(call.precision) == 's' ? support::epsilon<float> : support::epsilon<double>;
}

NonsymmetricCheck checker(const Call& call, const Values& in) {
  return {in["original"].numbers(), epsilon_of(call)};
}

template <int Numerator, int Denominator = 1>
double cubic_flops(const Call& call) {
  return multiply_adds(call, std::pow(call.n, 3) * Numerator / Denominator);
}

Usage usage(const Call& call) {
  if (call.n == 0) return {};
  const bool is_small = call.takes("w") && general_eigen_stays_on_cpu(call.n, read_overrides());
  return on_one_device({is_small ? 0 : 1, "small"}, call);
}

Operand vectors(const char* name, char job, const Call& call) {
  return job == 'V' && call.n > 0 ? writes(name, call.n, call.n) : writes(name, 0, 0, kNoEntries);
}

std::vector<Operand> with_values(const Call& call, std::vector<Operand> operands) {
  operands.push_back(writes("w", call.n));
  if (!call.is_complex()) operands.push_back(writes("wi", call.n));
  return operands;
}

// A NaN stands for a value of a real matrix that is not part of a pair in LAPACK's order.
Matrix<Number> eigenvalues(const Call& call, const Values& out) {
  Matrix<Number> w = out["w"].numbers();
  for (Index j = 0; !call.is_complex() && j < call.n; ++j) w(j).imag(out["wi"].at(j).real());
  for (Index j = 0; !call.is_complex() && j < call.n; ++j) {
    if (w(j).imag() == 0) continue;
    const bool is_first = w(j).imag() > 0 && j + 1 < call.n && w(j + 1) == std::conj(w(j));
    if (!is_first) w(j) = std::numeric_limits<double>::quiet_NaN();
    ++j;
  }
  return w;
}

Matrix<Number> eigenvectors(const Call& call, HostView<const Number> w, const Array& packed) {
  Matrix<Number> v = packed.numbers();
  for (Index j = 0; !call.is_complex() && j + 1 < call.n; ++j) {
    for (Index i = 0; w(j).imag() > 0 && i < call.n; ++i) {
      v(i, j).imag(v(i, j + 1).real());
      v(i, j + 1) = std::conj(v(i, j));
    }
  }
  return v;
}

bool has_vectors(const Call& call) { return call.jobvl == 'V' || call.jobvr == 'V'; }

Ratios check_vectors(const Call& call, const Values& in, const Values& out) {
  if (out.info != 0) return {kWrong};
  if (call.n == 0) return {0};
  const NonsymmetricCheck check = checker(call, in);
  const Matrix<Number> w = eigenvalues(call, out);
  if (!has_vectors(call)) return {check.values(w, true)};
  Ratios found{check.values(w, false), 0, 0};
  for (const bool left : {true, false}) {
    if ((left ? call.jobvl : call.jobvr) == 'N') continue;
    const Matrix<Number> v = eigenvectors(call, w, out[left ? "VL" : "VR"]);
    found[1] = worst(found[1], check.vectors(w, v, left));
    found[2] = worst(found[2], check.normalization(v));
  }
  return found;
}

Routine eigensolver() {
  const std::string host = "jobvl jobvr n A lda wr/w (wi) VL ldvl VR ldvr ";
  const std::string work = "work=unused lwork=unused {rwork=unused} info";
  return {
      .entries = {TEPHRA_ENTRY(geev_gpu,
                               "jobvl jobvr n dA ldda wr/w (wi) dVL lddvl dVR lddvr info"),
                  TEPHRA_ENTRY(geev, host + work), repeating(TEPHRA_ENTRY(geev_m, host + work))},
      .lapack = {TEPHRA_LAPACK_ENTRY(geev, +host + "work lwork {rwork}")},
      .in_core_only = true,
      .is_worth_testing = [](const Call& call) { return call.jobvl == call.jobvr; },
      .operands =
          [](const Call& call) {
            Operand a = updates("A", call.n, call.n);
            a.is_scratch = true;
            return with_values(
                call, {a, vectors("VL", call.jobvl, call), vectors("VR", call.jobvr, call)});
          },
      .ratios =
          [](const Call& call) {
            return has_vectors(call) ? std::vector{kValuesRatio, kResidualRatio, kNormRatio}
                                     : std::vector{kValuesRatio};
          },
      .check = check_vectors,
      .flops =
          [](const Call& call) {
            return has_vectors(call) ? cubic_flops<25, 2>(call) : cubic_flops<5>(call);
          },
      .usage = usage};
}

// Whether it is triangular but for the standard blocks of a real matrix, and shows the values.
bool is_schur_form(const Call& call, HostView<const Number> t, HostView<const Number> w) {
  for (Index j = 0; j < call.n; ++j) {
    const bool starts_block = !call.is_complex() && w(j).imag() > 0;
    if (t(j, j) != (call.is_complex() ? w(j) : w(j).real())) return false;
    for (Index i = j + (starts_block ? 2 : 1); i < call.n; ++i) {
      if (t(i, j) != 0.0) return false;
    }
    if (!starts_block) continue;
    const double square = t(j + 1, j).real() / w(j).imag() * (t(j, j + 1).real() / w(j).imag());
    if (!support::passes(std::abs(square + 1) / epsilon_of(call))) return false;
  }
  return true;
}

Ratios check_schur(const Call& call, const Values& in, const Values& out) {
  if (out.info != 0) return {kWrong};
  if (call.n == 0) return {0};
  const NonsymmetricCheck check = checker(call, in);
  const Matrix<Number> w = eigenvalues(call, out), t = out["A"].numbers();
  if (!is_schur_form(call, t, w)) return {kWrong};
  if (call.jobz == 'N') return {check.values(w, true), check.similarity(t, {})};
  const Matrix<Number> z = out["VS"].numbers();
  return {check.values(w, false), check.similarity(t, z), check.orthogonality(z)};
}

template <Scalar T>
lapack_int schur_by_lapack(char job, lapack_int n, T* a, lapack_int lda, T* w, T* wi, T* vs,
                           lapack_int ldvs) {
  const auto gees = by_scalar<T>(LAPACKE_sgees, LAPACKE_dgees, LAPACKE_cgees, LAPACKE_zgees);
  lapack_int selected = 0;
  if constexpr (ComplexScalar<T>) {
    return gees(LAPACK_COL_MAJOR, job, 'N', nullptr, n, a, lda, &selected, w, vs, ldvs);
  } else {
    return gees(LAPACK_COL_MAJOR, job, 'N', nullptr, n, a, lda, &selected, w, wi, vs, ldvs);
  }
}

Routine schur_form() {
  return {.entries = {TEPHRA_ENTRY(gees_gpu, "jobvs=jobz n dA ldda wr/w (wi) dVS lddvs info"),
                      repeating(TEPHRA_ENTRY(gees, "jobvs=jobz n A lda wr/w (wi) VS ldvs info"))},
          .lapack = {{"gees", TEPHRA_EACH_SCALAR(schur_by_lapack), "jobz n A lda w wi VS ldvs"}},
          .in_core_only = true,
          .operands =
              [](const Call& call) {
                return with_values(call,
                                   {updates("A", call.n, call.n), vectors("VS", call.jobz, call)});
              },
          .ratios =
              [](const Call& call) {
                return call.jobz == 'V' ? std::vector{kValuesRatio, kSchurRatio, kUnitaryRatio}
                                        : std::vector{kValuesRatio, kSchurRatio};
              },
          .check = check_schur,
          .flops =
              [](const Call& call) {
                return call.jobz == 'V' ? cubic_flops<25, 2>(call) : cubic_flops<15, 2>(call);
              },
          .usage = usage};
}

// The rows and columns to reduce. In the second form, balancing has isolated a quarter at each end.
Range active(const Call& call) {
  const Index isolated = call.form * (call.n / 4);
  return {isolated, call.n - isolated};
}

Arrays unreduced(const Call& call, const Source& /*source*/, const Values& in) {
  const Range part = active(call);
  const Array a = in["original"].edited([&](HostView<Number> entries) {
    for (Index j = 0; j < call.n; ++j) {
      for (Index i = j < part.begin ? j + 1 : std::max(j + 1, part.end); i < call.n; ++i)
        entries(i, j) = 0;
    }
  });
  return {{"original", a},
          {"A", a},
          {"ilo", Array::of_number(static_cast<double>(part.begin + 1))},
          {"ihi", Array::of_number(static_cast<double>(part.end))}};
}

// Calls LAPACK's zgehrd or zunghr.
void in_complex_double(auto routine, const Call& call, HostView<Number> a, HostView<Number> tau) {
  std::vector<Number> work(65 * (call.n + 64));
  routine(LAPACK_COL_MAJOR, narrow(call.n), narrow(active(call).begin + 1),
          narrow(active(call).end), a.data(), narrow(a.ld()), tau.data(), work.data(),
          narrow(std::ssize(work)));
}

Matrix<Number> lapacks_q(const Call& call, const Values& reduced) {
  Matrix<Number> q = reduced["A"].numbers();
  in_complex_double(LAPACKE_zunghr_work, call, q, reduced["tau"].numbers());
  return q;
}

Index reflectors(const Call& call) { return std::max<Index>(call.n - 1, 0); }

Ratios check_reduction(const Call& call, const Values& in, const Values& out) {
  if (out.info != 0) return {kWrong};
  if (call.n == 0) return {0};
  const Range part = active(call);
  const Matrix<Number> h = out["A"].numbers(), q = lapacks_q(call, out);
  for (Index j = 0; j + 1 < call.n; ++j) {
    const bool has_reflector = j >= part.begin && j + 1 < part.end;
    if (!has_reflector && out["tau"].at(j) != 0.0) return {kWrong};
    for (Index i = j + 2; has_reflector && i < part.end; ++i) h(i, j) = 0;
  }
  const NonsymmetricCheck check = checker(call, in);
  return {check.similarity(h, q), check.orthogonality(q)};
}

Routine reduction() {
  const std::string first = "n ilo ihi A lda tau work=unused lwork=unused ";
  return {.entries = {TEPHRA_ENTRY(gehrd, first + "dT=unused info"),
                      repeating(TEPHRA_ENTRY(gehrd_m, first + "T=unused info"))},
          .lapack = {TEPHRA_LAPACK_ENTRY(gehrd, "n ilo ihi A lda tau work lwork")},
          .in_core_only = true,
          .forms = 2,
          .operands = [](const Call& call) -> std::vector<Operand> {
            return {updates("A", call.n, call.n), writes("tau", reflectors(call))};
          },
          .inputs = unreduced,
          .ratios = always<kHessenbergRatio, kUnitaryRatio>,
          .check = check_reduction,
          .flops = cubic_flops<5, 3>,
          .usage = usage};
}

Arrays reduced(const Call& call, const Source& source, const Values& in) {
  Arrays arrays = unreduced(call, source, in);
  const Matrix<Number> a = arrays["A"].numbers(), tau(reflectors(call), 1);
  if (call.n > 0) in_complex_double(LAPACKE_zgehrd_work, call, a, tau);
  arrays["A"] = Array::rounded(call.precision, a);
  arrays["tau"] = Array::rounded(call.precision, tau);
  return arrays;
}

Ratios check_q(const Call& call, const Values& in, const Values& out) {
  if (out.info != 0) return {kWrong};
  if (call.n == 0) return {0};
  const Matrix<Number> error = lapacks_q(call, in), q = out["A"].numbers();
  for (Index i = 0; i < call.n * call.n; ++i) error.data()[i] -= q.data()[i];
  return {support::one_norm<Number>(error) / (static_cast<double>(call.n) * epsilon_of(call))};
}

#define TEPHRA_ORGHR(before, after)                                                \
  TEPHRA_FOUR(before##sorghr##after, before##dorghr##after, before##cunghr##after, \
              before##zunghr##after)

Routine forming_q() {
  const std::string first = "n ilo ihi A lda tau ";
  return {.entries = {{"orghr", TEPHRA_ORGHR(magma_, ), first + "dT=unused nb=unused info"},
                      repeating({"orghr_m", TEPHRA_ORGHR(magma_, _m),
                                 first + "T=unused nb=unused info"})},
          .lapack = {{"orghr", TEPHRA_ORGHR(LAPACKE_, _work), "layout " + first + "work lwork"}},
          .in_core_only = true,
          .forms = 2,
          .operands = [](const Call& call) -> std::vector<Operand> {
            return {updates("A", call.n, call.n), reads("tau", reflectors(call))};
          },
          .inputs = reduced,
          .ratios = always<kFormedRatio>,
          .check = check_q,
          .flops = cubic_flops<2, 3>,
          .usage = usage};
}

}  // namespace

Description describe() {
  return {
      {eigensolver(), schur_form(), reduction(), forming_q()},
      {Tester{"geev_gpu", {"geev_gpu"}, {{"geev", {"-LN -RN", "-LN -RV", "-LV -RN", "-LV -RV"}}}},
       Tester{"geev", {"geev", "geev_m"}, {{"geev", {"-LV -RV", "-RV --version 2"}}}},
       Tester{"gees_gpu", {"gees_gpu"}, {{"geev", {"-JV", "-JN"}}}},
       Tester{"gees", {"gees"}, {{"geev", {"-JV"}}}},
       Tester{"gehrd", {"gehrd", "gehrd_m"}, {{"geev", {"", "--version 2"}}}},
       Tester{"orghr/unghr", {"orghr", "orghr_m"}, {{"geev", {"", "--version 2"}}}}}};
}

}  // namespace tephra::catalogue::geev
