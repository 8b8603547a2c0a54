#include <cuda_runtime_api.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/cuda_memory.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/diagnosis.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

// Without a context of the caller's, it uses the card's primary one.
StartedCard start_card(const DeviceProperties& card, KernelChoice kernels,
                       std::shared_ptr<const CardContext> context) {
  const auto require = [&](cudaError_t result) {
    if (succeeded(result)) return;
    if (is_kernel_fault(result)) magmablas::check(result, "earlier work on the GPU");
    throw explain_unusable_card(card, observe(result));
  };
  if (card.architecture < kOldestArchitecture) throw explain_unusable_card(card, {});
  if (!context) {
    const RelaxedCapture relaxed;
    require(cudaInitDevice(card.ordinal, 0, 0));
    context = std::make_shared<const CardContext>(card.ordinal);
  }
  const CurrentCard current(*context);

  magmablas::Capabilities capabilities;
  require(magmablas::query_capabilities(kernels, capabilities));
  capabilities.multiprocessors = card.multiprocessors;
  int copy_pitch = 0;
  require(cudaDeviceGetAttribute(&copy_pitch, cudaDevAttrMaxPitch, card.ordinal));
  return {context, std::make_shared<BlasHandles>(context), std::make_shared<MemoryPool>(context),
          capabilities, copy_pitch};
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int index, const DeviceProperties& card, KernelChoice kernels,
             std::shared_ptr<const CardContext> callers_context = nullptr)
      : Device(index, card), kernels_(kernels), callers_context_(std::move(callers_context)) {}

  void start() override { started(); }

  void* allocate(Memory kind, std::size_t bytes) override {
    const CurrentCard card = select();
    const std::size_t granted = std::max<std::size_t>(bytes, 1);
    void* pointer = nullptr;
    const cudaError_t result = kind == Memory::device
                                   ? cudaMalloc(&pointer, granted)
                                   : cudaHostAlloc(&pointer, granted, cudaHostAllocPortable);
    if (succeeded(result)) return pointer;
    if (kind == Memory::device && result == cudaErrorMemoryAllocation) {
      throw Error(Status::device_alloc, "cannot allocate ", bytes, " bytes on ", properties().name,
                  " (cuda:", ordinal(), ")", free_memory_clause());
    }
    // The driver calls a request for more than it could ever pin an invalid value.
    if (kind == Memory::pinned &&
        (result == cudaErrorMemoryAllocation || result == cudaErrorInvalidValue)) {
      throw Error(Status::host_alloc, "cannot allocate ", bytes, " bytes of pinned host memory");
    }
    magmablas::check(result, kind == Memory::device ? "cudaMalloc" : "cudaHostAlloc");
    return pointer;
  }

  void release(Memory kind, void* pointer) override {
    if (is_forked()) return;
    const CardContext* const owner = started().context->memory_owner();
    if (owner == nullptr) return;
    const CurrentCard card(*owner);
    free_memory_at(kind, pointer);
  }

  Residence locate(const void* pointer) const override {
    return residence_of(attributes_of(pointer));
  }

  bool is_foreign(const void* pointer) const override {
    const cudaPointerAttributes attributes = attributes_of(pointer);
    return attributes.type == cudaMemoryTypeDevice && attributes.device != ordinal();
  }

  bool can_reach(const void* pointer) const override {
    if (is_only_card_) return true;
    const cudaPointerAttributes attributes = attributes_of(pointer);
    return attributes.type != cudaMemoryTypeDevice || attributes.device == ordinal() ||
           attributes.devicePointer != nullptr;
  }

  std::size_t free_memory() override {
    const CurrentCard card = select();
    std::size_t free = 0;
    std::size_t total = 0;
    magmablas::check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  // Access is granted to the current card, in one direction, and stays until the program revokes
  // it. So it is asked for at every call, and "already enabled" is the usual answer.
  bool connect(Device& peer) override {
    const int other = peer.properties().ordinal;
    if (other == ordinal()) return true;
    int possible = 0;
    magmablas::check(cudaDeviceCanAccessPeer(&possible, ordinal(), other),
                     "cudaDeviceCanAccessPeer");
    if (possible == 0) return false;
    peer.start();
    const CurrentCard card = select();
    const cudaError_t result = cudaDeviceEnablePeerAccess(other, 0);
    return succeeded(result) || result == cudaErrorPeerAccessAlreadyEnabled;
  }

  std::unique_ptr<Queue> create_queue(QueueRole role) override {
    const CurrentCard card = select();
    return std::make_unique<CudaQueue>(*this, card_, role);
  }

  std::unique_ptr<Queue> borrow_queue(NativeHandles handles) override {
    const CurrentCard card = select();
    return std::make_unique<CudaQueue>(*this, card_, handles);
  }

  Queue& default_queue() override {
    start();
    std::call_once(default_queue_made_, [this] {
      default_queue_ = std::make_unique<CudaQueue>(*this, card_, NativeHandles{});
    });
    return *default_queue_;
  }

  void yield_managed_memory() const override {
    const CurrentCard card = select();
    await_default_stream();
  }

  std::unique_ptr<Event> create_event(Timing timing) override {
    return create_cuda_event(started().context, timing);
  }

  void make_current() override {
    const CardContext& context = *started().context;
    context.require_alive();
    if (context.is_primary()) return magmablas::check(cudaSetDevice(ordinal()), "cudaSetDevice");
    check(driver_api().set_current(context.handle()), "cuCtxSetCurrent");
  }

  bool is_current() const override {
    if (!callers_context_) return current_card() == ordinal();
    return current_context() == callers_context_->handle() && !is_lost();
  }

  bool caller_has_own_context() const override { return is_in_callers_context(); }

  std::unique_ptr<Device> open_in_callers_context() const override {
    static constinit std::atomic<int> contexts_seen = 0;
    if (current_card() != ordinal()) return nullptr;
    auto context = std::make_shared<const CardContext>(ordinal(), CardContext::Callers{});
    DeviceProperties share = properties();
    share.context = ++contexts_seen;
    share.multiprocessors = context->multiprocessors(share.multiprocessors);
    return std::make_unique<CudaDevice>(index(), share, kernels_, std::move(context));
  }

  bool is_lost() const override {
    if (callers_context_) return !callers_context_->is_alive();
    return is_forked() || (is_started_ && !card_.context->is_alive());
  }

 private:
  int ordinal() const { return properties().ordinal; }

  // A start that fails, for lack of memory say, is tried again at the next use.
  const StartedCard& started() const {
    require_unforked();
    if (is_started_.load(std::memory_order_acquire)) return card_;
    const std::scoped_lock lock(starting_);
    if (!is_started_) card_ = start_card(properties(), kernels_, callers_context_);
    is_started_.store(true, std::memory_order_release);
    return card_;
  }

  CurrentCard select() const {
    const CardContext& context = *started().context;
    context.require_alive();
    return CurrentCard(context);
  }

  cudaPointerAttributes attributes_of(const void* pointer) const {
    if (pointer == nullptr) return {};
    const CurrentCard card = select();
    return pointer_attributes(pointer);
  }

  static std::string free_memory_clause() {
    std::size_t free = 0;
    std::size_t total = 0;
    if (!succeeded(cudaMemGetInfo(&free, &total))) return "";
    return concat(", which has ", free, " of ", total, " free");
  }

  static bool sees_one_card() {
    int count = 0;
    return succeeded(cudaGetDeviceCount(&count)) && count == 1;
  }

  KernelChoice kernels_;
  bool is_only_card_ = sees_one_card();
  std::shared_ptr<const CardContext> callers_context_;
  mutable std::mutex starting_;
  mutable std::atomic<bool> is_started_ = false;  // publishes the card
  mutable StartedCard card_;
  std::once_flag default_queue_made_;
  std::unique_ptr<CudaQueue> default_queue_;
};

}  // namespace

std::unique_ptr<Device> open_device(int index, const DeviceProperties& card, KernelChoice kernels) {
  return std::make_unique<CudaDevice>(index, card, kernels);
}

}  // namespace tephra::cuda
