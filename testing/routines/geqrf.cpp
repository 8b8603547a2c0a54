// QR, in LAPACK's form and in the two that move R's diagonal blocks into dT.
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "routines/common/factors.hpp"
#include "support/c_interface.hpp"
#include "support/flops.hpp"
#include "support/qr_blocks.hpp"
#include "support/reflectors.hpp"
#include "support/solve.hpp"

namespace tephra::catalogue::geqrf {
namespace {

std::vector<Operand> operands(const Call& call) {
  const Size dt = dt_size(call);
  return {in_blocks(dt.rows, support::Blocks::columns, updates("A", call.m, call.n)),
          writes("tau", std::min(call.m, call.n)), scratch("T", dt.rows, dt.cols),
          scratch("work", call.lwork.value_or(std::max<Index>(call.n * dt.rows, 1)))};
}

std::vector<Ratio> ratios(const Call& call) {
  std::vector<Ratio> columns{{"factorization", "|R-Q'A|/(m|A|)"}, kOrthogonalityRatio};
  if (call.entry->has_suffix("_gpu")) columns.push_back({"blocks", "dT"});
  return columns;
}

// Inverting geqrf_gpu's inverses would lose accuracy, so geqrf3_gpu is asked for R's blocks. At the
// same addresses it rounds as geqrf_gpu did.
template <Scalar T>
Matrix<T> plain_blocks(const Call& call, Data<T> in, const Arrays& placed) {
  const HostView<T> a = placed.at("A").as<T>();
  const HostView<T> dt = placed.at("T").as<T>();
  std::vector<T> tau(std::min(call.m, call.n));
  support::upload<T>(in["original"], {a.data(), a.rows(), a.cols(), a.ld()});
  support::call("geqrf3_gpu", TEPHRA_MAGMA(magma_, geqrf3_gpu), support::narrow(call.m),
                support::narrow(call.n), support::to_c(a.data()), support::narrow(a.ld()),
                support::to_c(tau.data()), support::to_c(dt.data()));
  Matrix<T> blocks(dt.rows(), 2 * std::ssize(tau));
  support::download<T>({dt.data(), blocks.rows(), blocks.cols(), dt.ld()}, blocks);
  return blocks;
}

template <Scalar T>
double check_and_restore_blocks(const Call& call, Data<T> in, Data<T> out) {
  const bool inverted = call.entry->name == "geqrf_gpu";
  const bool laid_out =
      inverted ? support::restore_r_blocks<T>(plain_blocks(call, in, out.values.placed), out["A"])
               : support::restore_r_blocks<T>(out["T"], out["A"]);
  if (!laid_out) return kWrong;
  return support::worst(support::t_blocks_ratio<T>(out["T"], out["A"], out.tau()),
                        inverted ? support::inverse_blocks_ratio<T>(out["T"], out["A"]) : 0);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (is_member_with_nan(call, in.values)) return expect_nan_in(out.values["A"], out.info > 0);
  if (out.info != 0) return {kWrong};
  const bool has_blocks = call.takes("T") && out["T"].rows() < std::ssize(out.tau());
  const double blocks = has_blocks ? check_and_restore_blocks(call, in, out) : 0;
  const auto qr = support::qr_ratios<T>(in["original"], out["A"], out.tau(), call.method);
  if (has_blocks) return {qr.factorization, qr.orthogonality, blocks};
  return {qr.factorization, qr.orthogonality};
}

template <Scalar T>
double solve(const Call& call, Data<T> in, Data<T> out) {
  return support::solve_ratio<T>(in["original"], call.nrhs, [&](HostView<T> b) {
    support::Reflectors<T>(out["A"], out.tau()).apply(Op::adjoint, b);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, out["A"].top(call.n),
                    b.top(call.n));
  });
}

// LAPACK's bound grows with m, and would pass anything in single precision on the tallest.
double test_limit(const Call& call) {
  return support::ratio_limit * std::min(1.0, 4096.0 / std::max<Index>(call.m, 1));
}

template <Scalar T>
double flops(const Call& call) {
  return support::qr_flops<T>(call.m, call.n);
}

}  // namespace

Description describe() {
  const Routine routine{
      .role = Role::factorization,
      .entries = {TEPHRA_ENTRY(geqrf_gpu, "m n dA ldda tau dT info"),
                  TEPHRA_ENTRY(geqrf2_gpu, "m n dA ldda tau info"),
                  TEPHRA_ENTRY(geqrf3_gpu, "m n dA ldda tau dT info"),
                  TEPHRA_ENTRY(geqrf2_mgpu, "ngpu m n dA[] ldda tau info"),
                  TEPHRA_ENTRY(geqrf, "m n A lda tau work lwork info"),
                  TEPHRA_ENTRY(geqrf_m, "ngpu m n A lda tau work lwork info"),
                  TEPHRA_ENTRY(geqrf_ooc, "m n A lda tau work lwork info"),
                  TEPHRA_ENTRY(geqrf_batched,
                               "m n dA_array ldda dtau_array info_array batchCount queue"),
                  TEPHRA_ENTRY(geqrf_batched_strided,
                               "m n dA ldda strideA dtau stride_tau info_array batchCount queue")},
      .lapack = {TEPHRA_LAPACK_ENTRY(geqrf, "m n A lda tau work lwork")},
      .operands = operands,
      .ratios = ratios,
      .check = TEPHRA_TYPED(check),
      .solve = TEPHRA_TYPED(solve),
      .solves_tall_systems = true,
      .test_limit = test_limit,
      .flops = TEPHRA_TYPED(flops),
      .usage = qr_usage};
  return {{routine},
          {Tester{"geqrf_gpu",
                  {"geqrf_gpu", "geqrf2_gpu", "geqrf3_gpu"},
                  {{"qr", {"", "--version 2", "--version 3"}}}},
           Tester{"geqrf_mgpu", {"geqrf2_mgpu"}, {{"mgpu"}}},
           Tester{"geqrf",
                  {"geqrf", "geqrf_m", "geqrf_ooc"},
                  {{"qr", {"", "--pinned", "--version 3"}}, {"mgpu", {"--version 2"}}}},
           Tester{"geqrf_batched",
                  {"geqrf_batched", "geqrf_batched_strided"},
                  {{"batched", {"", "--version 2"}}}}}};
}

}  // namespace tephra::catalogue::geqrf
