// Every routine under the ordering checker, with the caller's transfers around it.
#include "suites/case.hpp"
#include "unit/support/ordering_checker.hpp"

namespace tephra::suites {
namespace {

class Ordering : public EntryTest {
 protected:
  static std::vector<Placement> placements() {
    if (GetParam()->home() == Home::device) return {{1}};
    if (GetParam()->home() == Home::distributed) return {{2}, {3, false}};
    if (GetParam()->routine->in_core_only) return {{1}, {2, true, true}, {3, false}};
    return {{1}, {2, true, true}, {.pinned = true, .fixed_cap = Index{24} << 10}};
  }

  static void expect_no_race(const Case& c) {
    Problem problem = prepare(c);
    const std::vector<Argument> arguments = problem.arguments();
    {
      const test::OrderingChecker checker;
      // The second call reuses the workspace and the events.
      for (int call = 0; call < 2; ++call) {
        problem.load();
        problem.run(arguments);
        problem.fetch();
      }
      EXPECT_EQ(checker.races(), std::vector<std::string>{}) << c;
      EXPECT_EQ(checker.strays(), std::vector<std::string>{}) << c;
      EXPECT_TRUE(is_queued(c.entry()) || !checker.waits().empty()) << "nothing was seen of " << c;
    }
    EXPECT_TRUE(is_right(problem)) << c;
  }
};
TEPHRA_FOR_ENTRIES(, Ordering, catalogue::all_entries());

TEST_P(Ordering, NoTwoAccessesRace) {
  const Entry& entry = *GetParam();
  for (const Placement& placement : placements()) {
    for (const Case& variant : every_variant(entry)) {
      if (variant.call.precision != entry.nearest('d') || variant.call.form > 0) continue;
      Case c = variant.with_nb(8);
      c.placement = placement;
      c.call.batch = 3;
      const Index order = placement.fixed_cap > 0 ? 60 : 27;
      expect_no_race(c.sized(order + 8, order, 5));
      if (factors(entry) && entry.takes("m")) expect_no_race(c.sized(order, order + 8, 5));
    }
  }
}

}  // namespace
}  // namespace tephra::suites
