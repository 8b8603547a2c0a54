#include "backend/cuda/diagnosis.hpp"

namespace tephra::cuda {
namespace {

using enum Survey::Outcome;

std::string version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

std::string error_text(cudaError_t result) {
  return concat("CUDA error ", static_cast<int>(result), ", ", cudaGetErrorString(result));
}

std::string versions_and_libraries(const Symptoms& symptoms) {
  return concat("the runtime is CUDA ", version_text(symptoms.runtime_version),
                " and the driver supports CUDA ", version_text(symptoms.driver_version),
                " (loaded: ", symptoms.libraries, ")");
}

std::string driver_too_old(const Symptoms& symptoms) {
  return concat("the NVIDIA driver is too old: ", versions_and_libraries(symptoms),
                "; update the driver, or rebuild with a toolkit no newer than CUDA ",
                version_text(symptoms.driver_version));
}

Diagnosis explain_no_device(const Symptoms& symptoms) {
  if (symptoms.visible_devices) {
    return {absent, concat("CUDA_VISIBLE_DEVICES=\"", *symptoms.visible_devices,
                           "\" leaves no GPU visible; unset it, or set it to a number that "
                           "nvidia-smi -L lists")};
  }
  return {absent,
          "the NVIDIA driver finds no GPU; check that nvidia-smi lists one, and that a container "
          "was started with access to it"};
}

}  // namespace

Diagnosis explain_no_cards(const Symptoms& symptoms) {
  switch (symptoms.result) {
    case cudaSuccess:
    case cudaErrorNoDevice:
      return explain_no_device(symptoms);
    case cudaErrorStubLibrary:
      // Build machines load the stub on purpose. Beside a real driver it hides a GPU.
      return {symptoms.has_kernel_driver ? broken : absent,
              concat("the toolkit's stub of libcuda was found in place of the NVIDIA driver; take "
                     "its stubs folder out of LD_LIBRARY_PATH",
                     symptoms.has_kernel_driver ? "" : " and install the driver",
                     " (loaded: ", symptoms.libraries, ")")};
    case cudaErrorInsufficientDriver:
      if (symptoms.driver_version != 0) return {broken, driver_too_old(symptoms)};
      return {absent,
              "no NVIDIA driver was found (libcuda.so.1); to use a GPU, install the driver, or "
              "start the container with access to the GPU"};
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return {broken, concat("libcuda does not match the NVIDIA kernel module (",
                             error_text(symptoms.result), "): ", versions_and_libraries(symptoms),
                             "; reboot if the driver was just updated, or take a cuda-compat "
                             "folder out of the library path")};
    default:
      return {broken, concat("the NVIDIA driver cannot start (", error_text(symptoms.result),
                             "): ", versions_and_libraries(symptoms),
                             "; check that nvidia-smi works, and that CUDA was not started "
                             "before a fork")};
  }
}

Error explain_unusable_card(const DeviceProperties& card, const Symptoms& symptoms) {
  const std::string name = concat(card.name, " (cuda:", card.ordinal, ")");
  const std::string architecture = concat("sm_", card.architecture / 10);
  if (card.architecture < kOldestArchitecture) {
    return Error(Status::not_supported, name, " is ", architecture,
                 ", and this library needs sm_75 or later; MAGMA_DEVICES picks another card, or "
                 "the host");
  }
  switch (symptoms.result) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorInvalidKernelImage:
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      return Error(Status::not_supported, name, " is ", architecture,
                   ", and this library was built for " TEPHRA_BUILT_ARCHITECTURES
                   "; rebuild with GPU_TARGET=",
                   architecture);
    case cudaErrorUnsupportedPtxVersion:
      return Error(Status::not_supported, name, " is ", architecture,
                   ", this library was built for " TEPHRA_BUILT_ARCHITECTURES
                   ", and the driver cannot translate it: ",
                   versions_and_libraries(symptoms),
                   "; update the driver, or rebuild with GPU_TARGET=", architecture);
    case cudaErrorMemoryAllocation:
      return Error(Status::device_alloc, name,
                   " has too little free memory to start; nvidia-smi shows what uses it");
    case cudaErrorDevicesUnavailable:
      return Error(Status::not_supported, name,
                   " is busy or its compute mode forbids this process; nvidia-smi shows both, and "
                   "MAGMA_DEVICES picks another card");
    default:
      return Error(Status::unknown, name, " cannot be used (", error_text(symptoms.result),
                   "): ", versions_and_libraries(symptoms), "; check that nvidia-smi works");
  }
}

}  // namespace tephra::cuda
