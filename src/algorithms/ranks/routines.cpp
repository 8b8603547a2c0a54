#include "algorithms/ranks/routines.hpp"

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "schedule/rank_factor.hpp"

namespace tephra {
namespace {

template <Scalar T>
Index factor_in(std::string_view routine, ContextPool& pool, const Overrides& overrides,
                const RankCall& call) {
  const auto factor = [&](const Tuning& tuning, const MakeFactorization<T>& make) {
    return factor_as_rank(pool, overrides, call, tuning, make);
  };
  const Index diagonal = std::min(call.rows, call.cols);
  if (routine.ends_with("potrf_")) return factor(kCholeskyTuning, make_cholesky<T>);
  if (routine.ends_with("getrf_")) {
    const HostView<int> pivots(static_cast<int*>(call.vector), diagonal);
    return factor(kLuTuning, [&](DeviceGroup& group, const Plan& plan) {
      return make_lu<T>(group, plan, pivots);
    });
  }
  if (routine.ends_with("geqrf_")) {
    const HostView<T> tau(static_cast<T*>(call.vector), diagonal);
    return factor(kQrTuning,
                  [&](DeviceGroup& group, const Plan& plan) { return make_qr(group, plan, tau); });
  }
  throw Error(Status::not_supported, "ranks cannot share this routine");
}

}  // namespace

Index factor_by_name(std::string_view routine, ContextPool& pool, const Overrides& overrides,
                     const RankCall& call) {
  if (call.precision == 's') return factor_in<float>(routine, pool, overrides, call);
  if (call.precision == 'd') return factor_in<double>(routine, pool, overrides, call);
  if (call.precision == 'c') return factor_in<std::complex<float>>(routine, pool, overrides, call);
  return factor_in<std::complex<double>>(routine, pool, overrides, call);
}

}  // namespace tephra
