// The testers of the BLAS and magmablas routines.
#include <magma_v2.h>

#include <iostream>

#include "blas/report.hpp"
#include "blas/trial.hpp"
#include "core/error.hpp"
#include "driver/report.hpp"
#include "testers.hpp"

namespace tephra::blas {
namespace {

using tester::ExitStatus;

void measure(const Case& call, char precision, const tester::Options& options, Report& report) {
  const auto trial = Trial::create(call, precision);
  if (options.warm_up) trial->run(nullptr);  // the first call loads kernels
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    Row row;
    row.call = call;
    trial->reset();
    const double start = magma_wtime();
    trial->run(nullptr);
    support::require_success("magma_queue_sync", magma_queue_sync(nullptr));
    row.seconds = magma_wtime() - start;
    if (options.check) row.ratio = trial->ratio(nullptr);
    if (options.lapack) row.cpu_seconds = trial->time_on_cpu();
    report.add(row);
  }
}

ExitStatus run(Tester tester, const std::vector<std::string>& words) {
  if (tester.precision == 's' || tester.precision == 'd') {
    std::erase_if(tester.versions, [](Routine routine) { return describe(routine).complex_only; });
  }
  if (tester.versions.empty()) throw Error(Status::not_supported, "this routine has no real form");
  const std::optional<Request> request = parse_request(tester, words);
  if (!request) return ExitStatus::passed;
  const tester::Library library;
  Report report(*request, tester.precision, tester::select_devices(request->options).front());
  for (const Case& call : request->cases) measure(call, tester.precision, request->options, report);
  return report.finish() ? ExitStatus::passed : ExitStatus::failed;
}

int status_of(const Tester& tester, const std::vector<std::string>& words) {
  try {
    return static_cast<int>(run(tester, words));
  } catch (const std::exception& error) {
    std::cerr << tester.program << ": " << error.what() << '\n';
    return static_cast<int>(ExitStatus::cannot_run);
  }
}

}  // namespace
}  // namespace tephra::blas

// An entry point and its versions.
#define TEPHRA_TESTER(entry, ...)                                                             \
  int tephra::tester::entry(char precision, int argc, char** argv) {                          \
    using enum blas::Routine;                                                                 \
    return blas::status_of({concat("testing_", precision, #entry), precision, {__VA_ARGS__}}, \
                           {argv + 1, argv + argc});                                          \
  }

TEPHRA_TESTER(axpy, axpy)
TEPHRA_TESTER(scal, scal, real_scal)
TEPHRA_TESTER(copy, copy)
TEPHRA_TESTER(swap, swap)
TEPHRA_TESTER(dot, dotc, dotu)
TEPHRA_TESTER(nrm2, nrm2)
TEPHRA_TESTER(iamax, iamax)
TEPHRA_TESTER(gemv, gemv)
TEPHRA_TESTER(gemm, gemm, magmablas_gemm)
TEPHRA_TESTER(gemv_batched, gemv_batched)
TEPHRA_TESTER(gemm_batched, gemm_batched, magmablas_gemm_batched, gemm_batched_strided)
TEPHRA_TESTER(syrk, syrk)
TEPHRA_TESTER(herk, herk)
TEPHRA_TESTER(trmm, trmm)
TEPHRA_TESTER(trsm, trsm)
TEPHRA_TESTER(lacpy, lacpy)
TEPHRA_TESTER(laset, laset)
TEPHRA_TESTER(geadd, geadd)
TEPHRA_TESTER(transpose, transpose, transpose_inplace, transpose_conj, transpose_conj_inplace)
TEPHRA_TESTER(lange, lange)
