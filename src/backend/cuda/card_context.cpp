#include "backend/cuda/card_context.hpp"

#include <algorithm>

#include "backend/cuda/current_card.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

// A context that a kernel's fault has ruined still exists, and its errors say more than ours would.
bool says_destroyed(CUresult result) {
  return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT ||
         result == CUDA_ERROR_DEINITIALIZED;
}

// Null if the card has none, since retaining it would then create it.
CUcontext primary_context(int ordinal) {
  const DriverApi& driver = driver_api();
  CUdevice card = 0;
  check(driver.get_device(&card, ordinal), "cuDeviceGet");
  unsigned flags = 0;
  int active = 0;
  check(driver.get_primary_state(card, &flags, &active), "cuDevicePrimaryCtxGetState");
  if (active == 0) return nullptr;
  CUcontext context = nullptr;
  check(driver.retain_primary(&context, card), "cuDevicePrimaryCtxRetain");
  check(driver.release_primary(card), "cuDevicePrimaryCtxRelease");
  return context;
}

}  // namespace

CardContext::CardContext(int ordinal)
    : ordinal_(ordinal), is_primary_(true), handle_(primary_context(ordinal)) {
  check(driver_.get_id(handle_, &id_), "cuCtxGetId");
}

CardContext::CardContext(int ordinal, Callers /*tag*/)
    : ordinal_(ordinal), is_primary_(false), handle_(current_context()) {
  check(driver_.get_id(handle_, &id_), "cuCtxGetId");
  const RelaxedCapture relaxed;
  void* green = nullptr;
  if (driver_.get_green_context != nullptr) driver_.get_green_context(nullptr, &green);
  if (green == nullptr) return;
  magmablas::check(cudaInitDevice(ordinal, 0, 0), "cudaInitDevice");
  primary_ = std::make_unique<CardContext>(ordinal);
  magmablas::check(cudaStreamCreateWithFlags(&witness_, cudaStreamNonBlocking),
                   "cudaStreamCreateWithFlags");
}

CardContext::~CardContext() {
  if (witness_ == nullptr || !is_alive()) return;
  const CurrentCard card(*this, std::nothrow);
  succeeded(cudaStreamDestroy(witness_));
}

bool CardContext::is_alive() const noexcept {
  if (is_forked()) return false;
  if (witness_ != nullptr) {
    CUcontext owner = nullptr;
    return primary_->is_alive() && !says_destroyed(driver_.get_stream_context(witness_, &owner));
  }
  unsigned long long id = 0;
  const CUresult result = driver_.get_id(handle_, &id);
  return result == CUDA_SUCCESS ? id == id_ : !says_destroyed(result);
}

void CardContext::require_alive() const {
  if (is_alive()) return;
  require_unforked();
  throw Error(Status::not_initialized, "the library's CUDA context on cuda:", ordinal_,
              " was reset or destroyed; call magma_finalize and magma_init, and create new queues");
}

const CardContext* CardContext::memory_owner() const noexcept {
  if (is_alive()) return this;
  return primary_ ? primary_->memory_owner() : nullptr;
}

int CardContext::multiprocessors(int of_card) const {
#if CUDA_VERSION >= 12040
  CUdevResource share{};
  if (!is_primary_ && driver_.get_resource != nullptr &&
      driver_.get_resource(handle_, &share, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
    return std::min(static_cast<int>(share.sm.smCount), of_card);
  }
#endif
  return of_card;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  check(driver_api().get_current(&context), "cuCtxGetCurrent");
  return context;
}

bool is_in_callers_context() {
  // A primary context keeps its handle for good, even through cudaDeviceReset.
  static constinit thread_local CUcontext known_primary = nullptr;
  CUcontext context = current_context();
  if (context == nullptr || context == known_primary) return false;
  unsigned long long id = 0;
  if (driver_api().get_id(context, &id) != CUDA_SUCCESS) return false;
  if (context != primary_context(current_card())) return true;
  known_primary = context;
  return false;
}

}  // namespace tephra::cuda
