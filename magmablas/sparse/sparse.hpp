// Launchers of the kernels behind SparseKernels<T>, which describes their arguments.
#pragma once

#include "core/sparse.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

void survey(Stream& stream, const CsrPattern& a, IntsOut longest);

template <Scalar T>
void krylov_step(Stream& stream, const krylov::Vectors& vectors, const krylov::Step<T>& step);

}  // namespace tephra::magmablas
