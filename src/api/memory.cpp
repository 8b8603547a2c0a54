// Entry points that allocate, set and free memory.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "core/error.hpp"
#include "kernels/blas.hpp"
#include "library/boundary.hpp"
#include "library/handles.hpp"
#include "library/library.hpp"
#include "magma_auxiliary.h"

namespace tephra::api {
namespace {

// Where no object can be so large, the product may also have wrapped around to a small number.
std::size_t bytes_of(std::size_t count, std::size_t element_size, Status failure) {
  if (count > PTRDIFF_MAX / element_size) {
    throw Error(failure, "cannot allocate ", count, " x ", element_size,
                " bytes, which exceeds the address space");
  }
  return count * element_size;
}

template <class T>
magma_int_t allocate(const char* routine, Memory kind, T** pointer, std::size_t count,
                     std::size_t element_size) {
  return guarded(routine, [&] {
    T*& result = cleared("pointer", pointer);
    Library& library = Library::get();
    const Status failure = kind == Memory::device ? Status::device_alloc : Status::host_alloc;
    const std::size_t bytes = bytes_of(count, element_size, failure);
    result = static_cast<T*>(library.pool(library.current()).allocate(kind, bytes));
  });
}

// Programs pass this memory to free().
template <class T>
magma_int_t allocate_pageable(const char* routine, T** pointer, std::size_t count,
                              std::size_t element_size) {
  return guarded(routine, [&] {
    constexpr std::size_t kCacheLine = 64;
    T*& result = cleared("pointer", pointer);
    const std::size_t bytes = bytes_of(count, element_size, Status::host_alloc);
    void* memory = nullptr;
    if (posix_memalign(&memory, kCacheLine, std::max<std::size_t>(bytes, 1)) != 0) {
      throw Error(Status::host_alloc, "cannot allocate ", bytes, " bytes of host memory");
    }
    result = static_cast<T*>(memory);
  });
}

magma_int_t release(const char* routine, Memory kind, void* pointer) {
  return guarded(routine, [&] {
    if (pointer != nullptr) Library::owner_of(pointer)->release(kind, pointer);
  });
}

void set_bytes(Queue& queue, void* pointer, int value, std::size_t bytes) {
  const auto size = static_cast<Index>(bytes);
  Arguments in;
  in.array<std::byte>({"pointer"}, pointer, size > 0);
  in.skip();
  in.length("bytes", size);  // a negative count that became a size_t
  in.check_arrays(queue.device());
  Blas<float>::on(queue).set_bytes(static_cast<std::byte>(value),
                                   {static_cast<std::byte*>(pointer), size});
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_ALLOCATORS(prefix, C, element_size)                           \
  magma_int_t prefix(C** pointer, size_t count) {                            \
    return allocate(__func__, Memory::device, pointer, count, element_size); \
  }                                                                          \
  magma_int_t prefix##_pinned(C** pointer, size_t count) {                   \
    return allocate(__func__, Memory::pinned, pointer, count, element_size); \
  }                                                                          \
  magma_int_t prefix##_cpu(C** pointer, size_t count) {                      \
    return allocate_pageable(__func__, pointer, count, element_size);        \
  }

#define TEPHRA_TYPED_ALLOCATORS(x, C, T) TEPHRA_ALLOCATORS(magma_##x##malloc, C, sizeof(T))

extern "C" {

TEPHRA_ALLOCATORS(magma_malloc, void, 1)
TEPHRA_FOR_EACH_ELEMENT(TEPHRA_TYPED_ALLOCATORS)

magma_int_t magma_free(magma_ptr pointer) { return release(__func__, Memory::device, pointer); }

magma_int_t magma_free_pinned(void* pointer) { return release(__func__, Memory::pinned, pointer); }

magma_int_t magma_free_cpu(void* pointer) {
  std::free(pointer);
  return MAGMA_SUCCESS;
}

magma_int_t magma_memset(magma_ptr pointer, int value, size_t bytes) {
  return guarded(__func__, [&] {
    Queue& queue = queue_of(nullptr);
    set_bytes(queue, pointer, value, bytes);
    queue.sync();
  });
}

magma_int_t magma_memset_async(magma_ptr pointer, int value, size_t bytes, magma_queue_t queue) {
  return guarded(__func__, [&] { set_bytes(queue_of(queue), pointer, value, bytes); });
}

size_t magma_mem_size(magma_queue_t queue) {
  return guarded_or(size_t{0}, __func__, [&] { return queue_of(queue).device().free_memory(); });
}

}  // extern "C"
