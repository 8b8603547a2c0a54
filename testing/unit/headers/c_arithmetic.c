/* What a strict C99 program gets from magma_types.h alone. */
#undef NDEBUG
#include "magma_types.h"

#ifdef MAGMA_HAVE_CUDA
typedef CUdevice from_the_driver_header;
typedef cusparseHandle_t from_the_sparse_header;
#endif

#define CHECK_ANY(X)                                                                               \
  assert(MAGMA_##X##_EQUAL(MAGMA_##X##_ADD(MAGMA_##X##_HALF, MAGMA_##X##_HALF), MAGMA_##X##_ONE)); \
  assert(MAGMA_##X##_EQUAL(MAGMA_##X##_SUB(MAGMA_##X##_HALF, MAGMA_##X##_ONE),                     \
                           MAGMA_##X##_NEG_HALF));                                                 \
  assert(MAGMA_##X##_EQUAL(MAGMA_##X##_MUL(MAGMA_##X##_HALF, MAGMA_##X##_NEG_ONE),                 \
                           MAGMA_##X##_NEG_HALF));                                                 \
  assert(MAGMA_##X##_REAL(MAGMA_##X##_DIV(MAGMA_##X##_ONE, MAGMA_##X##_NEG_HALF)) == -2);          \
  assert(MAGMA_##X##_EQUAL(MAGMA_##X##_NEGATE(MAGMA_##X##_NEG_ONE),                                \
                           MAGMA_##X##_CONJ(MAGMA_##X##_ONE)));                                    \
  assert(MAGMA_##X##_ABS(MAGMA_##X##_NEG_HALF) == 0.5 &&                                           \
         MAGMA_##X##_ABS1(MAGMA_##X##_NEG_ONE) == 1);                                              \
  assert(!MAGMA_##X##_EQUAL(MAGMA_##X##_NAN, MAGMA_##X##_NAN));                                    \
  assert(isinf(MAGMA_##X##_REAL(MAGMA_##X##_INF)) && MAGMA_##X##_IMAG(MAGMA_##X##_ZERO) == 0)

/* The square of `huge`, a power of two, overflows. */
#define CHECK_COMPLEX(X, Complex, huge)                                         \
  {                                                                             \
    const Complex a = MAGMA_##X##_MAKE(3, 4), b = MAGMA_##X##_MAKE(1, -2);      \
    const Complex large = MAGMA_##X##_MAKE(4 * huge, 2 * huge);                 \
    const Complex* walker = &a;                                                 \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_ADD(a, b), MAGMA_##X##_MAKE(4, 2)));   \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_SUB(a, b), MAGMA_##X##_MAKE(2, 6)));   \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_MUL(a, b), MAGMA_##X##_MAKE(11, -2))); \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_DIV(a, b), MAGMA_##X##_MAKE(-1, 2)));  \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_DIV(large, large), MAGMA_##X##_ONE));  \
    assert(MAGMA_##X##_EQUAL(MAGMA_##X##_CONJ(a), MAGMA_##X##_MAKE(3, -4)));    \
    assert(!MAGMA_##X##_EQUAL(a, MAGMA_##X##_CONJ(a)));                         \
    assert(MAGMA_##X##_ABS(MAGMA_##X##_MAKE(3 * huge, 4 * huge)) == 5 * huge);  \
    const double size = MAGMA_##X##_ABS1(*walker++);                            \
    assert(size == 7 && walker == &a + 1);                                      \
  }

int main(void) {
  CHECK_ANY(S);
  CHECK_ANY(D);
  CHECK_ANY(C);
  CHECK_ANY(Z);
  CHECK_COMPLEX(C, magmaFloatComplex, 0x1p100F)
  CHECK_COMPLEX(Z, magmaDoubleComplex, 0x1p1000)
  assert(sizeof(MAGMA_S_ABS(MAGMA_S_HALF)) == sizeof(float) && sizeof(magma_index_t) == 4);
  return 0;
}
