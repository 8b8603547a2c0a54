// Launchers of the kernels behind LuKernels<T>, which describes their arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// Takes at most leaf_width pivots, and solves only if the leaf is no wider.
template <Scalar T>
void swap_and_solve(Stream& stream, IntsIn pivots, Index origin, DeviceView<T> a, Range leaf,
                    Index solve_end);

template <Scalar T>
void lu_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

// The same for leaves that do not fit in the card's registers. It returns false, having done
// nothing, unless a column fits in the shared memory of blocks that run at once.
template <Scalar T>
bool try_lu_in_strips(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

// The same for leaves of any height.
template <Scalar T>
void lu_tall_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

// The same for leaves of at most kSmallOrder rows.
template <Scalar T>
void lu_small(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

}  // namespace tephra::magmablas
