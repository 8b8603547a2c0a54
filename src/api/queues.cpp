// Entry points for queues, events and the clock.
#include <chrono>

#include "api/arguments.hpp"
#include "backend/cuda/cusparse.hpp"
#include "magma_auxiliary.h"

using namespace tephra;
using namespace tephra::api;

namespace {

Event& event_of(magma_event_t handle) {
  require_not_null("event", handle);
  return *handle->event;
}

// Programs create a queue for each device and then allocate, so its device is left current.
template <class Make>
void create_queue(magma_device_t device, magma_queue_t* result, Make make) {
  magma_queue_t& handle = cleared("queue", result);
  const auto& owner = Arguments().device(device);
  auto created = std::make_unique<magma_queue>(magma_queue{owner, make(*owner)});
  Library::get().make_current(*owner);
  handle = created.release();
}

}  // namespace

extern "C" {

magma_int_t magma_queue_create_internal(magma_device_t device, magma_queue_t* queue,
                                        const char* func, const char* file, int line) {
  return guarded({"magma_queue_create", func, file, line}, [&] {
    create_queue(device, queue, [](Device& owner) { return owner.create_queue(QueueRole::user); });
  });
}

magma_int_t magma_queue_destroy_internal(magma_queue_t queue, const char* /*func*/,
                                         const char* /*file*/, int /*line*/) {
  delete queue;
  return MAGMA_SUCCESS;
}

magma_int_t magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file,
                                      int line) {
  return guarded({"magma_queue_sync", func, file, line}, [&] { queue_of(queue).sync(); });
}

magma_device_t magma_queue_get_device(magma_queue_t queue) {
  return guarded(__func__, [&] { return queue_of(queue).device().index(); });
}

#ifdef MAGMA_HAVE_CUDA
magma_int_t magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                                  cublasHandle_t cublas, cusparseHandle_t cusparse,
                                                  magma_queue_t* queue, const char* func,
                                                  const char* file, int line) {
  return guarded({"magma_queue_create_from_cuda", func, file, line}, [&] {
    create_queue(device, queue, [&](Device& owner) {
      auto borrowed = owner.borrow_queue({stream, cublas});
      cuda::borrow_sparse_handle(*borrowed, cusparse);
      return borrowed;
    });
  });
}

cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue) {
  return guarded_or(cudaStream_t{}, __func__, [&] {
    return static_cast<cudaStream_t>(queue_of(queue).native_handles().stream);
  });
}

cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue) {
  return guarded_or(cublasHandle_t{}, __func__, [&] {
    return static_cast<cublasHandle_t>(queue_of(queue).native_handles().blas);
  });
}

cusparseHandle_t magma_queue_get_cusparse_handle(magma_queue_t queue) {
  return guarded_or(cusparseHandle_t{}, __func__,
                    [&] { return cuda::sparse_handle(queue_of(queue)); });
}
#endif

magma_int_t magma_event_create(magma_event_t* event) {
  return guarded(__func__, [&] {
    magma_event_t& handle = cleared("event", event);
    const Library& library = Library::get();
    const auto& owner = library.devices()[library.current().index()];
    handle = new magma_event{owner, owner->create_event(Timing::off)};
  });
}

magma_int_t magma_event_destroy(magma_event_t event) {
  delete event;
  return MAGMA_SUCCESS;
}

magma_int_t magma_event_record(magma_event_t event, magma_queue_t queue) {
  return guarded(__func__, [&] {
    Event& recorded = event_of(event);
    Queue& recorder = queue_of(queue);
    // Physical cards refuse this. Logical ones do too, so that one card shows the mistake.
    if (recorder.device().index() != event->device->index()) {
      throw Error(Status::illegal_value, "the event belongs to device ", event->device->index(),
                  " and cannot be recorded on a queue of device ", recorder.device().index());
    }
    recorder.record(recorded);
  });
}

magma_int_t magma_event_sync(magma_event_t event) {
  return guarded(__func__, [&] { event_of(event).sync(); });
}

magma_int_t magma_queue_wait_event(magma_queue_t queue, magma_event_t event) {
  return guarded(__func__, [&] { queue_of(queue).wait(event_of(event)); });
}

real_Double_t magma_wtime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

real_Double_t magma_sync_wtime(magma_queue_t queue) {
  guarded(__func__, [&] { queue_of(queue).sync(); });
  return magma_wtime();
}

}  // extern "C"
