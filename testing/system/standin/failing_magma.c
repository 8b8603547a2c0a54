/* A libmagma with four routines, which the environment directs:
 *   MOCK_INFO    what they return
 *   MOCK_WRITES  if set, dgesv and dsyevd first write to A
 *   MOCK_CARD    the device's architecture, multiprocessors and slowdown in double precision
 *   MOCK_SLOW    if set, starting takes a while, and the call aborts if exit has come between */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <threads.h>

#include "integer.h"

static atomic_bool is_torn_down;
static void tear_down(void) { is_torn_down = true; }

static void take_a_while(void) {
  if (getenv("MOCK_SLOW") == NULL) return;
  (void)thrd_sleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
  if (is_torn_down) abort();
}

/* Like CUDA's libraries, it registers an exit handler while it loads. */
__attribute__((constructor)) static void load(void) {
  if (atexit(tear_down) != 0) abort();
  take_a_while();
}

Int magma_init(void) { return 0; }
void magma_hold_errors(void) {}
Int magma_release_errors(void) { return 0; }
const char* magma_last_error(void) { return "the mock's own reason"; }

Int magma_private_describe_device(int* architecture, int* multiprocessors, int* double_slowdown) {
  char* card = getenv("MOCK_CARD");
  *architecture = card != NULL ? (int)strtol(card, &card, 10) : 0;
  *multiprocessors = card != NULL ? (int)strtol(card, &card, 10) : 0;
  *double_slowdown = card != NULL ? (int)strtol(card, &card, 10) : 0;
  return 0;
}

bool magma_private_call_writes(void (*call)(void*), void* argument, const void* a, size_t a_bytes,
                               const void* b, size_t b_bytes) {
  (void)a, (void)a_bytes, (void)b, (void)b_bytes;
  call(argument);
  return getenv("MOCK_WRITES") != NULL;
}

static Int result(void) {
  take_a_while();
  const char* code = getenv("MOCK_INFO");
  return code != NULL ? (Int)strtol(code, NULL, 10) : 0;
}

Int magma_dgesv(Int n, Int nrhs, double* a, Int lda, Int* pivots, double* b, Int ldb, Int* info) {
  (void)n, (void)nrhs, (void)lda, (void)pivots, (void)b, (void)ldb;
  if (getenv("MOCK_WRITES") != NULL) a[1] /= 2;
  return *info = result();
}

Int magma_dsyevd(int jobz, int uplo, Int n, double* a, Int lda, double* w, double* work, Int lwork,
                 Int* iwork, Int liwork, Int* info) {
  (void)jobz, (void)uplo, (void)n, (void)lda, (void)w, (void)work, (void)lwork, (void)iwork,
      (void)liwork;
  if (getenv("MOCK_WRITES") != NULL) a[1] /= 2;
  return *info = result();
}

#define MOCK_POTRF(x)                                                  \
  Int magma_##x##potrf(int uplo, Int n, void* a, Int lda, Int* info) { \
    (void)uplo, (void)n, (void)a, (void)lda;                           \
    return *info = result();                                           \
  }
MOCK_POTRF(s)
MOCK_POTRF(d)
