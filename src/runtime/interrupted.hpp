// A failure in a call that may already have written to its operands.
#pragma once

#include <exception>

namespace tephra {

// Records that the call has written. The status of a shortage says that it has not, so this throws
// a failure without a status in its place. It returns if `failure` is of another kind.
void interrupt_if_shortage(const std::exception& failure);

}  // namespace tephra
