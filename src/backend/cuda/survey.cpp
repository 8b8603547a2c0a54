// What CUDA finds on this machine.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/current_card.hpp"
#include "backend/cuda/diagnosis.hpp"

namespace tephra::cuda {
namespace {

// Measured on Hopper: two queues, each with scratch, a cuBLAS handle and its workspace; and code.
constexpr std::size_t kOverheadBytes = std::size_t{256} << 20;

std::string loaded_cuda_libraries() {
  const auto append = [](dl_phdr_info* library, std::size_t /*size*/, void* text) {
    const std::string_view path = library->dlpi_name;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    if (file.starts_with("libcuda") || file.starts_with("libcublas.")) {
      auto& paths = *static_cast<std::string*>(text);
      paths.append(paths.empty() ? "" : ", ").append(path);
    }
    return 0;
  };
  std::string paths;
  dl_iterate_phdr(append, &paths);
  return paths;
}

int blas_version() {
  int version = 0;
  for (const libraryPropertyType field : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int value = 0;
    if (cublasGetProperty(field, &value) != CUBLAS_STATUS_SUCCESS) return 0;
    version = 100 * version + value;
  }
  return version;
}

cudaError_t list_cards(std::vector<DeviceProperties>& cards) {
  int count = 0;
  cudaError_t result = cudaGetDeviceCount(&count);
  for (int ordinal = 0; succeeded(result) && ordinal < count; ++ordinal) {
    cudaDeviceProp card{};
    result = cudaGetDeviceProperties(&card, ordinal);
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      if (result == cudaSuccess) result = cudaDeviceGetAttribute(&value, which, ordinal);
      return value;
    };
    cards.push_back({.backend = Backend::cuda,
                     .name = card.name,
                     .ordinal = ordinal,
                     .architecture = 100 * card.major + 10 * card.minor,
                     .multiprocessors = card.multiProcessorCount,
                     .double_slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
                     .memory_bytes = card.totalGlobalMem,
                     .overhead_bytes = kOverheadBytes,
                     .keeps_leaves_in_registers = true,
                     .shares_managed_memory = attribute(cudaDevAttrConcurrentManagedAccess) != 0});
  }
  if (result != cudaSuccess) cards.clear();
  return result;
}

}  // namespace

Symptoms observe(cudaError_t result) {
  Symptoms symptoms;
  symptoms.result = result;
  if (!succeeded(cudaDriverGetVersion(&symptoms.driver_version))) symptoms.driver_version = 0;
  if (!succeeded(cudaRuntimeGetVersion(&symptoms.runtime_version))) {
    symptoms.runtime_version = CUDART_VERSION;
  }
  symptoms.has_kernel_driver = access("/dev/nvidiactl", F_OK) == 0;
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) symptoms.visible_devices = visible;
  symptoms.libraries = loaded_cuda_libraries();
  return symptoms;
}

Survey survey() {
  Survey found;
  if (is_forked()) {
    found.outcome = Survey::Outcome::broken;
    found.reason = kForkedReason;
    return found;
  }
  const Symptoms symptoms = observe(list_cards(found.cards));
  found.driver_version = symptoms.driver_version;
  found.runtime_version = symptoms.runtime_version;
  found.blas_version = blas_version();
  if (found.cards.empty()) {
    Diagnosis diagnosis = explain_no_cards(symptoms);
    found.outcome = diagnosis.outcome;
    found.reason = std::move(diagnosis.reason);
  } else {
    found.outcome = Survey::Outcome::found;
    watch_for_forks();
  }
  return found;
}

}  // namespace tephra::cuda
