// What every caller of CBLAS needs. It includes the bindings, so keep it out of other headers.
#pragma once

#include <mutex>

#include "core/options.hpp"
#include "lapack/bindings.hpp"

namespace tephra {

// Concurrent callers of a threaded OpenBLAS spin against each other, so they take turns.
inline std::unique_lock<std::mutex> take_turn() {
  static std::mutex turn;
  return std::unique_lock(turn);
}

inline CBLAS_TRANSPOSE to_cblas(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO to_cblas(Uplo uplo) { return uplo == Uplo::lower ? CblasLower : CblasUpper; }
inline CBLAS_SIDE to_cblas(Side side) { return side == Side::left ? CblasLeft : CblasRight; }
inline CBLAS_DIAG to_cblas(Diag diag) { return diag == Diag::unit ? CblasUnit : CblasNonUnit; }

// CBLAS takes real scalars by value and complex ones by address.
template <Scalar T>
auto coefficient(const T& value) {
  if constexpr (ComplexScalar<T>) {
    return &value;
  } else {
    return value;
  }
}

}  // namespace tephra
