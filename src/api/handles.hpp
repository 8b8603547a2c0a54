// What the C interface's device numbers, queues and events stand for.
#pragma once

#include <memory>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "api/fork_gate.hpp"
#include "api/library.hpp"
#include "core/error.hpp"

// Each keeps its device alive, so that it can be destroyed after magma_finalize.
struct magma_queue {
  magma_queue(std::shared_ptr<tephra::Device> device, std::unique_ptr<tephra::Queue> queue)
      : device(std::move(device)), queue(std::move(queue)) {}
  magma_queue(magma_queue&&) = default;

  ~magma_queue() {
    const tephra::api::ForkGate gate;
    queue.reset();
    device.reset();
  }

  std::shared_ptr<tephra::Device> device;
  std::unique_ptr<tephra::Queue> queue;
};

struct magma_event {
  std::shared_ptr<tephra::Device> device;
  std::unique_ptr<tephra::Event> event;
};

namespace tephra::api {

inline const std::shared_ptr<Device>& device_at(const Argument& index) {
  const Devices& devices = Library::get().devices();
  if (index.value < 0 || index.value >= std::ssize(devices)) {
    reject(index, concat("from 0 to ", devices.size() - 1,
                         ", the devices that MAGMA_DEVICES and this machine provide"));
  }
  return devices[index.value];
}

inline int usable_devices() {
  return narrow(std::min<Index>(std::ssize(Library::get().devices()), kMaxDevices));
}

// `ngpu` is always the first argument.
inline int require_device_count(Index ngpu) {
  if (ngpu < 1 || ngpu > usable_devices()) {
    reject({1, "ngpu", ngpu}, concat("from 1 to ", usable_devices(),
                                     ", the devices that MAGMA_DEVICES and this machine provide"));
  }
  return narrow(ngpu);
}

inline int devices_for_host_matrices(const char* routine) {
  const int usable = usable_devices();
  const int wanted = read_gpu_count();
  if (wanted > usable) {
    notify(routine, concat("MAGMA_NUM_GPUS asks for ", wanted, " devices; using the ", usable,
                           " that MAGMA_DEVICES and this machine provide"));
  }
  return std::min(wanted, usable);
}

inline Queue& queue_of(magma_queue_t handle) {
  return handle != nullptr ? *handle->queue : Library::get().current().default_queue();
}

}  // namespace tephra::api
