// Checks of where a pointer leads. A bad one throws invalid_pointer, with its name.
#pragma once

#include "runtime/device.hpp"

namespace tephra::api {

void require_not_null(const char* name, const void* pointer);

// Managed memory passes too. Where the host must not touch that while a kernel runs, this waits for
// the caller's earlier work.
void require_on_host(const Device& device, const char* name, const void* pointer);

// Pinned and managed memory pass too, since the device can reach them. The second form is for a
// kernel's operand, which unlike a transfer's cannot be just anywhere.
void require_on_device(const Device& device, const char* name, const void* pointer);
void require_on_device(const Device& device, const char* name, const void* pointer,
                       std::size_t alignment);

// Returns entry `index` of the host array dA, which must lead into this device's own memory.
void* require_part(const Device& device, const void* parts, int index, std::size_t alignment);

// Clears a result that the caller gets by address, so that a failure leaves it null or zero.
template <class Result>
Result& cleared(const char* name, Result* result) {
  require_not_null(name, static_cast<const void*>(result));
  return *result = Result{};
}

// For a host matrix, which threads of ours copy while kernels run. Managed memory passes only where
// that is allowed.
void require_on_host_throughout(const Device& device, const char* name, const void* pointer);

}  // namespace tephra::api
