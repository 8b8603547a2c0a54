// NVIDIA's side of the SVD, geev, LDL, the refining solvers and the batches of varying size, in
// double precision. Workspace is allocated beforehand, and results are put into Tephra's form
// outside the time.
#pragma once

#include <functional>

#include "solver.hpp"

namespace tephra::bench {

// Null for any other case.
template <Scalar T>
std::unique_ptr<Solver<T>> make_driver_peer(const Problem<T>& problem);

// C = A B, for lists of square members in the order of `counts`, which has the number of each
// order.
std::function<void()> grouped_gemm(const std::map<Index, Index>& counts, void* a, void* b, void* c);

}  // namespace tephra::bench
