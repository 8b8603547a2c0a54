// How many of the chosen devices a call reaches, by the library's own tuning tables.
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/eigen/eigen.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "core/error.hpp"
#include "routines/common/factors.hpp"

namespace tephra::catalogue {
namespace {

Usage usage_of(const Tuning& tuning, const Call& call, Index nb) {
  if (call.m == 0 || call.n == 0) return {};
  const tephra::Problem problem{call.precision, call.m, call.n, call.ngpu, Space::host};
  if (call.entry->home() == Home::host && tuning.stays_on_cpu(problem, read_overrides())) {
    return {0, "small: factored by LAPACK on the CPU"};
  }
  // Where rows are dealt out, the matrix is square.
  const Index blocks = ceil_div(call.n, nb);
  if (blocks >= call.ngpu) return {call.ngpu, ""};
  return {static_cast<int>(blocks), concat("on ", blocks, " of ", call.ngpu, " devices: only ",
                                           blocks, blocks == 1 ? " block" : " blocks", " of ", nb)};
}

}  // namespace

Usage lu_usage(const Call& call) { return usage_of(kLuTuning, call, lu_nb(call)); }

Usage cholesky_usage(const Call& call) {
  return usage_of(kCholeskyTuning, call, cholesky_nb(call));
}

Usage qr_usage(const Call& call) { return usage_of(kQrTuning, call, qr_nb(call)); }

Usage eigen_usage(const Call& call) {
  if (call.n == 0) return {};
  if (eigen_stays_on_cpu(call.n, read_overrides()))
    return {0, "small: solved by LAPACK on the CPU"};
  const EigenJob job{call.n, call.takes("jobz") && call.jobz == 'V', call.wanted()};
  const int devices = eigen_devices(job, call.ngpu, read_overrides());
  if (devices == call.ngpu) return {devices, ""};
  return {devices, concat("on ", devices, " of ", call.ngpu, " devices: few vectors or none")};
}

Usage usage_with_host_factors(const Usage& factoring, const Call& call) {
  if (factoring.devices == 0 || too_few_rhs_to_move(call.nrhs, read_overrides())) {
    return {0, "small, or few right-hand sides: solved on the CPU"};
  }
  return {1, call.ngpu > 1 ? concat("on 1 of ", call.ngpu, " devices: a solve uses one") : ""};
}

}  // namespace tephra::catalogue
