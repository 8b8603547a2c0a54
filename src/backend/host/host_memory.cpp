#include "backend/host/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>

#include "core/error.hpp"

namespace tephra::host {
namespace {

constexpr std::size_t kAlignment = 256;  // as cudaMalloc's

struct Allocation {
  std::size_t bytes;
  Memory kind;
  int device;
};

struct Registry {
  std::mutex mutex;
  std::map<std::uintptr_t, Allocation> by_start;
};

Registry& registry() {
  // Never destroyed: programs free memory from static destructors.
  static auto* const instance = new Registry;
  return *instance;
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

const char* name_of(Memory kind) { return kind == Memory::device ? "device" : "pinned"; }

}  // namespace

std::size_t physical_memory_bytes() {
  static const std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                                   static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

void* allocate_registered(Memory kind, std::size_t bytes, int device) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* pointer = nullptr;
  // A kernel that overcommits would grant more than exists, and kill the process at its first use.
  if (bytes > physical_memory_bytes() || posix_memalign(&pointer, kAlignment, bytes) != 0) {
    throw Error(kind == Memory::device ? Status::device_alloc : Status::host_alloc,
                "cannot allocate ", bytes, " bytes of ", name_of(kind),
                " memory on the host, which has ", physical_memory_bytes(), " in all");
  }
  std::unique_ptr<void, void (*)(void*)> unregistered(pointer, std::free);
  const std::scoped_lock lock(registry().mutex);
  registry().by_start.insert_or_assign(address_of(pointer), Allocation{bytes, kind, device});
  return unregistered.release();
}

void release_registered(Memory kind, void* pointer) {
  if (pointer == nullptr) return;
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().by_start.find(address_of(pointer));
  if (found == registry().by_start.end() || found->second.kind != kind) {
    throw Error(Status::invalid_pointer, pointer, " is not the start of a live allocation of ",
                name_of(kind), " memory");
  }
  registry().by_start.erase(found);
  std::free(pointer);
}

Location locate_registered(const void* pointer) {
  const std::scoped_lock lock(registry().mutex);
  const auto after = registry().by_start.upper_bound(address_of(pointer));
  if (after == registry().by_start.begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  if (address_of(pointer) - start >= allocation.bytes) return {};
  return {allocation.kind == Memory::device ? Residence::device : Residence::pinned,
          allocation.device};
}

}  // namespace tephra::host
