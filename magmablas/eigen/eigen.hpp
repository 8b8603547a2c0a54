// Launchers of the eigensolver's kernels. src/kernels/eigen.hpp and band.hpp state what they
// compute. No operand is empty unless those say so.
#pragma once

#include "core/batch.hpp"
#include "core/eigen_limits.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

using Bytes = DeviceView<std::byte>;

template <Scalar T>
bool fits_small_eigen(const Capabilities& card, Index order);
template <Scalar T>
void small_eigen(Stream& stream, Uplo uplo, bool vectors, Batch<T> a, Batch<Real<T>> values,
                 BatchInt* info);

template <Scalar T>
void measure_triangles(Stream& stream, Uplo uplo, Batch<const T> a, DeviceView<Real<T>> factors,
                       BatchInt* info);
template <Scalar T>
void scale_triangles(Stream& stream, Uplo uplo, DeviceView<const Real<T>> factors, Batch<T> a);

// Whether the card's shared memory holds the whole matrix.
template <Scalar T>
bool fits_on_chip(const Capabilities& card, Index order);
template <Scalar T>
Index tridiagonalize_bytes(const Capabilities& card, Index order, Index count);
template <Scalar T>
void tridiagonalize(Stream& stream, Uplo uplo, Batch<T> a, Tridiagonals<Real<T>> t,
                    DeviceView<T> tau, Bytes work);

template <Scalar T>
void reverse_upper(Stream& stream, DeviceView<T> a);

template <Scalar T>
void hermitian_product(Stream& stream, Uplo uplo, DeviceView<const T> a, DeviceView<const T> v,
                       DeviceView<const T> x, DeviceView<const T> c, DeviceView<T> y);

template <Scalar T>
Index chase_bytes(Index order);
template <Scalar T>
void chase(Stream& stream, Uplo uplo, Index width, DeviceView<const T> a, Tridiagonals<Real<T>> t,
           DeviceView<T> tiles, Bytes work);

Index apply_chase_bytes(Index order, Index cols);
template <Scalar T>
void apply_chase(Stream& stream, DeviceView<T> tiles, DeviceView<T> z, Bytes work);

}  // namespace tephra::magmablas
