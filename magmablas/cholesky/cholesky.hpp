// Launcher of the kernel behind CholeskyKernels<T>, which describes its arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, HostView<int> info);

}  // namespace tephra::magmablas
