// Scalars in the types that NVIDIA's libraries take.
#pragma once

#include <cuComplex.h>

#include <bit>

#include "core/scalar.hpp"

namespace tephra::cuda {

template <Scalar T>
using Native = decltype(by_scalar<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

// For device memory.
template <Scalar T>
Native<T>* native(T* pointer) {
  return reinterpret_cast<Native<T>*>(pointer);
}
template <Scalar T>
const Native<T>* native(const T* pointer) {
  return reinterpret_cast<const Native<T>*>(pointer);
}

// A copy, because CUDA's complex types are more strictly aligned than the standard's.
template <Scalar T>
Native<T> native_value(T value) {
  return std::bit_cast<Native<T>>(value);
}

}  // namespace tephra::cuda
