#include "driver/device.hpp"

#include <magma_v2.h>

#include <array>

#include "core/error.hpp"
#include "support/routines.hpp"

namespace tephra::tester {

using support::require_success;

Library::Library() { require_success("magma_init", magma_init()); }
Library::~Library() { magma_finalize(); }

Device select_device(int number) {
  std::array<magma_device_t, MagmaMaxGPUs> devices{};
  magma_int_t count = 0;
  require_success("magma_getdevices", magma_getdevices(devices.data(), MagmaMaxGPUs, &count));
  if (number < 0 || number >= count) {
    throw Error(Status::illegal_value, "--dev ", number,
                ": there is no such device; MAGMA_DEVICES selects ", count, ", numbered from 0");
  }
  require_success("magma_setdevice", magma_setdevice(number));
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() != 0) {
    int card = 0;
    cudaDeviceProp properties{};
    cudaError_t error = cudaGetDevice(&card);
    if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, card);
    if (error != cudaSuccess) {
      throw Error(Status::unknown, "cannot query device ", number, ": ", cudaGetErrorString(error));
    }
    return {number, false, concat(properties.name, " (cuda:", card, ")")};
  }
#endif
  return {number, true, "host back end"};
}

}  // namespace tephra::tester
