// The singular values and vectors of every member of a batch.
#pragma once

#include "kernels/jacobi.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Only adds work to the queue. Large members need workspace, and are solved a few at a time so that
// it stays within `memory_cap`.
template <Scalar T>
void batched_svd(Queue& queue, const Overrides& overrides, std::size_t memory_cap,
                 const BatchedSvd<T>& problem);

}  // namespace tephra
