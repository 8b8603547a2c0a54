// Launchers of the kernels of LDL. src/kernels/ldl.hpp states what they compute.
#pragma once

#include "core/ldl.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

using LdlSteps = DeviceView<const LdlStep>;

template <Scalar T>
Index ldl_panel_bytes(Index order, Index width);
template <Scalar T>
void ldl_panel(Stream& stream, const LdlPanel<T>& panel);

template <Scalar T>
void ldl_unpack(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps, Range columns,
                IntsIn sources, DeviceView<T> l);

template <Scalar T>
void ldl_divide(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps,
                DeviceView<T> b);

template <Scalar T>
void ldl_inertia(Stream& stream, LdlForm form, DeviceView<const T> a, LdlSteps steps,
                 IntsOut counts);

}  // namespace tephra::magmablas
