/* Device, ordinary and pinned memory. The included headers allocate by the number of entries. */
#ifndef MAGMA_MEMORY_H
#define MAGMA_MEMORY_H

#include "magma_memory_c.h"
#include "magma_memory_d.h"
#include "magma_memory_i.h"
#include "magma_memory_s.h"
#include "magma_memory_z.h"
#include "magma_types.h"

MAGMA_BEGIN_API

/**
 * Allocates memory on the current device. Free it with magma_free.
 *
 * @param pointer  Receives the address, or null after an error.
 * @param bytes    Size in bytes. A size of 0 gives a pointer that is not null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_malloc(magma_ptr* pointer, size_t bytes);

/**
 * Allocates ordinary host memory. Free it with magma_free_cpu or free. It needs no magma_init.
 *
 * @param pointer  Receives the address, or null after an error.
 * @param bytes    Size in bytes. A size of 0 gives a pointer that is not null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_malloc_cpu(void** pointer, size_t bytes);

/**
 * Allocates pinned host memory, which transfers faster. Free it with magma_free_pinned.
 *
 * @param pointer  Receives the address, or null after an error.
 * @param bytes    Size in bytes. A size of 0 gives a pointer that is not null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_malloc_pinned(void** pointer, size_t bytes);

/**
 * Frees device memory. It works after magma_finalize too.
 *
 * @param pointer  What magma_malloc or a typed form of it gave, or null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_free(magma_ptr pointer);

/**
 * Frees ordinary host memory. It works after magma_finalize too.
 *
 * @param pointer  What magma_malloc_cpu or a typed form of it gave, or null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_free_cpu(void* pointer);

/**
 * Frees pinned host memory. It works after magma_finalize too.
 *
 * @param pointer  What magma_malloc_pinned or a typed form of it gave, or null.
 * @return 0, or a negative error code.
 */
magma_int_t magma_free_pinned(void* pointer);

/**
 * Sets bytes of device memory on the current device's default stream, and waits for it.
 *
 * @param pointer  Device, `bytes` bytes. Overwritten.
 * @param value    The value of each byte, converted to unsigned char.
 * @param bytes    Number of bytes.
 * @return 0, or a negative error code.
 */
magma_int_t magma_memset(magma_ptr pointer, int value, size_t bytes);

/**
 * Sets bytes of device memory. Returns once the work is queued.
 *
 * @param pointer  Device, `bytes` bytes. Overwritten.
 * @param value    The value of each byte, converted to unsigned char.
 * @param bytes    Number of bytes.
 * @param queue    The queue that runs the work, or null for the current device's default stream.
 * @return 0, or a negative error code.
 */
magma_int_t magma_memset_async(magma_ptr pointer, int value, size_t bytes, magma_queue_t queue);

/**
 * The free memory of a queue's device.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return Bytes, or 0 after an error. On the host back end it is a quarter of the machine's memory.
 */
size_t magma_mem_size(magma_queue_t queue);

MAGMA_END_API

#endif
