// The launchers of the kernels behind BulgeChaseKernels<T>, which describes their arguments.
#pragma once

#include "core/bulge_chase.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
Index widest_chase(const Capabilities& card);

template <Scalar T>
void chase_chains(Stream& stream, const Shifts<Real<T>>& shifts, const Windows& windows,
                  const BulgeChains& chains, DeviceView<T> h, DeviceView<T> u);

// The reach must not go beyond what some window needs.
template <Scalar T>
void transform_windows(Stream& stream, const Windows& windows, DeviceView<const T> u, Reach reach,
                       DeviceView<T> h, DeviceView<T> z);

}  // namespace tephra::magmablas
