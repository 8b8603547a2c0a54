// The launcher of the batched Jacobi SVD.
#pragma once

#include "core/batched_svd.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// For each member. It is 0 for those that fit in shared memory, unless they exceed a positive
// `leaf`.
template <Scalar T>
Index jacobi_work_bytes(const Capabilities& card, const BatchedSvd<T>& problem, Index leaf);

template <Scalar T>
void jacobi_svd(Stream& stream, const BatchedSvd<T>& problem, DeviceView<std::byte> work);

}  // namespace tephra::magmablas
