// What libmagma_scalapack.so calls. No header declares these, and any release may change them.
#include "algorithms/ranks/routines.hpp"
#include "library/boundary.hpp"
#include "library/library.hpp"
#include "runtime/write_record.hpp"
#include "schedule/agree_on_status.hpp"

using namespace tephra;
using namespace tephra::api;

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
    return factor_by_name(routine, pool, read_overrides(), *call);
  };
  return static_cast<magma_int_t>(
      on_all_ranks(call->network, work,
                   [&](const std::exception& failure) { return report(routine, failure); }));
}
}
#pragma GCC visibility pop
