#include "backend/cuda/blas_handles.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/current_card.hpp"

namespace tephra::cuda {

void BlasHandles::GiveBack::operator()(cublasHandle_t handle) const noexcept {
  const std::scoped_lock lock(owner->mutex_);
  owner->spare_.push_back(handle);
}

BlasHandles::~BlasHandles() {
  if (spare_.empty() || !context_->is_alive()) return;
  const CurrentCard card(*context_, std::nothrow);
  for (cublasHandle_t handle : spare_) cublasDestroy(handle);
}

BlasHandles::Lease BlasHandles::take(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  if (const std::scoped_lock lock(mutex_); spare_.empty()) {
    spare_.reserve(spare_.capacity() + 1);  // so that giving back never allocates
    check(cublasCreate(&handle), "cublasCreate");
  } else {
    handle = spare_.back();
    spare_.pop_back();
  }
  Lease lease(handle, {this});
  // A program may have changed these through magma_queue_get_cublas_handle.
  check(cublasSetStream(handle, stream), "cublasSetStream");
  check(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST), "cublasSetPointerMode");
  check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
  check(cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_NOT_ALLOWED), "cublasSetAtomicsMode");
  return lease;
}

}  // namespace tephra::cuda
