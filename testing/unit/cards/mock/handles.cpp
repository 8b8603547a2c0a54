// Streams, events, and as much of cuBLAS as the tests' routines call in the real precisions.
#include <cublas_v2.h>

#include <algorithm>

#include "state.hpp"

namespace tephra::mock {
namespace {

Handle& handle_at(void* opaque) { return *static_cast<Handle*>(opaque); }

cublasStatus_t blas_status(cudaError_t error) {
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t run_blas(const char* name, cublasHandle_t handle,
                        std::initializer_list<const void*> operands) {
  const Call call(name);
  cudaError_t error = call.use(handle);
  if (error == cudaSuccess) error = call.use(handle_at(handle).stream);
  for (const void* operand : operands) {
    if (error == cudaSuccess) error = call.touch(operand, Call::By::kernel);
  }
  return blas_status(error);
}

}  // namespace

void* Call::new_handle() {
  machine().handles.push_back({current_context(), current_context()->id});
  return &machine().handles.back();
}

cudaError_t Call::use_alive(const void* handle) const {
  if (const cudaError_t error = enter_context()) return error;
  if (handle == nullptr) {
    if (machine().capture != CapturedStream::blocking) return cudaSuccess;
    return violate("ruins a capture through the default stream", cudaErrorStreamCaptureImplicit);
  }
  if (static_cast<const Handle*>(handle)->is_alive()) return cudaSuccess;
  return violate("is given a dead handle", cudaErrorInvalidResourceHandle);
}

cudaError_t Call::use(const void* handle) const {
  if (const cudaError_t error = use_alive(handle)) return error;
  if (handle == nullptr || static_cast<const Handle*>(handle)->context == current_context()) {
    return cudaSuccess;
  }
  return violate("is given a handle of another context", cudaErrorInvalidResourceHandle);
}

cudaError_t Call::destroy(void* handle) const {
  if (const cudaError_t error = use(handle)) return error;
  handle_at(handle).is_destroyed = true;
  return cudaSuccess;
}

int live_objects() {
  const Call call(__func__);
  return static_cast<int>(std::ranges::count_if(machine().handles, &Handle::is_alive) +
                          std::ssize(machine().allocations));
}

}  // namespace tephra::mock

using namespace tephra::mock;

extern "C" {

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 0;
  *highest = -5;
  return Call(__func__).enter_context();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return Call(__func__).create(stream); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return Call(__func__).create(stream);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  return Call(__func__).create(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return Call(__func__).destroy(stream); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return Call(__func__).use(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_unsafely()) return error;
  let_host_touch_managed_memory(true);
  return call.use(stream);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const Call call(__func__);
  *status = cudaStreamCaptureStatusNone;
  const bool is_barred = stream == nullptr && machine().capture == CapturedStream::blocking;
  return is_barred ? cudaErrorStreamCaptureImplicit : call.use(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  const Call call(__func__);
  if (const cudaError_t error = call.use(stream)) return error;
  return call.use_alive(event);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return Call(__func__).create(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return Call(__func__).destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Call call(__func__);
  if (const cudaError_t error = call.use(stream)) return error;
  return call.use(event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_unsafely()) return error;
  return call.use_alive(event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Call call(__func__);
  *milliseconds = 0;
  if (const cudaError_t error = call.use(start)) return error;
  return call.use(end);
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const Call call(__func__);
  const cudaError_t error = call.enter_unsafely();
  return blas_status(error != cudaSuccess ? error : call.create(handle));
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  const Call call(__func__);
  const cudaError_t error = call.enter_unsafely();
  return blas_status(error != cudaSuccess ? error : call.destroy(handle));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  const Call call(__func__);
  handle_at(handle).stream = stream;
  return blas_status(call.use(handle));
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  *mode = CUBLAS_POINTER_MODE_HOST;
  return run_blas(__func__, handle, {});
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t) {
  return blas_status(Call(__func__).use(handle));
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  *mode = CUBLAS_DEFAULT_MATH;
  return blas_status(Call(__func__).use(handle));
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t) {
  return blas_status(Call(__func__).use(handle));
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t) {
  return blas_status(Call(__func__).use(handle));
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t) {
  return run_blas(__func__, handle, {workspace});
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int, int,
                            int, const void*, const void* a, cudaDataType, int, const void* b,
                            cudaDataType, int, const void*, void* c, cudaDataType, int,
                            cublasComputeType_t, cublasGemmAlgo_t) {
  return run_blas(__func__, handle, {a, b, c});
}

#define TEPHRA_ROUTINES(X, T)                                                                      \
  cublasStatus_t cublas##X##scal(cublasHandle_t handle, int, const T*, T* x, int) {                \
    return run_blas(__func__, handle, {x});                                                        \
  }                                                                                                \
  cublasStatus_t cublas##X##geam(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int, \
                                 int, const T*, const T* a, int, const T*, const T* b, int, T* c,  \
                                 int) {                                                            \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##gemm(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int, \
                                 int, int, const T*, const T* a, int, const T* b, int, const T*,   \
                                 T* c, int) {                                                      \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##gemmBatched(                                                           \
      cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int, int, int, const T*,        \
      const T* const a[], int, const T* const b[], int, const T*, T* const c[], int, int) {        \
    return run_blas(                                                                               \
        __func__, handle,                                                                          \
        {static_cast<const void*>(a), static_cast<const void*>(b), static_cast<const void*>(c)});  \
  }                                                                                                \
  cublasStatus_t cublas##X##gemmStridedBatched(cublasHandle_t handle, cublasOperation_t,           \
                                               cublasOperation_t, int, int, int, const T*,         \
                                               const T* a, int, long long, const T* b, int,        \
                                               long long, const T*, T* c, int, long long, int) {   \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##syrkx(cublasHandle_t handle, cublasFillMode_t, cublasOperation_t, int, \
                                  int, const T*, const T* a, int, const T* b, int, const T*, T* c, \
                                  int) {                                                           \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##syrk(cublasHandle_t handle, cublasFillMode_t, cublasOperation_t, int,  \
                                 int, const T*, const T* a, int, const T*, T* c, int) {            \
    return run_blas(__func__, handle, {a, c});                                                     \
  }                                                                                                \
  cublasStatus_t cublas##X##trmm(cublasHandle_t handle, cublasSideMode_t, cublasFillMode_t,        \
                                 cublasOperation_t, cublasDiagType_t, int, int, const T*,          \
                                 const T* a, int, const T* b, int, T* c, int) {                    \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##gemv(cublasHandle_t handle, cublasOperation_t, int, int, const T*,     \
                                 const T* a, int, const T* x, int, const T*, T* y, int) {          \
    return run_blas(__func__, handle, {a, x, y});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##symv(cublasHandle_t handle, cublasFillMode_t, int, const T*,           \
                                 const T* a, int, const T* x, int, const T*, T* y, int) {          \
    return run_blas(__func__, handle, {a, x, y});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##symm(cublasHandle_t handle, cublasSideMode_t, cublasFillMode_t, int,   \
                                 int, const T*, const T* a, int, const T* b, int, const T*, T* c,  \
                                 int) {                                                            \
    return run_blas(__func__, handle, {a, b, c});                                                  \
  }                                                                                                \
  cublasStatus_t cublas##X##trsm(cublasHandle_t handle, cublasSideMode_t, cublasFillMode_t,        \
                                 cublasOperation_t, cublasDiagType_t, int, int, const T*,          \
                                 const T* a, int, T* b, int) {                                     \
    return run_blas(__func__, handle, {a, b});                                                     \
  }

TEPHRA_ROUTINES(S, float)
TEPHRA_ROUTINES(D, double)

}  // extern "C"
