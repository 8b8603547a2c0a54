// Checks of results that are too large to move or to multiply out. Each costs a few products with a
// random vector, where the matrices lie. benchmarks/README.md gives the formulas.
#pragma once

#include "problem.hpp"

namespace tephra::bench {

// A backward error, in units of eps times the length of the residual vector.
template <Scalar T>
double probe(const Problem<T>& problem, const Outputs<T>& outputs);

}  // namespace tephra::bench
