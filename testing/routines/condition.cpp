// Estimates of condition numbers: from LU, from Cholesky, and of a triangle.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/scaling.hpp"
#include "support/trapezoid.hpp"

namespace tephra::catalogue::condition {
namespace {

constexpr Ratio kEstimateRatio{"estimate", "max(r/r0,r0/r)"};

bool is_triangle(const Call& call) { return call.takes("diag"); }
bool is_unit(const Call& call) { return is_triangle(call) && call.diag == Diag::unit; }

// LAPACK alone takes the last two.
std::vector<Operand> operands(const Call& call) {
  const Entries read = call.takes("uplo") ? Entries{call.uplo, !is_unit(call)} : kAllEntries;
  return {reads("A", call.n, call.n, read), holding(Element::real, writes("rcond", 1)),
          scratch("work", 4 * call.n), scratch("iwork", 2 * call.n)};
}

template <Scalar T>
double norm_in(const Call& call, HostView<const T> a) {
  if (!call.takes("norm") || call.norm == Norm::one) return support::one_norm<T>(a);
  return support::one_norm<T>(support::adjoint_of<T>(a));
}

template <Scalar T>
Arrays factors_and_norm(const Call& call, const Source& /*source*/, Data<T> in) {
  Arrays arrays = call.routine().positive_definite
                      ? factors_from("potrf_gpu", call, in.values)
                      : factors_from("getrf_gpu", call, in.values, IfSingular::go_on);
  Matrix<Real<T>> norm(1, 1);
  norm(0) = static_cast<Real<T>>(norm_in<T>(call, in["original"]));
  arrays["anorm"] = std::move(norm);
  return arrays;
}

// From the whole inverse of a multiple of A whose norm is near 1.
template <Scalar T>
double true_reciprocal_condition(const Call& call, Data<T> in) {
  using support::Diagonal;
  const auto triangle = [&](Uplo uplo, bool unit) {
    return support::Trapezoid<T>{in["A"], uplo, unit ? Diagonal::ones : Diagonal::stored}.dense();
  };
  const bool is_lu = !call.takes("uplo");
  const Uplo uplo = is_lu ? Uplo::upper : call.triangle();
  Array scaled = triangle(uplo, is_unit(call));
  const double root = scale_of(is_triangle(call) ? scaled : in.values["original"]);
  const HostView<T> factor = scaled.as<T>();
  support::scale<T>(root, factor);
  if (!call.routine().positive_definite) support::scale<T>(root, factor);

  const Matrix<T> inverse(call.n, call.n);
  Lapack<T>::fill(Part::all, T{0}, T{1}, inverse);
  const auto divide = [&](Uplo part, Op op, HostView<const T> a) {
    Lapack<T>::trsm(Side::left, part, op, Diag::non_unit, a, inverse);
  };
  if (is_lu) divide(Uplo::lower, Op::none, triangle(Uplo::lower, true));
  if (call.routine().positive_definite) {
    divide(uplo, uplo == Uplo::lower ? Op::none : Op::adjoint, factor);
    divide(uplo, uplo == Uplo::lower ? Op::adjoint : Op::none, factor);
  } else {
    divide(uplo, Op::none, factor);
  }
  const double a_norm =
      is_triangle(call) ? norm_in<T>(call, factor) : in.values["anorm"].at(0).real() * root * root;
  const double condition = a_norm * norm_in<T>(call, inverse);
  return condition > 0 ? 1 / condition : 0;
}

// Far below epsilon, one number is as good as another.
template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const double estimate = out.values["rcond"].at(0).real();
  if (out.info != 0 || !(estimate >= 0)) return {kWrong};
  if (call.n == 0) return {0};
  const double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const double ratio = std::max(estimate, epsilon * epsilon) /
                       std::max(true_reciprocal_condition<T>(call, in), epsilon * epsilon);
  return {std::max(ratio, 1 / ratio)};
}

Routine estimator(Routine routine) {
  routine.norms = "OI";
  routine.operands = operands;
  routine.ratios = always<kEstimateRatio>;
  routine.check = TEPHRA_TYPED(check);
  return routine;
}

}  // namespace

Description describe() {
  const Routine gecon =
      estimator({.entries = {TEPHRA_ENTRY(gecon_gpu, "norm n dA ldda anorm rcond info")},
                 .lapack = {TEPHRA_LAPACK_ENTRY(gecon, "norm n A lda anorm rcond work iwork")},
                 .inputs = TEPHRA_TYPED(factors_and_norm)});
  const Routine pocon =
      estimator({.entries = {TEPHRA_ENTRY(pocon_gpu, "uplo n dA ldda anorm rcond info")},
                 .lapack = {TEPHRA_LAPACK_ENTRY(pocon, "uplo n A lda anorm rcond work iwork")},
                 .positive_definite = true,
                 .inputs = TEPHRA_TYPED(factors_and_norm)});
  const Routine trcon =
      estimator({.entries = {TEPHRA_ENTRY(trcon_gpu, "norm uplo diag n dA ldda rcond info")},
                 .lapack = {TEPHRA_LAPACK_ENTRY(trcon, "norm uplo diag n A lda rcond work iwork")},
                 .matrix = invertible_triangle});
  return {{gecon, pocon, trcon},
          {Tester{"gecon_gpu", {"gecon_gpu"}, {{"lu", {"--norm 1", "--norm I"}}}},
           Tester{"pocon_gpu", {"pocon_gpu"}, {{"chol", {"-L", "-U"}}}},
           Tester{"trcon_gpu", {"trcon_gpu"}, {{"lu chol", {"-L -DN", "-U -DU --norm I"}}}}}};
}

}  // namespace tephra::catalogue::condition
