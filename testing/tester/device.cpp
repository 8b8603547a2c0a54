#include "tester/device.hpp"

#include <magma_v2.h>

#include <array>
#include <cstdlib>
#include <set>

#include "core/error.hpp"
#include "runtime/settings.hpp"
#include "support/storage.hpp"

namespace tephra::tester {
namespace {

using support::require_success;

int existing_devices() {
  std::array<magma_device_t, MagmaMaxGPUs> devices{};
  magma_int_t count = 0;
  require_success("magma_getdevices", magma_getdevices(devices.data(), MagmaMaxGPUs, &count));
  return static_cast<int>(count);
}

// Leaves the device current.
Device describe(int number) {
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
    return {number, false, card, concat(properties.name, " (cuda:", card, ")")};
  }
#endif
  return {number, true, 0, "host back end"};
}

std::string why_no_more_devices(int wanted) {
  if (wanted > MagmaMaxGPUs) return concat("the library takes at most ", MagmaMaxGPUs);
  const int count = existing_devices();
  const bool host = describe(0).host;
  std::string cause = concat("there ", count == 1 ? "is" : "are", " only ", count,
                             host ? " on the host back end" : " on the CUDA back end");
  for (const char* variable : {"MAGMA_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* value = std::getenv(variable)) cause += concat(", with ", variable, '=', value);
  }
  std::string logical = host ? concat("host:", wanted) : "cuda:0";
  for (int device = 1; !host && device < wanted; ++device) logical += ",0";
  return concat(cause, "; MAGMA_DEVICES=", logical, " makes logical devices that share ",
                host ? "the CPU" : "one card");
}

}  // namespace

Library::Library() { require_success("magma_init", magma_init()); }
Library::~Library() { magma_finalize(); }

std::vector<Device> select_devices(const Options& options) {
  const int count = existing_devices();
  if (options.device < 0 || options.device >= count) {
    throw Error(Status::illegal_value, "--dev ", options.device,
                ": there is no such device; MAGMA_DEVICES selects ", count, ", numbered from 0");
  }
  // magma_num_gpus would settle for the devices that exist.
  const int wanted = options.device_count ? *options.device_count : read_gpu_count();
  const auto request = concat(options.device_count ? "--ngpu " : "MAGMA_NUM_GPUS=", wanted);
  if (wanted > count) {
    throw Error(Status::illegal_value, request, " asks for ", wanted, " devices, but ",
                why_no_more_devices(wanted));
  }
  if (wanted > 1 && options.device != 0) {
    throw Error(Status::illegal_value, "--dev ", options.device, " does not apply: ", request,
                " uses devices 0 to ", wanted - 1);
  }
  std::vector<Device> devices(wanted);
  for (int i = wanted - 1; i >= 0; --i) devices[i] = describe(options.device + i);
  return devices;
}

int count_cards(const std::vector<Device>& devices) {
  std::set<int> cards;
  for (const Device& device : devices) cards.insert(device.card);
  return static_cast<int>(cards.size());
}

}  // namespace tephra::tester
