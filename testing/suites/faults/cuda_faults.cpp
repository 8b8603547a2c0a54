// Faults of CUDA and cuBLAS.
#include "cuda_faults.hpp"

#include <cublas_v2.h>

#include <functional>

#include "injection.hpp"

namespace tephra::test {
namespace {

template <class... Arguments>
cudaError_t unless_struck(Fault fault, const char* phrase, cudaError_t (*real)(Arguments...),
                          std::type_identity_t<Arguments>... arguments) {
  if (sticky_error != cudaSuccess) return sticky_error;
  if (!strikes(fault, phrase)) return real(arguments...);
  const bool creates = fault == Fault::memory || fault == Fault::queue || fault == Fault::event;
  return creates ? cudaErrorMemoryAllocation : cudaErrorUnknown;
}

template <class Result>
Result counted(Resource resource, int change, Result result) {
  if (result == Result{}) count(resource, change);
  return result;
}

// The work has ended by the time that its failure is known.
cudaError_t after_waiting(const char* phrase, cudaError_t result) {
  if (sticky_error != cudaSuccess) return sticky_error;
  return strikes(Fault::late, phrase) ? cudaErrorUnknown : result;
}

bool blas_fails() { return sticky_error != cudaSuccess || strikes(Fault::launch, "cuBLAS's"); }

}  // namespace

// The labels are the linker's names for a wrapper and for what it wraps. The first declaration
// of the wrapper holds the parameters to those of the header.
#define TEPHRA_WRAPPED_CUDA(name, ...)                  \
  decltype(::name) real_##name asm("__real_" #name);    \
  decltype(::name) wrapped_##name asm("__wrap_" #name); \
  decltype(std::function(::name))::result_type wrapped_##name(__VA_ARGS__)

TEPHRA_WRAPPED_CUDA(cudaMalloc, void** memory, std::size_t bytes) {
  return counted(Resource::memory, 1,
                 unless_struck(Fault::memory, "alloc", real_cudaMalloc, memory, bytes));
}

TEPHRA_WRAPPED_CUDA(cudaHostAlloc, void** memory, std::size_t bytes, unsigned flags) {
  return counted(Resource::memory, 1,
                 unless_struck(Fault::memory, "pinned", real_cudaHostAlloc, memory, bytes, flags));
}

TEPHRA_WRAPPED_CUDA(cudaFree, void* memory) {
  return counted(Resource::memory, memory != nullptr ? -1 : 0, real_cudaFree(memory));
}

TEPHRA_WRAPPED_CUDA(cudaFreeHost, void* memory) {
  return counted(Resource::memory, memory != nullptr ? -1 : 0, real_cudaFreeHost(memory));
}

TEPHRA_WRAPPED_CUDA(cudaMemPoolCreate, cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return counted(
      Resource::memory, 1,
      unless_struck(Fault::memory, "cudaMemPoolCreate", real_cudaMemPoolCreate, pool, properties));
}

TEPHRA_WRAPPED_CUDA(cudaMemPoolSetAttribute, cudaMemPool_t pool, cudaMemPoolAttr name,
                    void* value) {
  return unless_struck(Fault::memory, "cudaMemPoolSetAttribute", real_cudaMemPoolSetAttribute, pool,
                       name, value);
}

TEPHRA_WRAPPED_CUDA(cudaMemPoolDestroy, cudaMemPool_t pool) {
  return counted(Resource::memory, -1, real_cudaMemPoolDestroy(pool));
}

TEPHRA_WRAPPED_CUDA(cudaMallocFromPoolAsync, void** memory, std::size_t bytes, cudaMemPool_t pool,
                    cudaStream_t stream) {
  return counted(Resource::memory, 1,
                 unless_struck(Fault::memory, "allocating workspace", real_cudaMallocFromPoolAsync,
                               memory, bytes, pool, stream));
}

TEPHRA_WRAPPED_CUDA(cudaFreeAsync, void* memory, cudaStream_t stream) {
  return counted(Resource::memory, -1, real_cudaFreeAsync(memory, stream));
}

TEPHRA_WRAPPED_CUDA(cudaStreamCreate, cudaStream_t* stream) {
  return counted(Resource::stream, 1,
                 unless_struck(Fault::queue, "cudaStreamCreate", real_cudaStreamCreate, stream));
}

TEPHRA_WRAPPED_CUDA(cudaStreamCreateWithPriority, cudaStream_t* stream, unsigned flags,
                    int priority) {
  return counted(Resource::stream, 1,
                 unless_struck(Fault::queue, "cudaStreamCreate", real_cudaStreamCreateWithPriority,
                               stream, flags, priority));
}

TEPHRA_WRAPPED_CUDA(cudaStreamDestroy, cudaStream_t stream) {
  return counted(Resource::stream, -1, real_cudaStreamDestroy(stream));
}

TEPHRA_WRAPPED_CUDA(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags) {
  return counted(
      Resource::event, 1,
      unless_struck(Fault::event, "cudaEventCreate", real_cudaEventCreateWithFlags, event, flags));
}

TEPHRA_WRAPPED_CUDA(cudaEventDestroy, cudaEvent_t event) {
  return counted(Resource::event, -1, real_cudaEventDestroy(event));
}

TEPHRA_WRAPPED_CUDA(cudaMemcpyAsync, void* to, const void* from, std::size_t bytes,
                    cudaMemcpyKind kind, cudaStream_t stream) {
  return unless_struck(Fault::copy, "cudaMemcpyAsync", real_cudaMemcpyAsync, to, from, bytes, kind,
                       stream);
}

TEPHRA_WRAPPED_CUDA(cudaMemcpy2DAsync, void* to, std::size_t to_pitch, const void* from,
                    std::size_t from_pitch, std::size_t width, std::size_t height,
                    cudaMemcpyKind kind, cudaStream_t stream) {
  return unless_struck(Fault::copy, "cudaMemcpy2DAsync", real_cudaMemcpy2DAsync, to, to_pitch, from,
                       from_pitch, width, height, kind, stream);
}

TEPHRA_WRAPPED_CUDA(cudaMemsetAsync, void* memory, int value, std::size_t bytes,
                    cudaStream_t stream) {
  return unless_struck(Fault::copy, "cudaMemsetAsync", real_cudaMemsetAsync, memory, value, bytes,
                       stream);
}

// This failure is CUDA's own: no card takes blocks so large.
TEPHRA_WRAPPED_CUDA(cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* kernel,
                    void** arguments) {
  if (sticky_error != cudaSuccess) return sticky_error;
  cudaLaunchConfig_t given = *config;
  if (strikes(Fault::launch, "CUDA error")) given.blockDim.x = 1 << 16;
  return real_cudaLaunchKernelExC(&given, kernel, arguments);
}

TEPHRA_WRAPPED_CUDA(cudaEventRecord, cudaEvent_t event, cudaStream_t stream) {
  return unless_struck(Fault::order, "cudaEventRecord", real_cudaEventRecord, event, stream);
}

TEPHRA_WRAPPED_CUDA(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return unless_struck(Fault::order, "cudaStreamWaitEvent", real_cudaStreamWaitEvent, stream, event,
                       flags);
}

TEPHRA_WRAPPED_CUDA(cudaStreamSynchronize, cudaStream_t stream) {
  return after_waiting("cudaStreamSynchronize", real_cudaStreamSynchronize(stream));
}

TEPHRA_WRAPPED_CUDA(cudaEventSynchronize, cudaEvent_t event) {
  return after_waiting("cudaEventSynchronize", real_cudaEventSynchronize(event));
}

TEPHRA_WRAPPED_CUDA(cudaStreamQuery, cudaStream_t stream) {
  return sticky_error != cudaSuccess ? sticky_error.load() : real_cudaStreamQuery(stream);
}

TEPHRA_WRAPPED_CUDA(cudaPointerGetAttributes, cudaPointerAttributes* attributes,
                    const void* pointer) {
  if (pointer_query_error != cudaSuccess) return pointer_query_error;
  return real_cudaPointerGetAttributes(attributes, pointer);
}

TEPHRA_WRAPPED_CUDA(cudaInitDevice, int card, unsigned card_flags, unsigned flags) {
  return sticky_error != cudaSuccess ? sticky_error.load()
                                     : real_cudaInitDevice(card, card_flags, flags);
}

TEPHRA_WRAPPED_CUDA(cublasCreate_v2, cublasHandle_t* handle) {
  if (sticky_error != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (strikes(Fault::queue, "cublasCreate")) return CUBLAS_STATUS_ALLOC_FAILED;
  return counted(Resource::blas_handle, 1, real_cublasCreate_v2(handle));
}

TEPHRA_WRAPPED_CUDA(cublasDestroy_v2, cublasHandle_t handle) {
  return counted(Resource::blas_handle, -1, real_cublasDestroy_v2(handle));
}

// The products that factorizations and solvers leave to cuBLAS.
#define TEPHRA_PRODUCTS(X, herk, T, R)                                                           \
  TEPHRA_WRAPPED_CUDA(cublas##X##gemm_v2, cublasHandle_t handle, cublasOperation_t op_a,         \
                      cublasOperation_t op_b, int m, int n, int k, const T* alpha, const T* a,   \
                      int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {              \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##gemm_v2(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c,  \
                                   ldc);                                                         \
  }                                                                                              \
  TEPHRA_WRAPPED_CUDA(cublas##X##herk##_v2, cublasHandle_t handle, cublasFillMode_t uplo,        \
                      cublasOperation_t op, int n, int k, const R* alpha, const T* a, int lda,   \
                      const R* beta, T* c, int ldc) {                                            \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##herk##_v2(handle, uplo, op, n, k, alpha, a, lda, beta, c, ldc);       \
  }                                                                                              \
  TEPHRA_WRAPPED_CUDA(cublas##X##trmm_v2, cublasHandle_t handle, cublasSideMode_t side,          \
                      cublasFillMode_t uplo, cublasOperation_t op, cublasDiagType_t diag, int m, \
                      int n, const T* alpha, const T* a, int lda, const T* b, int ldb, T* c,     \
                      int ldc) {                                                                 \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##trmm_v2(handle, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb, c, \
                                   ldc);                                                         \
  }

TEPHRA_PRODUCTS(S, syrk, float, float)
TEPHRA_PRODUCTS(D, syrk, double, double)
TEPHRA_PRODUCTS(C, herk, cuComplex, float)
TEPHRA_PRODUCTS(Z, herk, cuDoubleComplex, double)

// The residuals of iterative refinement.
#define TEPHRA_RESIDUALS(X, sy, T)                                                               \
  TEPHRA_WRAPPED_CUDA(cublas##X##gemv_v2, cublasHandle_t handle, cublasOperation_t op, int m,    \
                      int n, const T* alpha, const T* a, int lda, const T* x, int incx,          \
                      const T* beta, T* y, int incy) {                                           \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##gemv_v2(handle, op, m, n, alpha, a, lda, x, incx, beta, y, incy);     \
  }                                                                                              \
  TEPHRA_WRAPPED_CUDA(cublas##X##sy##mv_v2, cublasHandle_t handle, cublasFillMode_t uplo, int n, \
                      const T* alpha, const T* a, int lda, const T* x, int incx, const T* beta,  \
                      T* y, int incy) {                                                          \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##sy##mv_v2(handle, uplo, n, alpha, a, lda, x, incx, beta, y, incy);    \
  }                                                                                              \
  TEPHRA_WRAPPED_CUDA(cublas##X##sy##mm_v2, cublasHandle_t handle, cublasSideMode_t side,        \
                      cublasFillMode_t uplo, int m, int n, const T* alpha, const T* a, int lda,  \
                      const T* b, int ldb, const T* beta, T* c, int ldc) {                       \
    if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;                                     \
    return real_cublas##X##sy##mm_v2(handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c,   \
                                     ldc);                                                       \
  }

