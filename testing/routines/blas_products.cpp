// Levels 2 and 3 of BLAS, and the batches of gemv and gemm.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_products {
namespace {

using Entry2d = std::function<Number(Index, Index)>;

// An operand whose op() has this shape. It is not read if alpha is zero.
Operand factor(const Call& call, const char* name, Op op, Index rows, Index cols,
               Entries entries = {}) {
  if (op != Op::none) std::swap(rows, cols);
  return read_if(call.alpha != 0.0, reads(name, rows, cols, entries));
}

Entry2d with_op(Op op, const Array& a) {
  return [op, a](Index row, Index col) {
    if (op == Op::none) return a.at(row, col);
    return op == Op::adjoint ? std::conj(a.at(col, row)) : a.at(col, row);
  };
}

// Entry (i, j) of alpha A B.
Sum product(Number alpha, const Entry2d& a, const Entry2d& b, Index depth, Index i, Index j) {
  Sum sum;
  for (Index l = 0; l < depth && alpha != 0.0; ++l) sum.add(alpha * a(i, l), b(l, j));
  return sum;
}

Number old_entry(const Call& call, const Array& c, Index i, Index j) {
  return call.beta != 0.0 ? c.at(i, j) : 0;
}

std::vector<Operand> gemv_operands(const Call& call) {
  const auto [rows, cols] = call.trans == Op::none ? Size{call.m, call.n} : Size{call.n, call.m};
  const Operand y = cols > 0 ? read_if(call.beta != 0.0, updates("y", rows)) : reads("y", rows);
  return {factor(call, "A", Op::none, call.m, call.n),
          as_vector(factor(call, "x", Op::none, cols, 1), call.incx), as_vector(y, call.incy)};
}

Ratios check_gemv(const Call& call, const Values& in, const Values& out) {
  const Index depth = call.trans == Op::none ? call.n : call.m;
  const Entry2d a = with_op(call.trans, in["A"]);
  const Entry2d x = [&, x = in["x"]](Index i, Index) { return vector_entry(x, i, call.incx); };
  return worst_entry(call, "y", depth, [&, old = in["y"], y = out["y"]](Index, Index i) {
    return product(call.alpha, a, x, depth, i, 0)
        .add(call.beta, call.beta != 0.0 ? vector_entry(old, i, call.incy) : 0)
        .error_of(vector_entry(y, i, call.incy));
  });
}

std::vector<Operand> gemm_operands(const Call& call) {
  return {factor(call, "A", call.trans, call.m, call.k),
          factor(call, "B", call.trans_b, call.k, call.n),
          read_if(call.beta != 0.0, updates("C", call.m, call.n))};
}

Ratios check_gemm(const Call& call, const Values& in, const Values& out) {
  const Entry2d a = with_op(call.trans, in["A"]);
  const Entry2d b = with_op(call.trans_b, in["B"]);
  return worst_entry(call, "C", call.k, [&, old = in["C"], c = out["C"]](Index i, Index j) {
    return product(call.alpha, a, b, call.k, i, j)
        .add(call.beta, old_entry(call, old, i, j))
        .error_of(c.at(i, j));
  });
}

std::vector<Operand> rank_update_operands(const Call& call) {
  return {factor(call, "A", call.trans, call.n, call.k),
          read_if(call.beta != 0.0, updates("C", call.n, call.n, {call.uplo}))};
}

template <Op Mirror>
Ratios check_rank_update(const Call& call, const Values& in, const Values& out) {
  const Entry2d a = with_op(call.trans, in["A"]);
  const Entry2d b = with_op(call.trans == Op::none ? Mirror : Op::none, in["A"]);
  const bool changes = call.beta != 1.0 || (call.alpha != 0.0 && call.k > 0);
  return worst_entry(call, "C", call.k, [&, old = in["C"], c = out["C"]](Index i, Index j) {
    Number entry = old_entry(call, old, i, j);
    if (Mirror == Op::adjoint && i == j && changes) entry.imag(0);
    return product(call.alpha, a, b, call.k, i, j).add(call.beta, entry).error_of(c.at(i, j));
  });
}

Index order(const Call& call) { return call.side == Side::left ? call.m : call.n; }

std::vector<Operand> triangular_operands(const Call& call) {
  const Entries triangle{call.uplo, call.diag == Diag::non_unit};
  return {factor(call, "A", Op::none, order(call), order(call), triangle),
          read_if(call.alpha != 0.0, updates("B", call.m, call.n))};
}

// Entry (i, j) of alpha op(A) B or alpha B op(A).
std::function<Sum(Index, Index)> triangular_product(const Call& call, Number alpha, const Array& a,
                                                    const Array& b) {
  const bool lower = (call.uplo == Part::lower) == (call.trans == Op::none);
  const Entry2d triangle = [&call, lower, a = with_op(call.trans, a)](Index i, Index j) -> Number {
    if (i == j) return call.diag == Diag::unit ? 1 : a(i, j);
    return lower == (i > j) ? a(i, j) : 0;
  };
  return [&call, alpha, triangle, b = with_op(Op::none, b)](Index i, Index j) {
    return call.side == Side::left ? product(alpha, triangle, b, call.m, i, j)
                                   : product(alpha, b, triangle, call.n, i, j);
  };
}

Ratios check_trmm(const Call& call, const Values& in, const Values& out) {
  const auto expected = triangular_product(call, call.alpha, in["A"], in["B"]);
  return worst_entry(call, "B", order(call), [&, b = out["B"]](Index i, Index j) {
    return expected(i, j).error_of(b.at(i, j));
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
Ratios check_trsm(const Call& call, const Values& in, const Values& out) {
  const auto undone = triangular_product(call, 1, in["A"], out["B"]);
  return worst_entry(call, "B", order(call), [&, b = in["B"], x = out["B"]](Index i, Index j) {
    if (call.alpha == 0.0) return copy_error(x.at(i, j), 0);
    return undone(i, j).add(-call.alpha, b.at(i, j)).error_of(0);
  });
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  if (call.takes("side"))
    return multiply_adds(call, m * n * static_cast<double>(order(call) + 1) / 2);
  if (call.takes("uplo")) return multiply_adds(call, n * (n + 1) / 2 * k);
  return multiply_adds(call, m * n * (call.takes("k") ? k : 1));
}

Routine gemv() {
  constexpr auto kParameters = "trans m n alpha dA ldda dx incx beta dy incy queue";
  return as_blas(
      {.entries = {TEPHRA_ENTRY(gemv, kParameters), TEPHRA_MAGMABLAS_ENTRY(gemv, kParameters),
                   TEPHRA_MAGMABLAS_ENTRY(gemv_batched,
                                          "trans m n alpha dA_array ldda dx_array incx beta "
                                          "dy_array incy batchCount queue")},
       .lapack = {TEPHRA_CBLAS_ENTRY(gemv, "layout trans m n alpha A lda x incx beta y incy")},
       .operands = gemv_operands,
       .check = check_gemv,
       .flops = flops});
}

Routine gemm() {
  constexpr auto kParameters = "transA transB m n k alpha dA ldda dB lddb beta dC lddc queue";
  constexpr auto kListed =
      "transA transB m n k alpha dA_array ldda dB_array lddb beta dC_array lddc batchCount queue";
  return as_blas(
      {.entries = {TEPHRA_ENTRY(gemm, kParameters), TEPHRA_MAGMABLAS_ENTRY(gemm, kParameters),
                   TEPHRA_ENTRY(gemm_batched, kListed),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_batched, kListed),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_batched_strided,
                                          "transA transB m n k alpha dA ldda strideA dB lddb "
                                          "strideB beta dC lddc strideC batchCount queue")},
       .lapack = {TEPHRA_CBLAS_ENTRY(gemm,
                                     "layout transA transB m n k alpha A lda B ldb beta C ldc")},
       .operands = gemm_operands,
       .check = check_gemm,
       .flops = flops});
}

}  // namespace

Description describe() {
  constexpr auto kUpdate = "uplo trans n k alpha dA ldda beta dC lddc queue";
  constexpr auto kUpdateOnCpu = "layout uplo trans n k alpha A lda beta C ldc";
  constexpr auto kTriangular = "side uplo trans diag m n alpha dA ldda dB lddb queue";
  constexpr auto kTriangularOnCpu = "layout side uplo trans diag m n alpha A lda B ldb";
  const Routine syrk =
      as_blas({.entries = {TEPHRA_ENTRY(syrk, kUpdate), TEPHRA_MAGMABLAS_ENTRY(syrk, kUpdate)},
               .lapack = {TEPHRA_CBLAS_ENTRY(syrk, kUpdateOnCpu)},
               .complex_transposes = "NT",
               .operands = rank_update_operands,
               .check = check_rank_update<Op::transpose>,
               .flops = flops});
  const Routine herk = as_blas(
      {.entries = {{"herk", TEPHRA_COMPLEX(magma_cherk, magma_zherk), kUpdate},
                   {"magmablas_herk", TEPHRA_COMPLEX(magmablas_cherk, magmablas_zherk), kUpdate}},
       .lapack = {{"herk", TEPHRA_COMPLEX(cblas_cherk, cblas_zherk), kUpdateOnCpu}},
       .complex_transposes = "NC",
       .operands = rank_update_operands,
       .check = check_rank_update<Op::adjoint>,
       .flops = flops});
  const Routine trmm = as_blas(
      {.entries = {TEPHRA_ENTRY(trmm, kTriangular), TEPHRA_MAGMABLAS_ENTRY(trmm, kTriangular)},
       .lapack = {TEPHRA_CBLAS_ENTRY(trmm, kTriangularOnCpu)},
       .operands = triangular_operands,
       .check = check_trmm,
       .flops = flops});
  const Routine trsm = as_blas(
      {.entries = {TEPHRA_ENTRY(trsm, kTriangular), TEPHRA_MAGMABLAS_ENTRY(trsm, kTriangular)},
       .lapack = {TEPHRA_CBLAS_ENTRY(trsm, kTriangularOnCpu)},
       .operands = triangular_operands,
       .inputs = TEPHRA_TYPED(dominant_triangle),
       .check = check_trsm,
       .flops = flops});

  const std::vector<std::string> gemv_options{"", "-T", "-C", "--incx 2 --incy -3"};
  const Sweep triangles{
      "blas", {"-SL -L -DN", "-SR -U -DU", "-SL -U -C -DU", "-SR -L -T -DN"}, "sdcz", "SQUARE"};
  return {{gemv(), gemm(), syrk, herk, trmm, trsm},
          {Tester{"gemv", {"gemv", "magmablas_gemv"}, {{"blas", gemv_options}}},
           Tester{"gemv_batched", {"magmablas_gemv_batched"}, {{"batched", gemv_options}}},
           Tester{"gemm",
                  {"gemm", "magmablas_gemm"},
                  {{"blas", {"-NN", "-NT", "-CN --version 2", "-TC"}}}},
           Tester{"gemm_batched",
                  {"gemm_batched", "magmablas_gemm_batched", "magmablas_gemm_batched_strided"},
                  {{"batched", {"-NN", "-NT --version 2", "-CN --version 3", "-TC --version 3"}}}},
           Tester{"syrk", {"syrk", "magmablas_syrk"}, {{"blas", {"-L", "-U -T"}}}},
           Tester{"/herk", {"herk", "magmablas_herk"}, {{"blas", {"-L", "-U -C"}, "cz"}}},
           Tester{"trmm", {"trmm", "magmablas_trmm"}, {triangles}},
           Tester{"trsm", {"trsm", "magmablas_trsm"}, {triangles}}}};
}

}  // namespace tephra::catalogue::blas_products
