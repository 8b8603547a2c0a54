/* Types, enumerators and error codes. */
#ifndef MAGMA_TYPES_H
#define MAGMA_TYPES_H

/* Programs written for MAGMA rely on getting these system and CUDA headers from here. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#include "magma_config.h"
#include "magma_options.h"
#include "magma_scalar_complex_c.h"
#include "magma_scalar_complex_z.h"
#include "magma_scalar_real_d.h"
#include "magma_scalar_real_s.h"

#ifdef MAGMA_HAVE_CUDA
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#if __has_include(<cusparse_v2.h>)
/* In C, it warns of its own use of its deprecated types. A program's use of them still warns. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <cusparse_v2.h>
#pragma GCC diagnostic pop
#else
typedef struct cusparseContext* cusparseHandle_t; /* a toolkit can be installed without cuSPARSE */
#endif
#endif

/* The level of MAGMA's interface. Build systems read these lines, so they stay plain. */
#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 9
#define MAGMA_VERSION_MICRO 0

#ifdef MAGMA_ILP64
typedef long long magma_int_t;
#else
typedef int magma_int_t;
#endif

/* An index that stays 32 bits wide under MAGMA_ILP64. */
typedef int magma_index_t;

/* A double in every precision, for times and rates. */
typedef double real_Double_t;

typedef magma_int_t magma_device_t;
typedef struct magma_queue* magma_queue_t;
typedef struct magma_event* magma_event_t;

#define MagmaMaxGPUs 8

/* Pointers to device memory. */
typedef void* magma_ptr;
typedef magma_int_t* magmaInt_ptr;
typedef magma_index_t* magmaIndex_ptr;
typedef float* magmaFloat_ptr;
typedef double* magmaDouble_ptr;
typedef magmaFloatComplex* magmaFloatComplex_ptr;
typedef magmaDoubleComplex* magmaDoubleComplex_ptr;

typedef const void* magma_const_ptr;
typedef const magma_int_t* magmaInt_const_ptr;
typedef const magma_index_t* magmaIndex_const_ptr;
typedef const float* magmaFloat_const_ptr;
typedef const double* magmaDouble_const_ptr;
typedef const magmaFloatComplex* magmaFloatComplex_const_ptr;
typedef const magmaDoubleComplex* magmaDoubleComplex_const_ptr;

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
#define MAGMA_ERR_NAN (-118)

#endif
