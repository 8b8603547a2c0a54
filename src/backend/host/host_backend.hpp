// The host back end: logical devices made of threads and OpenBLAS.
#pragma once

#include <memory>

#include "runtime/device.hpp"

namespace tephra::host {

std::unique_ptr<Device> open_device(int index);

}  // namespace tephra::host
