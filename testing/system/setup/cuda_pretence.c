/* Preloaded in front of the CUDA runtime, it shows one made-up card and a driver for CUDA 11.4.
 * The function that PRETEND_FAILING names returns the error PRETEND_ERROR. */
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static cudaError_t result_of(const char* function) {
  const char* failing = getenv("PRETEND_FAILING");
  const char* error = getenv("PRETEND_ERROR");
  if (failing == NULL || error == NULL || strcmp(failing, function) != 0) return cudaSuccess;
  return (cudaError_t)strtol(error, NULL, 10);
}

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = 11040;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const cudaError_t result = result_of(__func__);
  if (result == cudaSuccess) *count = 1;
  return result;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* prop, int device) {
  const struct cudaDeviceProp card = {.name = "Made-up card", .major = 8, .minor = 6};
  (void)device;
  *prop = card;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, enum cudaDeviceAttr attr, int device) {
  (void)attr, (void)device;
  *value = 1;
  return cudaSuccess;
}

/* Every function of the driver succeeds and writes nothing. */
static int succeed(void) { return 0; }

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult* status) {
  (void)version;
#else
cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** funcPtr, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult* status) {
#endif
  int (*const function)(void) = succeed;
  (void)symbol, (void)flags, (void)status;
  memcpy((void*)funcPtr, (const void*)&function, sizeof function);
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  (void)device, (void)deviceFlags, (void)flags;
  return result_of(__func__);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = (size_t)1 << 30;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes* attr, const void* func) {
  (void)attr, (void)func;
  return result_of(__func__);
}
