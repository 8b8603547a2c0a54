// The cuBLAS handles of one device. cublasDestroy waits for the whole card, which ruins any graph
// that another thread is capturing. So a queue returns its handle here for the next queue to take,
// and handles are destroyed only with their device.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <mutex>
#include <vector>

#include "backend/cuda/card_context.hpp"

namespace tephra::cuda {

class BlasHandles {
 public:
  struct GiveBack {
    void operator()(cublasHandle_t handle) const noexcept;

    BlasHandles* owner;
  };

  using Lease = std::unique_ptr<cublasContext, GiveBack>;

  explicit BlasHandles(std::shared_ptr<const CardContext> context) : context_(std::move(context)) {}
  BlasHandles(const BlasHandles&) = delete;
  BlasHandles& operator=(const BlasHandles&) = delete;
  ~BlasHandles();

  // A handle with cuBLAS's default settings. The context must be current.
  Lease take(cudaStream_t stream);

 private:
  std::shared_ptr<const CardContext> context_;
  std::mutex mutex_;
  std::vector<cublasHandle_t> spare_;
};

}  // namespace tephra::cuda
