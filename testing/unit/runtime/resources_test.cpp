// What the algorithms create, how much memory they take, and what happens when there is none.
#include <gtest/gtest.h>

#include "unit/runtime/counting_device.hpp"
#include "unit/runtime/factorization.hpp"
#include "unit/support/thrown.hpp"

namespace tephra::test {
namespace {

class Resources : public testing::TestWithParam<Variant> {
 protected:
  static std::vector<double> factors(TestMatrix& problem, ContextPool& pool) {
    problem.upload();
    EXPECT_EQ(problem.run(pool), 0);
    return problem.download();
  }

  CountingDevice device_{test_device()};
  ContextPool pool_{device_};
};

TEST_P(Resources, AWarmCallCreatesNothing) {
  TestMatrix large(test_device(), GetParam(), 100, 90);
  TestMatrix small(test_device(), GetParam(), 40, 50);
  factors(large, pool_);
  const int when_cold = device_.created();
  factors(large, pool_);
  factors(small, pool_);
  EXPECT_GT(when_cold, 0);
  EXPECT_EQ(device_.created(), when_cold);

  pool_.drop_idle();
  EXPECT_EQ(device_.live_allocations(), 0);
}

TEST_P(Resources, WorkspaceGrowsWithTheSidesAndNotTheArea) {
  const auto workspace = [&](Index n) {
    TestMatrix problem(test_device(), GetParam(), n, n);
    factors(problem, pool_);
    return pool_.device_workspace_bytes();
  };
  constexpr Index kOrder = 640;
  constexpr std::size_t kBorderBytes = (kOrder + kOrder) * TestMatrix::kWidestPanel * 8;
  const std::size_t small = workspace(kOrder / 4);
  EXPECT_LE(workspace(kOrder), small + 2 * kBorderBytes);
}

TEST_P(Resources, AFailedAllocationLeavesTheMatrixAndTheNextCallWorks) {
  TestMatrix problem(test_device(), GetParam(), 70, 70);
  problem.upload();
  const std::vector<double> input = problem.download();
  const std::vector<double> expected = factors(problem, pool_);
  ASSERT_NE(expected, input);
  const bool takes_device_memory = pool_.device_workspace_bytes() > 0;

  for (const auto& [kind, status] : {std::pair(Memory::device, Status::device_alloc),
                                     std::pair(Memory::pinned, Status::host_alloc)}) {
    if (kind == Memory::device && !takes_device_memory) continue;
    pool_.drop_idle();
    problem.upload();
    device_.exhaust(kind);
    EXPECT_EQ(status_thrown_by([&] { problem.run(pool_); }), status);
    EXPECT_EQ(problem.download(), input);
    EXPECT_EQ(device_.live_allocations(), 0);
    EXPECT_EQ(pool_.device_workspace_bytes(), 0U);

    device_.exhaust(std::nullopt);
    EXPECT_EQ(factors(problem, pool_), expected);
  }
}

TEST_P(Resources, TheMemoryCapIsExact) {
  TestMatrix problem(test_device(), GetParam(), 70, 70);
  const std::vector<double> expected = factors(problem, pool_);
  const std::size_t bytes = pool_.device_workspace_bytes();
  ContextPool just_enough(device_, bytes);
  EXPECT_EQ(factors(problem, just_enough), expected);
  if (bytes == 0) return;  // Cholesky with GPU leaves
  ContextPool too_small(device_, bytes - 1);
  EXPECT_EQ(status_thrown_by([&] { problem.run(too_small); }), Status::device_alloc);
}

INSTANTIATE_TEST_SUITE_P(Algorithms, Resources, testing::ValuesIn(all_variants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tephra::test
