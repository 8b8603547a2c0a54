#include "library/selection.hpp"

#include "backend/host/host_backend.hpp"
#include "core/error.hpp"
#include "library/boundary.hpp"

namespace tephra::api {
namespace {

Devices open_host_devices(int count) {
  Devices devices;
  for (int index = 0; index < count; ++index) devices.push_back(host::open_device(index));
  return devices;
}

}  // namespace

std::vector<DeviceProperties> choose_cards(const DeviceRequest& request,
                                           const cuda::Survey& survey) {
  if (survey.outcome == cuda::Survey::Outcome::broken) {
    throw Error(Status::not_supported, survey.reason, "; MAGMA_DEVICES=host runs without the GPU");
  }
  if (survey.outcome == cuda::Survey::Outcome::absent && request.backend == Backend::cuda) {
    throw Error(Status::not_found, "MAGMA_DEVICES asks for a GPU, but ", survey.reason);
  }
  if (request.cards.empty()) return survey.cards;

  std::vector<DeviceProperties> cards;
  for (const int ordinal : request.cards) {
    if (ordinal >= std::ssize(survey.cards)) {
      throw Error(Status::not_found, "MAGMA_DEVICES asks for cuda:", ordinal,
                  ", but the last card that CUDA sees is cuda:", survey.cards.size() - 1,
                  "; CUDA_VISIBLE_DEVICES may hide others");
    }
    cards.push_back(survey.cards[ordinal]);
  }
  return cards;
}

Devices open_devices(const Settings& settings) {
  const DeviceRequest& request = settings.devices;
  if (request.backend == Backend::host) return open_host_devices(request.host_devices);

  const cuda::Survey survey = cuda::survey();
  const std::vector<DeviceProperties> cards = choose_cards(request, survey);
  if (cards.empty()) {
    notify("magma_init", "using the host back end, because " + survey.reason);
    return open_host_devices(1);
  }
  Devices devices;
  for (const DeviceProperties& card : cards) {
    devices.push_back(cuda::open_device(static_cast<int>(devices.size()), card, settings.kernels));
  }
  return devices;
}

}  // namespace tephra::api
