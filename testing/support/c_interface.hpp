// Conversions of arguments for the public C interface.
#pragma once

#include <magma_v2.h>

#include <array>
#include <limits>

#include "core/error.hpp"
#include "support/storage.hpp"

#define TEPHRA_MAGMA(prefix, name) \
  by_scalar<T>(prefix##s##name, prefix##d##name, prefix##c##name, prefix##z##name)

namespace tephra::support {

template <Scalar T>
using CScalar =
    decltype(by_scalar<T>(float{}, double{}, magmaFloatComplex{}, magmaDoubleComplex{}));

inline magma_int_t narrow(Index size) {
  if (size > std::numeric_limits<magma_int_t>::max()) {
    throw Error(Status::illegal_value, "the dimension ", size, " does not fit in magma_int_t");
  }
  return static_cast<magma_int_t>(size);
}

template <Scalar T>
auto* to_c(T* data) {
  return reinterpret_cast<CScalar<T>*>(data);
}

template <Scalar T>
auto* to_c(const T* data) {
  return reinterpret_cast<const CScalar<T>*>(data);
}

// The array of pointers that the routines for several devices take.
template <Scalar T>
auto parts_to_c(const DistributedMatrix<T>& a) {
  std::array<CScalar<T>*, MagmaMaxGPUs> parts{};
  for (int device = 0; device < a.devices(); ++device)
    parts.at(device) = to_c(a.part(device).data());
  return parts;
}

}  // namespace tephra::support
