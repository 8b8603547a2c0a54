/* A strict C99 program on the static library, which it starts before main and stops after it. */
#include <stdio.h>
#include <stdlib.h>

#include "magma.h"
#include "magma_batched.h"
#include "magma_lapack.h"
#include "magma_operators.h"

static magma_queue_t queue;
static magmaDoubleComplex_ptr device_value;

#define REQUIRE(condition)                         \
  do {                                             \
    if (!(condition)) {                            \
      fprintf(stderr, "Failed: %s\n", #condition); \
      _Exit(EXIT_FAILURE);                         \
    }                                              \
  } while (0)

__attribute__((constructor(101))) static void start(void) {
  REQUIRE(magma_init() == MAGMA_SUCCESS);
  REQUIRE(magma_queue_create(0, &queue) == MAGMA_SUCCESS);
  REQUIRE(magma_zmalloc(&device_value, 1) == MAGMA_SUCCESS);
}

__attribute__((destructor(101))) static void stop(void) {
  REQUIRE(magma_finalize() == MAGMA_SUCCESS);
  REQUIRE(magma_queue_destroy(queue) == MAGMA_SUCCESS);
  REQUIRE(magma_free(device_value) == MAGMA_SUCCESS);
}

int main(void) {
  magmaDoubleComplex value = MAGMA_Z_MAKE(4, 0);
  magma_int_t info = -1;
  REQUIRE(magma_zsetvector(1, &value, 1, device_value, 1, queue) == MAGMA_SUCCESS);
  REQUIRE(magma_zpotrf_gpu(MagmaLower, 1, device_value, 1, &info) == 0 && info == 0);
  REQUIRE(magma_zgetvector(1, device_value, 1, &value, 1, queue) == MAGMA_SUCCESS);
  REQUIRE(MAGMA_Z_REAL(value) > 1.999 && MAGMA_Z_REAL(value) < 2.001);
  return EXIT_SUCCESS;
}
