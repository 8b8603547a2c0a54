#include "standin/common/driver.hpp"

#include <dlfcn.h>

#include "magma_config.h"
#include "standin/common/symbols.hpp"

namespace tephra::standin {
namespace {

// Of CUresult.
constexpr int kSuccess = 0;
constexpr int kStubLibrary = 34;
constexpr int kNoDevice = 100;
constexpr int kNotFound = 500;

template <class... Arguments>
int call_driver(void* handle, const char* name, Arguments... arguments) {
  void* const address = dlsym(handle, name);
  return address != nullptr ? call_at<int>(address, arguments...) : kNotFound;
}

}  // namespace

Driver::Driver() {
#ifdef MAGMA_HAVE_CUDA
  handle_ = dlopen("libcuda.so.1", RTLD_LAZY);
  if (handle_ == nullptr) absence_ = "there is no NVIDIA driver (libcuda.so.1)";
#else
  absence_ = "Tephra was built without CUDA";
#endif
}

void Driver::start() {
  if (handle_ == nullptr) return;
  const int result = call_driver(handle_, "cuInit", 0U);
  if (result == kStubLibrary) absence_ = "libcuda.so.1 is the toolkit's stub and not a driver";
  if (result == kNoDevice) absence_ = "CUDA sees no GPU, or CUDA_VISIBLE_DEVICES hides them all";

  // A context takes memory on its card, so among several the choice is magma_init's.
  int cards = 0;
  int card = 0;
  void* context = nullptr;
  if (result == kSuccess && call_driver(handle_, "cuDeviceGetCount", &cards) == kSuccess &&
      cards == 1 && call_driver(handle_, "cuDeviceGet", &card, 0) == kSuccess) {
    call_driver(handle_, "cuDevicePrimaryCtxRetain", &context, card);
  }
}

CallersCard::CallersCard() : handle_(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
  if (handle_ != nullptr) call_driver(handle_, "cuCtxGetCurrent", &context_);
}

CallersCard::~CallersCard() {
  if (context_ != nullptr) call_driver(handle_, "cuCtxSetCurrent", context_);
  if (handle_ != nullptr) dlclose(handle_);
}

}  // namespace tephra::standin
