// The updates of BLAS, of rank 1, 2, k and 2k, and their batches.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_updates {
namespace {

std::vector<Operand> vector_operands(const Call& call) {
  return {as_vector(factor(call, "x", Op::none, call.m, 1), call.incx),
          as_vector(factor(call, "y", Op::none, call.n, 1), call.incy),
          updates("A", call.m, call.n, {call.takes("uplo") ? call.uplo : Part::all})};
}

std::vector<Operand> matrix_operands(const Call& call) {
  return {factor(call, "A", call.trans, call.n, call.k),
          factor(call, "B", call.trans, call.n, call.k),
          read_if(call.beta != 0.0, updates("C", call.n, call.n, {call.uplo}))};
}

bool has_two_terms(const Call& call) {
  return call.takes("uplo") && (call.takes("y") || call.takes("B"));
}

// Of alpha X Y' + beta C, and perhaps its mirror image. Y is X if the routine takes only one.
template <Op Mirror>
Ratios check(const Call& call, const Values& in, const Values& out) {
  const bool of_vectors = call.takes("x");
  const Entry2d x = of_vectors ? as_column(in["x"], call.incx) : with_op(call.trans, in["A"]);
  const Entry2d y = call.takes("y")   ? as_column(in["y"], call.incy)
                    : call.takes("B") ? with_op(call.trans, in["B"])
                                      : x;
  const auto turned = [](Number z) { return Mirror == Op::adjoint ? std::conj(z) : z; };
  const Entry2d x_turned = [&](Index i, Index j) { return turned(x(j, i)); };
  const Entry2d y_turned = [&](Index i, Index j) { return turned(y(j, i)); };

  const char* const name = of_vectors ? "A" : "C";
  const Index depth = of_vectors ? 1 : call.k;
  const Number beta = of_vectors ? 1 : call.beta;
  const Number second_alpha = has_two_terms(call) ? turned(call.alpha) : 0;
  const bool changes = beta != 1.0 || (call.alpha != 0.0 && depth > 0);
  const bool makes_real = Mirror == Op::adjoint && call.takes("uplo") && changes;
  return worst_entry(call, name, depth, [&, old = in[name], c = out[name]](Index i, Index j) {
    Number entry = beta != 0.0 ? old.at(i, j) : 0;
    if (makes_real && i == j) entry.imag(0);
    return product(second_alpha, y, x_turned, depth, i, j,
                   product(call.alpha, x, y_turned, depth, i, j))
        .add(beta, entry)
        .error_of(c.at(i, j));
  });
}

double flops(const Call& call) {
  const auto [m, n, k, nrhs] = real_sizes(call);
  const double entries = call.takes("uplo") ? n * (n + 1) / 2 : m * n;
  return multiply_adds(call, entries * (call.takes("k") ? k : 1) * (has_two_terms(call) ? 2 : 1));
}

template <Op Mirror>
Routine update(std::vector<Entry> entries, const Functions& on_cpu, const char* parameters) {
  const bool of_vectors = entries[0].takes("x");
  return as_blas({.entries = std::move(entries),
                  .lapack = {{"update", on_cpu, std::string("layout ") + parameters}},
                  .complex_transposes = Mirror == Op::adjoint ? "NC" : "NT",
                  .operands = of_vectors ? vector_operands : matrix_operands,
                  .check = check<Mirror>,
                  .flops = flops});
}

// One entry point, whose parameters are CBLAS's on the device.
template <Op Mirror>
Routine single(const char* name, const Functions& functions, const Functions& on_cpu,
               const char* parameters) {
  return update<Mirror>({{name, functions, std::string(parameters) + " queue"}}, on_cpu,
                        parameters);
}

#define TEPHRA_CZ(before, after) TEPHRA_COMPLEX(before##c##after, before##z##after)

}  // namespace

