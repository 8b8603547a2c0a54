// The blocks that geqrf_gpu and geqrf3_gpu leave in dT. `dt` is a host copy of it with nb rows:
// a panel's T stands in the panel's own columns, and its block of R min(m, n) columns further on.
#pragma once

#include <span>
#include <vector>

#include "core/view.hpp"

namespace tephra::support {

// The columns of every panel but the last, where k is min(m, n).
std::vector<Range> panels_with_blocks(Index k, Index nb);

// Turns `factors` into LAPACK's form with the R blocks of geqrf3_gpu's `dt`. Returns whether
// each took the place of the identity's upper triangle.
template <Scalar T>
bool restore_r_blocks(HostView<const T> dt, HostView<T> factors);

// The worst panel's |T (I + S D) - D| / (m |T| eps), with D = diag(tau) and S the strict upper
// triangle of V'V. This is the recurrence that defines T.
template <Scalar T>
double t_blocks_ratio(HostView<const T> dt, HostView<const T> factors, std::span<const T> tau);

// The worst panel's |I - inv(R) R| / (nb |R| |inv(R)| eps), for geqrf_gpu's `dt` and `factors` in
// LAPACK's form. A block that has no finite inverse is passed over.
template <Scalar T>
double inverse_blocks_ratio(HostView<const T> dt, HostView<const T> factors);

}  // namespace tephra::support
