// Complex LU with infinite pivots, wherever its matrix is, under products that make them NaN.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <random>
#include <string_view>
#include <thread>

#include "algorithms/lu/lu.hpp"
#include "schedule/rank_factor.hpp"
#include "unit/runtime/shared_matrix.hpp"
#include "unit/runtime/thread_network.hpp"
#include "unit/support/ordering_checker.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {
namespace {

using Complex = std::complex<float>;

constexpr Index kSmallLeaf = 4;

// Does on every back end what cuBLAS does to an infinite entry of C in a deep product.
class InfinitiesBecomeNan final : public Observer {
 public:
  InfinitiesBecomeNan() { observers().push_back(this); }
  ~InfinitiesBecomeNan() override { std::erase(observers(), this); }

  void submitting(Queue* queue, const Operation& operation) override {
    if (std::string_view(operation.name) != "gemm") return;
    const Access* const operands = operation.accesses.begin();
    if (operands[1].rows() <= kSmallLeaf) return;
    const Region c = operands[2].region;
    std::vector<Complex> entries(operands[2].rows() * c.columns);
    const Region copy{reinterpret_cast<std::byte*>(entries.data()), c.column_bytes, c.columns,
                      c.column_bytes};
    queue->copy(c, copy, sizeof(Complex));
    queue->sync();
    for (Complex& entry : entries) {
      if (std::isinf(std::abs(entry))) entry = {std::nanf(""), std::nanf("")};
    }
    queue->copy(copy, c, sizeof(Complex));
    queue->sync();
  }
};

class InfiniteEntries : public testing::TestWithParam<PanelKind> {
 protected:
  static constexpr Index kRows = 100;
  static constexpr Index kCols = 110;
  static constexpr Index kWidth = 16;
  static constexpr int kDevices = 3;

  InfiniteEntries() {
    for (int i = 0; i < kDevices; ++i) devices_.push_back(open_test_device(i));
  }

  // Near overflow, with the dominant entries on the other diagonal, so that pivots take swaps.
  // Every third is infinite, as is one entry that ends in the last row of U.
  static std::vector<Complex> generate() {
    constexpr float kScale = 1e35F;
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    std::mt19937 random(1);
    std::uniform_real_distribution<float> part(-kScale, kScale);
    std::vector<Complex> entries(kRows * kCols);
    for (Complex& entry : entries) entry = {part(random), part(random)};
    const HostView<Complex> a = view_of(entries);
    for (Index j = 0; j < kRows; ++j) {
      a(kRows - 1 - j, j) = {1, j % 3 == 0 ? -kInfinity : 2 * kRows * kScale};
    }
    a(0, kCols - 1) = kInfinity;
    return entries;
  }

  static HostView<Complex> view_of(std::vector<Complex>& entries) {
    return {entries.data(), kRows, kCols, kRows};
  }

  static Blocking blocking() { return {GetParam(), {{{0, kWidth, 8}}}, kSmallLeaf}; }

  // Calls factor(matrix) under the ordering checker, and again under the harmful products.
  template <class Factor>
  static void check(Factor&& factor) {
    std::vector<Complex> entries = generate();
    {
      const OrderingChecker checker;
      factor(view_of(entries));
      EXPECT_EQ(checker.races(), std::vector<std::string>{});
      EXPECT_EQ(checker.strays(), std::vector<std::string>{});
    }
    entries = generate();
    const InfinitiesBecomeNan products;
    const HostView<Complex> lu = view_of(entries);
    factor(lu);
    for (Index j = 0; j < kCols; ++j) {
      for (Index i = 0; i < kRows; ++i) {
        const bool infinite = (i == j && j % 3 == 0) || (i == kRows - 1 && j == kCols - 1);
        const float size = std::abs(lu(i, j).real()) + std::abs(lu(i, j).imag());
        ASSERT_TRUE(infinite ? std::isinf(size) : std::isfinite(size))
            << lu(i, j) << " at " << i << ", " << j;
      }
    }
  }

  // Returns the workspace of the first device.
  std::size_t factor_on(int devices, std::size_t memory_cap, HostView<Complex> a) const {
    std::deque<ContextPool> pools;
    std::vector<ContextPool*> members(devices);
    for (int i = 0; i < devices; ++i) members[i] = &pools.emplace_back(*devices_[i], memory_cap);
    // The blocks are narrower than a panel, so that other devices hold some of its columns.
    const Layout layout{Part::all, kRows, kCols, {kWidth / 2, devices}};
    std::vector<int> pivots(kRows);
    DeviceGroup::run(members, {}, [&](DeviceGroup& group) {
      make_lu<Complex>(group, {layout, blocking(), Space::host}, {pivots.data(), kRows})
          ->run_alone(group, {.layout = layout, .host = a});
    });
    return pools[0].device_workspace_bytes();
  }

  std::vector<std::unique_ptr<Device>> devices_;
};

TEST_P(InfiniteEntries, SurviveInCoreAndOutOfIt) {
  for (const int devices : {1, kDevices}) {
    SCOPED_TRACE(concat(devices, " devices"));
    std::size_t in_core = 0;
    check([&](HostView<Complex> a) { in_core = factor_on(devices, std::size_t{1} << 30, a); });
    check([&](HostView<Complex> a) { factor_on(devices, in_core - 1, a); });
  }
}

TEST_P(InfiniteEntries, SurviveAmongRanks) {
  check([&](HostView<Complex> a) {
    Switchboard board(kDevices);
    const auto run = [&](int rank) {
      ContextPool pool(*devices_[rank]);
      ThreadNetwork network(board, rank);
      SharedMatrix<Complex> matrix(a, rank);
      std::vector<int> pivots(kRows);
      const RankCall call{'c', Part::all, kRows, kCols, network, matrix, pivots.data()};
      factor_as_rank<Complex>(
          pool, {GetParam(), kWidth}, call, kLuTuning, [&](DeviceGroup& group, const Plan& plan) {
            return make_lu<Complex>(group, {plan.layout, blocking()}, {pivots.data(), kRows});
          });
    };
    std::vector<std::jthread> threads(kDevices);
    for (int rank = 0; rank < kDevices; ++rank) threads[rank] = std::jthread(run, rank);
  });
}

INSTANTIATE_TEST_SUITE_P(Panels, InfiniteEntries, testing::Values(PanelKind::cpu, PanelKind::gpu),
                         [](const auto& panel) {
                           return panel.param == PanelKind::cpu ? "cpu" : "gpu";
                         });

}  // namespace
}  // namespace tephra::test