Description describe() {
  constexpr auto kGer = "m n alpha dx incx dy incy dA ldda";
  constexpr auto kRank2k = "uplo trans n k alpha dA ldda dB lddb beta dC lddc";
  constexpr auto kOnCpu = "uplo trans n k alpha A lda beta C ldc";
  constexpr auto kRankK = "uplo trans n k alpha dA ldda beta dC lddc queue";
  constexpr auto kListed = "uplo trans n k alpha dA_array ldda beta dC_array lddc batchCount queue";
  constexpr auto kWithMaxima =
      "uplo trans n k alpha dA_array ldda beta dC_array lddc batchCount max_n max_k=unused queue";
  const std::vector<Routine> routines{
      single<Op::adjoint>("ger", TEPHRA_FOUR(magma_sger, magma_dger, magma_cgerc, magma_zgerc),
                          TEPHRA_FOUR(cblas_sger, cblas_dger, cblas_cgerc, cblas_zgerc), kGer),
      single<Op::transpose>("geru", TEPHRA_CZ(magma_, geru), TEPHRA_CZ(cblas_, geru), kGer),
      single<Op::adjoint>("syr", TEPHRA_SY_HE(magma_, r), TEPHRA_SY_HE(cblas_, r),
                          "uplo n alpha dx incx dA ldda"),
      single<Op::adjoint>("syr2", TEPHRA_SY_HE(magma_, r2), TEPHRA_SY_HE(cblas_, r2),
                          "uplo n alpha dx incx dy incy dA ldda"),
      single<Op::transpose>("syr2k", TEPHRA_SDCZ(magma_, syr2k), TEPHRA_SDCZ(cblas_, syr2k),
                            kRank2k),
      single<Op::adjoint>("her2k", TEPHRA_CZ(magma_, her2k), TEPHRA_CZ(cblas_, her2k), kRank2k),
      update<Op::transpose>(
          {TEPHRA_ENTRY(syrk, kRankK), TEPHRA_MAGMABLAS_ENTRY(syrk, kRankK),
           TEPHRA_MAGMABLAS_ENTRY(syrk_batched, kListed),
           TEPHRA_MAGMABLAS_ENTRY(syrk_vbatched, kListed),
           repeating(TEPHRA_MAGMABLAS_ENTRY(syrk_vbatched_max_nocheck, kWithMaxima))},
          TEPHRA_SDCZ(cblas_, syrk), kOnCpu),
      update<Op::adjoint>(
          {{"herk", TEPHRA_CZ(magma_, herk), kRankK},
           {"magmablas_herk", TEPHRA_CZ(magmablas_, herk), kRankK},
           {"magmablas_herk_batched", TEPHRA_CZ(magmablas_, herk_batched), kListed},
           repeating({"magmablas_herk_vbatched", TEPHRA_CZ(magmablas_, herk_vbatched), kListed}),
           {"magmablas_herk_vbatched_max_nocheck", TEPHRA_CZ(magmablas_, herk_vbatched_max_nocheck),
            kWithMaxima}},
          TEPHRA_CZ(cblas_, herk), kOnCpu)};

  const Sweep symmetric{"blas", {"-L", "-U -T"}};
  const Sweep hermitian{"blas", {"-L", "-U -C"}, "cz"};
  return {routines,
          {Tester{"ger",
                  {"ger", "geru"},
                  {{"blas", {"", "--incx 2 --incy -3"}}, {"blas", {"--version 2"}, "cz"}}},
           Tester{"syr/her", {"syr"}, {{"blas", {"-L", "-U --incx -2"}}}},
           Tester{"syr2/her2", {"syr2"}, {{"blas", {"-L", "-U --incx 2 --incy -3"}}}},
           Tester{"syrk", {"syrk", "magmablas_syrk"}, {symmetric}},
           Tester{"/herk", {"herk", "magmablas_herk"}, {hermitian}},
           Tester{"syr2k", {"syr2k"}, {symmetric}}, Tester{"/her2k", {"her2k"}, {hermitian}},
           Tester{"syrk_batched", {"magmablas_syrk_batched"}, {{"batched", symmetric.options}}},
           Tester{"/herk_batched", {"magmablas_herk_batched"}, {{"batched", hermitian.options}}},
           Tester{"syrk_vbatched",
                  {"magmablas_syrk_vbatched", "magmablas_syrk_vbatched_max_nocheck"},
                  {{"batched", {"-L", "-U -T --version 2"}}}},
           Tester{"/herk_vbatched",
                  {"magmablas_herk_vbatched", "magmablas_herk_vbatched_max_nocheck"},
                  {{"batched", {"-L --version 2", "-U -C"}}}}}};
}

}  // namespace tephra::catalogue::blas_updates
