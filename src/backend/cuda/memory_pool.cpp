#include "backend/cuda/memory_pool.hpp"

#include "backend/cuda/current_card.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::cuda {

MemoryPool::~MemoryPool() {
  const CardContext* const owner = context_->memory_owner();
  if (handle_ == nullptr || owner == nullptr) return;
  const CurrentCard card(*owner, std::nothrow);
  succeeded(cudaMemPoolDestroy(handle_));
}

cudaMemPool_t MemoryPool::handle() {
  const std::scoped_lock lock(mutex_);
  if (handle_ != nullptr) return handle_;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {.type = cudaMemLocationTypeDevice, .id = context_->ordinal()};
  magmablas::check(cudaMemPoolCreate(&handle_, &properties), "cudaMemPoolCreate");
  std::uint64_t kept_bytes = std::uint64_t{1} << 30;
  magmablas::check(cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
                   "cudaMemPoolSetAttribute");
  return handle_;
}

std::byte* MemoryPool::allocate(std::size_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  magmablas::check(cudaMallocFromPoolAsync(&memory, bytes, handle(), stream),
                   "allocating workspace in the queue's order");
  return static_cast<std::byte*>(memory);
}

}  // namespace tephra::cuda
