// Launchers of what the public BLAS needs and cuBLAS lacks. None takes an empty matrix, or uses
// the stream's scratch memory.
#pragma once

#include "core/norm.hpp"
#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void transpose_in_place(Stream& stream, Op op, DeviceView<T> a);

template <Scalar T>
void symmetrize(Stream& stream, Uplo given, DeviceView<T> a);

// Waits for the stream. `work` has from 1 to kNormWork entries.
template <Scalar T>
Real<T> norm(Stream& stream, Norm kind, DeviceView<const T> a, DeviceView<Real<T>> work);

}  // namespace tephra::magmablas
