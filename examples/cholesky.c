/* Factors A = L L' on the device and prints L.
 *   cc cholesky.c $(pkg-config --cflags --libs magma) */
#include <magma_v2.h>
#include <stdio.h>
#include <stdlib.h>

static void check(magma_int_t code) {
  if (code == MAGMA_SUCCESS) return;
  fprintf(stderr, "failed: %s\n", magma_strerror(code));
  exit(EXIT_FAILURE);
}

int main(void) {
  enum { n = 3 };
  double A[n * n] = {4, 2, 6, 2, 10, 9, 6, 9, 14}; /* column by column */
  magmaDouble_ptr dA;
  magma_device_t device;
  magma_queue_t queue;
  magma_int_t info;

  check(magma_init());
  check(magma_getdevice(&device));
  check(magma_queue_create(device, &queue));
  check(magma_dmalloc(&dA, sizeof A / sizeof A[0]));

  check(magma_dsetmatrix(n, n, A, n, dA, n, queue));
  check(magma_dpotrf_gpu(MagmaLower, n, dA, n, &info));
  check(magma_dgetmatrix(n, n, dA, n, A, n, queue));

  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) printf("%6.3f", A[i + j * n]);
    printf("\n");
  }

  check(magma_free(dA));
  check(magma_queue_destroy(queue));
  check(magma_finalize());
  return EXIT_SUCCESS;
}
