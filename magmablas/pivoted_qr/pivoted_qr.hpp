// Launchers of the kernels behind PivotedQrKernels<T>, which describes their arguments.
#pragma once

#include "core/pivoted_panel.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> a, DeviceView<Real<T>> norms);

template <Scalar T>
void pivoted_panel(Stream& stream, const PivotedPanel<T>& panel);

}  // namespace tephra::magmablas
