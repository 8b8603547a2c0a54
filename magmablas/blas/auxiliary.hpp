// Launchers of what the public BLAS needs and cuBLAS lacks. None takes an empty matrix, or uses
// the stream's scratch memory.
#pragma once

#include <span>

#include "core/norm.hpp"
#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void transpose_in_place(Stream& stream, Op op, DeviceView<T> a);

template <Scalar T>
void symmetrize(Stream& stream, Uplo given, DeviceView<T> a);

template <Scalar T>
void scale_part(Stream& stream, Part part, Real<T> factor, DeviceView<T> a);

// `others` is on the host, and is free on return.
template <Scalar T>
void swap_listed_columns(Stream& stream, Index first, std::span<const int> others, DeviceView<T> a);

// These wait for the stream. `work` has from 1 to kNormWork entries.
template <Scalar T>
Real<T> norm(Stream& stream, Norm kind, DeviceView<const T> a, DeviceView<Real<T>> work);
template <Scalar T>
Real<T> hermitian_norm(Stream& stream, Norm kind, Uplo uplo, DeviceView<const T> a,
                       DeviceView<Real<T>> work);

}  // namespace tephra::magmablas
