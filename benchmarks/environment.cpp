#include "environment.hpp"

#include <benchmark/benchmark.h>
#include <magma_v2.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/processor.hpp"
#include "lapack/lapack.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/vendor.hpp"
#endif

namespace tephra::bench {
namespace {

using benchmark::AddCustomContext;

#ifdef MAGMA_HAVE_CUDA
template <class GetProperty>
std::string library_version(GetProperty get_property) {
  const auto field = [&](libraryPropertyType type) {
    int value = 0;
    CHECKED(get_property(type, &value));
    return value;
  };
  return concat(field(MAJOR_VERSION), '.', field(MINOR_VERSION), '.', field(PATCH_LEVEL));
}

std::string cuda_version(cudaError_t (*get_version)(int*)) {
  int version = 0;
  CHECKED(get_version(&version));
  return concat(version / 1000, '.', version % 1000 / 10);
}

void record_gpu() {
  int ordinal = 0;
  cudaDeviceProp card{};
  CHECKED(cudaGetDevice(&ordinal));
  CHECKED(cudaGetDeviceProperties(&card, ordinal));
  AddCustomContext("gpu", card.name);
  AddCustomContext("cuda_driver", cuda_version(cudaDriverGetVersion));
  AddCustomContext("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  AddCustomContext("cublas", library_version(cublasGetProperty));
  AddCustomContext("cusolver", library_version(cusolverGetProperty));
}
#endif

}  // namespace

void record_environment() {
  const BlasDescription blas = describe_blas();
  AddCustomContext("tephra", TEPHRA_VERSION);
  AddCustomContext("cpu", processor_name());
  AddCustomContext("blas", blas.configuration);
  AddCustomContext("blas_kernel", blas.kernel);
  AddCustomContext("blas_threads", concat(blas.threads));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::size_t equals = setting.find('=');
    if (!setting.starts_with("MAGMA_")) continue;
    AddCustomContext(concat(setting.substr(0, equals)), concat(setting.substr(equals + 1)));
  }
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() > 0) record_gpu();
#endif
}

Index free_gpu_bytes() {
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() > 0) {
    std::size_t available = 0;
    std::size_t total = 0;
    CHECKED(cudaMemGetInfo(&available, &total));
    return static_cast<Index>(available);
  }
#endif
  return 0;
}

}  // namespace tephra::bench
