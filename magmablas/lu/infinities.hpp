// Launcher of the kernel behind LuKernels<T>::recode_infinities.
#pragma once

#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <ComplexScalar T>
void recode_infinities(Stream& stream, bool hide, DeviceView<T> a);

}  // namespace tephra::magmablas
