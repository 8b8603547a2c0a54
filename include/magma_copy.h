/* Transfers of arrays of any type. The included headers have the typed forms. */
#ifndef MAGMA_COPY_H
#define MAGMA_COPY_H

#include "magma_copy_c.h"
#include "magma_copy_d.h"
#include "magma_copy_i.h"
#include "magma_copy_s.h"
#include "magma_copy_z.h"
#include "magma_types.h"

MAGMA_BEGIN_API

/**
 * Copies a matrix from the host to the device, and waits for the transfer.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param hA            Host, m x n. The source.
 * @param lda           Leading dimension of A. At least m.
 * @param dB            Device, m x n. Overwritten.
 * @param lddb          Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_setmatrix(magma_int_t m, magma_int_t n, magma_int_t element_size, const void* hA,
                            magma_int_t lda, magma_ptr dB, magma_int_t lddb, magma_queue_t queue);

/**
 * Copies a matrix from the device to the host, and waits for the transfer.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dA            Device, m x n. The source.
 * @param ldda          Leading dimension of A. At least m.
 * @param hB            Host, m x n. Overwritten.
 * @param ldb           Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getmatrix(magma_int_t m, magma_int_t n, magma_int_t element_size,
                            magma_const_ptr dA, magma_int_t ldda, void* hB, magma_int_t ldb,
                            magma_queue_t queue);

/**
 * Copies a matrix from one device array to another, and waits for the transfer.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dA            Device, m x n. The source.
 * @param ldda          Leading dimension of A. At least m.
 * @param dB            Device, m x n. Overwritten.
 * @param lddb          Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_copymatrix(magma_int_t m, magma_int_t n, magma_int_t element_size,
                             magma_const_ptr dA, magma_int_t ldda, magma_ptr dB, magma_int_t lddb,
                             magma_queue_t queue);

/**
 * Copies a vector from the host to the device, and waits for the transfer.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param hx            Host, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param dy            Device, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_setvector(magma_int_t n, magma_int_t element_size, const void* hx,
                            magma_int_t incx, magma_ptr dy, magma_int_t incy, magma_queue_t queue);

/**
 * Copies a vector from the device to the host, and waits for the transfer.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dx            Device, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param hy            Host, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getvector(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                            magma_int_t incx, void* hy, magma_int_t incy, magma_queue_t queue);

/**
 * Copies a vector from one device array to another, and waits for the transfer.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dx            Device, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param dy            Device, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_copyvector(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                             magma_int_t incx, magma_ptr dy, magma_int_t incy, magma_queue_t queue);

/**
 * Copies a matrix from the host to the device. Returns once the transfer is queued.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param hA            Host, m x n. The source.
 * @param lda           Leading dimension of A. At least m.
 * @param dB            Device, m x n. Overwritten.
 * @param lddb          Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_setmatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                  const void* hA, magma_int_t lda, magma_ptr dB, magma_int_t lddb,
                                  magma_queue_t queue);

/**
 * Copies a matrix from the device to the host. Returns once the transfer is queued.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dA            Device, m x n. The source.
 * @param ldda          Leading dimension of A. At least m.
 * @param hB            Host, m x n. Overwritten.
 * @param ldb           Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getmatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                  magma_const_ptr dA, magma_int_t ldda, void* hB, magma_int_t ldb,
                                  magma_queue_t queue);

/**
 * Copies a matrix from one device array to another. Returns once the transfer is queued.
 *
 * @param m             Number of rows. At least 0.
 * @param n             Number of columns. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dA            Device, m x n. The source.
 * @param ldda          Leading dimension of A. At least m.
 * @param dB            Device, m x n. Overwritten.
 * @param lddb          Leading dimension of B. At least m.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_copymatrix_async(magma_int_t m, magma_int_t n, magma_int_t element_size,
                                   magma_const_ptr dA, magma_int_t ldda, magma_ptr dB,
                                   magma_int_t lddb, magma_queue_t queue);

/**
 * Copies a vector from the host to the device. Returns once the transfer is queued.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param hx            Host, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param dy            Device, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_setvector_async(magma_int_t n, magma_int_t element_size, const void* hx,
                                  magma_int_t incx, magma_ptr dy, magma_int_t incy,
                                  magma_queue_t queue);

/**
 * Copies a vector from the device to the host. Returns once the transfer is queued.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dx            Device, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param hy            Host, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getvector_async(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                                  magma_int_t incx, void* hy, magma_int_t incy,
                                  magma_queue_t queue);

/**
 * Copies a vector from one device array to another. Returns once the transfer is queued.
 *
 * @param n             Number of entries. At least 0.
 * @param element_size  Bytes in an entry. At least 1.
 * @param dx            Device, n entries. The source.
 * @param incx          Distance between entries of x. At least 1.
 * @param dy            Device, n entries. Overwritten.
 * @param incy          Distance between entries of y. At least 1.
 * @param queue         The queue that runs the work, or null for the current device's default
 *                      stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_copyvector_async(magma_int_t n, magma_int_t element_size, magma_const_ptr dx,
                                   magma_int_t incx, magma_ptr dy, magma_int_t incy,
                                   magma_queue_t queue);

MAGMA_END_API

#endif
