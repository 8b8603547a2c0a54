// The hardware, libraries and settings of a run. All need magma_init first.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/scalar.hpp"

namespace tephra::bench {

using Facts = std::map<std::string, std::string>;

Facts describe_environment();

// Of the card that Tephra runs on; 0 on the host back end.
Index free_gpu_bytes();

// The least that another thread sees, sampling while `work` runs and once after it.
Index least_free_gpu_bytes(const std::function<void()>& work);

}  // namespace tephra::bench
