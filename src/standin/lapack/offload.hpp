// One call of Tephra, and what becomes of its failure.
#pragma once

#include "magma_types.h"
#include "standin/common/problem.hpp"
#include "standin/common/symbols.hpp"

namespace tephra::standin {

// Makes `call` with the address of Tephra's routine, and returns its info.
using Attempt = magma_int_t (*)(const void* call, void* routine);

// Fills the results with NaNs, since many programs never look at info.
void poison(const Problem& problem, char precision);

// Returns false if the call is still to be done, with its matrices as they were. A call that failed
// too late for that has been reported, and has left a negative info and NaNs.
bool offload(RoutineName name, const char* tephra_stem, const Problem& problem, Attempt attempt,
             const void* call);

}  // namespace tephra::standin
