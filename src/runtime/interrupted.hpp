// A lack of memory in a call that may already have written to its operands.
#pragma once

#include <exception>

namespace tephra {

// The status of a shortage says that the caller's data is as it was. So this throws a failure
// without a status in its place, and returns if `failure` is of another kind.
void interrupt_if_shortage(const std::exception& failure);

}  // namespace tephra
