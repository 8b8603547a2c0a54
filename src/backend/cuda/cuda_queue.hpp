// Queues and events on CUDA's streams and events.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/cuda/blas_handles.hpp"
#include "backend/cuda/current_card.hpp"
#include "backend/cuda/cusparse.hpp"
#include "backend/cuda/memory_pool.hpp"
#include "magmablas/device/stream.hpp"
#include "runtime/device.hpp"

namespace tephra::cuda {

// What a device learns when it starts.
struct StartedCard {
  std::shared_ptr<const CardContext> context;
  std::shared_ptr<BlasHandles> blas_handles;
  std::shared_ptr<MemoryPool> memory_pool;
  magmablas::Capabilities kernels;
  Index copy_pitch = 0;  // the largest that a 2-D copy takes
};

// Construct it with its card current.
class CudaQueue final : public Queue {
 public:
  CudaQueue(Device& device, const StartedCard& card, QueueRole role);
  CudaQueue(Device& device, const StartedCard& card, NativeHandles borrowed);
  ~CudaQueue() override;

  // Hold the result while using stream() or blas(), but not across a sync.
  [[nodiscard]] CurrentCard select() const {
    is_idle_.store(false, std::memory_order_relaxed);
    return CurrentCard(*context_);
  }

  // Whether one call of the library has it to itself. Others may be shared, or under capture.
  bool is_exclusive() const { return is_exclusive_; }

  magmablas::Stream& stream() { return stream_; }

  template <class Launcher, class... Arguments>
  auto launch(Launcher launcher, const Arguments&... arguments) {
    const CurrentCard card = select();
    return launcher(stream_, arguments...);
  }

  // Bound to this queue's stream.
  cublasHandle_t blas();

  // Hold the result while using blas() on a queue that threads may share. The handle has one
  // workspace and one pointer mode.
  [[nodiscard]] std::unique_lock<std::mutex> lock_blas() { return std::unique_lock(blas_mutex_); }

  SparseHandle& sparse() { return sparse_; }

  NativeHandles native_handles() override;

 private:
  struct Release {
    void operator()(cudaStream_t stream) const { succeeded(cudaStreamDestroy(stream)); }
    void operator()(void* memory) const { succeeded(cudaFree(memory)); }
  };

  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

  cublasHandle_t create_blas();
  void give_blas_a_workspace();

  void do_record(Event& event) override;
  void do_wait(Event& event) override;
  void do_sync() override;
  void do_copy(Region from, Region to) override;
  std::byte* do_allocate(std::size_t bytes) override;
  void do_release(std::byte* memory) noexcept override;

  std::shared_ptr<const CardContext> context_;
  std::shared_ptr<BlasHandles> blas_handles_;
  std::shared_ptr<MemoryPool> memory_pool_;
  Index copy_pitch_limit_;
  std::optional<CurrentCard> closing_;  // keeps the card current while the members below go
  Owned<cudaStream_t> own_stream_;
  magmablas::Stream stream_;
  Owned<void*> blas_workspace_;
  BlasHandles::Lease own_blas_;
  std::atomic<cublasHandle_t> ready_blas_ = nullptr;  // threads share the default queue
  std::mutex blas_creation_;
  std::mutex blas_mutex_;
  cublasHandle_t borrowed_blas_ = nullptr;
  SparseHandle sparse_;
  bool is_exclusive_ = false;
  mutable std::atomic<bool> is_idle_ = false;  // only an exclusive queue can know
};

// Returns once the earlier work of the current context's default stream, and of the blocking
// streams that are ordered with it, is done.
void await_default_stream();

std::unique_ptr<Event> create_cuda_event(std::shared_ptr<const CardContext> context, Timing timing);

}  // namespace tephra::cuda
