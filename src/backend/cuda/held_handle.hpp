// A queue's cuBLAS handle for one call: no other thread has it, and it reads scalars from the host,
// whatever mode the program has chosen for its own calls.
#pragma once

#include <mutex>

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/cuda_queue.hpp"

namespace tephra::cuda {

class HeldHandle {
 public:
  explicit HeldHandle(CudaQueue& queue)
      : lock_(queue.lock_blas()), card_(queue.select()), handle_(queue.blas()) {
    check(cublasGetPointerMode(handle_, &found_), "cublasGetPointerMode");
    if (found_ == CUBLAS_POINTER_MODE_HOST) return;
    check(cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_HOST), "cublasSetPointerMode");
  }
  HeldHandle(const HeldHandle&) = delete;
  HeldHandle& operator=(const HeldHandle&) = delete;
  ~HeldHandle() {
    if (found_ != CUBLAS_POINTER_MODE_HOST) cublasSetPointerMode(handle_, found_);
  }

  cublasHandle_t get() const { return handle_; }

 private:
  std::unique_lock<std::mutex> lock_;
  CurrentCard card_;
  cublasHandle_t handle_;
  cublasPointerMode_t found_ = CUBLAS_POINTER_MODE_HOST;
};

}  // namespace tephra::cuda
