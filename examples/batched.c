/* Solves three systems of order 2 in one call. The second is singular, which harms no other.
 *   cc batched.c $(pkg-config --cflags --libs magma) */
#include <magma_v2.h>
#include <stdio.h>
#include <stdlib.h>

static void check(magma_int_t code) {
  if (code == MAGMA_SUCCESS) return;
  fprintf(stderr, "failed: %s\n", magma_strerror(code));
  exit(EXIT_FAILURE);
}

int main(void) {
  enum { n = 2, count = 3, size_A = count * n * n, size_b = count * n };
  const double A[size_A] = {1, 3, 2, 4, 1, 1, 1, 1, 2, 0, 1, 4}; /* one matrix after another */
  double b[size_b] = {5, 11, 1, 2, 5, -4};
  magma_int_t info[count];
  magmaDouble_ptr dA, db;
  magmaInt_ptr dipiv, dinfo;
  magma_device_t device;
  magma_queue_t queue;

  check(magma_init());
  check(magma_getdevice(&device));
  check(magma_queue_create(device, &queue));
  check(magma_dmalloc(&dA, size_A));
  check(magma_dmalloc(&db, size_b));
  check(magma_imalloc(&dipiv, size_b));
  check(magma_imalloc(&dinfo, count));

  check(magma_dsetvector(size_A, A, 1, dA, 1, queue));
  check(magma_dsetvector(size_b, b, 1, db, 1, queue));
  check(magma_dgesv_batched_strided(n, 1, dA, n, n * n, dipiv, n, db, n, n, dinfo, count, queue));
  check(magma_dgetvector(size_b, db, 1, b, 1, queue)); /* waits for the queue */
  check(magma_igetvector(count, dinfo, 1, info, 1, queue));

  for (size_t i = 0; i < count; ++i) {
    if (info[i] == 0) {
      printf("%zu: x = %g %g\n", i, b[i * n], b[i * n + 1]);
    } else {
      printf("%zu: singular in column %d\n", i, (int)info[i]);
    }
  }

  check(magma_free(dA));
  check(magma_free(db));
  check(magma_free(dipiv));
  check(magma_free(dinfo));
  check(magma_queue_destroy(queue));
  check(magma_finalize());
  return EXIT_SUCCESS;
}
