// The routines of magmablas that copy, fill, add, scale, permute and measure matrices.
#include <numeric>
#include <random>

#include "lapack/bindings.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_matrices {
namespace {

using Operands = std::vector<Operand>;

Operands lacpy_operands(const Call& call) {
  return {reads("A", call.m, call.n, {call.uplo}), writes("B", call.m, call.n, {call.uplo})};
}

Ratios check_lacpy(const Call& call, const Values& in, const Values& out) {
  return worst_entry(call, "B", 1, [a = in["A"], b = out["B"]](Index i, Index j) {
    return copy_error(b.at(i, j), a.at(i, j));
  });
}

Operands laset_operands(const Call& call) { return {writes("A", call.m, call.n, {call.uplo})}; }

Ratios check_laset(const Call& call, const Values& /*in*/, const Values& out) {
  return worst_entry(call, "A", 1, [&, a = out["A"]](Index i, Index j) {
    return copy_error(a.at(i, j), i == j ? call.beta : call.alpha);
  });
}

Operands geadd_operands(const Call& call) {
  return {read_if(call.alpha != 0.0, reads("A", call.m, call.n)), updates("B", call.m, call.n)};
}

Ratios check_geadd(const Call& call, const Values& in, const Values& out) {
  return worst_entry(call, "B", 1, [&, a = in["A"], old = in["B"], b = out["B"]](Index i, Index j) {
    const Number term = call.alpha != 0.0 ? a.at(i, j) : 0;
    return Sum().add(call.alpha, term).add(1, old.at(i, j)).error_of(b.at(i, j));
  });
}

Operands transpose_operands(const Call& call) {
  if (!call.takes("AT")) return {updates("A", call.n, call.n)};
  return {reads("A", call.m, call.n), writes("AT", call.n, call.m)};
}

Ratios check_transpose(const Call& call, const Values& in, const Values& out) {
  const char* const name = call.takes("AT") ? "AT" : "A";
  const bool conjugates = call.entry->has_suffix("_conj");
  return worst_entry(call, name, 1, [&, a = in["A"], result = out[name]](Index i, Index j) {
    return copy_error(result.at(i, j), conjugates ? std::conj(a.at(j, i)) : a.at(j, i));
  });
}

Operands symmetrize_operands(const Call& call) {
  const Part other = call.uplo == Part::lower ? Part::upper : Part::lower;
  return {{"A", call.n, call.n, {call.uplo}, {other}}};
}

Ratios check_symmetrize(const Call& call, const Values& in, const Values& out) {
  return worst_entry(call, "A", 1, [a = in["A"], result = out["A"]](Index i, Index j) {
    return copy_error(result.at(i, j), i == j ? a.at(i, i).real() : std::conj(a.at(j, i)));
  });
}

Operands lange_operands(const Call& call) {
  return {reads("A", call.m, call.n, {call.takes("uplo") ? call.uplo : Part::all}),
          holding(Element::real, scratch("work", call.lwork.value_or(kNormWork)))};
}

Ratios check_lange(const Call& call, const Values& in, const Values& out) {
  const Entry2d entry =
      call.takes("uplo") ? mirrored(Op::adjoint, call.uplo, in["A"]) : with_op(Op::none, in["A"]);
  return in_eps(call, norm_error(call.norm, {call.m, call.n}, entry, out.returned));
}

Routine norm(Entry entry, Entry on_cpu) {
  return as_blas({.entries = {std::move(entry)},
                  .lapack = {std::move(on_cpu)},
                  .returns_number = true,
                  .operands = lange_operands,
                  .check = check_lange});
}

Routine lascl() {
  static constexpr double kDivisor = -3;
  return as_blas(
      {.entries = {TEPHRA_MAGMABLAS_ENTRY(
           lascl, "uplo kl=unused ku=unused cfrom cto=alpha m n dA ldda queue info")},
       .uplos = "FLU",
       .operands =
           [](const Call& call) { return Operands{updates("A", call.m, call.n, {call.uplo})}; },
       .inputs =
           [](const Call&, const Source&, const Values&) {
             return Arrays{{"cfrom", Array::of_number(kDivisor)}};
           },
       .check =
           [](const Call& call, const Values& in, const Values& out) {
             return worst_entry(call, "A", 1, [&, old = in["A"], a = out["A"]](Index i, Index j) {
               return Sum().add(call.alpha / kDivisor, old.at(i, j)).error_of(a.at(i, j));
             });
           }});
}

// The matrix is square, and its middle rows are swapped with any.
Range swapped_rows(const Call& call) { return {call.n / 6, call.n - call.n / 7}; }

Arrays laswp_inputs(const Call& call, const Source& source, const Values& /*in*/) {
  const Array pivots('i', 1, call.n);
  std::minstd_rand random(source.matrix.seed);
  for (Index k = 0; k < call.n; ++k)
    pivots.as<magma_int_t>()(0, k) = narrow(1 + static_cast<Index>(random()) % call.n);
  return {{"ipiv", pivots},
          {"k1", Array::of_number(static_cast<double>(swapped_rows(call).begin + 1))},
          {"k2", Array::of_number(static_cast<double>(swapped_rows(call).end))}};
}

Ratios check_laswp(const Call& call, const Values& in, const Values& out) {
  std::vector<Index> source(call.n);
  std::iota(source.begin(), source.end(), 0);
  for (Index k = swapped_rows(call).begin; k < swapped_rows(call).end; ++k) {
    std::swap(source[k], source[in["ipiv"].as<magma_int_t>()(0, k) - 1]);
  }
  return worst_entry(call, "A", 1, [&, old = in["A"], a = out["A"]](Index i, Index j) {
    return copy_error(a.at(i, j), old.at(i, source[j]));
  });
}

Routine laswp() {
  return as_blas(
      {.entries = {TEPHRA_MAGMABLAS_ENTRY(laswp, "n dAT=dA ldda k1 k2 ipiv inci=incx queue")},
       .needs_positive_incx = true,
       .operands =
           [](const Call& call) {
             return Operands{
                 updates("A", call.n, call.n),
                 as_vector(holding(Element::integer, reads("ipiv", call.n)), call.incx)};
           },
       .inputs = laswp_inputs,
       .check = check_laswp});
}

Routine transpose() {
  constexpr auto kOutOfPlace = "m n dA ldda dAT lddat queue";
  constexpr auto kInPlace = "n dA ldda queue";
  return as_blas({.entries = {TEPHRA_MAGMABLAS_ENTRY(transpose, kOutOfPlace),
                              TEPHRA_MAGMABLAS_ENTRY(transpose_inplace, kInPlace),
                              {"magmablas_transpose_conj",
                               TEPHRA_COMPLEX(magmablas_ctranspose_conj, magmablas_ztranspose_conj),
                               kOutOfPlace},
                              {"magmablas_transpose_conj_inplace",
                               TEPHRA_COMPLEX(magmablas_ctranspose_conj_inplace,
                                              magmablas_ztranspose_conj_inplace),
                               kInPlace}},
                  .operands = transpose_operands,
                  .check = check_transpose});
}

}  // namespace

