// The products and solves of BLAS with a triangular matrix.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_triangles {
namespace {

std::vector<Operand> operands(const Call& call) {
  const Index n = order_on_side(call);
  const Entries triangle{call.uplo, call.diag == Diag::non_unit};
  if (call.takes("x")) return {reads("A", n, n, triangle), as_vector(updates("x", n), call.incx)};
  return {factor(call, "A", Op::none, n, n, triangle),
          read_if(call.alpha != 0.0, updates("B", call.m, call.n))};
}

// A vector is the one column of B.
Entry2d b_of(const Call& call, const Values& values) {
  return call.takes("x") ? as_column(values["x"], call.incx) : with_op(Op::none, values["B"]);
}

Number alpha_of(const Call& call) { return call.takes("alpha") ? call.alpha : 1; }

Ratios worst_of_b(const Call& call, const std::function<double(Index, Index)>& error) {
  if (!call.takes("x")) return worst_entry(call, "B", order_on_side(call), error);
  return worst_entry(call, "x", call.n, [&](Index, Index i) { return error(i, 0); });
}

// Entry (i, j) of alpha op(A) B or alpha B op(A).
std::function<Sum(Index, Index)> triangular_product(const Call& call, Number alpha, const Array& a,
                                                    const Entry2d& b) {
  const bool lower = (call.uplo == Part::lower) == (call.trans == Op::none);
  const Entry2d triangle = [&call, lower, a = with_op(call.trans, a)](Index i, Index j) -> Number {
    if (i == j) return call.diag == Diag::unit ? 1 : a(i, j);
    return lower == (i > j) ? a(i, j) : 0;
  };
  return [&call, alpha, triangle, b](Index i, Index j) {
    return call.side == Side::left ? product(alpha, triangle, b, call.m, i, j)
                                   : product(alpha, b, triangle, call.n, i, j);
  };
}

Ratios check_product(const Call& call, const Values& in, const Values& out) {
  const auto expected = triangular_product(call, alpha_of(call), in["A"], b_of(call, in));
  return worst_of_b(call, [&, b = b_of(call, out)](Index i, Index j) {
    return expected(i, j).error_of(b(i, j));
  });
}

// The diagonal dominates, so that the solution stays in range.
template <Scalar T>
Arrays dominant_triangle(const Call& /*call*/, const Source& /*source*/, Data<T> in) {
  const HostView<T> a = in["A"];
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      a(i, j) = i == j ? a(i, j) + Real<T>{2} : a(i, j) / static_cast<Real<T>>(a.rows());
    }
  }
  return {};
}

// The error is that of the residual.
Ratios check_solve(const Call& call, const Values& in, const Values& out) {
  const Entry2d x = b_of(call, out);
  const auto undone = triangular_product(call, 1, in["A"], x);
  return worst_of_b(call, [&, alpha = alpha_of(call), b = b_of(call, in)](Index i, Index j) {
    return alpha == 0.0 ? copy_error(x(i, j), 0) : undone(i, j).add(-alpha, b(i, j)).error_of(0);
  });
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  return multiply_adds(
      call, m * (call.takes("x") ? 1 : n) * static_cast<double>(order_on_side(call) + 1) / 2);
}

Routine multiplying(std::vector<Entry> entries, Entry on_cpu) {
  return as_blas({.entries = std::move(entries),
                  .lapack = {std::move(on_cpu)},
                  .operands = operands,
                  .check = check_product,
                  .flops = flops});
}

Routine solving(std::vector<Entry> entries, Entry on_cpu) {
  Routine routine = multiplying(std::move(entries), std::move(on_cpu));
  routine.inputs = TEPHRA_TYPED(dominant_triangle);
  routine.check = check_solve;
  return routine;
}

}  // namespace

Description describe() {
  constexpr auto kMatrix = "side uplo trans diag m n alpha dA ldda dB lddb queue";
  constexpr auto kMatrixOnCpu = "layout side uplo trans diag m n alpha A lda B ldb";
  constexpr auto kVector = "uplo trans diag n dA ldda dx incx queue";
  constexpr auto kVectorOnCpu = "layout uplo trans diag n A lda x incx";
  const Sweep matrices{
      "blas", {"-SL -L -DN", "-SR -U -DU", "-SL -U -C -DU", "-SR -L -T -DN"}, "sdcz", "SQUARE"};
  const Sweep vectors{"blas", {"-L -DN", "-U -C -DU --incx -2"}};
  return {{multiplying({TEPHRA_ENTRY(trmm, kMatrix), TEPHRA_MAGMABLAS_ENTRY(trmm, kMatrix)},
                       TEPHRA_CBLAS_ENTRY(trmm, kMatrixOnCpu)),
           solving({TEPHRA_ENTRY(trsm, kMatrix), TEPHRA_MAGMABLAS_ENTRY(trsm, kMatrix)},
                   TEPHRA_CBLAS_ENTRY(trsm, kMatrixOnCpu)),
           multiplying({TEPHRA_ENTRY(trmv, kVector)}, TEPHRA_CBLAS_ENTRY(trmv, kVectorOnCpu)),
           solving({TEPHRA_ENTRY(trsv, kVector)}, TEPHRA_CBLAS_ENTRY(trsv, kVectorOnCpu))},
          {Tester{"trmm", {"trmm", "magmablas_trmm"}, {matrices}},
           Tester{"trsm", {"trsm", "magmablas_trsm"}, {matrices}},
           Tester{"trmv", {"trmv"}, {vectors}}, Tester{"trsv", {"trsv"}, {vectors}}}};
}

}  // namespace tephra::catalogue::blas_triangles
