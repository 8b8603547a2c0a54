// The launcher of the kernel behind BulgeChaseKernels<T>, which describes its arguments.
#pragma once

#include "core/bulge_chase.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
Index max_bulges(const Capabilities& card);

template <Scalar T>
void chase_chain(Stream& stream, const BulgeChain<Real<T>>& chain, DeviceView<T> h,
                 DeviceView<T> u);

}  // namespace tephra::magmablas
