// QR with column pivoting. Its second form of input fixes every other column.
#include "lapack/bindings.hpp"
#include "routines/common/factors.hpp"
#include "routines/common/one_device.hpp"
#include "support/flops.hpp"

namespace tephra::catalogue::geqp3 {
namespace {

constexpr Ratio kFactorRatio{"factorization", "|R-Q'AP|/(m|A|)"};
constexpr Ratio kOrderRatio{"pivots", "pivot order"};

std::vector<Operand> operands(const Call& call) {
  return {updates("A", call.m, call.n), holding(Element::integer, updates("jpvt", call.n)),
          writes("tau", std::min(call.m, call.n)), scratch("work", 1), scratch("host_work", 1)};
}

Arrays marks(const Call& call, const Source& /*source*/, const Values& /*in*/) {
  std::vector<int> fixed(call.n);
  for (Index j = 1; call.form == 1 && j < call.n; j += 2) fixed[j] = j % 4 == 1 ? 1 : -7;
  return {{"jpvt", Array::of_integers(fixed)}};
}

// How far any column's remaining norm exceeded the pivot's. The unit is sqrt(eps), since that is
// how accurate the downdated norms are.
template <Scalar T>
double order_ratio(HostView<const T> r, Index fixed) {
  const double floor = std::numeric_limits<Real<T>>::min();
  double worst = 0;
  for (Index j = fixed + 1; j < r.cols(); ++j) {
    double remaining = 0;
    for (Index i = std::min(j, r.rows() - 1); i >= fixed; --i) {
      remaining = std::hypot(remaining, std::abs(r(i, j)));
      const double pivot = std::abs(r(i, i));
      worst = support::worst(worst, (remaining - pivot) / std::max(pivot, floor));
    }
  }
  return worst / std::sqrt(support::epsilon<T>);
}

template <Scalar T>
Ratios check(const Call& call, Data<T> in, Data<T> out) {
  const std::vector<int> marked = in.values["jpvt"].integers();
  const std::vector<int> order = out.values["jpvt"].integers();
  std::vector<int> sorted = order;
  std::ranges::sort(sorted);
  Index fixed = 0;
  for (Index j = 0; j < call.n; ++j) {
    if (sorted[j] != j + 1 || (marked[j] != 0 && order[fixed++] != j + 1)) return {kWrong};
  }
  if (out.info != 0) return {kWrong};
  const Matrix<T> permuted(call.m, call.n);
  for (Index j = 0; j < call.n; ++j)
    std::copy_n(in["original"].cols_from(order[j] - 1).data(), call.m,
                permuted.cols_from(j).data());
  const auto qr = support::qr_ratios<T>(permuted, out["A"], out.tau(), call.method);
  return {qr.factorization, qr.orthogonality, order_ratio<T>(out["A"], fixed)};
}

template <Scalar T>
double flops(const Call& call) {
  return support::qr_flops<T>(call.m, call.n);
}

}  // namespace

Description describe() {
  const Routine routine{
      .entries = {TEPHRA_ENTRY(
                      geqp3_gpu,
                      "m n dA ldda jpvt dtau dwork=unused lwork=unused {rwork=unused} info"),
                  TEPHRA_ENTRY(geqp3,
                               "m n A lda jpvt tau work=unused lwork=unused {rwork=unused} info"),
                  repeating(TEPHRA_ENTRY(geqp3_expert_gpu_work,
                                         "m n dA ldda jpvt dtau host_work &lwork_host "
                                         "device_work=dwork &lwork_device info queue"))},
      .lapack = {TEPHRA_LAPACK_ENTRY(geqp3, "m n A lda jpvt tau work lwork {rwork}")},
      .in_core_only = true,
      .forms = 2,
      .operands = operands,
      .inputs = marks,
      .ratios = always<kFactorRatio, kOrthogonalityRatio, kOrderRatio>,
      .check = TEPHRA_TYPED(check),
      .flops = TEPHRA_TYPED(flops),
      .usage = [](const Call& call) { return on_one_device(qr_usage(call), call); }};
  return {
      {routine},
      {Tester{"geqp3_gpu", {"geqp3_gpu", "geqp3_expert_gpu_work"}, {{"qr", {"", "--version 2"}}}},
       Tester{"geqp3", {"geqp3"}, {{"qr"}}}}};
}

}  // namespace tephra::catalogue::geqp3
