// What the C interface's device numbers, queues and events stand for.
#pragma once

#include <memory>

#include "api/arguments.hpp"
#include "api/library.hpp"
#include "core/error.hpp"

// Each keeps its device alive, so that it can be destroyed after magma_finalize.
struct magma_queue {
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

inline Queue& queue_of(magma_queue_t handle) {
  return handle != nullptr ? *handle->queue : Library::get().current().default_queue();
}

}  // namespace tephra::api
