// Device memory that is taken and returned in a stream's order, for calls that must not wait.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>

#include "backend/cuda/card_context.hpp"

namespace tephra::cuda {

// The program's default pool would return its memory to the system at every wait, so this is a pool
// of our own. It is created at the first use.
class MemoryPool {
 public:
  explicit MemoryPool(std::shared_ptr<const CardContext> context) : context_(std::move(context)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  // The context must be current. cudaFreeAsync returns the memory.
  std::byte* allocate(std::size_t bytes, cudaStream_t stream);

 private:
  cudaMemPool_t handle();

  std::shared_ptr<const CardContext> context_;
  std::mutex mutex_;
  cudaMemPool_t handle_ = nullptr;
};

}  // namespace tephra::cuda
