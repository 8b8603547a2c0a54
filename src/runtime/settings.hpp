// The MAGMA_* environment variables. One that is unset or empty has its default. One that cannot be
// understood throws illegal_value, naming the variable and the accepted forms.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/kernel_choice.hpp"
#include "core/limits.hpp"
#include "runtime/device.hpp"

namespace tephra {

inline constexpr int kMaxForcedBlockSize = 512;

enum class PanelKind { cpu, gpu };

// What MAGMA_PANEL, MAGMA_NB and MAGMA_PEER ask for.
struct Overrides {
  std::optional<PanelKind> panel;
  std::optional<Index> block_size;
  bool peer_access = true;
};

// What MAGMA_DEVICES asks for.
struct DeviceRequest {
  std::optional<Backend> backend;  // none for `auto`
  std::vector<int> cards;          // CUDA's numbers; none for all of them
  int host_devices = 1;
};

// The settings that hold from magma_init to magma_finalize.
struct Settings {
  DeviceRequest devices;
  std::size_t device_memory = std::numeric_limits<std::size_t>::max();
  KernelChoice kernels = KernelChoice::automatic;
  std::string trace_path;
};

// Also checks the variables of read_overrides, so that a mistake shows at start-up.
Settings read_settings();

// MAGMA_PANEL, MAGMA_NB and MAGMA_PEER. Every call reads them, so this allocates nothing.
Overrides read_overrides();

// MAGMA_NUM_GPUS.
int read_gpu_count();

}  // namespace tephra
