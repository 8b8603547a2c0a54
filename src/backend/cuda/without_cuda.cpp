// The CUDA back end of a build that has none.
#include "backend/cuda/cuda_backend.hpp"
#include "core/error.hpp"

namespace tephra::cuda {

Survey survey() {
  Survey result;
  result.reason =
      "this library was built without CUDA; to use a GPU, install the CUDA toolkit and rebuild "
      "with -DMAGMA_ENABLE_CUDA=ON";
  return result;
}

std::unique_ptr<Device> open_device(int /*index*/, const DeviceProperties& /*card*/,
                                    KernelChoice /*kernels*/) {
  throw Error(Status::not_supported, survey().reason);
}

std::unique_ptr<MemoryOwner> open_memory_owner(int /*ordinal*/) {
  throw Error(Status::not_supported, survey().reason);
}

}  // namespace tephra::cuda
