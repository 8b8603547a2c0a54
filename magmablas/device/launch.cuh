// The one way to launch a kernel, so that every launch is checked.
#pragma once

#include <cuda_runtime.h>

#include <limits>

#include "core/scalar.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

inline constexpr int kMaxClusterBlocks = 16;
inline constexpr int kSchedulers = 4;  // of a multiprocessor

// How the blocks of a launch may wait for each other: not at all, or as one cluster or grid.
enum class SyncScope { none, cluster, grid };

struct Shape {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
  SyncScope scope = SyncScope::none;
  bool starts_early = true;  // the kernel must then begin with await_previous_kernel()
  Index cluster_blocks = 0;  // if the grid is more than one cluster
};

// Every kernel that `launch` names joins a list when the program starts, for load_kernels.
struct ListedKernel {
  explicit ListedKernel(const void* kernel) noexcept;

  const void* kernel;
  const ListedKernel* next;
};

template <auto Kernel>
inline const ListedKernel listed_kernel(reinterpret_cast<const void*>(Kernel));

// A context with fewer multiprocessors than its card refuses large grids and clusters.
inline bool is_refusal(cudaError_t result) {
  return result == cudaErrorCooperativeLaunchTooLarge || result == cudaErrorInvalidClusterSize ||
         result == cudaErrorLaunchOutOfResources || result == cudaErrorNotSupported;
}

// Returns false, having launched nothing, if CUDA cannot run all the blocks at once as they need.
template <auto Kernel, class... Arguments>
[[nodiscard]] bool try_launch(const char* name, Stream& stream, const Shape& shape,
                              Arguments... arguments) {
  if (shape.blocks > std::numeric_limits<int>::max()) check(cudaErrorInvalidConfiguration, name);
  static_cast<void>(&listed_kernel<Kernel>);
  cudaLaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (shape.scope == SyncScope::grid) {
    attributes[count].id = cudaLaunchAttributeCooperative;
    attributes[count++].val.cooperative = 1;
  } else if (shape.starts_early && stream.card().hopper) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.scope == SyncScope::cluster) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {
        static_cast<unsigned>(shape.cluster_blocks > 0 ? shape.cluster_blocks : shape.blocks), 1,
        1};
  }
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(shape.blocks)),
                                  dim3(static_cast<unsigned>(shape.threads)),
                                  shape.shared_bytes,
                                  stream.handle(),
                                  attributes,
                                  count};
  const cudaError_t result = cudaLaunchKernelEx(&config, Kernel, arguments...);
  if (shape.scope != SyncScope::none && is_refusal(result)) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  check(result, name);
  return true;
}

// For blocks that need not run at once.
template <auto Kernel, class... Arguments>
void launch(const char* name, Stream& stream, const Shape& shape, Arguments... arguments) {
  if (!try_launch<Kernel>(name, stream, shape, arguments...)) check(cudaErrorNotSupported, name);
}

}  // namespace tephra::magmablas
