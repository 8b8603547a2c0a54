/* Types, enumerators and error codes. */
#ifndef MAGMA_TYPES_H
#define MAGMA_TYPES_H

#include <stddef.h>
#include <stdint.h>

#include "magma_config.h"

#ifdef MAGMA_HAVE_CUDA
#include <cublas_v2.h>
#include <cuda_runtime.h>
#endif

/* The level of MAGMA's interface. Build systems read these lines, so they stay plain. */
#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 9
#define MAGMA_VERSION_MICRO 0

/* What stands between these two has C linkage and is exported by the shared library. */
#ifdef __cplusplus
#define MAGMA_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define MAGMA_END_API \
  }                   \
  _Pragma("GCC visibility pop")
#else
#define MAGMA_BEGIN_API
#define MAGMA_END_API
#endif

#ifdef MAGMA_ILP64
typedef long long magma_int_t;
#else
typedef int magma_int_t;
#endif

/* A double in every precision, for times and rates. */
typedef double real_Double_t;

typedef magma_int_t magma_device_t;
typedef struct magma_queue* magma_queue_t;
typedef struct magma_event* magma_event_t;

#define MagmaMaxGPUs 8

#ifdef MAGMA_HAVE_CUDA
typedef cuFloatComplex magmaFloatComplex;
typedef cuDoubleComplex magmaDoubleComplex;

#define MAGMA_C_MAKE(re, im) make_cuFloatComplex(re, im)
#define MAGMA_Z_MAKE(re, im) make_cuDoubleComplex(re, im)
#else
typedef struct magmaFloatComplex {
  float x, y;
} magmaFloatComplex;

typedef struct magmaDoubleComplex {
  double x, y;
} magmaDoubleComplex;

static inline magmaFloatComplex magma_make_cfloat(float re, float im) {
  const magmaFloatComplex value = {re, im};
  return value;
}

static inline magmaDoubleComplex magma_make_cdouble(double re, double im) {
  const magmaDoubleComplex value = {re, im};
  return value;
}

#define MAGMA_C_MAKE(re, im) magma_make_cfloat(re, im)
#define MAGMA_Z_MAKE(re, im) magma_make_cdouble(re, im)
#endif

#define MAGMA_S_MAKE(re, im) ((float)(re))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) (0.0f)
#define MAGMA_S_ZERO (0.0f)
#define MAGMA_S_ONE (1.0f)
#define MAGMA_S_NEG_ONE (-1.0f)

#define MAGMA_D_MAKE(re, im) ((double)(re))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) (0.0)
#define MAGMA_D_ZERO (0.0)
#define MAGMA_D_ONE (1.0)
#define MAGMA_D_NEG_ONE (-1.0)

#define MAGMA_C_REAL(a) ((a).x)
#define MAGMA_C_IMAG(a) ((a).y)
#define MAGMA_C_ZERO MAGMA_C_MAKE(0.0f, 0.0f)
#define MAGMA_C_ONE MAGMA_C_MAKE(1.0f, 0.0f)
#define MAGMA_C_NEG_ONE MAGMA_C_MAKE(-1.0f, 0.0f)

#define MAGMA_Z_REAL(a) ((a).x)
#define MAGMA_Z_IMAG(a) ((a).y)
#define MAGMA_Z_ZERO MAGMA_Z_MAKE(0.0, 0.0)
#define MAGMA_Z_ONE MAGMA_Z_MAKE(1.0, 0.0)
#define MAGMA_Z_NEG_ONE MAGMA_Z_MAKE(-1.0, 0.0)

/* Pointers to device memory. */
typedef void* magma_ptr;
typedef magma_int_t* magmaInt_ptr;
typedef float* magmaFloat_ptr;
typedef double* magmaDouble_ptr;
typedef magmaFloatComplex* magmaFloatComplex_ptr;
typedef magmaDoubleComplex* magmaDoubleComplex_ptr;

typedef const void* magma_const_ptr;
typedef const magma_int_t* magmaInt_const_ptr;
typedef const float* magmaFloat_const_ptr;
typedef const double* magmaDouble_const_ptr;
typedef const magmaFloatComplex* magmaFloatComplex_const_ptr;
typedef const magmaDoubleComplex* magmaDoubleComplex_const_ptr;

typedef enum { MagmaNoTrans = 111, MagmaTrans = 112, MagmaConjTrans = 113 } magma_trans_t;
typedef enum { MagmaUpper = 121, MagmaLower = 122, MagmaFull = 123 } magma_uplo_t;
typedef enum { MagmaNonUnit = 131, MagmaUnit = 132 } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight = 142 } magma_side_t;
typedef enum {
  MagmaOneNorm = 171,
  MagmaFrobeniusNorm = 174,
  MagmaInfNorm = 175,
  MagmaMaxNorm = 177
} magma_norm_t;
typedef enum { MagmaHybrid = 701, MagmaNative = 702 } magma_mode_t;

/* The same options as LAPACK spells them. */
#define MagmaNoTransStr "NoTrans"
#define MagmaTransStr "Trans"
#define MagmaConjTransStr "ConjTrans"
#define MagmaUpperStr "Upper"
#define MagmaLowerStr "Lower"
#define MagmaFullStr "Full"
#define MagmaNonUnitStr "NonUnit"
#define MagmaUnitStr "Unit"
#define MagmaLeftStr "Left"
#define MagmaRightStr "Right"

/* A code from -1 to -99 is the position of a bad argument. */
#define MAGMA_SUCCESS 0
#define MAGMA_ERR (-100)
#define MAGMA_ERR_NOT_INITIALIZED (-101)
#define MAGMA_ERR_NOT_SUPPORTED (-103)
#define MAGMA_ERR_ILLEGAL_VALUE (-104)
#define MAGMA_ERR_NOT_FOUND (-105)
#define MAGMA_ERR_HOST_ALLOC (-112)
#define MAGMA_ERR_DEVICE_ALLOC (-113)
#define MAGMA_ERR_INVALID_PTR (-115)
#define MAGMA_ERR_UNKNOWN (-116)
#define MAGMA_ERR_NOT_IMPLEMENTED (-117)

MAGMA_BEGIN_API

/* From LAPACK's letter, in either case. An unknown letter gives 0, which no routine accepts. */
magma_trans_t magma_trans_const(char letter);
magma_uplo_t magma_uplo_const(char letter);
magma_diag_t magma_diag_const(char letter);
magma_side_t magma_side_const(char letter);
magma_norm_t magma_norm_const(char letter);

/* To LAPACK's word. An unknown value gives "?". */
const char* lapack_trans_const(magma_trans_t trans);
const char* lapack_uplo_const(magma_uplo_t uplo);
const char* lapack_diag_const(magma_diag_t diag);
const char* lapack_side_const(magma_side_t side);
const char* lapack_norm_const(magma_norm_t norm);

MAGMA_END_API

/* To LAPACKE's letter. */
#define lapacke_trans_const(trans) (*lapack_trans_const(trans))
#define lapacke_uplo_const(uplo) (*lapack_uplo_const(uplo))
#define lapacke_diag_const(diag) (*lapack_diag_const(diag))
#define lapacke_side_const(side) (*lapack_side_const(side))
#define lapacke_norm_const(norm) (*lapack_norm_const(norm))

#endif
