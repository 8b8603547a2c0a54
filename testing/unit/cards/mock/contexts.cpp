// Cards, contexts and the calling thread's state, in the runtime's and the driver's functions.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>

#include "state.hpp"

namespace tephra::mock {
namespace {

// As in CUDA, a primary context keeps its handle for the life of the process.
std::array<CUctx_st, 8> primaries;
unsigned long long last_context_id = 0;
pid_t installer = getpid();

thread_local CUcontext thread_context = nullptr;
thread_local int thread_card = 0;  // counts only while the thread has no context
thread_local CUstreamCaptureMode thread_capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::recursive_mutex& machine_mutex() {
  static auto* const mutex = new std::recursive_mutex;
  return *mutex;
}

cudaError_t create_primary(int card) {
  const Card& hardware = machine().cards.at(card);
  if (hardware.is_busy) return cudaErrorDevicesUnavailable;
  CUctx_st& context = primaries.at(card);
  if (context.id == 0) context = {card, hardware.multiprocessors, ++last_context_id};
  return cudaSuccess;
}

bool is_green(CUcontext context) {
  return context != nullptr && context != &primaries.at(context->card);
}

template <class Result, class Value>
CUresult answer(const char* name, Result* result, Value value) {
  const Call call(name);
  *result = value;
  return CUDA_SUCCESS;
}

template <class Lambda>
void* address_of(Lambda lambda) {
  return reinterpret_cast<void*>(+lambda);
}

void* driver_function(std::string_view name) {
  const std::map<std::string_view, void*> functions {
    {"cuCtxGetCurrent", address_of([](CUcontext* context) {
       return answer("cuCtxGetCurrent", context, thread_context);
     })},
        {"cuCtxSetCurrent", address_of([](CUcontext context) {
           return answer("cuCtxSetCurrent", &thread_context, context);
         })},
        {"cuCtxGetId", address_of([](CUcontext context, unsigned long long* id) {
           const Call call("cuCtxGetId");
           *id = context->id;
           return *id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
         })},
        {"cuDeviceGet", address_of([](CUdevice* card, int ordinal) {
           return answer("cuDeviceGet", card, ordinal);
         })},
        {"cuDevicePrimaryCtxGetState", address_of([](CUdevice card, unsigned*, int* active) {
           const Call call("cuDevicePrimaryCtxGetState");
           *active = primaries.at(card).id != 0 ? 1 : 0;
           return CUDA_SUCCESS;
         })},
        {"cuDevicePrimaryCtxRetain", address_of([](CUcontext* context, CUdevice card) {
           const Call call("cuDevicePrimaryCtxRetain");
           *context = &primaries.at(card);
           return static_cast<CUresult>(create_primary(card));
         })},
        {"cuDevicePrimaryCtxRelease", address_of([](CUdevice) { return CUDA_SUCCESS; })},
        {"cuStreamGetCtx", address_of([](CUstream stream, CUcontext* context) {
           const Call call("cuStreamGetCtx");
           const auto& handle = *reinterpret_cast<const Handle*>(stream);
           *context = handle.context;
           return handle.is_alive() ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
         })},
        {"cuStreamGetGreenCtx", address_of([](CUstream, void** green) {
           return answer("cuStreamGetGreenCtx", green,
                         is_green(thread_context) ? thread_context : nullptr);
         })},
#if CUDA_VERSION >= 12040
        {"cuCtxGetDevResource",
         address_of([](CUcontext context, CUdevResource* resource, CUdevResourceType) {
           return answer("cuCtxGetDevResource", &resource->sm.smCount, context->multiprocessors);
         })},
#endif
    {
      "cuThreadExchangeStreamCaptureMode", address_of([](CUstreamCaptureMode* mode) {
        std::swap(*mode, thread_capture_mode);
        return CUDA_SUCCESS;
      })
    }
  };
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : nullptr;
}

std::optional<int> attribute_of(const Card& card, cudaDeviceAttr attribute) {
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrMultiProcessorCount, card.multiprocessors},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.shared_bytes},
      {cudaDevAttrClusterLaunch, card.architecture >= 90},
      {cudaDevAttrComputeCapabilityMajor, card.architecture / 10},
      {cudaDevAttrMaxPitch, 1 << 30},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, card.architecture % 10 == 0 ? 2 : 32},
      {cudaDevAttrConcurrentManagedAccess, card.has_concurrent_managed_access}};
  const auto found = values.find(attribute);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

