// The CUDA back end, as device selection sees it. No CUDA header is needed to include this.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/kernel_choice.hpp"
#include "runtime/device.hpp"

namespace tephra::cuda {

struct Survey {
  enum class Outcome {
    found,
    absent,  // no CUDA in this build, no driver or no GPU: `auto` falls back to the host
    broken,  // a driver that cannot be used: an error even for `auto`
  };

  Outcome outcome = Outcome::absent;
  std::string reason;      // cause and remedy, unless found
  int driver_version = 0;  // 13000 for 13.0, and 0 if there is none
  int runtime_version = 0;
  int blas_version = 0;  // 130100 for 13.1.0
  std::vector<DeviceProperties> cards;
};

// Never throws for lack of a GPU, and creates no CUDA context.
Survey survey();

// Creates no CUDA context, which takes memory on the card, until the device is started or used.
std::unique_ptr<Device> open_device(int index, const DeviceProperties& card, KernelChoice kernels);

// It holds nothing on any card. A thread that has no context yet uses that of card `ordinal`.
std::unique_ptr<MemoryOwner> open_memory_owner(int ordinal);

}  // namespace tephra::cuda
