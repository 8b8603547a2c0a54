#include "magmablas/device/stream.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/error.hpp"
#include "magmablas/device/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr std::size_t kRoomForCode = std::size_t{64} << 20;
constexpr std::size_t kPackingBytes = std::size_t{272} << 20;
constexpr int kTuringSharedBytes = 64 << 10;

constinit const ListedKernel* first_listed = nullptr;

// Never launched. Its attributes show which of this build's code the card runs.
__global__ void probe_kernel() {}

bool poisons_context(cudaError_t result) {
  return result == cudaErrorIllegalAddress || result == cudaErrorLaunchTimeout ||
         result == cudaErrorAssert ||
         (result >= cudaErrorHardwareStackError && result <= cudaErrorLaunchFailure);
}

cudaError_t query_cluster_blocks(Capabilities& card) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(kMaxClusterBlocks);
  config.blockDim = dim3(256);
  config.dynamicSmemBytes = card.shared_bytes;
  const cudaError_t result =
      cudaOccupancyMaxPotentialClusterSize(&card.cluster_blocks, probe_kernel, &config);
  card.cluster_blocks = std::clamp(card.cluster_blocks, 1, kMaxClusterBlocks);
  return result;
}

// Attributes belong to a context, and so last only until the program resets its card.
cudaError_t raise_limits(const void* kernel, int shared_bytes, bool has_clusters) {
  const cudaError_t result =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (result != cudaSuccess || !has_clusters) return result;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}

// CUDA would load a kernel at its first launch, in the middle of a call.
cudaError_t load_kernels(int shared_bytes, bool has_clusters) {
  static_cast<void>(&listed_kernel<probe_kernel>);
  for (const ListedKernel* listed = first_listed; listed != nullptr; listed = listed->next) {
    cudaFuncAttributes code{};
    if (const cudaError_t result = cudaFuncGetAttributes(&code, listed->kernel)) return result;
    if (const cudaError_t result = raise_limits(listed->kernel, shared_bytes, has_clusters)) {
      return result;
    }
  }
  return cudaSuccess;
}

// If memory is short when a kernel loads, its whole file stays unusable until the process ends.
cudaError_t require_room_for_code() {
  std::size_t free = 0;
  std::size_t total = 0;
  if (const cudaError_t result = cudaMemGetInfo(&free, &total)) return result;
  return free < kRoomForCode ? cudaErrorMemoryAllocation : cudaSuccess;
}

}  // namespace

void check(cudaError_t result, const char* operation) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw Error(result == cudaErrorMemoryAllocation ? Status::device_alloc : Status::unknown,
              operation, " failed: ", cudaGetErrorString(result), " (CUDA error ",
              static_cast<int>(result), ")",
              poisons_context(result) ? "; the GPU is unusable until this process restarts" : "");
}

ListedKernel::ListedKernel(const void* kernel) noexcept
    : kernel(kernel), next(std::exchange(first_listed, this)) {}

cudaError_t query_capabilities(KernelChoice choice, Capabilities& card) {
  const bool portable = choice == KernelChoice::portable;
  card.choice = choice;
  check(cudaGetDevice(&card.ordinal), "cudaGetDevice");
  if (const cudaError_t result = require_room_for_code()) return result;
  cudaFuncAttributes code{};
  if (const cudaError_t result = cudaFuncGetAttributes(&code, probe_kernel)) return result;
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, card.ordinal), "cudaDeviceGetAttribute");
    return value;
  };
  card.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  const int shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const bool has_clusters = code.ptxVersion >= 90 && attribute(cudaDevAttrClusterLaunch) != 0;
  if (const cudaError_t result = load_kernels(shared_bytes, has_clusters)) return result;
  card.hopper = has_clusters && !portable;
  card.shared_bytes = std::min(shared_bytes, portable ? kTuringSharedBytes : 1 << 30);
  const bool is_sm_90 = card.hopper && attribute(cudaDevAttrComputeCapabilityMajor) == 9;
  card.architecture = is_sm_90 ? Architecture::sm_90 : Architecture::generic;
  return card.hopper ? query_cluster_blocks(card) : cudaSuccess;
}

Stream::~Stream() {
  for (void* const memory : std::initializer_list<void*>{scratch_, packing_area_.data()}) {
    if (memory != nullptr && cudaFree(memory) != cudaSuccess) cudaGetLastError();
  }
}

void Stream::set_bytes(void* memory, int value, std::size_t bytes) const {
  check(cudaMemsetAsync(memory, value, bytes, handle_), "cudaMemsetAsync");
}

Scratch* Stream::scratch() {
  if (scratch_ == nullptr) {
    Scratch* fresh = nullptr;
    check(cudaMalloc(&fresh, sizeof(Scratch)), "allocating a queue's scratch memory");
    const cudaError_t cleared = cudaMemsetAsync(fresh, 0, offsetof(Scratch, partials), handle_);
    if (cleared != cudaSuccess) cudaFree(fresh);
    check(cleared, "cudaMemsetAsync");
    scratch_ = fresh;
  }
  return scratch_;
}

std::span<std::byte> Stream::packing_area() {
  if (!packing_area_.empty()) return packing_area_;
  std::size_t free = 0;
  std::size_t total = 0;
  void* fresh = nullptr;
  // The call is under way, so what it may still need for cuBLAS's code must stay free.
  if (cudaMemGetInfo(&free, &total) == cudaSuccess && free >= 4 * kPackingBytes &&
      cudaMalloc(&fresh, kPackingBytes) == cudaSuccess) {
    packing_area_ = {static_cast<std::byte*>(fresh), kPackingBytes};
  }
  cudaGetLastError();
  return packing_area_;
}

unsigned Stream::fresh_tags(unsigned count) {
  if (next_tag_ > ~0U - count) {
    clear(scratch(), offsetof(Scratch, partials));
    next_tag_ = 1;
  }
  next_tag_ += count;
  return next_tag_ - count;
}

}  // namespace tephra::magmablas
