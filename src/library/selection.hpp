// From MAGMA_DEVICES and what the machine has to a list of logical devices.
#pragma once

#include <memory>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "runtime/settings.hpp"

namespace tephra::api {

// Shared, because the caller's queues and events may outlive magma_finalize.
using Devices = std::vector<std::shared_ptr<Device>>;

// A card for each logical device, or none where `auto` has to use the host.
// Throws if a card that was asked for is missing, or if the driver is broken.
std::vector<DeviceProperties> choose_cards(const DeviceRequest& request,
                                           const cuda::Survey& survey);

Devices open_devices(const Settings& settings);

}  // namespace tephra::api
