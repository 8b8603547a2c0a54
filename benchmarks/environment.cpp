#include "environment.hpp"

#include <magma_v2.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "core/error.hpp"
#include "core/processor.hpp"
#include "lapack/lapack.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/vendor.hpp"
#endif

namespace tephra::bench {
namespace {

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

void describe_gpu(Facts& facts) {
  int ordinal = 0;
  cudaDeviceProp card{};
  CHECKED(cudaGetDevice(&ordinal));
  CHECKED(cudaGetDeviceProperties(&card, ordinal));
  facts.emplace("gpu", card.name);
  facts.emplace("cuda_driver", cuda_version(cudaDriverGetVersion));
  facts.emplace("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  facts.emplace("cublas", library_version(cublasGetProperty));
  facts.emplace("cusolver", library_version(cusolverGetProperty));
}
#endif

}  // namespace

Facts describe_environment() {
  Facts facts;
  const BlasDescription blas = describe_blas();
  facts.emplace("tephra", TEPHRA_VERSION);
  facts.emplace("cpu", processor_name());
  facts.emplace("blas", blas.configuration);
  facts.emplace("blas_kernel", blas.kernel);
  facts.emplace("blas_threads", concat(blas.threads));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::size_t equals = setting.find('=');
    if (!setting.starts_with("MAGMA_")) continue;
    facts.emplace(concat(setting.substr(0, equals)), concat(setting.substr(equals + 1)));
  }
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() > 0) describe_gpu(facts);
#endif
  return facts;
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

Index least_free_gpu_bytes(const std::function<void()>& work) {
  magma_device_t device = 0;
  magma_getdevice(&device);
  std::packaged_task<Index(std::stop_token)> sample([device](const std::stop_token& stop) {
    magma_setdevice(device);
    Index least = free_gpu_bytes();
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      least = std::min(least, free_gpu_bytes());
    }
    return least;
  });
  std::future<Index> least = sample.get_future();
  std::jthread sampler(std::move(sample));
  work();
  sampler.request_stop();
  return std::min(least.get(), free_gpu_bytes());
}

}  // namespace tephra::bench
