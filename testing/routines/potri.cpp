// The inverse from the factor of Cholesky, and its two steps, trtri and lauum.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/one_device.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "support/trapezoid.hpp"

namespace tephra::catalogue::potri {
namespace {

using support::Hermitian;
using support::Trapezoid;

constexpr Ratio kProductRatio{"product", "|P-L'L|/(n|L'||L|)"};

bool is_unit(const Call& call) { return call.takes("diag") && call.diag == Diag::unit; }

std::vector<Operand> operands(const Call& call) {
  return {kept_on_failure(updates("A", call.n, call.n, {call.uplo, !is_unit(call)}))};
}

Arrays cholesky_factor(const Call& call, const Source& /*source*/, const Values& in) {
  return factors_from("potrf_gpu", call, in);
}

// The product is then of the recipe's size.
template <Scalar T>
Array square_root_of_scale(const Call& call, const support::Recipe& recipe) {
  Array a = support::generate<T>(recipe, call.n, call.n);
  support::scale<T>(scale_of(a), a.as<T>());
  return a;
}

// LAPACK's lauum takes the diagonal to be real, as a Cholesky factor's is.
template <Scalar T>
Arrays with_real_diagonal(const Call& call, const Source& /*source*/, Data<T> in) {
  auto a = Matrix<T>::copy_of(in["original"]);
  for (Index j = 0; j < call.n; ++j) a(j, j) = std::real(a(j, j));
  return {{"A", std::move(a)}};
}

template <Scalar T>
Ratios check_inverse(const Call& call, Data<T> in, Data<T> out) {
  if (out.info != (is_unit(call) ? 0 : support::first_zero_on_diagonal<T>(in["A"])))
    return {kWrong};
  if (out.info > 0) return {};
  const Uplo uplo = call.triangle();
  if (call.routine().positive_definite) {
    return {support::inverse_ratio<T>(in["original"], Hermitian<T>{out["A"], uplo}.dense())};
  }
  const auto diagonal = is_unit(call) ? support::Diagonal::ones : support::Diagonal::stored;
  return {support::inverse_ratio<T>(Trapezoid<T>{in["A"], uplo, diagonal}.dense(),
                                    Trapezoid<T>{out["A"], uplo, diagonal}.dense())};
}

template <Scalar T>
Ratios check_product(const Call& call, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  auto lower = Trapezoid<T>{in["A"], call.triangle()}.dense();
  if (call.uplo == Part::upper) lower = support::adjoint_of<T>(lower);
  return {support::gram_ratio<T>(lower, Hermitian<T>{out["A"], call.triangle()}.dense())};
}

double flops_of_one_step(const Call& call) {
  const auto n = static_cast<double>(call.n);
  return multiply_adds(call, n * n * n / 6);
}

Usage usage(const Call& call) { return on_one_device(cholesky_usage(call), call); }

}  // namespace

Description describe() {
  const Routine potri{.entries = {TEPHRA_ENTRY(potri_gpu, "uplo n dA ldda info"),
                                  TEPHRA_ENTRY(potri, "uplo n A lda info")},
                      .lapack = {TEPHRA_LAPACK_ENTRY(potri, "uplo n A lda")},
                      .positive_definite = true,
                      .in_core_only = true,
                      .operands = operands,
                      .inputs = cholesky_factor,
                      .ratios = always<kInverseRatio>,
                      .check = TEPHRA_TYPED(check_inverse),
                      .flops = [](const Call& call) { return 2 * flops_of_one_step(call); },
                      .usage = usage};
  const Routine trtri{.entries = {TEPHRA_ENTRY(trtri_gpu, "uplo diag n dA ldda info"),
                                  TEPHRA_ENTRY(trtri, "uplo diag n A lda info")},
                      .lapack = {TEPHRA_LAPACK_ENTRY(trtri, "uplo diag n A lda")},
                      .in_core_only = true,
                      .operands = operands,
                      .matrix = invertible_triangle,
                      .ratios = always<kInverseRatio>,
                      .check = TEPHRA_TYPED(check_inverse),
                      .flops = flops_of_one_step,
                      .usage = usage};
  const Routine lauum{.entries = {TEPHRA_ENTRY(lauum_gpu, "uplo n dA ldda info")},
                      .lapack = {TEPHRA_LAPACK_ENTRY(lauum, "uplo n A lda")},
                      .operands = operands,
                      .matrix = TEPHRA_TYPED(square_root_of_scale),
                      .inputs = TEPHRA_TYPED(with_real_diagonal),
                      .ratios = always<kProductRatio>,
                      .check = TEPHRA_TYPED(check_product),
                      .flops = flops_of_one_step};
  return {
      {potri, trtri, lauum},
      {Tester{"potri_gpu", {"potri_gpu"}, {{"chol", {"-L", "-U"}}}},
       Tester{"trtri_gpu", {"trtri_gpu"}, {{"lu chol", {"-L -DN", "-U -DN", "-L -DU", "-U -DU"}}}},
       Tester{"potri", {"potri"}, {{"chol", {"-L", "-U"}}}},
       Tester{"trtri", {"trtri"}, {{"lu chol", {"-L -DN", "-U -DU"}}}},
       Tester{"lauum_gpu", {"lauum_gpu"}, {{"chol", {"-L", "-U"}}}}}};
}

}  // namespace tephra::catalogue::potri
