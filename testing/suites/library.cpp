#include "suites/library.hpp"

#include <gtest/gtest.h>
#include <magma_v2.h>

#include <optional>

#include "core/error.hpp"
#include "support/storage.hpp"
#include "unit/api/settings.hpp"

namespace tephra::suites {
namespace {

struct StartUp {
  Devices devices;
  Index cap_bytes;
  std::string trace;

  bool operator==(const StartUp&) const = default;
};

std::optional<StartUp> running;

// While these live, CUDA keeps the pages from which it serves small allocations.
std::vector<std::shared_ptr<void>> anchors;

class OpenLibrary : public ::testing::Environment {
  void TearDown() override { close_library(); }
};
const auto* const closer = ::testing::AddGlobalTestEnvironment(new OpenLibrary);

}  // namespace

Index Placement::cap_bytes(Index rows, Index cols, Index element_bytes) const {
  if (cap == 0) return fixed_cap;
  const auto share = static_cast<Index>(cap * static_cast<double>(rows * cols) / devices);
  // Less room would only make the panels one or two columns wide, and the tests slow.
  const Index least = std::clamp<Index>(cols / (1 + devices), 20, 64) * std::max<Index>(rows, 16) +
                      4 * std::max<Index>(cols, 16);
  return std::max(share, least) * element_bytes + 4096;
}

std::ostream& operator<<(std::ostream& out, const Placement& placement) {
  out << "on " << placement.devices << (placement.peer ? "" : ", no peer")
      << (placement.pinned ? ", pinned" : "");
  if (placement.cap > 0) out << ", cap " << 100 * placement.cap << " percent";
  return placement.fixed_cap > 0 ? out << ", cap " << placement.fixed_cap << " bytes" : out;
}

void open_library(Devices devices, Index cap_bytes) {
  const char* trace = std::getenv("MAGMA_TRACE");
  StartUp wanted{devices, cap_bytes, trace != nullptr ? trace : ""};
  if (running == wanted) return;
  close_library();

  std::optional<test::Setting> dealt;
  if (devices == Devices::eight) dealt.emplace("MAGMA_DEVICES", test::logical_devices(8).c_str());
  const test::Setting cap("MAGMA_DEVICE_MEMORY", cap_bytes > 0 ? concat(cap_bytes).c_str() : "");
  support::require_success("magma_init", magma_init());
  running = std::move(wanted);
  if (devices != Devices::as_set) return;
  anchors = {std::make_shared<support::DeviceMatrix<float>>(1, 1),
             std::make_shared<support::HostMatrix<float>>(1, 1, support::HostMemory::pinned)};
}

void close_library() {
  if (!running) return;
  running.reset();
  anchors.clear();
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
}

bool on_gpu() {
  if (!running) open_library();
  return magma_getdevice_arch() != 0;
}

bool has_gpu(Index free_bytes) {
  if (!on_gpu()) return false;
  void* room = nullptr;
  magma_hold_errors();
  const bool fits = magma_malloc(&room, free_bytes) == MAGMA_SUCCESS;
  magma_release_errors();
  magma_free(room);
  return fits;
}

}  // namespace tephra::suites
