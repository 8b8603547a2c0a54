/* Start-up, devices, queues, events and memory.
 * Unless it says otherwise, a routine that returns magma_int_t returns MAGMA_SUCCESS or an error
 * code, and reports an error in one line on stderr. */
#ifndef MAGMA_AUXILIARY_H
#define MAGMA_AUXILIARY_H

#include "magma_types.h"

MAGMA_BEGIN_API

/* Counted and thread-safe: the library is ready until every init has had its finalize. */
magma_int_t magma_init(void);
magma_int_t magma_finalize(void);

/* The API level. Any of the pointers may be null. */
void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro);

const char* magma_strerror(magma_int_t code);

/* The line that reported the calling thread's latest error, without its newline, or "". The next
 * error of that thread overwrites it. A positive info is not an error. */
const char* magma_last_error(void);

/* Between these two the calling thread's errors are kept off stderr. The second returns the code of
 * the latest of them, or MAGMA_SUCCESS. They need no magma_init, and do not nest. */
void magma_hold_errors(void);
magma_int_t magma_release_errors(void);

/* Both write to stdout and need no magma_init. The first prints a few lines that start with '%';
 * the second adds the build options, the loaded libraries and why any device is unusable, and
 * returns the code that magma_init gives. */
void magma_print_environment(void);
magma_int_t magma_machine_display(void);

/* Logical devices, which MAGMA_DEVICES selects and which are numbered from 0.
 * magma_getdevices writes at most `size` of them, and how many it wrote. */
magma_int_t magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* count);
magma_int_t magma_getdevice(magma_device_t* device);
magma_int_t magma_setdevice(magma_device_t device);

/* 900 for sm_90; 0 on the host back end and after an error. */
magma_int_t magma_getdevice_arch(void);

/* MAGMA_NUM_GPUS, limited to the devices that exist, or a negative error code. */
magma_int_t magma_num_gpus(void);

/* 1 for device or managed memory, 0 for host memory, -1 after an error. */
magma_int_t magma_is_devptr(const void* pointer);

/* Seconds on a steady clock. The second first waits for the queue. */
real_Double_t magma_wtime(void);
real_Double_t magma_sync_wtime(magma_queue_t queue);

/* Queues. Wherever one is passed, null stands for the current device's default stream. */
#define magma_queue_create(device, queue) \
  magma_queue_create_internal(device, queue, __func__, __FILE__, __LINE__)
#define magma_queue_destroy(queue) magma_queue_destroy_internal(queue, __func__, __FILE__, __LINE__)
#define magma_queue_sync(queue) magma_queue_sync_internal(queue, __func__, __FILE__, __LINE__)

magma_int_t magma_queue_create_internal(magma_device_t device, magma_queue_t* queue,
                                        const char* func, const char* file, int line);
magma_int_t magma_queue_destroy_internal(magma_queue_t queue, const char* func, const char* file,
                                         int line);
magma_int_t magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file,
                                      int line);

/* The queue's device, or a negative error code. */
magma_device_t magma_queue_get_device(magma_queue_t queue);

#ifdef MAGMA_HAVE_CUDA
struct cusparseContext;

/* The handles are borrowed, never freed, and may be null. The cuSPARSE handle is not used. */
#define magma_queue_create_from_cuda(device, stream, cublas, cusparse, queue)              \
  magma_queue_create_from_cuda_internal(device, stream, cublas, cusparse, queue, __func__, \
                                        __FILE__, __LINE__)

magma_int_t magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                                  cublasHandle_t cublas,
                                                  struct cusparseContext* cusparse,
                                                  magma_queue_t* queue, const char* func,
                                                  const char* file, int line);

/* Null on the host back end. */
cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue);
cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue);
#endif

/* An event belongs to the device that is current when it is created, and is recorded there.
 * A queue of any device can wait for it. */
magma_int_t magma_event_create(magma_event_t* event);
magma_int_t magma_event_destroy(magma_event_t event);
magma_int_t magma_event_record(magma_event_t event, magma_queue_t queue);
magma_int_t magma_event_sync(magma_event_t event);
magma_int_t magma_queue_wait_event(magma_queue_t queue, magma_event_t event);

/* Device, ordinary and pinned memory. Zero bytes gives a real pointer, and a failure a null one. */
magma_int_t magma_malloc(magma_ptr* pointer, size_t bytes);
magma_int_t magma_malloc_cpu(void** pointer, size_t bytes);
magma_int_t magma_malloc_pinned(void** pointer, size_t bytes);

/* These take null, and work after magma_finalize too. */
magma_int_t magma_free(magma_ptr pointer);
magma_int_t magma_free_cpu(void* pointer);
magma_int_t magma_free_pinned(void* pointer);

magma_int_t magma_imalloc(magmaInt_ptr* pointer, size_t count);
magma_int_t magma_imalloc_cpu(magma_int_t** pointer, size_t count);
magma_int_t magma_imalloc_pinned(magma_int_t** pointer, size_t count);

magma_int_t magma_smalloc(magmaFloat_ptr* pointer, size_t count);
magma_int_t magma_smalloc_cpu(float** pointer, size_t count);
magma_int_t magma_smalloc_pinned(float** pointer, size_t count);

magma_int_t magma_dmalloc(magmaDouble_ptr* pointer, size_t count);
magma_int_t magma_dmalloc_cpu(double** pointer, size_t count);
magma_int_t magma_dmalloc_pinned(double** pointer, size_t count);

magma_int_t magma_cmalloc(magmaFloatComplex_ptr* pointer, size_t count);
magma_int_t magma_cmalloc_cpu(magmaFloatComplex** pointer, size_t count);
magma_int_t magma_cmalloc_pinned(magmaFloatComplex** pointer, size_t count);

magma_int_t magma_zmalloc(magmaDoubleComplex_ptr* pointer, size_t count);
magma_int_t magma_zmalloc_cpu(magmaDoubleComplex** pointer, size_t count);
magma_int_t magma_zmalloc_pinned(magmaDoubleComplex** pointer, size_t count);

MAGMA_END_API

/* Both take x >= 0 and y > 0. */
static inline magma_int_t magma_ceildiv(magma_int_t x, magma_int_t y) {
  return x / y + (x % y > 0);
}
static inline magma_int_t magma_roundup(magma_int_t x, magma_int_t y) {
  return magma_ceildiv(x, y) * y;
}

#endif
