// From a failed start of CUDA to its cause and remedy.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>

#include "backend/cuda/cuda_backend.hpp"
#include "core/error.hpp"

namespace tephra::cuda {

inline constexpr int kOldestArchitecture = 750;

struct Symptoms {
  cudaError_t result = cudaSuccess;
  int driver_version = 0;  // 0 without a driver
  int runtime_version = 0;
  bool has_kernel_driver = false;              // NVIDIA's kernel module serves this machine
  std::optional<std::string> visible_devices;  // CUDA_VISIBLE_DEVICES
  std::string libraries;                       // the paths of the loaded CUDA libraries
};

// The state of this process, after a call that gave `result`.
Symptoms observe(cudaError_t result);

struct Diagnosis {
  Survey::Outcome outcome;
  std::string reason;
};

Diagnosis explain_no_cards(const Symptoms& symptoms);

Error explain_unusable_card(const DeviceProperties& card, const Symptoms& symptoms);

}  // namespace tephra::cuda
