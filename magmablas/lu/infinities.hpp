// Launchers of the kernels behind LuKernels<T>::record_infinities and restore_infinities.
#pragma once

#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <ComplexScalar T>
void record_infinities(Stream& stream, DeviceView<const T> a, DeviceView<T> records);

template <ComplexScalar T>
void restore_infinities(Stream& stream, DeviceView<const T> records, DeviceView<T> a);

}  // namespace tephra::magmablas
