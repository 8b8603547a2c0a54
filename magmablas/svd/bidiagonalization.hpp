// Launchers of the kernels that reduce a matrix to a bidiagonal. src/kernels/bidiagonalization.hpp
// states what they compute. No operand is empty unless that says so.
#pragma once

#include "core/bidiagonal.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// Whether the card's shared memory holds the whole matrix, which is not wide.
template <Scalar T>
bool bidiagonalizes_on_chip(const Capabilities& card, Index rows, Index cols);

// Returns false, having done nothing, if it does not or if the context refuses the launch.
template <Scalar T>
bool try_bidiagonalize_on_chip(Stream& stream, DeviceView<T> a, Bidiagonal<Real<T>> b,
                               BothSides<DeviceView<T>> tau);

// Reduces the first left.cols() / 2 rows and columns of A, which is not wide. The rest of A stays
// as it is, and is due the update -left right'. `left` is as tall as A, and `right` has a row for
// each of its columns. The panel is no wider than kBand.
template <Scalar T>
void bidiagonal_panel(Stream& stream, DeviceView<T> a, DeviceView<T> left, DeviceView<T> right,
                      Bidiagonal<Real<T>> b, BothSides<DeviceView<T>> tau, DeviceView<T> work);

// The entries of that `work`, for every panel of a matrix of this shape.
Index bidiagonal_panel_work(Index rows, Index cols);

template <Scalar T>
void bidiagonal_chase(Stream& stream, Index width, DeviceView<const T> a, Bidiagonal<Real<T>> b,
                      BothSides<DeviceView<T>> tiles, DeviceView<std::byte> work);
template <Scalar T>
Index bidiagonal_chase_bytes(Index order);

template <Scalar T>
void divide_rows(Stream& stream, DeviceView<const Real<T>> divisors, DeviceView<T> a);

}  // namespace tephra::magmablas
