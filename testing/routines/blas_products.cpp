// The products of BLAS with a general or symmetric matrix, and their batches.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_products {
namespace {

std::vector<Operand> gemv_operands(const Call& call) {
  const auto [rows, cols] = call.trans == Op::none ? Size{call.m, call.n} : Size{call.n, call.m};
  const Operand y = cols > 0 ? read_if(call.beta != 0.0, updates("y", rows)) : reads("y", rows);
  return {factor(call, "A", Op::none, call.m, call.n, {call.takes("uplo") ? call.uplo : Part::all}),
          as_vector(factor(call, "x", Op::none, cols, 1), call.incx), as_vector(y, call.incy)};
}

// Of gemv and symv.
Ratios check_gemv(const Call& call, const Values& in, const Values& out) {
  const Index depth = call.trans == Op::none ? call.n : call.m;
  const Entry2d a =
      call.takes("uplo") ? mirrored(Op::adjoint, call.uplo, in["A"]) : with_op(call.trans, in["A"]);
  const Entry2d x = as_column(in["x"], call.incx);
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

Ratios check_product(const Call& call, const Entry2d& a, const Entry2d& b, Index depth,
                     const Values& in, const Values& out) {
  return worst_entry(call, "C", depth, [&, old = in["C"], c = out["C"]](Index i, Index j) {
    return product(call.alpha, a, b, depth, i, j)
        .add(call.beta, call.beta != 0.0 ? old.at(i, j) : 0)
        .error_of(c.at(i, j));
  });
}

Ratios check_gemm(const Call& call, const Values& in, const Values& out) {
  return check_product(call, with_op(call.trans, in["A"]), with_op(call.trans_b, in["B"]), call.k,
                       in, out);
}

std::vector<Operand> symm_operands(const Call& call) {
  return {factor(call, "A", Op::none, order_on_side(call), order_on_side(call), {call.uplo}),
          factor(call, "B", Op::none, call.m, call.n),
          read_if(call.beta != 0.0, updates("C", call.m, call.n))};
}

template <Op Mirror>
Ratios check_symm(const Call& call, const Values& in, const Values& out) {
  Entry2d left = mirrored(Mirror, call.uplo, in["A"]);
  Entry2d right = with_op(Op::none, in["B"]);
  if (call.side == Side::right) std::swap(left, right);
  return check_product(call, left, right, order_on_side(call), in, out);
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  if (call.takes("side"))
    return multiply_adds(call, m * n * static_cast<double>(order_on_side(call)));
  return multiply_adds(call, m * n * (call.takes("k") ? k : 1));
}

Routine gemv() {
  constexpr auto kParameters = "trans m n alpha dA ldda dx incx beta dy incy queue";
  const std::string listed =
      "trans m n alpha dA_array ldda dx_array incx beta dy_array incy batchCount";
  return as_blas(
      {.entries = {TEPHRA_ENTRY(gemv, kParameters), TEPHRA_MAGMABLAS_ENTRY(gemv, kParameters),
                   TEPHRA_MAGMABLAS_ENTRY(gemv_batched, listed + " queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemv_vbatched, listed + " queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemv_vbatched_max_nocheck,
                                          listed + " max_m max_n queue")},
       .lapack = {TEPHRA_CBLAS_ENTRY(gemv, "layout trans m n alpha A lda x incx beta y incy")},
       .operands = gemv_operands,
       .check = check_gemv,
       .flops = flops});
}

Routine symv() {
  constexpr auto kParameters = "uplo n alpha dA ldda dx incx beta dy incy queue";
  return as_blas(
      {.entries = {{"symv", TEPHRA_SY_HE(magma_, mv), kParameters},
                   repeating({"magmablas_symv", TEPHRA_SY_HE(magmablas_, mv), kParameters})},
       .lapack = {{"symv", TEPHRA_SY_HE(cblas_, mv),
                   "layout uplo n alpha A lda x incx beta y incy"}},
       .operands = gemv_operands,
       .check = check_gemv,
       .flops = flops});
}

Routine gemm() {
  constexpr auto kParameters = "transA transB m n k alpha dA ldda dB lddb beta dC lddc queue";
  const std::string listed =
      "transA transB m n k alpha dA_array ldda dB_array lddb beta dC_array lddc batchCount";
  return as_blas(
      {.entries = {TEPHRA_ENTRY(gemm, kParameters), TEPHRA_MAGMABLAS_ENTRY(gemm, kParameters),
                   TEPHRA_ENTRY(gemm_batched, listed + " queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_batched, listed + " queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_batched_strided,
                                          "transA transB m n k alpha dA ldda strideA dB lddb "
                                          "strideB beta dC lddc strideC batchCount queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_vbatched, listed + " queue"),
                   TEPHRA_MAGMABLAS_ENTRY(gemm_vbatched_max_nocheck,
                                          listed + " max_m max_n max_k=unused queue")},
       .lapack = {TEPHRA_CBLAS_ENTRY(gemm,
                                     "layout transA transB m n k alpha A lda B ldb beta C ldc")},
       .operands = gemm_operands,
       .check = check_gemm,
       .flops = flops});
}

template <Op Mirror>
Routine symm(const char* name, const Functions& functions, const Functions& on_cpu) {
  return as_blas(
      {.entries = {{name, functions, "side uplo m n alpha dA ldda dB lddb beta dC lddc queue"}},
       .lapack = {{name, on_cpu, "layout side uplo m n alpha A lda B ldb beta C ldc"}},
       .operands = symm_operands,
       .check = check_symm<Mirror>,
       .flops = flops});
}

}  // namespace

Description describe() {
  const std::vector<std::string> gemv_options{"", "-T", "-C", "--incx 2 --incy -3"};
  const Sweep sides{"blas", {"-SL -L", "-SR -U"}, "sdcz", "SQUARE"};
  return {
      {gemv(), symv(), gemm(),
       symm<Op::transpose>("symm", TEPHRA_SDCZ(magma_, symm), TEPHRA_SDCZ(cblas_, symm)),
       symm<Op::adjoint>("hemm", TEPHRA_COMPLEX(magma_chemm, magma_zhemm),
                         TEPHRA_COMPLEX(cblas_chemm, cblas_zhemm))},
      {Tester{"gemv", {"gemv", "magmablas_gemv"}, {{"blas", gemv_options}}},
       Tester{"gemv_batched", {"magmablas_gemv_batched"}, {{"batched", gemv_options}}},
       Tester{"gemm",
              {"gemm", "magmablas_gemm"},
              {{"blas", {"-NN", "-NT", "-CN --version 2", "-TC"}}}},
       Tester{"gemm_batched",
              {"gemm_batched", "magmablas_gemm_batched", "magmablas_gemm_batched_strided"},
              {{"batched", {"-NN", "-NT --version 2", "-CN --version 3", "-TC --version 3"}}}},
       Tester{"gemv_vbatched",
              {"magmablas_gemv_vbatched", "magmablas_gemv_vbatched_max_nocheck"},
              {{"batched", {"--incx 2 --incy -3", "-C --version 2"}}}},
       Tester{"gemm_vbatched",
              {"magmablas_gemm_vbatched", "magmablas_gemm_vbatched_max_nocheck"},
              {{"batched", {"-NN", "-NT --version 2", "-CN --version 2", "-TC"}}}},
       Tester{"symv/hemv", {"symv", "magmablas_symv"}, {{"blas", {"-L", "-U --incx 2 --incy -3"}}}},
       Tester{"symm", {"symm"}, {sides}}, Tester{"/hemm", {"hemm"}, {sides}}}};
}

}  // namespace tephra::catalogue::blas_products
