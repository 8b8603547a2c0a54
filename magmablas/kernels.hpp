// Launchers of the kernels behind Kernels<T>, which describes their arguments. None takes an
// empty matrix. Those for products and triangular solves are in blas.hpp.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/stream.hpp"

namespace tephra::magmablas {

using IntsIn = DeviceView<const int>;
using IntsOut = DeviceView<int>;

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

// Takes at most leaf_width pivots, and solves only if the leaf is no wider.
template <Scalar T>
void swap_and_solve(Stream& stream, IntsIn pivots, Index origin, DeviceView<T> a, Range leaf,
                    Index solve_end);

template <Scalar T>
void lu_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

// The same for leaves that do not fit in the card's registers.
template <Scalar T>
void lu_tall_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

// The same for leaves of at most kSmallOrder rows.
template <Scalar T>
void lu_small(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info);

template <Scalar T>
void qr_small(Stream& stream, DeviceView<T> a, DeviceView<T> tau);

template <Scalar T>
void qr_leaf(Stream& stream, DeviceView<T> a, DeviceView<T> tau, DeviceView<T> v,
             DeviceView<T> gram, DeviceView<T> scratch);

template <Scalar T>
void cholesky_leaf(Stream& stream, Uplo uplo, DeviceView<T> a, Index origin, IntsOut info);

}  // namespace tephra::magmablas
