// The eigenvalues and eigenvectors of every member of a batch.
#pragma once

#include "kernels/eigen.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Only adds work to the queue. Large members need workspace, and are solved a few at a time so that
// it stays within `memory_cap`. A member that is not finite is left as it was, and gets NaN for its
// values and kNotFinite for its info.
template <Scalar T>
void batched_eigen(Queue& queue, const Overrides& overrides, std::size_t memory_cap, Uplo uplo,
                   bool vectors, Batch<T> a, Batch<Real<T>> values, BatchInt* info);

}  // namespace tephra
