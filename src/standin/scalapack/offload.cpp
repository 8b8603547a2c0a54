#include "standin/scalapack/offload.hpp"

#include <dlfcn.h>

#include <complex>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "standin/common/driver.hpp"
#include "standin/common/loader.hpp"
#include "standin/common/process.hpp"
#include "standin/common/symbols.hpp"
#include "standin/scalapack/mpi_network.hpp"
#include "standin/scalapack/redistribution.hpp"

namespace tephra::scalapack {
namespace {

// From the first of these variables that the launcher has set, or 0.
int launchers_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* const setting = std::getenv(name)) {
      return static_cast<int>(std::strtoul(setting, nullptr, 10) % 4096);
    }
  }
  return 0;
}

int rank_on_node() { return launchers_number({"OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}); }

// A rank is often bound to one core, and shares its card with the node's other ranks.
int cores_to_beat() {
  return std::max(standin::usable_cores(), launchers_number({"OMPI_COMM_WORLD_LOCAL_SIZE"}));
}

// Pivots go with the rows and name rows of the whole matrix.
void deal_pivots(const Call& call, const int* pivots) {
  const Index first = call.ia - 1;
  const Range stored = call.down().local({first, first + call.diagonal()});
  for (Index i = stored.begin; i < stored.end; ++i) {
    static_cast<int*>(call.vector)[i] = narrow(first + pivots[call.down().global(i) - first]);
  }
}

void deal_tau(const Call& call, const std::byte* tau) {
  const Index first = call.ja - 1;
  const Index bytes = call.element_bytes();
  const Range stored = call.across().local({first, first + call.diagonal()});
  for (Index j = stored.begin; j < stored.end; ++j) {
    std::memcpy(static_cast<std::byte*>(call.vector) + j * bytes,
                tau + (call.across().global(j) - first) * bytes, bytes);
  }
  const std::complex<double> length(static_cast<double>(call.least_work()));
  const std::complex<float> single(length);
  const bool is_single = call.precision == 's' || call.precision == 'c';
  std::memcpy(call.work, is_single ? static_cast<const void*>(&single) : &length, bytes);
}

// Many programs never look at info. All ones is a NaN in every precision.
void poison_diagonal(const Call& call) {
  for (Index k = 0; k < call.diagonal(); ++k) {
    const Range row = call.down().local({call.ia - 1 + k, call.ia + k});
    const Range col = call.across().local({call.ja - 1 + k, call.ja + k});
    if (row.empty() || col.empty()) continue;
    std::memset(call.local_entry(row.begin, col.begin), 0xff, call.element_bytes());
  }
}

}  // namespace

std::optional<int> offload(const char* routine, const Call& call) {
  const standin::ExitGuard exit_guard;
  const standin::CallersCard callers_card;
  const standin::LoadedLibrary* const library =
      exit_guard.is_admitted() ? standin::running_library() : nullptr;
  const std::unique_ptr<std::byte[]> vector(  // NOLINT(modernize-avoid-c-arrays): it may be null
      new (std::nothrow) std::byte[call.diagonal() * call.element_bytes()]);
  if (!vector) standin::decline("cannot allocate host memory");
  MpiNetwork network(call.grid.communicator());
  const bool is_ready = library != nullptr && vector &&
                        library->pays_for(call.problem(), call.precision, cores_to_beat());
  if (network.least(is_ready ? 1 : 0) == 0 || !is_ready) return std::nullopt;

  const standin::ForkGuard fork_guard(standin::ForkGuard::calling);
  Redistribution matrix(call, network);
  const RankCall shared{call.precision, call.form(), call.m, call.n, network, matrix, vector.get()};
  library->hold_errors();
  const int info = standin::call_at<int>(dlsym(library->handle, "magma_private_factor_as_rank"),
                                         routine, rank_on_node(), &shared);
  const bool failed_here = library->release_errors() != MAGMA_SUCCESS;
  if (info >= 0) {
    if (call.routine == Routine::lu) deal_pivots(call, reinterpret_cast<int*>(vector.get()));
    if (call.routine == Routine::qr) deal_tau(call, vector.get());
    return info;
  }
  if (!matrix.has_written()) {
    if (failed_here) standin::decline(library->last_error());
    return std::nullopt;
  }
  poison_diagonal(call);
  standin::retire_after_loss(routine, info, failed_here ? library->last_error() : nullptr);
  return info;
}

}  // namespace tephra::scalapack

magma_int_t tephra::standin::initialize(void* library) {
  void* const init = dlsym(library, "magma_private_init_rank");
  return init != nullptr ? call_at<magma_int_t>(init, scalapack::rank_on_node()) : MAGMA_ERR;
}