Description describe() {
  const Routine lacpy =
      as_blas({.entries = {TEPHRA_MAGMABLAS_ENTRY(lacpy, "uplo m n dA ldda dB lddb queue")},
               .lapack = {TEPHRA_LAPACK_ENTRY(lacpy, "uplo m n A lda B ldb")},
               .uplos = "FLU",
               .operands = lacpy_operands,
               .check = check_lacpy});
  const Routine laset = as_blas(
      {.entries = {TEPHRA_MAGMABLAS_ENTRY(laset, "uplo m n offdiag=alpha diag=beta dA ldda queue")},
       .lapack = {TEPHRA_LAPACK_ENTRY(laset, "uplo m n alpha beta A lda")},
       .uplos = "FLU",
       .operands = laset_operands,
       .check = check_laset});
  const Routine geadd =
      as_blas({.entries = {TEPHRA_MAGMABLAS_ENTRY(geadd, "m n alpha dA ldda dB lddb queue")},
               .operands = geadd_operands,
               .check = check_geadd});
  const Routine symmetrize =
      as_blas({.entries = {TEPHRA_MAGMABLAS_ENTRY(symmetrize, "uplo m=n dA ldda queue")},
               .operands = symmetrize_operands,
               .check = check_symmetrize});
  const Routine lange = norm(TEPHRA_MAGMABLAS_ENTRY(lange, "norm m n dA ldda dwork lwork queue"),
                             TEPHRA_LAPACK_ENTRY(lange, "norm m n A lda work"));
  const Routine lansy =
      norm({"magmablas_lansy",
            TEPHRA_FOUR(magmablas_slansy, magmablas_dlansy, magmablas_clanhe, magmablas_zlanhe),
            "norm uplo n dA ldda dwork lwork queue"},
           {"lansy",
            TEPHRA_FOUR(LAPACKE_slansy_work, LAPACKE_dlansy_work, LAPACKE_clanhe_work,
                        LAPACKE_zlanhe_work),
            "layout norm uplo n A lda work"});

  const Sweep parts{"blas", {"-F", "-L", "-U"}};
  return {
      {lacpy, laset, geadd, transpose(), symmetrize, lange, lansy, lascl(), laswp()},
      {Tester{"lacpy", {"magmablas_lacpy"}, {parts}}, Tester{"laset", {"magmablas_laset"}, {parts}},
       Tester{"symmetrize", {"magmablas_symmetrize"}, {{"blas", {"-L", "-U"}}}},
       Tester{"geadd", {"magmablas_geadd"}, {{"blas"}}},
       Tester{"lange",
              {"magmablas_lange"},
              {{"blas", {"--norm 1", "--norm I", "--norm M", "--norm F"}}}},
       Tester{"lansy/lanhe",
              {"magmablas_lansy"},
              {{"blas", {"--norm 1 -L", "--norm I -U", "--norm M -L", "--norm F -U"}}}},
       Tester{"lascl", {"magmablas_lascl"}, {parts}},
       Tester{"laswp", {"magmablas_laswp"}, {{"blas", {"", "--incx 2"}}}},
       Tester{"transpose",
              {"magmablas_transpose", "magmablas_transpose_inplace", "magmablas_transpose_conj",
               "magmablas_transpose_conj_inplace"},
              {{"blas"},
               {"blas", {"--version 2"}, "sdcz", "SQUARE"},
               {"blas", {"--version 3"}, "cz"},
               {"blas", {"--version 4"}, "cz", "SQUARE"}}}}};
}

}  // namespace tephra::catalogue::blas_matrices
