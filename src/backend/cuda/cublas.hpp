// Typed calls of cuBLAS on views. The handle's card must be current.
#pragma once

#include <cublas_v2.h>

#include "core/options.hpp"
#include "core/view.hpp"

#define TEPHRA_CUBLAS(T, name) \
  by_scalar<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

namespace tephra::cuda {

// Throws an Error that names `operation` and the cause.
void check(cublasStatus_t status, const char* operation);

template <Scalar T>
struct Cublas {
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  static void gemm(cublasHandle_t handle, Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c);
  static void herk(cublasHandle_t handle, Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta,
                   Out c);
  static void trmm(cublasHandle_t handle, Side side, Uplo uplo, Op op, Diag diag, T alpha, In a,
                   Out b);
};

}  // namespace tephra::cuda
