#include "backend/cuda/driver_api.hpp"

#include <cuda_runtime_api.h>
#include <pthread.h>

#include <new>

#include "backend/cuda/current_card.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

constinit bool has_been_forked = false;  // written only while the child has one thread

// `version` selects among the function's signatures.
template <class Function>
bool find_function(Function& function, const char* name, [[maybe_unused]] unsigned version) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  succeeded(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableLegacyStream));
#else
  succeeded(cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream));
#endif
  function = reinterpret_cast<Function>(address);
  return address != nullptr;
}

DriverApi load_driver_api() {
  DriverApi api{};
  const auto require = [](auto& function, const char* name) {
    if (find_function(function, name, 12000)) return;
    throw Error(Status::not_supported, "the NVIDIA driver is too old: it lacks ", name);
  };
  require(api.get_current, "cuCtxGetCurrent");
  require(api.set_current, "cuCtxSetCurrent");
  require(api.get_id, "cuCtxGetId");
  require(api.get_device, "cuDeviceGet");
  require(api.get_primary_state, "cuDevicePrimaryCtxGetState");
  require(api.retain_primary, "cuDevicePrimaryCtxRetain");
  require(api.release_primary, "cuDevicePrimaryCtxRelease");
  require(api.get_stream_context, "cuStreamGetCtx");
  require(api.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  find_function(api.get_green_context, "cuStreamGetGreenCtx", 12040);
#if CUDA_VERSION >= 12040
  find_function(api.get_resource, "cuCtxGetDevResource", 12040);
#endif
  return api;
}

}  // namespace

const DriverApi& driver_api() {
  require_unforked();
  static const DriverApi api = load_driver_api();
  return api;
}

// The runtime gives the driver's errors the same numbers.
void check(CUresult result, const char* operation) {
  if (result != CUDA_SUCCESS) magmablas::check(static_cast<cudaError_t>(result), operation);
}

void watch_for_forks() {
  static const int failure = pthread_atfork(nullptr, nullptr, [] { has_been_forked = true; });
  if (failure != 0) throw std::bad_alloc();
}

bool is_forked() noexcept { return has_been_forked; }

void require_unforked() {
  if (has_been_forked) throw Error(Status::not_supported, kForkedReason);
}

}  // namespace tephra::cuda
