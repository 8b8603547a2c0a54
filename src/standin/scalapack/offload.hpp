// One call of Tephra on all ranks of a grid, and what becomes of its failure.
#pragma once

#include <optional>

#include "standin/scalapack/call.hpp"

namespace tephra::scalapack {

// Returns info, or nothing if the call is still to be done, with its matrix as it was. All ranks
// get the same answer.
std::optional<int> offload(const char* routine, const Call& call);

}  // namespace tephra::scalapack
