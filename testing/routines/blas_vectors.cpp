// Level 1 of BLAS.
#include "lapack/bindings.hpp"
#include "routines/common/plain_loops.hpp"

namespace tephra::catalogue::blas_vectors {
namespace {

using Operands = std::vector<Operand>;

Operand x_of(const Call& call, Operand (*access)(const char*, Index, Index, Entries)) {
  return as_vector(access("x", call.n, 1, {}), call.incx);
}

Operand y_of(const Call& call, Operand (*access)(const char*, Index, Index, Entries)) {
  return as_vector(access("y", call.n, 1, {}), call.incy);
}

Operands only_x(const Call& call) { return {x_of(call, reads)}; }

Operands both_updated(const Call& call) {
  return {x_of(call, updates), y_of(call, updates), reads("param", 5)};
}

// The entries of x and y, in BLAS's order. A vector that is not read consists of zeros.
struct Vectors {
  Vectors(const Call& call, const Values& values)
      : call(call), x_array(values["x"]), y_array(values["y"]) {}

  Number x(Index i) const { return x_array.rows() > 0 ? vector_entry(x_array, i, call.incx) : 0; }
  Number y(Index i) const { return y_array.rows() > 0 ? vector_entry(y_array, i, call.incy) : 0; }

  const Call& call;
  Array x_array;
  Array y_array;
};

// The callback that finds the worst error of entry i in the vectors that a routine writes.
template <double (*Error)(const Call&, const Vectors& in, const Vectors& out, Index i)>
Ratios check_each(const Call& call, const Values& in, const Values& out) {
  const Vectors before(call, in);
  const Vectors after(call, out);
  return worst_entry(call, call.takes("y") ? "y" : "x", 1,
                     [&](Index, Index i) { return Error(call, before, after, i); });
}

double axpy_error(const Call& call, const Vectors& in, const Vectors& out, Index i) {
  return Sum().add(call.alpha, in.x(i)).add(1, in.y(i)).error_of(out.y(i));
}

double scal_error(const Call& call, const Vectors& in, const Vectors& out, Index i) {
  return Sum().add(call.alpha, in.x(i)).error_of(out.x(i));
}

double assignment_error(const Call& /*call*/, const Vectors& in, const Vectors& out, Index i) {
  return copy_error(out.y(i), in.x(i));
}

double swap_error(const Call& /*call*/, const Vectors& in, const Vectors& out, Index i) {
  return copy_error(out.y(i), in.x(i)) + copy_error(out.x(i), in.y(i));
}

// Of (x, y) <- H (x, y), with H by columns.
double plane_error(const std::array<Number, 4>& h, const Vectors& in, const Vectors& out, Index i) {
  return support::worst(Sum().add(h[0], in.x(i)).add(h[2], in.y(i)).error_of(out.x(i)),
                        Sum().add(h[1], in.x(i)).add(h[3], in.y(i)).error_of(out.y(i)));
}

double rot_error(const Call& call, const Vectors& in, const Vectors& out, Index i) {
  return plane_error({call.alpha, -std::conj(call.beta), call.beta, call.alpha}, in, out, i);
}

// The forms are the flags -1, 0 and 1. The entries that a flag fixes must be ignored.
Arrays rotm_inputs(const Call& call, const Source& /*source*/, const Values& /*in*/) {
  const std::array<Number, 5> param{call.form - 1, 0.5, -3, 0.25, 2};
  return {{"param", Array::rounded(call.precision, {param.data(), 5})}};
}

double rotm_error(const Call& call, const Vectors& in, const Vectors& out, Index i) {
  constexpr std::array<std::array<Number, 4>, 3> kMatrices{
      {{0.5, -3, 0.25, 2}, {1, -3, 0.25, 1}, {0.5, -1, 1, 2}}};
  return plane_error(kMatrices.at(call.form), in, out, i);
}

Ratios check_dot(const Call& call, const Values& in, const Values& out) {
  const Vectors vectors(call, in);
  const bool conjugates = call.entry->name == "dot";
  Sum sum;
  for (Index i = 0; i < call.n; ++i) {
    sum.add(conjugates ? std::conj(vectors.x(i)) : vectors.x(i), vectors.y(i));
  }
  return in_eps(call, sum.error_of(out.returned));
}

Ratios check_nrm2(const Call& call, const Values& in, const Values& out) {
  const Vectors vectors(call, in);
  const auto entry = [&](Index i, Index) { return vectors.x(i); };
  return in_eps(call, norm_error(Norm::frobenius, {call.n, 1}, entry, out.returned));
}

Ratios check_asum(const Call& call, const Values& in, const Values& out) {
  const Vectors vectors(call, in);
  Sum sum;
  for (Index i = 0; i < call.n; ++i) sum.add(1, magnitude(vectors.x(i)));
  return in_eps(call, sum.error_of(out.returned));
}

// Of iamax and iamin.
Ratios check_position(const Call& call, const Values& in, const Values& out) {
  const Vectors vectors(call, in);
  const auto position = static_cast<Index>(out.returned.real());
  if (position < 1 || position > call.n) return {call.n == 0 && position == 0 ? 0 : kWrong};
  const bool largest = call.entry->name == "iamax";
  double extreme = magnitude(vectors.x(0));
  for (Index i = 1; i < call.n; ++i) {
    const double size = magnitude(vectors.x(i));
    extreme = largest ? std::max(extreme, size) : std::min(extreme, size);
  }
  return in_eps(call, Sum().add(1, extreme).error_of(magnitude(vectors.x(position - 1))));
}

// A number from a vector that must run forwards.
Routine reduction(const char* name, Functions functions, Functions on_cpu,
                  decltype(Routine::check) check) {
  return as_blas({.entries = {{name, std::move(functions), "n dx incx queue"}},
                  .lapack = {{name, std::move(on_cpu), "n x incx"}},
                  .needs_positive_incx = true,
                  .returns_number = true,
                  .operands = only_x,
                  .check = check});
}

Routine scal(Entry entry, Functions on_cpu) {
  return as_blas({.entries = {std::move(entry)},
                  .lapack = {{"scal", std::move(on_cpu), "n alpha x incx"}},
                  .needs_positive_incx = true,
                  .operands = [](const Call& call) { return Operands{x_of(call, updates)}; },
                  .check = check_each<scal_error>});
}

Routine dot(const char* name, Functions functions, Functions on_cpu) {
  return as_blas({.entries = {{name, std::move(functions), "n dx incx dy incy queue"}},
                  .lapack = {{name, std::move(on_cpu), "n x incx y incy"}},
                  .returns_number = true,
                  .operands =
                      [](const Call& call) {
                        return Operands{x_of(call, reads), y_of(call, reads)};
                      },
                  .check = check_dot});
}

std::vector<Routine> routines() {
  constexpr auto kRotation = "n dx incx dy incy c=alpha s=beta queue";
  return {
      as_blas({.entries = {TEPHRA_ENTRY(axpy, "n alpha dx incx dy incy queue")},
               .lapack = {TEPHRA_CBLAS_ENTRY(axpy, "n alpha x incx y incy")},
               .operands =
                   [](const Call& call) {
                     return Operands{read_if(call.alpha != 0.0, x_of(call, reads)),
                                     y_of(call, updates)};
                   },
               .check = check_each<axpy_error>}),
      scal(TEPHRA_ENTRY(scal, "n alpha dx incx queue"), TEPHRA_SDCZ(cblas_, scal)),
      scal({"real_scal", TEPHRA_COMPLEX(magma_csscal, magma_zdscal), "n alpha dx incx queue"},
           TEPHRA_COMPLEX(cblas_csscal, cblas_zdscal)),
      as_blas({.entries = {TEPHRA_ENTRY(copy, "n dx incx dy incy queue")},
               .lapack = {TEPHRA_CBLAS_ENTRY(copy, "n x incx y incy")},
               .operands =
                   [](const Call& call) {
                     return Operands{x_of(call, reads), y_of(call, writes)};
                   },
               .check = check_each<assignment_error>}),
      as_blas({.entries = {TEPHRA_ENTRY(swap, "n dx incx dy incy queue")},
               .lapack = {TEPHRA_CBLAS_ENTRY(swap, "n x incx y incy")},
               .operands = both_updated,
               .check = check_each<swap_error>}),
      as_blas({.entries = {TEPHRA_ENTRY(rot, kRotation),
                           {"real_rot", TEPHRA_COMPLEX(magma_csrot, magma_zdrot), kRotation}},
               .operands = both_updated,
               .check = check_each<rot_error>}),
      as_blas({.entries = {{"rotm", TEPHRA_REAL(magma_srotm, magma_drotm),
                            "n dx incx dy incy param queue"}},
               .lapack = {{"rotm", TEPHRA_REAL(cblas_srotm, cblas_drotm), "n x incx y incy param"}},
               .forms = 3,
               .operands = both_updated,
               .inputs = rotm_inputs,
               .check = check_each<rotm_error>}),
      dot("dot", TEPHRA_FOUR(magma_sdot, magma_ddot, magma_cdotc, magma_zdotc),
          TEPHRA_FOUR(cblas_sdot, cblas_ddot, cblas_cdotc, cblas_zdotc)),
      dot("dotu", TEPHRA_COMPLEX(magma_cdotu, magma_zdotu),
          TEPHRA_COMPLEX(cblas_cdotu, cblas_zdotu)),
      as_blas(
          {.entries = {{"nrm2", TEPHRA_FOUR(magma_snrm2, magma_dnrm2, magma_scnrm2, magma_dznrm2),
                        "n dx incx queue"}},
           .lapack = {{"nrm2", TEPHRA_FOUR(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2),
                       "n x ldx"}},
           .returns_number = true,
           .operands = only_x,
           .check = check_nrm2}),
      reduction("asum", TEPHRA_FOUR(magma_sasum, magma_dasum, magma_scasum, magma_dzasum),
                TEPHRA_FOUR(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum), check_asum),
      reduction("iamax", TEPHRA_SDCZ(magma_i, amax), TEPHRA_SDCZ(cblas_i, amax), check_position),
      reduction("iamin", TEPHRA_SDCZ(magma_i, amin), TEPHRA_SDCZ(cblas_i, amin), check_position)};
}

}  // namespace

Description describe() {
  const Sweep one_vector{"blas", {"", "--incx 2"}};
  const Sweep two_vectors{"blas", {"", "--incx 2 --incy -3"}};
  const Sweep complex_version{"blas", {"--version 2"}, "cz"};
  return {routines(),
          {Tester{"axpy", {"axpy"}, {two_vectors}},
           Tester{"scal", {"scal", "real_scal"}, {one_vector, complex_version}},
           Tester{"copy", {"copy"}, {two_vectors}}, Tester{"swap", {"swap"}, {two_vectors}},
           Tester{"rot", {"rot", "real_rot"}, {two_vectors, complex_version}},
           Tester{"rotm/", {"rotm"}, {two_vectors}},
           Tester{"dot", {"dot", "dotu"}, {two_vectors, complex_version}},
           Tester{"nrm2", {"nrm2"}, {one_vector}}, Tester{"asum", {"asum"}, {one_vector}},
           Tester{"iamax", {"iamax"}, {one_vector}}, Tester{"iamin", {"iamin"}, {one_vector}}}};
}

}  // namespace tephra::catalogue::blas_vectors
