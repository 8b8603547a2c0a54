#include "unit/factor/placement.hpp"

#include <gtest/gtest.h>
#include <magma_v2.h>

#include <optional>

#include "core/error.hpp"
#include "unit/api/settings.hpp"

namespace tephra::factor_test {
namespace {

struct StartUp {
  Devices devices;
  Index cap_bytes;
  std::string trace;

  bool operator==(const StartUp&) const = default;
};

// A restart is slow on a GPU, so the library stays open from one test to the next.
std::optional<StartUp> running;

class Library : public ::testing::Environment {
  void TearDown() override { close_library(); }
};
const auto* const library = ::testing::AddGlobalTestEnvironment(new Library);

}  // namespace

Index Placement::cap_bytes(Index rows, Index cols, Index element_bytes) const {
  if (cap == 0) return 0;
  const auto share = static_cast<Index>(cap * static_cast<double>(rows * cols) / devices);
  // Less room would only make the panels one or two columns wide, and the tests slow.
  const Index least = std::clamp<Index>(cols / (1 + devices), 20, 64) * std::max<Index>(rows, 16) +
                      4 * std::max<Index>(cols, 16);
  return std::max(share, least) * element_bytes + 4096;
}

std::ostream& operator<<(std::ostream& out, const Placement& placement) {
  out << "on_" << placement.devices;
  if (!placement.peer) out << "_no_peer";
  if (placement.memory == HostMemory::pinned) out << "_pinned";
  if (placement.cap > 0) out << "_cap_" << static_cast<int>(100 * placement.cap) << "_percent";
  return out;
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
}

void close_library() {
  if (!running) return;
  running.reset();
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
}

}  // namespace tephra::factor_test
