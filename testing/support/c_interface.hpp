// Conversions of arguments for the public C interface.
#pragma once

#include <magma_v2.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/options.hpp"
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

inline magma_uplo_t to_c(Uplo uplo) { return uplo == Uplo::lower ? MagmaLower : MagmaUpper; }
inline magma_side_t to_c(Side side) { return side == Side::left ? MagmaLeft : MagmaRight; }
inline magma_diag_t to_c(Diag diag) { return diag == Diag::unit ? MagmaUnit : MagmaNonUnit; }
inline magma_trans_t to_c(Op op) {
  if (op == Op::none) return MagmaNoTrans;
  return op == Op::transpose ? MagmaTrans : MagmaConjTrans;
}

// The array of pointers that the routines for several devices take.
template <Scalar T>
auto parts_to_c(const DistributedMatrix<T>& a) {
  std::array<CScalar<T>*, MagmaMaxGPUs> parts{};
  for (int device = 0; device < a.devices(); ++device)
    parts.at(device) = to_c(a.part(device).data());
  return parts;
}

// Adds the last argument, info, and returns it. A negative one becomes an Error.
template <class Routine, class... Arguments>
Index call(const char* name, Routine routine, Arguments... arguments) {
  magma_int_t info = std::numeric_limits<magma_int_t>::min();
  const magma_int_t returned = routine(arguments..., &info);
  if (returned != info) {
    throw Error(Status::unknown, name, " returned ", returned, " but set info to ", info);
  }
  return require_success(name, info);
}

// Calls factor(ipiv) with the pivots as magma_int_t.
template <class Factor>
Index with_pivots(std::span<int> pivots, Factor factor) {
#ifdef MAGMA_ILP64
  std::vector<magma_int_t> wide(pivots.begin(), pivots.end());
  const Index info = factor(wide.data());
  std::copy(wide.begin(), wide.end(), pivots.begin());
  return info;
#else
  return factor(pivots.data());
#endif
}

}  // namespace tephra::support
