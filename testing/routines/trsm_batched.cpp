// Batches of triangular systems, which are checked as the solvers are.
#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "support/trapezoid.hpp"

namespace tephra::catalogue::trsm_batched {
namespace {

Index order(const Call& call) { return call.side == Side::left ? call.m : call.n; }

std::vector<Operand> operands(const Call& call) {
  const Entries triangle{call.uplo, call.diag == Diag::non_unit};
  return {read_if(call.alpha != 0.0, reads("A", order(call), order(call), triangle)),
          read_if(call.alpha != 0.0, updates("B", call.m, call.n))};
}

void fit(Call& call, Size a) {
  if (a.rows != a.cols) {
    throw Error(Status::illegal_value, "the triangle of ", call.name(),
                " needs a square matrix, not ", a.rows, " x ", a.cols);
  }
  call.m = call.n = a.rows;
}

template <Scalar T>
Arrays inputs(const Call& call, const Source& source, Data<T> in) {
  const auto diagonal =
      call.diag == Diag::unit ? support::Diagonal::ones : support::Diagonal::stored;
  const Array triangle = support::Trapezoid<T>{in["A"], call.triangle(), diagonal}.dense();
  auto b = support::generate<T>({.seed = 0x501e + source.rhs_seed}, call.m, call.n);
  support::scale<T>(1 / scale_of(triangle), b);
  return {{"original", triangle}, {"B", std::move(b)}};
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (is_member_with_nan(call, in.values)) return expect_nan_in(out.values["B"], true);
  const HostView<T> a = in["original"];
  const HostView<T> x = out["B"];
  if (x.empty()) return {};
  if (call.alpha == 0.0) return {support::one_norm<T>(x) == 0 ? 0 : kWrong};
  const auto b = Matrix<T>::copy_of(in["B"]);
  for (T& entry : std::span(b.data(), b.rows() * b.cols())) {
    entry *= support::rounded_to<T>(call.alpha);
  }
  if (call.side == Side::left) return {support::system_ratio<T>(call.trans, a, x, b)};
  const auto turned = [&](HostView<const T> matrix) {
    Matrix<T> result(matrix.cols(), matrix.rows());
    Lapack<T>::transpose(call.trans == Op::none ? Op::adjoint : call.trans, matrix, result);
    return result;
  };
  return {support::system_ratio<T>(support::reversed(call.trans), a, turned(x), turned(b))};
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(call, m * n * static_cast<double>(order(call)) / 2);
}

}  // namespace

Description describe() {
  constexpr auto kParameters =
      "side uplo trans diag m n alpha dA_array ldda dB_array lddb batchCount queue";
  const Routine routine{
      .entries = {TEPHRA_MAGMABLAS_ENTRY(trsm_batched, kParameters),
                  TEPHRA_MAGMABLAS_ENTRY(trsm_vbatched, kParameters),
                  repeating(TEPHRA_MAGMABLAS_ENTRY(trsm_vbatched_nocheck, kParameters)),
                  TEPHRA_MAGMABLAS_ENTRY(trsm_vbatched_max_nocheck,
                                         "side uplo trans diag max_m max_n m n alpha dA_array ldda "
                                         "dB_array lddb batchCount queue")},
      .lapack = {TEPHRA_CBLAS_ENTRY(trsm, "layout side uplo trans diag m n alpha A lda B ldb")},
      .operands = operands,
      .matrix_size =
          [](const Call& call) {
            return Size{order(call), order(call)};
          },
      .matrix = invertible_triangle,
      .inputs = TEPHRA_TYPED(inputs),
      .fit = fit,
      .ratios = always<kSystemRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = flops};
  return {{routine},
          {Tester{"trsm_batched",
                  {"magmablas_trsm_batched"},
                  {{"batched", {"-SL -L -DN", "-SR -U -DU", "-SL -U -C -DU", "-SR -L -T -DN"}}}},
           Tester{"trsm_vbatched",
                  {"magmablas_trsm_vbatched", "magmablas_trsm_vbatched_nocheck",
                   "magmablas_trsm_vbatched_max_nocheck"},
                  {{"batched",
                    {"-SL -L -DN", "-SR -U -DU --version 2", "-SL -U -C -DU --version 3",
                     "-SR -L -T -DN --version 3"}}}}}};
}

}  // namespace tephra::catalogue::trsm_batched
