/* Queues, which run work on a device in order, and events, which order one queue after another. */
#ifndef MAGMA_QUEUES_H
#define MAGMA_QUEUES_H

#include "magma_types.h"

MAGMA_BEGIN_API

/**
 * Creates a queue, and makes its device the calling thread's current one. Like a blocking CUDA
 * stream, the queue is ordered with the device's default stream.
 *
 * @param device  The device, from 0 to one less than the number of devices.
 * @param queue   Receives the queue, or null after an error.
 * @return 0, or a negative error code.
 */
#define magma_queue_create(device, queue) \
  magma_queue_create_internal(device, queue, __func__, __FILE__, __LINE__)

/**
 * The function behind magma_queue_create, for bindings that cannot use macros.
 *
 * @param device  The device, from 0 to one less than the number of devices.
 * @param queue   Receives the queue, or null after an error.
 * @param func    Name of the calling function, for error messages, or null.
 * @param file    Name of its source file, or null.
 * @param line    Line in that file.
 * @return 0, or a negative error code.
 */
magma_int_t magma_queue_create_internal(magma_device_t device, magma_queue_t* queue,
                                        const char* func, const char* file, int line);

/**
 * Destroys a queue. It works after magma_finalize too.
 *
 * @param queue  The queue, or null to do nothing.
 * @return 0, or a negative error code.
 */
#define magma_queue_destroy(queue) magma_queue_destroy_internal(queue, __func__, __FILE__, __LINE__)

/**
 * The function behind magma_queue_destroy, for bindings that cannot use macros.
 *
 * @param queue  The queue, or null to do nothing.
 * @param func   Name of the calling function, for error messages, or null.
 * @param file   Name of its source file, or null.
 * @param line   Line in that file.
 * @return 0, or a negative error code.
 */
magma_int_t magma_queue_destroy_internal(magma_queue_t queue, const char* func, const char* file,
                                         int line);

/**
 * Waits until all the work on a queue is done.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return 0, or a negative error code.
 */
#define magma_queue_sync(queue) magma_queue_sync_internal(queue, __func__, __FILE__, __LINE__)

/**
 * The function behind magma_queue_sync, for bindings that cannot use macros.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @param func   Name of the calling function, for error messages, or null.
 * @param file   Name of its source file, or null.
 * @param line   Line in that file.
 * @return 0, or a negative error code.
 */
magma_int_t magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file,
                                      int line);

/**
 * The device of a queue.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return Its number, or a negative error code.
 */
magma_device_t magma_queue_get_device(magma_queue_t queue);

#ifdef MAGMA_HAVE_CUDA
/**
 * Creates a queue on the program's own stream and handles, and makes its device the calling
 * thread's current one. They must outlive the queue, which never frees them.
 *
 * @param device    The device, from 0 to one less than the number of devices.
 * @param stream    A stream of that device, or null for its default stream.
 * @param cublas    A cuBLAS handle, or null to let the queue create one when it needs one.
 * @param cusparse  A cuSPARSE handle, or null to let the queue create one when asked for it.
 * @param queue     Receives the queue, or null after an error.
 * @return 0, or a negative error code.
 */
#define magma_queue_create_from_cuda(device, stream, cublas, cusparse, queue)              \
  magma_queue_create_from_cuda_internal(device, stream, cublas, cusparse, queue, __func__, \
                                        __FILE__, __LINE__)

/**
 * The function behind magma_queue_create_from_cuda, for bindings that cannot use macros.
 *
 * @param device    The device, from 0 to one less than the number of devices.
 * @param stream    A stream of that device, or null for its default stream.
 * @param cublas    A cuBLAS handle, or null to let the queue create one when it needs one.
 * @param cusparse  A cuSPARSE handle, or null to let the queue create one when asked for it.
 * @param queue     Receives the queue, or null after an error.
 * @param func      Name of the calling function, for error messages, or null.
 * @param file      Name of its source file, or null.
 * @param line      Line in that file.
 * @return 0, or a negative error code.
 */
magma_int_t magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                                  cublasHandle_t cublas, cusparseHandle_t cusparse,
                                                  magma_queue_t* queue, const char* func,
                                                  const char* file, int line);

/**
 * The CUDA stream of a queue.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return The stream. Null on the host back end and after an error.
 */
cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue);

/**
 * The cuBLAS handle of a queue, bound to its stream.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return The handle, which the caller must not destroy. Null on the host back end and after an
 *         error.
 */
cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue);

/**
 * The cuSPARSE handle of a queue, bound to its stream. The first call loads cuSPARSE.
 *
 * @param queue  A queue, or null for the current device's default stream.
 * @return The handle, which the caller must not destroy. Null on the host back end and after an
 *         error.
 */
cusparseHandle_t magma_queue_get_cusparse_handle(magma_queue_t queue);
#endif

/**
 * Creates an event that belongs to the current device.
 *
 * @param event  Receives the event, or null after an error.
 * @return 0, or a negative error code.
 */
magma_int_t magma_event_create(magma_event_t* event);

/**
 * Destroys an event. It works after magma_finalize too.
 *
 * @param event  The event, or null to do nothing.
 * @return 0, or a negative error code.
 */
magma_int_t magma_event_destroy(magma_event_t event);

/**
 * Makes an event stand for the work that a queue has been given so far.
 *
 * @param event  An event from magma_event_create.
 * @param queue  A queue of the event's device, or null if that device is current.
 * @return 0, or a negative error code.
 */
magma_int_t magma_event_record(magma_event_t event, magma_queue_t queue);

/**
 * Waits until the work that an event stands for is done.
 *
 * @param event  An event from magma_event_create.
 * @return 0, or a negative error code.
 */
magma_int_t magma_event_sync(magma_event_t event);

/**
 * Makes a queue's later work wait for an event. The calling thread does not wait.
 *
 * @param queue  A queue of any device, or null for the current device's default stream.
 * @param event  An event from magma_event_create.
 * @return 0, or a negative error code.
 */
magma_int_t magma_queue_wait_event(magma_queue_t queue, magma_event_t event);

MAGMA_END_API

#endif
