#include "unit/support/test_device.hpp"

#include "backend/cuda/cuda_backend.hpp"
#include "backend/host/host_backend.hpp"
#include "core/error.hpp"
#include "runtime/settings.hpp"

namespace tephra::test {

std::unique_ptr<Device> open_test_device(int index) {
  const Settings settings = read_settings();
  const DeviceRequest& request = settings.devices;
  if (request.backend == Backend::host) return host::open_device(index);

  const cuda::Survey survey = cuda::survey();
  if (survey.outcome == cuda::Survey::Outcome::absent && !request.backend) {
    return host::open_device(index);
  }
  if (survey.cards.empty()) throw Error(Status::not_found, survey.reason);
  return cuda::open_device(
      index, survey.cards.at(request.cards.empty() ? 0 : request.cards.front()), settings.kernels);
}

Device& test_device() {
  // Never destroyed: CUDA must not be called from a static destructor.
  static Device* const device = open_test_device().release();
  return *device;
}

}  // namespace tephra::test
