// The algorithms under the ordering checker.
#include <gtest/gtest.h>

#include <set>

#include "unit/runtime/factorization.hpp"
#include "unit/support/ordering_checker.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

ContextPool& shared_pool() {
  static auto* const pool = new ContextPool(test_device());
  return *pool;
}

// With the caller's transfers around it, which the algorithm has to be ordered with too.
void factor(TestMatrix& problem) {
  problem.upload();
  ASSERT_EQ(problem.run(shared_pool()), 0);
  problem.download();
}

class Ordering : public testing::TestWithParam<Variant> {};

TEST_P(Ordering, NoTwoAccessesRace) {
  for (const auto& [m, n] :
       {std::pair(115, 115), {131, 70}, {50, 121}, {17, 17}, {3, 40}, {1, 1}}) {
    TestMatrix problem(test_device(), GetParam(), m, n);
    const OrderingChecker checker;
    factor(problem);
    factor(problem);  // reuses the workspace and the events
    EXPECT_EQ(checker.races(), std::vector<std::string>{}) << m << " x " << n;
  }
}

// A single wait may be implied by others, but no pair of waiter and source can do without.
TEST_P(Ordering, ADroppedWaitOfEachKindIsNoticed) {
  TEPHRA_LONG_TEST();
  TestMatrix problem(test_device(), GetParam(), 60, 60);
  const std::vector<std::string> waits = [&] {
    const OrderingChecker checker;
    factor(problem);
    return checker.waits();
  }();
  std::set<std::string> unnoticed(waits.begin(), waits.end());
  // Panel for caller, update for panel, panel for update, and the CPU for its leaves.
  ASSERT_EQ(unnoticed.size(), GetParam().panel == PanelKind::cpu ? 4U : 3U);

  for (std::size_t dropped = 0; dropped < waits.size(); ++dropped) {
    if (!unnoticed.contains(waits[dropped])) continue;
    const OrderingChecker checker(dropped);
    factor(problem);
    if (!checker.races().empty()) unnoticed.erase(waits[dropped]);
  }
  EXPECT_EQ(unnoticed, std::set<std::string>{});
}

INSTANTIATE_TEST_SUITE_P(Algorithms, Ordering, testing::ValuesIn(all_variants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tephra::test
