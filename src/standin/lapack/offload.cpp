#include "standin/lapack/offload.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <cstring>

#include "standin/common/loader.hpp"
#include "standin/common/process.hpp"

namespace tephra::standin {
namespace {

// From the first entry to the end of the last.
std::size_t bytes_spanned(const Array& a, char precision) {
  return a.empty() ? 0 : ((a.cols - 1) * a.ld + a.rows) * element_bytes(precision);
}

struct Invocation {
  Attempt attempt;
  const void* call;
  void* routine;
  magma_int_t info = 0;

  static void run(void* erased) {
    auto& self = *static_cast<Invocation*>(erased);
    self.info = self.attempt(self.call, self.routine);
  }
};

}  // namespace

magma_int_t initialize(void* library) {
  void* const init = dlsym(library, "magma_init");
  return init != nullptr ? call_at<magma_int_t>(init) : MAGMA_ERR;
}

// All ones is a NaN in every precision.
void poison(const Problem& problem, char precision) {
  const std::int64_t size = element_bytes(precision);
  const auto spoil = [&](const Array& a, std::int64_t i, std::int64_t j, std::int64_t count) {
    std::memset(static_cast<std::byte*>(a.data) + (i + j * a.ld) * size, 0xff, count * size);
  };
  const auto& [a, b, values, goal] = problem;
  for (std::int64_t j = 0; j < std::min(a.rows, a.cols); ++j) spoil(a, j, j, 1);
  if (!values.empty()) std::memset(values.data, 0xff, values.rows * real_bytes(precision));
  // An eigenproblem's B is no result, and half of it is not ours to write.
  if (goal == Goal::eigenvalues || goal == Goal::eigenvectors) return;
  for (std::int64_t j = 0; j < b.cols; ++j) spoil(b, 0, j, b.rows);
}

bool offload(RoutineName name, const char* tephra_stem, const Problem& problem, Attempt attempt,
             const void* call) {
  const ExitGuard exit_guard;
  const LoadedLibrary* const library = exit_guard.is_admitted() ? running_library() : nullptr;
  if (library == nullptr || !library->pays_for(problem, name.precision, usable_cores())) {
    return false;
  }
  const RoutineName tephra_name{name.precision, tephra_stem};
  void* const routine = dlsym(library->handle, tephra_name.spelled("magma_", "").data());
  if (routine == nullptr) {
    decline(dlerror());
    return false;
  }

  const ForkGuard fork_guard(ForkGuard::calling);
  Invocation invocation{attempt, call, routine};
  const Array& a = problem.factored;
  const Array& b = problem.rhs;
  library->hold_errors();
  const bool has_written =
      library->call_writes(Invocation::run, &invocation, a.data, bytes_spanned(a, name.precision),
                           b.data, bytes_spanned(b, name.precision));
  library->release_errors();
  const magma_int_t info = invocation.info;
  const bool is_unconverged = !problem.values.empty() && info > 0 && info <= a.rows;
  if (info >= 0 && (has_written || !is_unconverged)) return true;
  if (!has_written) {
    decline(is_unconverged ? "an iteration did not converge" : library->last_error());
    return false;
  }

  poison(problem, name.precision);
  retire_after_loss(name.spelled("", "_").data(), info, library->last_error());
  return true;
}

}  // namespace tephra::standin
