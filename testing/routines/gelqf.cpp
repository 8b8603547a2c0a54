// LQ and QL. Each is checked as the QR of a rearranged matrix, which it is in LAPACK's storage.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/one_device.hpp"
#include "support/flops.hpp"

namespace tephra::catalogue::gelqf {
namespace {

constexpr Ratio kLqRatio{"factorization", "|L-AQ'|/(n|A|)"};
constexpr Ratio kRowsRatio{"orthogonality", "|I-QQ'|/n"};
constexpr Ratio kQlRatio{"factorization", "|L-Q'A|/(m|A|)"};

std::vector<Operand> operands(const Call& call) {
  return {updates("A", call.m, call.n), writes("tau", std::min(call.m, call.n))};
}

template <Scalar T>
Matrix<T> backwards(HostView<const T> a) {
  Matrix<T> result = Matrix<T>::copy_of(a);
  std::reverse(result.data(), result.data() + a.rows() * a.cols());
  return result;
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  if (out.info != 0) return {kWrong};
  const bool is_lq = call.entry->name == "gelqf";
  const auto rearranged = is_lq ? support::adjoint_of<T> : backwards<T>;
  std::vector<T> tau(out.tau().begin(), out.tau().end());
  if (!is_lq) std::ranges::reverse(tau);
  const auto qr =
      support::qr_ratios<T>(rearranged(in["original"]), rearranged(out["A"]), tau, call.method);
  return {qr.factorization, qr.orthogonality};
}

template <Scalar T>
double flops(const Call& call) {
  return support::qr_flops<T>(call.m, call.n);
}

}  // namespace

Description describe() {
  const Routine lq{.entries = {TEPHRA_ENTRY(gelqf, "m n A lda tau work=unused lwork=unused info")},
                   .lapack = {TEPHRA_LAPACK_ENTRY(gelqf, "m n A lda tau work lwork")},
                   .operands = operands,
                   .ratios = always<kLqRatio, kRowsRatio>,
                   .check = TEPHRA_TYPED(check),
                   .flops = TEPHRA_TYPED(flops),
                   .usage = [](const Call& call) { return on_one_device(qr_usage(call), call); }};
  Routine ql = lq;
  ql.entries = {TEPHRA_ENTRY(geqlf, "m n A lda tau work=unused lwork=unused info")};
  ql.lapack = {TEPHRA_LAPACK_ENTRY(geqlf, "m n A lda tau work lwork")};
  ql.ratios = always<kQlRatio, kOrthogonalityRatio>;
  return {{lq, ql}, {Tester{"gelqf", {"gelqf"}, {{"qr"}}}, Tester{"geqlf", {"geqlf"}, {{"qr"}}}}};
}

}  // namespace tephra::catalogue::gelqf
