// What libmagma_scalapack.so calls. No header declares these, and any release may change them.
#include <string_view>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "library/boundary.hpp"
#include "library/library.hpp"
#include "runtime/write_record.hpp"
#include "schedule/agree_on_status.hpp"
#include "schedule/rank_factor.hpp"

using namespace tephra;
using namespace tephra::api;

namespace {

// `routine` is ScaLAPACK's symbol, such as pdgetrf_.
template <Scalar T>
Index factor_by_name(std::string_view routine, ContextPool& pool, const RankCall& call) {
  const auto factor = [&](const Tuning& tuning, const MakeFactorization<T>& make) {
    return factor_as_rank(pool, read_overrides(), call, tuning, make);
  };
  if (routine.ends_with("potrf_")) return factor(kCholeskyTuning, make_cholesky<T>);
  if (routine.ends_with("getrf_")) {
    return factor(kLuTuning, [](DeviceGroup& group, const Plan& plan) {
      return make_lu<T>(group, plan, Pivoting::partial);
    });
  }
  if (routine.ends_with("geqrf_")) {
    const HostView<T> tau(static_cast<T*>(call.vector), std::min(call.rows, call.cols));
    return factor(kQrTuning,
                  [&](DeviceGroup& group, const Plan& plan) { return make_qr(group, plan, tau); });
  }
  throw Error(Status::not_supported, "ranks cannot share this routine");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// As magma_init, with the rank's device in place of the current one.
magma_int_t magma_private_init_rank(int rank_on_node) {
  return guarded("magma_init", [&] { Library::open_for_rank(rank_on_node); });
}

// Returns the same info or error code on all ranks. Only those that failed report it.
magma_int_t magma_private_factor_as_rank(const char* routine, int rank_on_node,
                                         const RankCall* call) {
  WriteRecord record;
  const WriteRecord::Scope scope(&record);
  const auto work = [&] {
    Library& library = Library::get();
    ContextPool& pool = library.pool(library.take_device(rank_on_node));
    if (call->precision == 's') return factor_by_name<float>(routine, pool, *call);
    if (call->precision == 'd') return factor_by_name<double>(routine, pool, *call);
    if (call->precision == 'c') return factor_by_name<std::complex<float>>(routine, pool, *call);
    return factor_by_name<std::complex<double>>(routine, pool, *call);
  };
  return static_cast<magma_int_t>(
      on_all_ranks(call->network, work,
                   [&](const std::exception& failure) { return report(routine, failure); }));
}
}
#pragma GCC visibility pop
