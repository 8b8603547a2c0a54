// The few functions of the driver that the runtime has no twin of. The runtime finds them, so that
// the library links no libcuda and loads on a machine without a driver.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

namespace tephra::cuda {

struct DriverApi {
  PFN_cuCtxGetCurrent_v4000 get_current;
  PFN_cuCtxSetCurrent_v4000 set_current;
  PFN_cuCtxGetId_v12000 get_id;
  PFN_cuDeviceGet_v2000 get_device;
  PFN_cuDevicePrimaryCtxGetState_v7000 get_primary_state;
  PFN_cuDevicePrimaryCtxRetain_v7000 retain_primary;
  PFN_cuDevicePrimaryCtxRelease_v11000 release_primary;
  PFN_cuStreamGetCtx_v9020 get_stream_context;
  PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_capture_mode;

  // Green contexts came with CUDA 12.4. With an older driver these are null.
  CUresult (*get_green_context)(CUstream, void**);
#if CUDA_VERSION >= 12040
  PFN_cuCtxGetDevResource_v12040 get_resource;
#endif
};

// Throws if the driver lacks a function, and where require_unforked does.
const DriverApi& driver_api();

// Throws an Error that names `operation` and the cause.
void check(CUresult result, const char* operation);

// CUDA does not survive a fork. After this call, the two below tell a child from its parent.
void watch_for_forks();
bool is_forked() noexcept;
void require_unforked();

inline constexpr const char* kForkedReason =
    "this process was forked after CUDA had started, and cannot use a GPU; fork before magma_init, "
    "or start a new program";

}  // namespace tephra::cuda
