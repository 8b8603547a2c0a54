// Launchers of the kernels behind CholeskyKernels<T>, which describes its arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, HostView<int> info);

// The same for orders up to kSmallOrder.
template <Scalar T>
void cholesky_small(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, HostView<int> info);

}  // namespace tephra::magmablas
