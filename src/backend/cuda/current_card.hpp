// Streams, events, handles and launches belong to the context that is current when they are made.
#pragma once

#include <cuda_runtime_api.h>

#include <new>
#include <optional>

#include "backend/cuda/card_context.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::cuda {

// For a result that nobody can be told of. Left alone, it would be blamed on the next launch.
inline bool succeeded(cudaError_t result) noexcept {
  if (result != cudaSuccess) static_cast<void>(cudaGetLastError());
  return result == cudaSuccess;
}

// From a call that launches nothing, these come from an earlier kernel.
inline bool is_kernel_fault(cudaError_t result) {
  return result >= cudaErrorIllegalAddress && result <= cudaErrorLaunchFailure;
}

// The calling thread's card. Asking creates no context.
inline int current_card() {
  require_unforked();
  int ordinal = 0;
  magmablas::check(cudaGetDevice(&ordinal), "cudaGetDevice");
  return ordinal;
}

// While any thread captures a graph in CUDA's global mode, allocating or waiting fails in every
// other thread and ruins the capture, unless that thread has relaxed its own mode. Work on a stream
// that is being captured is captured all the same.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const DriverApi& driver = driver_api()) noexcept
      : driver_(driver), is_relaxed_(driver.exchange_capture_mode(&mode_) == CUDA_SUCCESS) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (is_relaxed_) driver_.exchange_capture_mode(&mode_);
  }

 private:
  const DriverApi& driver_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool is_relaxed_;
};

// Every CUDA call of ours is made in such a scope. It makes a context current, relaxes the capture
// mode, and gives the caller's back. It uses the driver, because cudaSetDevice would drop a green
// context, and would create a context on card 0 when it returned there.
class CurrentCard {
 public:
  explicit CurrentCard(const CardContext& context) : driver_(driver_api()) {
    check(select(context), "cuCtxSetCurrent");
    relaxed_.emplace(driver_);
  }

  // For destructors, and a context that is alive.
  CurrentCard(const CardContext& context, std::nothrow_t /*tag*/) noexcept
      : driver_(context.driver()) {
    select(context);
    relaxed_.emplace(driver_);
  }

  CurrentCard(const CurrentCard&) = delete;
  CurrentCard& operator=(const CurrentCard&) = delete;

  ~CurrentCard() {
    relaxed_.reset();
    if (must_restore_) driver_.set_current(callers_);
  }

 private:
  CUresult select(const CardContext& context) noexcept {
    const CUresult result = driver_.get_current(&callers_);
    if (result != CUDA_SUCCESS || callers_ == context.handle()) return result;
    // A thread without a context keeps the one that the runtime would have given it.
    int implied = 0;
    must_restore_ = callers_ != nullptr || !context.is_primary() ||
                    !succeeded(cudaGetDevice(&implied)) || implied != context.ordinal();
    const CUresult switched = driver_.set_current(context.handle());
    if (switched != CUDA_SUCCESS) must_restore_ = false;
    return switched;
  }

  const DriverApi& driver_;
  CUcontext callers_ = nullptr;
  bool must_restore_ = false;
  std::optional<RelaxedCapture> relaxed_;
};

}  // namespace tephra::cuda
