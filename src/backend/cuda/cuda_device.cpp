#include <cuda_runtime_api.h>

#include <algorithm>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/diagnosis.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

const char* name_of(Memory kind) { return kind == Memory::device ? "device" : "pinned"; }

class CudaDevice final : public Device {
 public:
  CudaDevice(int index, const DeviceProperties& card, const CardLimits& limits)
      : Device(index, card), limits_(limits), default_queue_(*this, limits, NativeHandles{}) {}

  void* allocate(Memory kind, std::size_t bytes) override {
    const CurrentCard card(ordinal());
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
    const CurrentCard card(ordinal());
    const cudaError_t result = kind == Memory::device ? cudaFree(pointer) : cudaFreeHost(pointer);
    if (succeeded(result)) return;
    if (result == cudaErrorInvalidValue) {
      throw Error(Status::invalid_pointer, pointer, " is not the start of a live allocation of ",
                  name_of(kind), " memory");
    }
    magmablas::check(result, kind == Memory::device ? "cudaFree" : "cudaFreeHost");
  }

  Residence locate(const void* pointer) const override {
    if (pointer == nullptr) return Residence::pageable;
    const CurrentCard card(ordinal());
    cudaPointerAttributes attributes{};
    magmablas::check(cudaPointerGetAttributes(&attributes, pointer), "cudaPointerGetAttributes");
    switch (attributes.type) {
      case cudaMemoryTypeDevice:
        return Residence::device;
      case cudaMemoryTypeManaged:
        return Residence::managed;
      case cudaMemoryTypeHost:
        return Residence::pinned;
      default:
        return Residence::pageable;
    }
  }

  std::unique_ptr<Queue> create_queue(QueueRole role) override {
    const CurrentCard card(ordinal());
    return std::make_unique<CudaQueue>(*this, limits_, role);
  }

  std::unique_ptr<Queue> borrow_queue(NativeHandles handles) override {
    const CurrentCard card(ordinal());
    return std::make_unique<CudaQueue>(*this, limits_, handles);
  }

  Queue& default_queue() override { return default_queue_; }

  std::unique_ptr<Event> create_event(Timing timing) override {
    const CurrentCard card(ordinal());
    return create_cuda_event(timing);
  }

  void make_current() override { magmablas::check(cudaSetDevice(ordinal()), "cudaSetDevice"); }

  bool is_current() const override {
    int current = 0;
    magmablas::check(cudaGetDevice(&current), "cudaGetDevice");
    return current == ordinal();
  }

 private:
  int ordinal() const { return properties().ordinal; }

  static std::string free_memory_clause() {
    std::size_t free = 0;
    std::size_t total = 0;
    if (!succeeded(cudaMemGetInfo(&free, &total))) return "";
    return concat(", which has ", free, " of ", total, " free");
  }

  CardLimits limits_;
  CudaQueue default_queue_;
};

}  // namespace

std::unique_ptr<Device> open_device(int index, const DeviceProperties& card, KernelChoice kernels) {
  const auto require = [&](cudaError_t result) {
    if (succeeded(result)) return;
    throw explain_unusable_card(card, observe(result));
  };
  require(cudaInitDevice(card.ordinal, 0, 0));
  const CurrentCard current(card.ordinal);

  CardLimits limits;
  require(magmablas::query_capabilities(kernels == KernelChoice::portable, limits.kernels));
  int copy_pitch = 0;
  require(cudaDeviceGetAttribute(&copy_pitch, cudaDevAttrMaxPitch, card.ordinal));
  limits.copy_pitch = copy_pitch;
  return std::make_unique<CudaDevice>(index, card, limits);
}

}  // namespace tephra::cuda
