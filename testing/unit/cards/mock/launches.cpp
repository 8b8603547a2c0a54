// Kernels: their attributes, and the limits that a launch must keep to.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <utility>

#include "state.hpp"

namespace tephra::mock {
namespace {

constexpr std::size_t kDefaultSharedBytes = 48 << 10;
constexpr unsigned kPortableClusterBlocks = 8;

// Those of a cluster, or else of the grid.
unsigned blocks_together(const cudaLaunchConfig_t& config) {
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension) return attribute.val.clusterDim.x;
  }
  return config.gridDim.x;
}

// Filled while libraries load, before any machine is installed.
std::map<const void*, const char*>& mangled_names() {
  static auto* const names = new std::map<const void*, const char*>;
  return *names;
}

// What stands between the last parentheses of the kernel's name, split at its outermost commas.
std::vector<std::string> parameter_types(const void* kernel) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled_names().at(kernel), nullptr, nullptr, nullptr), std::free);
  const std::string name = demangled ? demangled.get() : "()";
  std::vector<std::string> types;
  std::size_t end = name.size() - 1;
  int depth = 1;
  for (std::size_t at = end; depth > 0 && at-- > 0;) {
    if (name[at] == ')' || name[at] == '>') ++depth;
    if (name[at] == '(' || name[at] == '<') --depth;
    if (depth > 1 || (depth == 1 && name[at] != ',')) continue;
    types.insert(types.begin(), name.substr(at + 1, end - at - 1));
    end = at;
  }
  return types;
}

// It checks pointers, and matrices, which begin with theirs. Other structures go unchecked.
cudaError_t check_operands(const Call& call, const void* kernel, void** arguments) {
  const std::vector<std::string> types = parameter_types(kernel);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string& type = types[i];
    const std::string name = type.substr(0, type.find('<'));
    if (!type.ends_with('*') && !name.ends_with("::Matrix") && !name.ends_with("::Strided"))
      continue;
    const void* const pointer = *static_cast<const void* const*>(arguments[i]);
    if (const cudaError_t error = call.touch(pointer, Call::By::kernel)) return error;
  }
  return cudaSuccess;
}

cudaError_t check_shape(const Call& call, const cudaLaunchConfig_t& config, const void* kernel,
                        Launch kind) {
  const Card& card = machine().cards.at(current_card());
  const CardState& state = machine().states[current_card()];
  if (config.gridDim.x == 0 || config.blockDim.x == 0 || config.blockDim.x > 1024) {
    return call.violate("has an impossible shape", cudaErrorInvalidConfiguration);
  }
  const auto raised = state.shared_limits.find(kernel);
  if (config.dynamicSmemBytes >
      (raised != state.shared_limits.end() ? raised->second : kDefaultSharedBytes)) {
    return call.violate("takes more shared memory than the kernel's attribute allows");
  }
  if (card.architecture < 90 && config.numAttrs > (kind == Launch::cooperative ? 1U : 0U)) {
    return call.violate("uses a feature of sm_90 on an older card");
  }
  if (kind == Launch::cluster && blocks_together(config) > kPortableClusterBlocks &&
      !state.large_cluster_kernels.contains(kernel)) {
    return call.violate("has a large cluster without the kernel's attribute");
  }
  return cudaSuccess;
}

int largest_cluster() {
  return std::min(machine().cards.at(current_card()).cluster_blocks,
                  current_context()->multiprocessors);
}

// A refusal breaks no rule: the caller may try another shape.
cudaError_t refusal_of(Launch kind, int blocks) {
  if (machine().refusals.contains(kind)) {
    const auto [error, most] = machine().refusals.at(kind);
    if (blocks > most) return error;
  }
  if (kind == Launch::cooperative && blocks > current_context()->multiprocessors) {
    return cudaErrorCooperativeLaunchTooLarge;
  }
  if (kind == Launch::cluster && blocks > largest_cluster()) return cudaErrorInvalidClusterSize;
  return cudaSuccess;
}

Launch kind_of(const cudaLaunchConfig_t& config) {
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) return Launch::cooperative;
    if (attribute.id == cudaLaunchAttributeClusterDimension) return Launch::cluster;
  }
  return Launch::plain;
}

}  // namespace

std::vector<LaunchRecord> take_launches() {
  const Call call(__func__);
  return std::exchange(machine().launches, {});
}

void refuse(Launch kind, cudaError_t error, int most) {
  const Call call(__func__);
  machine().refusals[kind] = {error, most};
}

}  // namespace tephra::mock

using namespace tephra::mock;

extern "C" {

// nvcc's start-up code calls this for each kernel, with further arguments that are of no use here.
void register_function(void**, const char*, char*, const char*) asm("__cudaRegisterFunction");
void register_function(void**, const char* kernel, char*, const char* mangled_name) {
  mangled_names()[kernel] = mangled_name;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_unsafely()) return error;
  const Card& card = machine().cards.at(current_card());
  *attributes = {};
  attributes->ptxVersion = card.architecture;
  return card.has_code ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_context()) return error;
  const Card& card = machine().cards.at(current_card());
  CardState& state = machine().states[current_card()];
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    if (value > card.shared_bytes) return call.violate("asks for more shared memory than exists");
    state.shared_limits[kernel] = value;
  } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
    if (card.architecture < 90) return call.violate("asks for clusters on a card without them");
    state.large_cluster_kernels.insert(kernel);
  }
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void*,
                                                 const cudaLaunchConfig_t*) {
  const Call call(__func__);
  if (const cudaError_t error = call.enter_context()) return error;
  *blocks = largest_cluster();
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  const Call call("a launch");
  const Launch kind = kind_of(*config);
  if (const cudaError_t error = call.use(config->stream)) return error;
  if (const cudaError_t error = check_shape(call, *config, kernel, kind)) return error;
  if (const cudaError_t error = check_operands(call, kernel, arguments)) return error;
  const cudaError_t refusal = refusal_of(kind, static_cast<int>(blocks_together(*config)));
  machine().launches.push_back({kind, current_card(), current_context(), refusal != cudaSuccess});
  if (refusal == cudaSuccess) let_host_touch_managed_memory(false);
  return refusal;
}

}  // extern "C"
