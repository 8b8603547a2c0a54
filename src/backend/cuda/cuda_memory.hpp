// Telling CUDA's kinds of memory apart, and freeing them. A context must be current.
#pragma once

#include <cuda_runtime_api.h>

#include "runtime/device.hpp"

namespace tephra::cuda {

cudaPointerAttributes pointer_attributes(const void* pointer);
Residence residence_of(const cudaPointerAttributes& attributes);

// Throws invalid_pointer unless `pointer` is null or the start of a live allocation of that kind.
void free_memory_at(Memory kind, void* pointer);

}  // namespace tephra::cuda
