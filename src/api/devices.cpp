// Entry points for start-up and for choosing a device.
#include <algorithm>

#include "api/arguments.hpp"
#include "core/error.hpp"
#include "library/boundary.hpp"
#include "library/handles.hpp"
#include "library/library.hpp"
#include "magma_auxiliary.h"

using namespace tephra;
using namespace tephra::api;

static_assert(kMaxDevices == MagmaMaxGPUs);

extern "C" {

magma_int_t magma_init() { return guarded(__func__, Library::open); }

magma_int_t magma_finalize() { return guarded(__func__, Library::close); }

void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro) {
  if (major != nullptr) *major = MAGMA_VERSION_MAJOR;
  if (minor != nullptr) *minor = MAGMA_VERSION_MINOR;
  if (micro != nullptr) *micro = MAGMA_VERSION_MICRO;
}

magma_int_t magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* count) {
  return guarded(__func__, [&] {
    magma_int_t& written = cleared("count", count);
    Arguments in;
    in.skip();
    in.size("size", size);
    if (size > 0) require_not_null("devices", devices);
    for (const auto& device : Library::get().devices()) {
      if (written < size) devices[written++] = device->index();
    }
  });
}

magma_int_t magma_getdevice(magma_device_t* device) {
  return guarded(__func__, [&] {
    magma_device_t& index = cleared("device", device);
    index = Library::get().current().index();
  });
}

magma_int_t magma_setdevice(magma_device_t device) {
  return guarded(__func__, [&] { Library::get().make_current(*Arguments().device(device)); });
}

magma_int_t magma_getdevice_arch() {
  return guarded_or(0, __func__, [] { return Library::get().current().properties().architecture; });
}

magma_int_t magma_num_gpus() {
  return guarded(__func__, [] { return devices_for_host_matrices("magma_num_gpus"); });
}

magma_int_t magma_is_devptr(const void* pointer) {
  return guarded_or(-1, __func__, [&] {
    const Residence residence = Library::get().current().locate(pointer);
    return residence == Residence::device || residence == Residence::managed ? 1 : 0;
  });
}

}  // extern "C"
