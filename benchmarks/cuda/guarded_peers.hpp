// NVIDIA's side of the guarded cases, in double precision. Workspace is allocated beforehand, and
// results are put into Tephra's form outside the time.
#pragma once

#include "guarded_solver.hpp"

namespace tephra::bench {

Peer nvidias_peer(const catalogue::Problem& problem);

}  // namespace tephra::bench