// Never destroyed, since the library may call it from an exit handler.
Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

int current_card() { return thread_context != nullptr ? thread_context->card : thread_card; }

Call::Call(const char* name) : name_(name), lock_(machine_mutex()) {
  if (getpid() != installer) violate("is called in the child of a fork");
}

cudaError_t Call::violate(const std::string& rule, cudaError_t error) const {
  machine().violations.push_back(name_ + (" " + rule));
  return error;
}

cudaError_t Call::enter_context() const {
  if (!is_green(thread_context)) {
    if (const cudaError_t error = create_primary(current_card())) return error;
    thread_context = &primaries.at(current_card());
  }
  if (thread_context->id != 0) return cudaSuccess;
  return violate("is called in a destroyed context", cudaErrorContextIsDestroyed);
}

cudaError_t Call::enter_unsafely() const {
  if (!machine().capture || thread_capture_mode != CU_STREAM_CAPTURE_MODE_GLOBAL) {
    return enter_context();
  }
  return violate("ruins another thread's capture", cudaErrorStreamCaptureUnsupported);
}

void install(const std::vector<Card>& cards) {
  installer = getpid();
  const Call call(__func__);
  for (int card = 0; card < std::ssize(machine().cards); ++card) reset_card(card);
  machine() = Machine{};
  machine().cards = cards;
  thread_context = nullptr;
  thread_card = 0;
}

std::vector<std::string> violations() {
  const std::scoped_lock lock(machine_mutex());
  return machine().violations;
}

std::vector<int> cards_with_context() {
  const Call call(__func__);
  std::vector<int> cards;
  for (const CUctx_st& context : primaries) {
    if (context.id != 0) cards.push_back(context.card);
  }
  return cards;
}

void reset_card(int card) {
  const Call call(__func__);
  primaries.at(card).id = 0;
  machine().states.erase(card);
  free_memory_of(card);
}

CUcontext create_green_context(int card, int multiprocessors) {
  const Call call(__func__);
  create_primary(card);
  machine().green_contexts.push_back({card, multiprocessors, ++last_context_id});
  return &machine().green_contexts.back();
}

void destroy_green_context(CUcontext context) { answer(__func__, &context->id, 0); }
void set_current_context(CUcontext context) { thread_context = context; }
CUcontext current_context() { return thread_context; }

void begin_capture_elsewhere(CapturedStream stream) {
  answer(__func__, &machine().capture, stream);
}

}  // namespace tephra::mock

using namespace tephra::mock;

extern "C" {

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long, cudaDriverEntryPointQueryResult*) {
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
#endif
  *function = driver_function(name);
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const Call call(__func__);
  *count = static_cast<int>(machine().cards.size());
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  const Call call(__func__);
  const Card& card = machine().cards.at(ordinal);
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "Mock card %d", ordinal);
  properties->major = card.architecture / 10;
  properties->minor = card.architecture % 10;
  properties->multiProcessorCount = card.multiprocessors;
  properties->totalGlobalMem = std::size_t{16} << 30;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int card) {
  const Call call(__func__);
  const std::optional<int> known = attribute_of(machine().cards.at(card), attribute);
  if (!known) return call.violate("asks for an attribute that the mock lacks");
  *value = *known;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* card) {
  const Call call(__func__);
  *card = current_card();
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int card, unsigned, unsigned) {
  const Call call(__func__);
  return create_primary(card);
}

cudaError_t cudaSetDevice(int card) {
  const Call call(__func__);
  if (const cudaError_t error = create_primary(card)) return error;
  thread_context = &primaries.at(card);
  thread_card = card;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* possible, int card, int peer) {
  const Call call(__func__);
  *possible = machine().cards.at(card).has_peer_access && machine().cards.at(peer).has_peer_access;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_context()) return error;
  const bool is_new = machine().states[current_card()].peers.insert(peer).second;
  return is_new ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

}  // extern "C"
