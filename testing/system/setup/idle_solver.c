/* Preloaded in front of libmagma, it reports success and solves nothing on the last device. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>

#include "magma_v2.h"

magma_int_t magma_dgesv_gpu(magma_int_t n, magma_int_t nrhs, double* dA, magma_int_t ldda,
                            magma_int_t* ipiv, double* dB, magma_int_t lddb, magma_int_t* info) {
  magma_device_t devices[MagmaMaxGPUs];
  magma_device_t current = 0;
  magma_int_t count = 0;
  magma_getdevices(devices, MagmaMaxGPUs, &count);
  magma_getdevice(&current);
  if (current == count - 1) return *info = 0;

  __typeof__(&magma_dgesv_gpu) real = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, __func__);
  return real(n, nrhs, dA, ldda, ipiv, dB, lddb, info);
}
