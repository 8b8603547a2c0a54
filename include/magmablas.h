/* BLAS, which the magma_blas headers declare, and transfers.
 * `set` goes to the device, `get` to the host, and `copy` between device arrays.
 * The _async forms return once the transfer is queued, and the others once it is done. */
#ifndef MAGMABLAS_H
#define MAGMABLAS_H

#include "magma_blas_c.h"
#include "magma_blas_complex_c.h"
#include "magma_blas_complex_z.h"
#include "magma_blas_d.h"
#include "magma_blas_real_d.h"
#include "magma_blas_real_s.h"
#include "magma_blas_s.h"
#include "magma_blas_z.h"
#include "magma_types.h"
#include "magmablas_c.h"
#include "magmablas_d.h"
#include "magmablas_i.h"
#include "magmablas_s.h"
#include "magmablas_z.h"

MAGMA_BEGIN_API

magma_int_t magma_setmatrix(magma_int_t m, magma_int_t n, magma_int_t element_size, const void* hA,
                            magma_int_t lda, magma_ptr dB, magma_int_t lddb, magma_queue_t queue);
magma_int_t magma_getmatrix(magma_int_t m, magma_int_t n, magma_int_t element_size,
                            magma_const_ptr dA, magma_int_t ldda, void* hB, magma_int_t ldb,
                            magma_queue_t queue);
magma_int_t magma_copymatrix(magma_int_t m, magma_int_t n, magma_int_t element_size,
                             magma_const_ptr dA, magma_int_t ldda, magma_ptr dB, magma_int_t lddb,
                             magma_queue_t queue);

magma_int_t magma_setvector(magma_int_t n, magma_int_t element_size, const void* hx,
                            magma_int_t incx, magma_ptr dy, magma_int_t incy, magma_queue_t queue);
magma_int_t magma_getvector(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                            magma_int_t incx, void* hy, magma_int_t incy, magma_queue_t queue);
magma_int_t magma_copyvector(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                             magma_int_t incx, magma_ptr dy, magma_int_t incy, magma_queue_t queue);

magma_int_t magma_setmatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                  const void* hA, magma_int_t lda, magma_ptr dB, magma_int_t lddb,
                                  magma_queue_t queue);
magma_int_t magma_getmatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                  magma_const_ptr dA, magma_int_t ldda, void* hB, magma_int_t ldb,
                                  magma_queue_t queue);
magma_int_t magma_copymatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                   magma_const_ptr dA, magma_int_t ldda, magma_ptr dB,
                                   magma_int_t lddb, magma_queue_t queue);

magma_int_t magma_setvector_async(magma_int_t n, magma_int_t element_size, const void* hx,
                                  magma_int_t incx, magma_ptr dy, magma_int_t incy,
                                  magma_queue_t queue);
magma_int_t magma_getvector_async(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                                  magma_int_t incx, void* hy, magma_int_t incy,
                                  magma_queue_t queue);
magma_int_t magma_copyvector_async(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                                   magma_int_t incx, magma_ptr dy, magma_int_t incy,
                                   magma_queue_t queue);

MAGMA_END_API

#endif