TEPHRA_RESIDUALS(D, sy, double)
TEPHRA_RESIDUALS(Z, he, cuDoubleComplex)

// The product in half precision. The header overloads its name, so its type is spelled out.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
static_assert(requires { static_cast<GemmEx*>(cublasGemmEx); });
GemmEx real_gemm_ex asm("__real_cublasGemmEx");
GemmEx wrapped_gemm_ex asm("__wrap_cublasGemmEx");

cublasStatus_t wrapped_gemm_ex(cublasHandle_t handle, cublasOperation_t op_a,
                               cublasOperation_t op_b, int m, int n, int k, const void* alpha,
                               const void* a, cudaDataType a_type, int lda, const void* b,
                               cudaDataType b_type, int ldb, const void* beta, void* c,
                               cudaDataType c_type, int ldc, cublasComputeType_t sums,
                               cublasGemmAlgo_t algorithm) {
  if (blas_fails()) return CUBLAS_STATUS_EXECUTION_FAILED;
  return real_gemm_ex(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                      c_type, ldc, sums, algorithm);
}

// With which gels rescales its matrices.
#define TEPHRA_SCAL(name, T, R)                                                                    \
  TEPHRA_WRAPPED_CUDA(name, cublasHandle_t handle, int n, const R* alpha, T* x, int incx) {        \
    return blas_fails() ? CUBLAS_STATUS_EXECUTION_FAILED : real_##name(handle, n, alpha, x, incx); \
  }

TEPHRA_SCAL(cublasSscal_v2, float, float)
TEPHRA_SCAL(cublasDscal_v2, double, double)
TEPHRA_SCAL(cublasCsscal_v2, cuComplex, float)
TEPHRA_SCAL(cublasZdscal_v2, cuDoubleComplex, double)

}  // namespace tephra::test
