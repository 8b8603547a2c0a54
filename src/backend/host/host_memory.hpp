// Ordinary memory, registered as device or pinned so that the host back end judges a pointer as a
// GPU would. One registry serves all logical devices.
#pragma once

#include <cstddef>
#include <memory>

#include "runtime/device.hpp"

namespace tephra::host {

std::size_t physical_memory_bytes();

void* allocate_registered(Memory kind, std::size_t bytes, int device);

// Throws invalid_pointer unless `pointer` is null or the start of a live allocation of that kind.
void release_registered(Memory kind, void* pointer);

struct Location {
  Residence residence = Residence::pageable;
  int device = 0;
};

Location locate_registered(const void* pointer);

std::unique_ptr<MemoryOwner> open_memory_owner();

}  // namespace tephra::host
