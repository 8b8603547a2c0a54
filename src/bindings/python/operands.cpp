#include "operands.hpp"

#include <array>
#include <mutex>

namespace tephra::python {
namespace {

// MAGMA_DEVICES may number the cards differently from CUDA, which DLPack follows.
magma_device_t device_of_card(int card) {
#ifdef MAGMA_HAVE_CUDA
  std::array<magma_device_t, MagmaMaxGPUs> devices{};
  magma_int_t count = 0;
  call(magma_getdevices, devices.data(), MagmaMaxGPUs, &count);
  // Trying a device starts its card, so the usual answer goes first.
  if (card < count) std::swap(devices[0], devices[card]);
  for (magma_int_t i = 0; i < count; ++i) {
    const magma::detail::OnDevice trial(devices[i]);
    int current = -1;
    if (cudaGetDevice(&current) == cudaSuccess && current == card) return devices[i];
  }
#endif
  throw magma::Error(
      MAGMA_ERR_NOT_FOUND,
      magma::detail::concat("the array is on cuda:", card, ", which MAGMA_DEVICES leaves out"));
}

}  // namespace

DeviceScope::DeviceScope(int device_type, int device_id) {
  if (space_of(device_type) == Space::host) return;
  const bool on_gpu = call(magma_getdevice_arch) != 0;
  if (device_type == extension && !on_gpu) {
    device_.emplace(device_id);
    return;
  }
  require(device_type == cuda || device_type == managed, "the array has DLPack's device type ",
          device_type, ", but must be on the CPU or on an NVIDIA GPU");
  if (!on_gpu) {
    throw magma::Error(MAGMA_ERR_NOT_FOUND,
                       "the array is on a GPU, but Tephra is using the host back end; "
                       "`python -m tephra` shows why");
  }
#ifdef MAGMA_HAVE_CUDA
  cudaGetDevice(&callers_card_);
#endif
  device_.emplace(device_of_card(device_id));
}

DeviceScope::~DeviceScope() {
  device_.reset();
#ifdef MAGMA_HAVE_CUDA
  // The caller's card need not be one of Tephra's.
  int current = -1;
  if (callers_card_ >= 0 && cudaGetDevice(&current) == cudaSuccess && current != callers_card_) {
    cudaSetDevice(callers_card_);
  }
#endif
}

void free_on_device(void* memory) noexcept {
  if (!magma::detail::cuda_is_unloading) magma_free(memory);
}

// Allocating on a GPU takes as long as factoring a small batch, so small blocks are kept. The null
// queue orders the work of one holder before that of the next.
Scratch scratch(std::size_t bytes) {
  constexpr std::size_t kBlock = std::size_t{1} << 20;
  static std::mutex mutex;
  static std::array<std::vector<void*>, MagmaMaxGPUs> spare_blocks;

  void* memory = nullptr;
  if (bytes > kBlock) {
    call(magma_malloc, &memory, bytes);
    return {memory, free_on_device};
  }
  std::vector<void*>& spare = spare_blocks[magma::current_device()];
  if (const std::scoped_lock lock(mutex); !spare.empty()) {
    memory = spare.back();
    spare.pop_back();
  }
  if (memory == nullptr) call(magma_malloc, &memory, kBlock);
  return {memory, [&spare](void* block) {
            const std::scoped_lock lock(mutex);
            spare.push_back(block);
          }};
}

void transfer(const void* from, Space from_space, void* to, Space to_space, std::size_t bytes) {
  const auto copy = from_space == Space::host ? magma_setvector
                    : to_space == Space::host ? magma_getvector
                                              : magma_copyvector;
  constexpr std::size_t kPiece = std::size_t{1} << 30;  // a length must fit in magma_int_t
  for (std::size_t done = 0; done < bytes; done += kPiece) {
    call(copy, static_cast<Index>(std::min(kPiece, bytes - done)), 1,
         static_cast<const char*>(from) + done, 1, static_cast<char*>(to) + done, 1, nullptr);
  }
}

}  // namespace tephra::python
