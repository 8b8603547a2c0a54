// LAPACK's ratios on several devices and for host matrices, in and out of core.
#include <random>
#include <thread>

#include "core/error.hpp"
#include "unit/factor/harness.hpp"

namespace tephra::factor_test {
namespace {

using enum HostMemory;

constexpr std::array<Placement, 7> distributed_placements{
    {{1}, {2}, {3, false}, {8}, {2, false}, {3}, {8, false}}};
constexpr std::array<Placement, 9> host_placements{{
    {1, true, pageable},
    {1, true, pinned, 0.25},
    {2, false, pageable, 0.4},
    {3, true, pinned},
    {8, true, pageable, 0.7},
    {1, true, pageable, 0.5},
    {2, true, pinned},
    {3, true, pinned, 0.5},
    {8, false, pageable},
}};

class Placed : public FactorTest {};
TEPHRA_MGPU_VARIANTS(Distributed, Placed,
                     {getrf_mgpu, potrf_mgpu_lower, potrf_mgpu_upper, geqrf2_mgpu},
                     distributed_placements);
TEPHRA_MGPU_VARIANTS(Host, Placed, {getrf_m, potrf_m_lower, potrf_host_upper, geqrf_m, geqrf_ooc},
                     host_placements);

bool is_square_only(const Variant& variant) { return variant.routine.family == Family::cholesky; }

// These have fewer blocks than most placements have devices.
TEST_P(Placed, TakesDimensionsOfZeroOneAndAroundOneBlock) {
  for (const Index n : {0, 1, 3, 4, 5}) {
    check_generated(GetParam(), n, n, {.nb = 4});
    if (is_square_only(GetParam()) || n == 3) continue;
    check_generated(GetParam(), 13, n, {.nb = 4});
    check_generated(GetParam(), n, 13, {.nb = 4, .padding = 1});
  }
}

TEST_P(Placed, PassesOnSquareTallAndWideMatricesOfManyBlocks) {
  check_generated(GetParam(), 73, 73, {.nb = 8, .padding = 2, .offset = 1});
  if (is_square_only(GetParam())) return;
  check_generated(GetParam(), 90, 47, {.nb = 5, .padding = 1});
  check_generated(GetParam(), 31, 90, {.nb = 6, .offset = 3});
}

// A host matrix of the smaller size stays on the CPU. At the larger, a panel spans several blocks.
TEST_P(Placed, PassesAtDefaultBlockSizes) {
  check_generated(GetParam(), 33, 31, {.padding = 2});
  check_generated(GetParam(), 163, 161, {});
}

TEST_P(Placed, PassesOnSeededRandomProblems) {
  Variant variant = GetParam();
  const std::string name = concat(variant);
  std::seed_seq seed(name.begin(), name.end());
  // The engine's output is the same everywhere, which the standard distributions' is not.
  std::mt19937 engine(seed);
  const auto below = [&](std::size_t bound) { return static_cast<int>(engine() % bound); };
  for (int i = 0; i < 3; ++i) {
    const Index rows = 1 + below(100);
    const Index cols = below(3) == 0 ? rows : 1 + below(100);
    const Layout layout{3 + below(20), below(6), below(4)};
    variant.placement = {1 + below(below(4) == 0 ? 8 : 3), below(2) == 0};
    if (variant.routine.home == Home::host) {
      variant.placement.memory = below(2) == 0 ? pinned : pageable;
      variant.placement.cap = below(3) == 0 ? 0 : (10 + below(120)) / 100.0;
    }
    const Kind kind = support::kinds.at(below(support::kinds.size())).second;
    check_generated(variant, rows, cols, layout, {kind, engine()});
  }
}

class Arriving : public FactorTest {};
INSTANTIATE_TEST_SUITE_P(Mgpu, Arriving,
                         ::testing::Values(Variant{'d', getrf_host, "gpu", {1}},
                                           Variant{'s', potrf_m_lower, "cpu", {2, true, pinned}},
                                           Variant{'s', potrf_host_upper, "gpu", {1}},
                                           Variant{'s', geqrf_m, "gpu", {3, false}}),
                         name_of);

// From about this size, work starts while the later columns are still on their way.
TEST_P(Arriving, PassesInCore) { check_generated(GetParam(), 901, 901, {.padding = 2}); }

class Concurrent : public FactorTest {};
INSTANTIATE_TEST_SUITE_P(Mgpu, Concurrent,
                         ::testing::Values(Variant{'d', getrf_mgpu, "gpu", {3}},
                                           Variant{'z', potrf_mgpu_lower, "cpu", {2, false}},
                                           Variant{'s', geqrf2_mgpu, "gpu", {2}},
                                           Variant{'c', getrf_m, "cpu", {2}},
                                           Variant{'s', potrf_host_upper, "gpu", {1}},
                                           Variant{'d', geqrf_host, "gpu", {3, false, pinned}}),
                         name_of);

TEST_P(Concurrent, CallersEachGetTheirOwnFactors) {
  const auto factor_one = [](Index n) {
    EXPECT_NO_THROW(check_generated(GetParam(), n, n, {.nb = 8}, {.seed = std::uint64_t(n)}));
  };
  factor_one(9);  // applies the settings
  std::array<std::jthread, 4> callers;
  for (Index n = 40; std::jthread & caller : callers) {
    caller = std::jthread([=] {
      for (const Index more : {0, 30, 1}) factor_one(n + more);
    });
    n += 7;
  }
}

}  // namespace
}  // namespace tephra::factor_test
