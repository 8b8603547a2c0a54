// Checks of what callers pass. A bad value at position i throws -i, and a bad pointer throws
// invalid_pointer. Both name the argument.
#pragma once

#include <limits>
#include <string_view>

#include "core/options.hpp"
#include "magma_types.h"
#include "runtime/device.hpp"

namespace tephra::api {

struct Argument {
  int position;  // from 1
  const char* name;
  Index value;
};

[[noreturn]] void reject(const Argument& argument, std::string_view requirement);

// Kernels, pivots and cuBLAS's interface count in 32 bits, even where magma_int_t is wider.
inline constexpr Index kMaxDimension = std::numeric_limits<int>::max();

// The first is for dimensions and strides, and also refuses one above kMaxDimension. The second is
// for the length of an array, which has no such limit.
void require_at_least(const Argument& argument, Index least);
void require_length(const Argument& argument, Index least);

Uplo require_triangle(const Argument& uplo);
Op require_op(const Argument& trans);
Side require_side(const Argument& side);
Diag require_diag(const Argument& diag);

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

}  // namespace tephra::api
