// Matrices with special values, and the variants of an entry point that meet them.
#pragma once

#include <limits>

#include "suites/case.hpp"

namespace tephra::suites {

using AnyMatrix = HostView<Number>;

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

inline bool is_single(const Call& call) { return catalogue::real_type(call.precision) == 's'; }
inline double subnormal(const Call& call) { return is_single(call) ? 1e-40 : 1e-310; }

inline void fill(AnyMatrix a, Number off_diagonal, Number diagonal) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = i == j ? diagonal : off_diagonal;
  }
}

inline Edit filled_with(double value) {
  return [=](AnyMatrix a) { fill(a, value, value); };
}

// The last column too, which must not displace the first in info.
inline Edit zero_column(Index j) {
  return [=](AnyMatrix a) {
    for (const Index col : {j, a.cols() - 1}) fill(a.cols({col, col + 1}), 0, 0);
  };
}

// A later negative pivot must not displace the first.
inline Edit diagonal_entry(Index j, double value) {
  return [=](AnyMatrix a) {
    a(a.cols() - 1, a.cols() - 1) = -1;
    a(j, j) = value;
  };
}

// The reciprocal of such a pivot overflows, so the column must be divided by it.
inline Edit subnormal_pivot(Index j, double tiny) {
  return [=](AnyMatrix a) {
    fill(a, 0, 1);
    a(j, j) = 2 * tiny;
    a(j + 1, j) = a(a.rows() - 1, j) = tiny;
    a(j, a.cols() - 1) = 1;
  };
}

// Each row has one entry of size 1, so nothing is rounded and every column's candidates tie.
// "First" means after the earlier swaps.
inline void expect_first_of_equal_candidates(Case c, Dice& dice) {
  const Index rows = c.call.m;
  const Index cols = c.call.n;
  const std::array<Number, 4> units{{1, -1, {0, 1}, {0.5, -0.5}}};
  std::vector<Index> column_of(rows);
  // Later columns start further down, so that their ties are not settled in the first rows.
  for (Index i = 0; i < rows; ++i)
    column_of[i] = dice.draw(0, std::min(cols - 1, 1 + i * cols / rows));
  c.failures = std::nullopt;
  const Problem problem = run(c.edited([&](AnyMatrix a) {
    fill(a, 0, 0);
    for (Index i = 0; i < rows; ++i)
      a(i, column_of[i]) = units.at(dice.draw(0, c.call.is_complex() ? 3 : 1));
  }));
  std::vector<int> expected(cols);
  for (Index j = 0; j < cols; ++j) {
    const auto found = std::find(column_of.begin() + j, column_of.end(), j);
    const Index row = found == column_of.end() ? j : found - column_of.begin();
    std::swap(column_of[j], column_of[row]);
    expected[j] = narrow(row + 1);
  }
  EXPECT_EQ(problem.result(c.call.members() - 1)["ipiv"].integers(), expected) << c;
}

inline std::vector<const Entry*> entries_named(std::initializer_list<const char*> names) {
  std::vector<const Entry*> entries;
  for (const char* name : names) entries.push_back(&entry_named(name));
  return entries;
}

class Variants : public EntryTest {
 protected:
  static const Entry& entry() { return *GetParam(); }

  static std::vector<Case> variants() {
    if (entry().home() == Home::device || !is_factorization(entry()))
      return in_this_tier(every_variant(entry()));
    return placed_variants(entry(),
                           entry().home() == Home::host ? kStreamedPlacements : kSharedPlacements);
  }

  // Each with the default blocks, and with blocks of `nb`.
  static std::vector<Case> variants(Index nb) {
    std::vector<Case> cases;
    for (const Case& c : variants()) cases.insert(cases.end(), {c, c.with_nb(nb)});
    return cases;
  }
};

// The panel kernels change path at these heights.
inline constexpr std::array<Index, 8> kPanelHeights{257,  513,   1025,  4097,
                                                    8193, 16385, 67601, 135201};

}  // namespace tephra::suites
