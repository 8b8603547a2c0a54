// BLAS's options as cuBLAS spells them.
#pragma once

#include <cublas_v2.h>

#include "core/options.hpp"
#include "core/scalar.hpp"

namespace tephra::cuda {

template <Scalar T>
cublasOperation_t to_cublas(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::adjoint && ComplexScalar<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
}

inline cublasFillMode_t to_cublas(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

inline cublasSideMode_t to_cublas(Side side) {
  return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

inline cublasDiagType_t to_cublas(Diag diag) {
  return diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

}  // namespace tephra::cuda
