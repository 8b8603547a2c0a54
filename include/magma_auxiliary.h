/* Start-up, errors, devices and clocks. The included headers have memory, queues and events. */
#ifndef MAGMA_AUXILIARY_H
#define MAGMA_AUXILIARY_H

#include "magma_memory.h"
#include "magma_queues.h"
#include "magma_types.h"

MAGMA_BEGIN_API

/**
 * Starts the library. Calls are counted: the library stays ready until each has been matched by
 * magma_finalize. Any thread may call it.
 *
 * @return 0, or a negative error code.
 */
magma_int_t magma_init(void);

/**
 * Matches one magma_init. The last one frees the library's queues and workspace, so no other call
 * may be running then.
 *
 * @return 0, or a negative error code.
 */
magma_int_t magma_finalize(void);

/**
 * The version of MAGMA's interface that this library has. TEPHRA_VERSION is the library's own.
 *
 * @param major  Receives the major number, unless it is null.
 * @param minor  Receives the minor number, unless it is null.
 * @param micro  Receives the micro number, unless it is null.
 */
void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro);

/**
 * Describes a code or an info.
 *
 * @param code  Any value.
 * @return A text that stays valid and must not be freed.
 */
const char* magma_strerror(magma_int_t code);

/**
 * The message of the calling thread's latest error. A positive info is not an error.
 *
 * @return One line without its newline, or "". The next error of this thread overwrites it.
 */
const char* magma_last_error(void);

/**
 * Keeps the calling thread's errors off stderr until magma_release_errors. It needs no magma_init,
 * and does not nest.
 */
void magma_hold_errors(void);

/**
 * Ends magma_hold_errors.
 *
 * @return The code of the latest error since then, or 0.
 */
magma_int_t magma_release_errors(void);

/**
 * Reports an error of the program's own routine, in the way that the library reports its errors.
 * Unlike LAPACK's xerbla, it returns.
 *
 * @param routine     The name of that routine.
 * @param minus_info  Minus its info, so the position of a bad argument or minus an error code. With
 *                    0 nothing is reported.
 */
void magma_xerbla(const char* routine, magma_int_t minus_info);

/**
 * Prints the versions, the BLAS and the devices on stdout, in lines that start with '%'. It needs
 * no magma_init.
 */
void magma_print_environment(void);

/**
 * Prints on stdout the versions, build options, loaded libraries, settings and devices, and why any
 * device is unusable. It needs no magma_init.
 *
 * @return The code that magma_init gives.
 */
magma_int_t magma_machine_display(void);

/**
 * Lists the devices that MAGMA_DEVICES selects. They are numbered from 0.
 *
 * @param devices  Host, `size` entries. Receives the numbers.
 * @param size     The most to list. At least 0.
 * @param count    Receives how many were listed.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* count);

/**
 * Tells the calling thread's current device.
 *
 * @param device  Receives its number.
 * @return 0, or a negative error code.
 */
magma_int_t magma_getdevice(magma_device_t* device);

/**
 * Makes a device the calling thread's current one.
 *
 * @param device  The device, from 0 to one less than the number of devices.
 * @return 0, or a negative error code.
 */
magma_int_t magma_setdevice(magma_device_t device);

/**
 * The architecture of the current device.
 *
 * @return 900 for sm_90, and so on; 0 on the host back end and after an error.
 */
magma_int_t magma_getdevice_arch(void);

/**
 * How many devices the routines for host matrices use.
 *
 * @return MAGMA_NUM_GPUS, limited to the devices that exist; or a negative error code.
 */
magma_int_t magma_num_gpus(void);

/**
 * How many threads the host's BLAS uses. Programs pass this to syevdx_getworksize.
 *
 * @return The number, which is at least 1.
 */
magma_int_t magma_get_parallel_numthreads(void);

/**
 * Tells device memory from host memory.
 *
 * @param pointer  Any address. It is not read.
 * @return 1 for device or managed memory, 0 for host memory, and -1 after an error.
 */
magma_int_t magma_is_devptr(const void* pointer);

/** Seconds on a steady clock, from an arbitrary start. */
real_Double_t magma_wtime(void);

/**
 * Waits for a queue, and then returns magma_wtime().
 *
 * @param queue  A queue, or null for the current device's default stream.
 */
real_Double_t magma_sync_wtime(magma_queue_t queue);

MAGMA_END_API

/** x / y, rounded up, for x >= 0 and y > 0. */
MAGMA_HOST_DEVICE static inline magma_int_t magma_ceildiv(magma_int_t x, magma_int_t y) {
  return x / y + (x % y > 0);
}

/** The smallest multiple of y that is at least x, for x >= 0 and y > 0. */
MAGMA_HOST_DEVICE static inline magma_int_t magma_roundup(magma_int_t x, magma_int_t y) {
  return magma_ceildiv(x, y) * y;
}

#endif
