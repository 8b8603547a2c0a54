// Launchers of the kernels behind HouseholderKernels<T>, which describes their arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void qr_small(Stream& stream, DeviceView<T> a, DeviceView<T> tau);

template <Scalar T>
void qr_leaf(Stream& stream, DeviceView<T> a, DeviceView<T> tau, DeviceView<T> v,
             DeviceView<T> gram, DeviceView<T> scratch);

template <Scalar T>
void shrink_columns(Stream& stream, DeviceView<T> a, DeviceView<T> factors);

}  // namespace tephra::magmablas
