#include "backend/cuda/cuda_memory.hpp"

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/current_card.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

// In the child of a fork all of CUDA's memory is the parent's, so there is nothing to free.
class CudaMemoryOwner final : public MemoryOwner {
 public:
  explicit CudaMemoryOwner(int ordinal) : ordinal_(ordinal) {}

  void release(Memory kind, void* pointer) override {
    if (!is_forked()) in_any_context([&] { free_memory_at(kind, pointer); });
  }

  Residence locate(const void* pointer) const override {
    Residence residence = Residence::device;
    if (!is_forked())
      in_any_context([&] { residence = residence_of(pointer_attributes(pointer)); });
    return residence;
  }

 private:
  // For a thread without a context, the runtime would create one on card 0.
  template <class Work>
  void in_any_context(Work&& work) const {
    const RelaxedCapture relaxed;
    if (current_context() != nullptr) return work();
    magmablas::check(cudaInitDevice(ordinal_, 0, 0), "cudaInitDevice");
    const CardContext primary(ordinal_);
    const CurrentCard card(primary);
    work();
  }

  int ordinal_;
};

}  // namespace

cudaPointerAttributes pointer_attributes(const void* pointer) {
  cudaPointerAttributes attributes{};
  magmablas::check(cudaPointerGetAttributes(&attributes, pointer), "cudaPointerGetAttributes");
  return attributes;
}

Residence residence_of(const cudaPointerAttributes& attributes) {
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

void free_memory_at(Memory kind, void* pointer) {
  const bool on_device = kind == Memory::device;
  const cudaError_t result = on_device ? cudaFree(pointer) : cudaFreeHost(pointer);
  if (succeeded(result)) return;
  if (result == cudaErrorInvalidValue) {
    throw Error(Status::invalid_pointer, pointer, " is not the start of a live allocation of ",
                on_device ? "device" : "pinned", " memory");
  }
  magmablas::check(result, on_device ? "cudaFree" : "cudaFreeHost");
}

std::unique_ptr<MemoryOwner> open_memory_owner(int ordinal) {
  return std::make_unique<CudaMemoryOwner>(ordinal);
}

}  // namespace tephra::cuda
