// Allocations and copies. All memory is the host's, and starts as zeros.
#include <sys/mman.h>

#include <cstring>

#include "state.hpp"

namespace tephra::mock {
namespace {

cudaError_t allocate(const char* name, void** pointer, std::size_t bytes, cudaMemoryType type) {
  const Call call(name);
  if (const cudaError_t error = call.enter_unsafely()) return error;
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return cudaErrorMemoryAllocation;
  machine().allocations[static_cast<std::byte*>(pages)] = {bytes, type, current_card()};
  *pointer = pages;
  return cudaSuccess;
}

cudaError_t release(const char* name, void* pointer, bool is_pinned) {
  const Call call(name);
  if (const cudaError_t error = call.enter_unsafely()) return error;
  if (pointer == nullptr) return cudaSuccess;
  const auto found = machine().allocations.find(static_cast<std::byte*>(pointer));
  if (found == machine().allocations.end() ||
      (found->second.type == cudaMemoryTypeHost) != is_pinned) {
    return call.violate("frees what is not a live allocation of its kind");
  }
  munmap(pointer, found->second.bytes);
  machine().allocations.erase(found);
  return cudaSuccess;
}

bool is_reachable(const Allocation& allocation) {
  return allocation.type != cudaMemoryTypeDevice || allocation.card == current_card() ||
         machine().states[current_card()].peers.contains(allocation.card);
}

}  // namespace

const Allocation* allocation_at(const void* pointer) {
  const auto* const address = static_cast<const std::byte*>(pointer);
  const auto after = machine().allocations.upper_bound(address);
  if (after == machine().allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return address < start + allocation.bytes ? &allocation : nullptr;
}

cudaError_t Call::touch(const void* pointer, By by) const {
  const Allocation* const memory = allocation_at(pointer);
  if (memory == nullptr || memory->type != cudaMemoryTypeDevice || memory->card == current_card() ||
      (by == By::copy && is_reachable(*memory))) {
    return cudaSuccess;
  }
  return violate("touches the memory of another card", cudaErrorIllegalAddress);
}

void free_memory_of(int card) {
  std::erase_if(machine().allocations, [&](const auto& entry) {
    const auto& [start, allocation] = entry;
    if (allocation.card != card) return false;
    munmap(const_cast<std::byte*>(start), allocation.bytes);
    return true;
  });
}

void let_host_touch_managed_memory(bool allowed) {
  if (machine().cards.at(current_card()).has_concurrent_managed_access) return;
  for (const auto& [start, allocation] : machine().allocations) {
    if (allocation.type != cudaMemoryTypeManaged) continue;
    mprotect(const_cast<std::byte*>(start), allocation.bytes,
             allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

void* allocate_managed(std::size_t bytes) {
  void* pointer = nullptr;
  allocate(__func__, &pointer, bytes, cudaMemoryTypeManaged);
  return pointer;
}

}  // namespace tephra::mock

using namespace tephra::mock;

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate(__func__, pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned) {
  return allocate(__func__, pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void* pointer) { return release(__func__, pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return release(__func__, pointer, true); }

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  const Call call(__func__);
  if (properties->location.id != current_card()) return call.violate("names another card");
  return call.create(pool);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void*) {
  return Call(__func__).use_alive(pool);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  const Call call(__func__);
  if (const cudaError_t error = call.use_alive(pool)) return error;
  reinterpret_cast<Handle*>(pool)->is_destroyed = true;  // it belongs to a card, not a context
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const Call call(__func__);
  if (const cudaError_t error = call.use(stream)) return error;
  if (const cudaError_t error = call.use_alive(pool)) return error;
  return allocate(__func__, pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  const Call call(__func__);
  if (const cudaError_t error = call.use(stream)) return error;
  return release(__func__, pointer, false);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = std::size_t{16} << 30;
  return Call(__func__).enter_context();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_context()) return error;
  *attributes = {};
  if (const Allocation* const memory = allocation_at(pointer)) {
    attributes->type = memory->type;
    attributes->device = memory->card;
    if (is_reachable(*memory)) attributes->devicePointer = const_cast<void*>(pointer);
  }
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  const Call call(__func__);
  if (const cudaError_t error = call.use(stream)) return error;
  if (const cudaError_t error = call.touch(to, Call::By::kernel)) return error;
  std::memset(to, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t bytes, std::size_t columns,
                              cudaMemcpyKind, cudaStream_t stream) {
  const Call call("a copy");
  if (const cudaError_t error = call.use(stream)) return error;
  if (const cudaError_t error = call.touch(from, Call::By::copy)) return error;
  if (const cudaError_t error = call.touch(to, Call::By::copy)) return error;
  for (std::size_t column = 0; column < columns; ++column) {
    std::memmove(static_cast<std::byte*>(to) + column * to_pitch,
                 static_cast<const std::byte*>(from) + column * from_pitch, bytes);
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

}  // extern "C"
