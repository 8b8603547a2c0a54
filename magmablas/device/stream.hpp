// A CUDA stream, with what launches on it need: the card's limits and a little scratch memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>

#include "core/kernel_choice.hpp"
#include "core/view.hpp"

namespace tephra::magmablas {

using IntsIn = DeviceView<const int>;
using IntsOut = DeviceView<int>;

// Throws an Error that names `operation` and the cause, and clears CUDA's last error.
void check(cudaError_t result, const char* operation);

// The key of the tables of crossovers. A card without measurements of its own is `generic`.
enum class Architecture { generic, sm_90 };

// What the kernels may use on one card.
struct Capabilities {
  int ordinal = 0;
  int multiprocessors = 0;
  int shared_bytes = 0;    // for one block
  int cluster_blocks = 1;  // the largest cluster of blocks that each fill a multiprocessor
  bool hopper = false;     // dependent launches
  Architecture architecture = Architecture::generic;
  KernelChoice choice = KernelChoice::automatic;

  // Whether tensor cores multiply in double precision faster than plain arithmetic does in single.
  bool has_fast_double_mma() const { return architecture == Architecture::sm_90; }
};

// For the current card, onto which it also loads every kernel and raises their limits.
// Returns cudaErrorNoKernelImageForDevice or its like if this build has no code for the card.
cudaError_t query_capabilities(KernelChoice choice, Capabilities& capabilities);

// Memory that consecutive kernels of one stream reuse. It starts as zeros.
struct Scratch {
  static constexpr int kFlags = 512;
  static constexpr int kMessageBytes = 1 << 19;
  static constexpr int kPartialBytes = 12 << 20;

  unsigned counter;                                // every kernel leaves it zero
  unsigned flags[kFlags];                          // hold tags
  alignas(128) std::byte messages[kMessageBytes];  // tagged words, between blocks
  alignas(128) std::byte partials[kPartialBytes];
};

// Use it, and destroy it, with its card current. It does not own the handle.
class Stream {
 public:
  Stream(cudaStream_t handle, const Capabilities& card) : handle_(handle), card_(card) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  cudaStream_t handle() const { return handle_; }
  const Capabilities& card() const { return card_; }

  void set_bytes(void* memory, int value, std::size_t bytes) const;
  void clear(void* memory, std::size_t bytes) const { set_bytes(memory, 0, bytes); }

  // A device pointer, allocated at the first call.
  Scratch* scratch();

  // Device memory for the operands of split products, allocated at the first call that finds the
  // card with room to spare. It is empty until then.
  std::span<std::byte> packing_area();

  // The first of `count` consecutive tags that the scratch memory does not hold yet.
  unsigned fresh_tags(unsigned count);

 private:
  cudaStream_t handle_;
  Capabilities card_;
  Scratch* scratch_ = nullptr;
  std::span<std::byte> packing_area_;
  unsigned next_tag_ = 1;
};

}  // namespace tephra::magmablas
