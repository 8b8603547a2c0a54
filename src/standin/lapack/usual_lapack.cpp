#include "standin/lapack/usual_lapack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <new>
#include <span>

#include "magma_types.h"
#include "standin/common/message.hpp"
#include "standin/common/process.hpp"

namespace tephra::standin {
namespace {

constexpr int kLoadedAlready = RTLD_LAZY | RTLD_NOLOAD;
constexpr int kNoSuchSymbol = 127;  // the loader's exit status

Dl_info owner_of(const void* address) {
  Dl_info owner{};
  dladdr(address, &owner);
  return owner;
}

// A loaded object, and one of its segments.
struct Object {
  std::array<char, PATH_MAX> path{};
  std::uintptr_t first = 0;
  std::uintptr_t last = 0;
};

// The first segment, in the order of loading, for which wanted(object's number, first, last) holds.
// The loader must not be called during its own iteration, hence the copy.
template <class Wanted>
bool find_object(Object& found, Wanted wanted) {
  int number = 0;
  auto visit = [&](const dl_phdr_info& object) {
    for (const auto& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
      const std::uintptr_t first = object.dlpi_addr + segment.p_vaddr;
      const std::uintptr_t last = first + segment.p_memsz;
      if (segment.p_type != PT_LOAD || !wanted(number, first, last)) continue;
      std::snprintf(found.path.data(), found.path.size(), "%s", object.dlpi_name);
      found.first = first;
      found.last = last;
      return 1;
    }
    ++number;
    return 0;
  };
  const auto forward = [](dl_phdr_info* object, std::size_t /*size*/, void* visitor) {
    return (*static_cast<decltype(visit)*>(visitor))(*object);
  };
  return dl_iterate_phdr(forward, &visit) != 0;
}

// Looks in a library and its dependencies. The definition's own library then stays loaded.
void* definition_in(const char* library, int mode, const char* symbol) {
  void* const handle = dlopen(library, mode);
  if (handle == nullptr) return nullptr;
  void* address = dlsym(handle, symbol);
  if (address != nullptr && owner_of(address).dli_fbase == owner_of(kLibraryName).dli_fbase) {
    address = nullptr;
  }
  if (address != nullptr) dlopen(owner_of(address).dli_fname, kLoadedAlready);
  dlclose(handle);
  return address;
}

// A tail call hides the true caller, and so does generated code.
void* definition_anywhere(const char* symbol) {
  Object object;
  for (int next = 0; find_object(object, [&](int number, auto...) { return number >= next; });
       ++next) {
    if (void* address = definition_in(object.path.data(), kLoadedAlready, symbol)) return address;
  }
  return nullptr;
}

// The linker drops a program's LAPACK if the stand-in has all that the program uses of it.
void* definition_in_openblas(const char* symbol) {
  void* const address = definition_in(TEPHRA_OPENBLAS_PATH, RTLD_LAZY, symbol);
  return address != nullptr ? address : definition_in(TEPHRA_OPENBLAS_NAME, RTLD_LAZY, symbol);
}

// Libraries of both widths use the plain names, but ILAVER shows how much of an integer it writes.
// The handle keeps the library loaded.
bool has_our_integers(const char* library) {
  void* const handle = dlopen(library, kLoadedAlready);
  void* const ilaver = handle != nullptr ? dlsym(handle, "ilaver_") : nullptr;
  if (ilaver == nullptr) return true;
  alignas(std::int64_t) std::array<std::int32_t, 6> halves{-1, -1, -1, -1, -1, -1};
  call_at(ilaver, &halves[0], &halves[2], &halves[4]);
  const std::size_t bytes = halves[1] == -1 ? 4 : 8;
  if (bytes == sizeof(magma_int_t)) return true;

  static constinit std::atomic_flag has_said;
  if (!has_said.test_and_set()) {
    say("%s has %zu-bit integers and this library has %zu-bit ones, so it keeps all of its calls; "
        "use a Tephra built with MAGMA_ILP64=%s",
        library, 8 * bytes, 8 * sizeof(magma_int_t), bytes == 8 ? "ON" : "OFF");
  }
  return false;
}

}  // namespace

const Binding& UsualRoutine::bind(std::uintptr_t caller, Naming naming) {
  const ForkGuard fork_guard(ForkGuard::loading);
  const auto name = name_.spelled(naming == Naming::plain ? "" : "scipy_",
                                  naming == Naming::scipy64 ? "_64_" : "_");
  const char* const symbol = name.data();
  Binding binding{0, UINTPTR_MAX, dlsym(RTLD_NEXT, symbol), true, nullptr};
  if (binding.address == nullptr) {
    constexpr std::uintptr_t kPageMask = 4095;
    Object object{.first = caller & ~kPageMask, .last = caller | kPageMask};
    const auto holds_caller = [&](int /*number*/, std::uintptr_t first, std::uintptr_t last) {
      return first <= caller && caller <= last;
    };
    if (find_object(object, holds_caller)) {
      binding.address = definition_in(object.path.data(), kLoadedAlready, symbol);
    }
    binding.first_caller = object.first;
    binding.last_caller = object.last;
  }
  if (binding.address == nullptr) binding.address = definition_anywhere(symbol);
  if (binding.address == nullptr) binding.address = definition_in_openblas(symbol);
  if (binding.address == nullptr) {
    say("no library defines %s, and %s cannot be loaded; link the program with a LAPACK", symbol,
        TEPHRA_OPENBLAS_NAME);
    _exit(kNoSuchSymbol);
  }
  binding.has_expected_integers =
      naming != Naming::plain || has_our_integers(owner_of(binding.address).dli_fname);
  dlerror();  // the program must not find our failed searches

  void* const memory = std::malloc(sizeof(Binding));
  if (memory == nullptr) {
    static constinit thread_local Binding unlisted{};
    return unlisted = binding;
  }
  auto* const listed = new (memory) Binding(binding);
  auto& known = known_[static_cast<std::size_t>(naming)];
  while (!known.compare_exchange_weak(listed->next, listed)) continue;
  return *listed;
}

}  // namespace tephra::standin
