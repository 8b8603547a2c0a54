// Queues, which order work on a device.
#pragma once

#include <memory>

#include "magma/library.hpp"

namespace magma {

// The calling thread's device, which magma_setdevice changes.
inline magma_device_t current_device() {
  magma_device_t device = 0;
  detail::call(magma_getdevice, &device);
  return device;
}

namespace detail {

// Makes a device current for a scope.
class OnDevice {
 public:
  explicit OnDevice(magma_device_t device) : callers_(current_device()), device_(device) {
    if (device_ != callers_) call(magma_setdevice, device_);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (device_ != callers_) magma_setdevice(callers_);
  }

 private:
  magma_device_t callers_;
  magma_device_t device_;
};

}  // namespace detail

// An operation that is given a queue follows that queue's earlier work, and may return before its
// own is done if it involves device memory alone. Any other has finished when it returns.
class Queue {
 public:
  // No queue: the default stream of whichever device is current.
  Queue() = default;

  // A new queue on `device`. Unlike magma_queue_create, it leaves the current device as it was.
  static Queue create(magma_device_t device = current_device()) {
    const detail::OnDevice scope(device);
    magma_queue_t handle = nullptr;
    detail::call(magma_queue_create_internal, device, &handle, nullptr, nullptr, 0);
    return Queue(handle);
  }

#ifdef MAGMA_HAVE_CUDA
  // The same on a stream of `device`, which stays the caller's and must outlive the queue.
  static Queue adopt(cudaStream_t stream, magma_device_t device = current_device()) {
    const detail::OnDevice scope(device);
    magma_queue_t handle = nullptr;
    detail::call(magma_queue_create_from_cuda_internal, device, stream, nullptr, nullptr, &handle,
                 nullptr, nullptr, 0);
    return Queue(handle);
  }
#endif

  // For the C interface.
  magma_queue_t get() const noexcept { return handle_.get(); }

  magma_device_t device() const { return detail::call(magma_queue_get_device, get()); }

  // Waits until all the work on the queue is done.
  void sync() const { detail::call(magma_queue_sync_internal, get(), nullptr, nullptr, 0); }

 private:
  struct Destroy {
    void operator()(magma_queue_t handle) const noexcept {
      if (!detail::cuda_is_unloading) magma_queue_destroy(handle);
    }
  };

  explicit Queue(magma_queue_t handle) : handle_(handle) {}

  std::unique_ptr<magma_queue, Destroy> handle_;
};

namespace detail {

// The start of an operation on the host, which must not need the library without a queue.
inline void wait_if_given(const Queue& queue) {
  if (queue.get() != nullptr) queue.sync();
}

// The end of an operation on a device. A non-blocking stream would not wait for the default one.
inline void wait_unless_given(const Queue& queue) {
  if (queue.get() == nullptr) queue.sync();
}

}  // namespace detail
}  // namespace magma
