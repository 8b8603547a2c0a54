#include "shim/offload.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <cstring>
#include <span>

#include "shim/loader.hpp"

namespace tephra::shim {
namespace {

using Bytes = std::span<unsigned char>;

Bytes entry(const Array& a, char precision, std::int64_t i, std::int64_t j) {
  const auto size = static_cast<std::size_t>(element_bytes(precision));
  return {static_cast<unsigned char*>(a.data) + (i + j * a.ld) * size, size};
}

// A hash (FNV-1a) of entries that the first writes of a call would change: the diagonal of A, and
// the first row of B. Reading everything would take as long as the call.
std::uint64_t fingerprint(const Problem& problem, char precision) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](Bytes bytes) {
    for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  };
  const auto& [a, b] = problem;
  for (std::int64_t j = 0; j < std::min(a.rows, a.cols); ++j) add(entry(a, precision, j, j));
  for (std::int64_t j = 0; j < b.cols; ++j) add(entry(b, precision, 0, j));
  return hash;
}

// Many programs never look at info. All ones is a NaN in every precision.
void poison(const Problem& problem, char precision) {
  const auto spoil = [](Bytes bytes) { std::memset(bytes.data(), 0xff, bytes.size()); };
  const auto& [a, b] = problem;
  for (std::int64_t j = 0; j < std::min(a.rows, a.cols); ++j) spoil(entry(a, precision, j, j));
  for (std::int64_t j = 0; j < b.cols; ++j) {
    for (std::int64_t i = 0; i < b.rows; ++i) spoil(entry(b, precision, i, j));
  }
}

// Tephra checks its arguments and settings, and takes its memory, before its first write.
bool precedes_writes(magma_int_t code) {
  return code > MAGMA_ERR || code == MAGMA_ERR_NOT_INITIALIZED || code == MAGMA_ERR_ILLEGAL_VALUE ||
         code == MAGMA_ERR_HOST_ALLOC || code == MAGMA_ERR_DEVICE_ALLOC ||
         code == MAGMA_ERR_INVALID_PTR;
}

}  // namespace

magma_int_t initialize(void* library) {
  void* const init = dlsym(library, "magma_init");
  return init != nullptr ? call_at<magma_int_t>(init) : MAGMA_ERR;
}

bool offload(RoutineName name, const Problem& problem, Attempt attempt, const void* call) {
  const LoadedLibrary* const library = running_library();
  if (library == nullptr) return false;
  void* const routine = dlsym(library->handle, name.spelled("magma_", "").data());
  if (routine == nullptr) {
    decline(dlerror());
    return false;
  }

  const std::uint64_t before = fingerprint(problem, name.precision);
  library->hold_errors();
  const magma_int_t info = attempt(call, routine);
  library->release_errors();
  if (info >= 0) return true;
  // The heap can run out at any time, so the code alone is not trusted.
  if (precedes_writes(info) && fingerprint(problem, name.precision) == before) {
    decline(library->last_error());
    return false;
  }

  poison(problem, name.precision);
  retire_after_loss(name.spelled("", "_").data(), info, library->last_error());
  return true;
}

}  // namespace tephra::shim
