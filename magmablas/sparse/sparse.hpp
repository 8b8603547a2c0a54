// The vector work of the Krylov solvers.
#pragma once

#include "core/sparse.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void krylov_step(Stream& stream, const krylov::Vectors& vectors, const krylov::Step<T>& step);

}  // namespace tephra::magmablas
