// Launchers of the kernels that move entries. src/kernels describes their arguments.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void copy(Stream& stream, Part part, DeviceView<const T> from, DeviceView<T> to);

template <Scalar T>
void fill(Stream& stream, Part part, T off_diagonal, T diagonal, DeviceView<T> a);

template <Scalar T>
void transpose(Stream& stream, Op op, DeviceView<const T> from, DeviceView<T> to);

template <Scalar T>
void gather(Stream& stream, Side side, IntsIn sources, DeviceView<const T> from, DeviceView<T> to);

template <Scalar T>
void extract_reflectors(Stream& stream, DeviceView<const T> a, DeviceView<T> v);

void plan_swaps(Stream& stream, IntsIn pivots, Index origin, IntsOut moves);

template <Scalar T>
void permute_rows(Stream& stream, IntsIn moves, DeviceView<T> a);

template <Scalar T>
void apply_later_swaps(Stream& stream, IntsIn pivots, IntsIn ends, DeviceView<T> a, IntsOut sources,
                       DeviceView<T> scratch);

}  // namespace tephra::magmablas
