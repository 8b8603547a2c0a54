// The launcher behind Kernels<T>::shrink_columns, which describes its arguments.
#pragma once

#include "core/view.hpp"
#include "magmablas/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void shrink_columns(Stream& stream, DeviceView<T> a, DeviceView<T> factors);

}  // namespace tephra::magmablas
