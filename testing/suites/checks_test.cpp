// The checks on which the other suites rely notice what they are meant to.
#include "suites/case.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

class Checks : public EntryTest {
 protected:
  static std::vector<Case> cases(Index rows = 12, Index cols = 7, Index count = 2) {
    std::vector<Case> result;
    for (const Case& variant : every_variant(*GetParam())) {
      if (variant.call.precision != GetParam()->widest() || variant.panel[0] == 'g') continue;
      Case& c = result.emplace_back(variant.sized(rows, cols, count));
      c.layout = {.padding = 1, .gap = 1};
      c.call.batch = 9;
    }
    return result;
  }

  // In the memory of the last member. Its allocation comes first, and the members lie in turn.
  static char* address_of(const catalogue::PlacedOperand& placed, Index row, Index col) {
    const Index gap = placed.form().home == Home::distributed ? 0 : 1;
    const catalogue::Place& place = placed.place();
    const Index offset = gap + (placed.form().members - 1) * place.stride + row + col * place.ld;
    return placed.allocations().front().address + offset * catalogue::bytes_of(placed.form().type);
  }

  // Whether a right result still passes once one entry has changed.
  static bool passes_with(const Case& c, std::size_t operand, Index row, Index col,
                          const std::function<Number(Number)>& change) {
    Problem problem = run_unchecked(c);
    const catalogue::PlacedOperand& placed = problem.operands()[operand];
    const Array there(placed.form().type, address_of(placed, row, col), 1, 1, 1);
    const auto bytes = static_cast<magma_int_t>(catalogue::bytes_of(there.type()));
    const bool on_host = placed.form().home == Home::host;
    Array entry = on_host ? there : Array(there.type(), 1, 1);
    if (!on_host) magma_getvector(1, bytes, there.address(), 1, entry.address(), 1, nullptr);
    entry = Array::of_number(change(entry.at(0)), there.type());
    if (on_host) there.assign(entry);
    if (!on_host) magma_setvector(1, bytes, entry.address(), 1, there.address(), 1, nullptr);
    problem.fetch();
    return is_right(problem, std::nullopt);
  }

  // The last of its matrices that the routine writes is off in the sixth digit of one entry.
  static void expect_to_notice_one_wrong_entry(const Case& c) {
    apply_settings(c);
    const std::vector<catalogue::Operand> operands = catalogue::operands_of(c.call);
    for (std::size_t at = operands.size(); at-- > 0;) {
      const catalogue::Operand& result = operands[at];
      if (!result.is_written() || result.is_scratch || result.cols < 2) continue;
      const Index row = std::min(result.written.rows(1, result.rows).begin + 1,
                                 result.written.rows(1, result.rows).end - 1);
      EXPECT_FALSE(passes_with(c, at, row, 1, [](Number x) { return x * (1 + 1e-6); })) << c;
      return;
    }
    GTEST_SKIP() << "it writes no matrix";
  }
};
TEPHRA_FOR_ENTRIES(, Checks, catalogue::all_entries());

TEST_P(Checks, FailACallThatWasNotMade) {
  for (const Case& c : cases()) {
    Problem problem = prepare(c);
    problem.fetch();
    EXPECT_TRUE(problem.is_untouched()) << c;
    EXPECT_FALSE(is_right(problem, std::nullopt)) << c;
  }
}

TEST_P(Checks, FailOneWrongEntryOfTheResult) {
  for (const Case& c : cases()) {
    if (!c.call.takes("jobz") || c.call.jobz != 'N') expect_to_notice_one_wrong_entry(c);
  }
  if (GetParam()->takes("m") && factors(*GetParam()))
    expect_to_notice_one_wrong_entry(cases(7, 12).front());
  // These residuals are sampled.
  if (GetParam()->takes("k") && !is_blas(*GetParam()))
    expect_to_notice_one_wrong_entry(cases(1100, 7, 7).front());
}

TEST_P(Checks, FailAStrayWriteAroundOrIntoTheFirstOperand) {
  const Case c = cases().front();
  apply_settings(c);
  const catalogue::Operand first = catalogue::operands_of(c.call).front();
  std::vector<std::pair<Index, Index>> strays{{first.rows, first.cols - 1}};
  if (GetParam()->home() != Home::distributed) strays.emplace_back(-1, 0);
  if (first.rows > 3) strays.emplace_back(first.rows, 2);
  // What a driver leaves in A need not be part of its result.
  if (first.rows > 3 && c.call.routine().role != Role::driver && !first.is_scratch) {
    strays.insert(strays.end(), {{3, 1}, {1, 3}});
  }
  for (const auto& [row, col] : strays) {
    EXPECT_FALSE(passes_with(c, 0, row, col, [](Number) { return 0.25; }))
        << c << ", entry " << row << ", " << col;
  }
}

// The testers time this call, and other tests compare with it.
TEST_P(Checks, PassWhatLapackGives) {
  for (const Case& c : cases()) {
    const Problem problem = prepare(c);
    double seconds = 0;
    const std::optional<catalogue::Values> result = problem.run_on_cpu(0, seconds);
    // LAPACK has no dT or permutation, always pivots, and inverts in place. CBLAS counts from 0.
    const bool differs = (c.call.takes("T") && is_factorization(c.entry())) ||
                         c.call.takes("invA") || c.call.takes("places") ||
                         lacks_pivots(c.entry()) || c.call.routine().returns_number;
    if (!result || differs) continue;
    for (const double ratio : c.call.routine().check(problem.call(), problem.input(), *result)) {
      EXPECT_LT(ratio, support::ratio_limit) << c;
    }
  }
}

}  // namespace
}  // namespace tephra::suites
