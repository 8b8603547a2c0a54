// The algorithms on several devices and on host matrices, under the ordering checker.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <random>
#include <regex>
#include <set>

#include "unit/runtime/counting_device.hpp"
#include "unit/runtime/factorization.hpp"
#include "unit/support/ordering_checker.hpp"
#include "unit/support/thrown.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

enum class Home { dealt, pinned, pageable };

struct Placement {
  Home home = Home::dealt;
  int devices = 1;
  bool peer_access = true;
  Index block = 8;
};

std::ostream& operator<<(std::ostream& out, const Placement& placement) {
  return out << "home " << static_cast<int>(placement.home) << ", " << placement.devices
             << " devices, peer access " << placement.peer_access << ", block " << placement.block;
}

Device& device_at(int index) {
  // Never destroyed: CUDA must not be called from a static destructor.
  static auto& devices = *new PerDevice<std::unique_ptr<Device>>;
  if (!devices.at(index)) devices.at(index) = open_test_device(index);
  return *devices.at(index);
}

class DeviceGroups : public testing::TestWithParam<Variant> {
 protected:
  void SetUp() override { set_cap(std::numeric_limits<std::size_t>::max()); }

  void set_cap(std::size_t cap) {
    pools_.clear();
    devices_.clear();
    for (int index = 0; index < kMaxDevices; ++index) {
      pools_.emplace_back(devices_.emplace_back(device_at(index)), cap);
    }
  }

  // LU has to pivot, and Cholesky to succeed.
  static void generate(const Layout& layout, HostView<double> a) {
    std::mt19937 random(layout.rows + layout.cols);
    std::uniform_real_distribution<double> entry(-1, 1);
    std::generate_n(a.data(), a.rows() * a.cols(), [&] { return entry(random); });
    if (layout.form == Part::all) return;
    for (Index j = 0; j < a.cols(); ++j) a(j, j) = static_cast<double>(a.cols());
  }

  // The factored matrix, followed by tau and the pivots.
  std::vector<double> factor(const Placement& placement, Index m, Index n) {
    const Layout layout = GetParam().layout(m, n, {placement.block, placement.devices});
    const PinnedBuffer<double> pinned(device_at(0), layout.rows, layout.cols);
    std::vector<double> result(layout.rows * layout.cols);
    const HostView<double> host =
        placement.home == Home::pageable
            ? HostView<double>(result.data(), layout.rows, layout.cols, layout.rows)
            : pinned.view();
    generate(layout, host);

    Operand<double> a{layout};
    std::deque<DeviceBuffer<double>> parts;
    std::vector<ContextPool*> members;
    for (int device = 0; device < placement.devices; ++device) {
      members.push_back(&pools_[device]);
      if (placement.home != Home::dealt) continue;
      const auto [rows, cols] = layout.stored_size(device);
      a.parts.at(device) = parts.emplace_back(device_at(device), rows, cols).view();
    }
    if (parts.empty()) a.host = host;
    const auto for_each_piece = [&](auto&& copy) {
      for (int device = 0; device < std::ssize(parts); ++device) {
        const LocalPart<double> local{a.parts.at(device), layout, device};
        layout.for_each_piece(device, {0, layout.rows}, {0, layout.cols}, [&](Range i, Range j) {
          copy(device_at(device).default_queue(), undivided(host, layout).block(i, j),
               local.block(i, j));
        });
      }
    };

    for_each_piece(
        [](Queue& queue, auto in_host, auto on_device) { queue.copy(in_host, on_device); });
    Results results(layout.diagonal());
    DeviceGroup::run(members, {placement.peer_access, kChunkBytes}, [&](DeviceGroup& group) {
      EXPECT_EQ(run_variant(group, GetParam(), a, results), 0);
    });
    for_each_piece([](Queue& queue, auto in_host, auto on_device) {
      queue.copy(on_device, in_host);
      queue.sync();
    });
    on_host({"read", {host}}, [&] {
      if (host.data() != result.data()) std::copy_n(host.data(), result.size(), result.data());
    });
    std::ranges::copy(results.joined(), std::back_inserter(result));
    return result;
  }

  void expect_orderly_and_right(const Placement& placement, Index m, Index n) {
    SCOPED_TRACE(concat(m, " x ", n, ", ", placement));
    std::vector<double> found;
    {
      const OrderingChecker checker;
      found = factor(placement, m, n);
      EXPECT_EQ(checker.races(), std::vector<std::string>{});
      EXPECT_EQ(checker.strays(), std::vector<std::string>{});
    }
    expect_right(found, m, n);
  }

