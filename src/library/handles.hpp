// What the C interface's device numbers, queues and events stand for.
#pragma once

#include <memory>

#include "core/error.hpp"
#include "library/boundary.hpp"
#include "library/fork_gate.hpp"
#include "library/library.hpp"
#include "runtime/resources.hpp"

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

inline int usable_devices() {
  return narrow(std::min<Index>(std::ssize(Library::get().devices()), kMaxDevices));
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

// For a call on the calling thread's device.
inline Resources current_resources() {
  Library& library = Library::get();
  return {{&library.pool(library.current())}, 1, read_overrides(), &library.card_locks()};
}

// For a call on devices 0 to count - 1.
inline Resources first_resources(int count) {
  Library& library = Library::get();
  Resources resources{{}, count, read_overrides(), &library.card_locks()};
  for (int index = 0; index < count; ++index)
    resources.pools.at(index) = &library.pool(*library.devices()[index]);
  return resources;
}

inline Queue& queue_of(magma_queue_t handle) {
  return handle != nullptr ? *handle->queue : Library::get().current().default_queue();
}

}  // namespace tephra::api