  void expect_right(const std::vector<double>& found, Index m, Index n) {
    auto [at, is_new] = on_one_device_.try_emplace({m, n});
    if (is_new) {
      std::deque<ContextPool> uncapped;
      uncapped.emplace_back(device_at(0));
      pools_.swap(uncapped);
      at->second = factor({}, m, n);
      pools_.swap(uncapped);
    }
    const auto close = [](double x, double y) { return std::abs(x - y) < 1e-10; };
    EXPECT_TRUE(std::ranges::equal(found, at->second, close));
  }

  // Less than a column of the taller matrices.
  static constexpr Index kChunkBytes = 768;

  std::deque<CountingDevice> devices_;
  std::deque<ContextPool> pools_;
  std::map<std::pair<Index, Index>, std::vector<double>> on_one_device_;
};

TEST_P(DeviceGroups, DealtMatricesAreFactoredInOrder) {
  for (const int devices : {1, 2, 3, 8}) {
    for (const bool peer_access : {true, false}) {
      const Placement placement{Home::dealt, devices, peer_access, peer_access ? 8 : 16};
      for (const auto& [m, n] : {std::pair(83, 83), {101, 40}, {20, 75}, {9, 9}}) {
        expect_orderly_and_right(placement, m, n);
      }
    }
  }
}

TEST_P(DeviceGroups, HostMatricesAreFactoredInOrderAndWithinTheCap) {
  for (const std::size_t cap : {std::size_t{1} << 20, std::size_t{44} << 10}) {
    set_cap(cap);
    for (const int devices : {1, 2, 3, 8}) {
      for (const Home home : {Home::pinned, Home::pageable}) {
        const Placement placement{home, devices, home == Home::pinned};
        expect_orderly_and_right(placement, 83, 83);
        if (devices < 8) expect_orderly_and_right(placement, home == Home::pinned ? 101 : 30, 70);
      }
    }
    // Under the smaller cap, even a third of this one does not fit.
    expect_orderly_and_right({Home::pinned, 3, false}, 135, 135);
    for (const CountingDevice& device : devices_)
      EXPECT_LE(device.largest_device_allocation(), cap);
  }
}

TEST_P(DeviceGroups, AMatrixLargerThanFreeMemoryIsStreamed) {
  constexpr Index kOrder = 100;
  constexpr std::size_t kFree = kOrder * kOrder * sizeof(double) * 9 / 10;
  devices_[0].report_free_memory(kFree);
  expect_orderly_and_right({Home::pageable}, kOrder, kOrder);
  EXPECT_LE(devices_[0].largest_device_allocation(), kFree);
}

TEST_P(DeviceGroups, AFailedAllocationOnAnyMemberLeaksNothingAndTheNextCallWorks) {
  const Placement placement{Home::pageable, 3, false};
  for (const auto& [kind, status] : {std::pair(Memory::device, Status::device_alloc),
                                     std::pair(Memory::pinned, Status::host_alloc)}) {
    devices_[2].exhaust(kind);
    EXPECT_EQ(status_thrown_by([&] { factor(placement, 40, 40); }), status);
    for (const CountingDevice& device : devices_) EXPECT_EQ(device.live_allocations(), 0);
  }
  devices_[2].exhaust(std::nullopt);
  expect_right(factor(placement, 40, 40), 40, 40);
}

// A single wait may be implied by others, but no pair of kinds of queue can do without.
TEST_P(DeviceGroups, ADroppedWaitOfEachKindIsNoticed) {
  TEPHRA_LONG_TEST();
  std::set<std::string> asked;
  std::set<std::string> noticed;
  for (const bool peer_access : {true, false}) {
    const Placement placement{Home::dealt, 3, peer_access};
    const std::vector<std::string> waits = [&] {
      const OrderingChecker checker;
      factor(placement, 49, 49);
      return checker.waits();
    }();
    const std::regex device("(host|cuda) [0-9] ");
    for (std::size_t dropped = 0; dropped < waits.size(); ++dropped) {
      const std::string kind = *asked.insert(std::regex_replace(waits[dropped], device, "")).first;
      if (noticed.contains(kind)) continue;
      const OrderingChecker checker(dropped);
      factor(placement, 49, 49);
      if (!checker.races().empty()) noticed.insert(kind);
    }
  }
  EXPECT_TRUE(asked.contains("receive waits for send"));
  EXPECT_EQ(noticed, asked);
}

INSTANTIATE_TEST_SUITE_P(Algorithms, DeviceGroups, testing::ValuesIn(shared_variants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tephra::test
