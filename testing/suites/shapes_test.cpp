// Every routine on one device, over shapes, block sizes, layouts and kinds of matrix.
#include "suites/case.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

class Shapes : public SweepTest {
 protected:
  static std::vector<Case> variants() { return some_variants(entry()); }

  // The shapes that a routine does not take would only repeat others.
  static void run_if_taken(const Case& c, Index rows, Index cols) {
    if (takes_shape(entry(), rows, cols)) run(c.sized(rows, cols));
  }
};
TEPHRA_FOR_ENTRIES(, Shapes, entries_at(Home::device));

TEST_P(Shapes, EveryOptionInEveryPrecision) {
  for (const Case& variant : every_variant(entry())) {
    const Case c = variant.with_nb(4).shifted(3, 1);
    run(c.sized(23, 14, 3));
    if (!entry().takes("m")) continue;
    run(c.sized(13, 13, 1));
    if (takes_shape(entry(), 14, 23) && !entry().takes("side")) run(c.sized(14, 23, 3));
  }
}

TEST_P(Shapes, DimensionsOfZeroOneAndTwo) {
  for (const Index rows : {0, 1, 2, 9}) {
    for (const Index cols : {0, 1, 2, 9}) {
      for (const Index nb : {0, 2}) {
        for (const Case& c : variants()) run_if_taken(c.with_nb(nb), rows, cols);
      }
    }
  }
}

TEST_P(Shapes, AroundOneSmallBlock) {
  for (const Index rows : {0, 1, 3, 4, 5, 8}) {
    for (const Index cols : {0, 1, 3, 4, 5, 8}) {
      for (const Case& c : variants()) run_if_taken(c.with_nb(4).shifted(3, 1), rows, cols);
    }
  }
}

TEST_P(Shapes, AroundForcedBlockBoundaries) {
  for (const Index n : {7, 8, 9, 15, 16, 17, 33}) {
    for (const Case& c : variants()) {
      run(c.sized(n, n).with_nb(8));
      run_if_taken(c.with_nb(8).shifted(2), 2 * n + 1, n);
      run_if_taken(c.with_nb(8).shifted(1), n, 2 * n + 1);
    }
  }
  for (const Index nb : {2, 3, 32, 33}) {
    for (const Case& c : variants()) run(c.sized(67, 66).with_nb(nb));
  }
}

TEST_P(Shapes, AroundTheDefaultBlockBoundaries) {
  TEPHRA_LONG_TEST();
  for (const Index n : {1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257}) {
    for (const Case& c : variants()) {
      if (is_factorization(entry())) {
        run(c.sized(n, n));
      } else if (n < 127 || n == 129) {
        run(n % 3 == 0 && entry().takes("m") ? c.sized(n, n + 7, 1).shifted(3, 1)
                                             : c.sized(n + 7, n, 1 + n % 3).shifted(3, 1));
      }
    }
  }
}

TEST_P(Shapes, InsideAnUnalignedSubmatrix) {
  for (const Index nb : {0, 16}) {
    for (const Case& c : variants()) {
      run(c.sized(70, 45).with_nb(nb).shifted(3, 1));
      run(c.sized(45, 70).with_nb(nb).shifted(2, 3));
      if (!is_factorization(entry())) continue;
      run(c.sized(64, 64).with_nb(nb).shifted(64, 1));
      run(c.sized(64, 64).with_nb(nb).shifted(1, 0));
    }
  }
}

TEST_P(Shapes, DrawnAtRandom) {
  Dice dice(entry().name);
  const std::vector<Case> all = every_variant(entry());
  const bool hard = is_factorization(entry());
  const Index largest = hard ? 100 : 50;
  const Index count = hard               ? (test::is_quick_tier() ? 4 : 16) * std::ssize(all)
                      : factors(entry()) ? 60
                                         : 8 + std::ssize(all);
  for (Index turn = 0; turn < count && !HasFailure(); ++turn) {
    const Index rows = dice.draw(0, largest);
    const Index cols = dice.one_in(3) ? rows : dice.draw(0, largest);
    Case c = dice.pick(all).sized(rows, cols, dice.draw(0, 9));
    c.nb = dice.one_in(5) ? 0 : dice.draw(2, hard ? 41 : 16);
    c.layout.padding = dice.draw(0, 5);
    c.layout.gap += dice.draw(0, 3);
    if (entry().takes("k") && dice.one_in(2)) c.call.k = dice.draw(0, c.call.k);
    // The first four kinds are far from singular.
    const Kind kind =
        support::kinds.at(dice.draw(0, hard ? std::ssize(support::kinds) - 1 : 3)).second;
    c = c.with_matrix({kind, dice.seed()});
    // A pivot may then round to exactly zero. The check holds info to the first such pivot.
    if (c.matrix().kind == Kind::rank_deficient) c.failures.reset();
    run(c);
  }
}

class Counts : public Shapes {};
TEPHRA_FOR_ENTRIES(, Counts, entries_at(Home::device, [](const Entry& entry) {
                     return entry.takes("nrhs") || entry.takes("side");
                   }));

TEST_P(Counts, OfFewRightHandSidesAndMany) {
  for (const Index count : {0, 1, 2, 3, 1030}) {
    for (const Case& variant : variants()) {
      const Case c = variant.with_nb(count % 2 == 0 ? 4 : 0).shifted(3, 1);
      run(c.sized(9, 6, count));
      if (factors(entry()) && entry().takes("m")) run(c.sized(6, 9, count));
    }
  }
}

class Reflectors : public Shapes {};
TEPHRA_FOR_ENTRIES(, Reflectors,
                   entries_at(Home::device, [](const Entry& entry) { return entry.takes("k"); }));

TEST_P(Reflectors, MayBeFewerThanTheColumns) {
  for (const Index k : {0, 1, 3, 4, 5, 13}) {
    for (const Case& variant : entry().takes("side") ? variants() : every_variant(entry())) {
      Case c = variant.sized(19, 14, 5).with_nb(4).shifted(3, 1);
      c.call.k = k;
      run(c);
    }
  }
}

// The routines that start from a matrix's factors, or go on from them.
class HardMatrices : public Shapes {
 protected:
  static void run_on(const support::Recipe& in_single, const support::Recipe& in_double) {
    for (const Index nb : {4, 0}) {
      for (Case c : in_this_tier(every_variant(entry()))) {
        c.matrix() = catalogue::real_type(c.call.precision) == 's' ? in_single : in_double;
        run(c.sized(27, 18).with_nb(nb));
        if (factors(entry()) && entry().takes("m")) run(c.sized(18, 27).with_nb(nb));
      }
    }
  }
};

bool is_stable_solver(const Entry& entry) {
  return !is_factorization(entry) && !lacks_pivots(entry);
}
TEPHRA_FOR_ENTRIES(Device, HardMatrices, entries_at(Home::device, is_stable_solver));
TEPHRA_FOR_ENTRIES(Host, HardMatrices, entries_at(Home::host, is_stable_solver));

TEST_P(HardMatrices, IllConditioned) {
  run_on({Kind::conditioned, 1, 1e5}, {Kind::conditioned, 1, 1e14});
}

TEST_P(HardMatrices, OfExtremeNormsAndScalings) {
  for (const Kind kind : {Kind::near_overflow, Kind::near_underflow, Kind::graded})
    run_on({kind}, {kind});
}

class Factorizations : public Shapes {};
TEPHRA_FOR_ENTRIES(, Factorizations, entries_at(Home::device, is_factorization));

TEST_P(Factorizations, PassOnSeveralDefaultPanels) {
  TEPHRA_LONG_TEST();
  for (const Case& c : variants()) {
    run(c.sized(530, 515).shifted(1, 1));
    run_if_taken(c, 261, 550);
    run_if_taken(c, 40, 600);
  }
}

// A routine for square matrices gets the longer side.
Case tall_or_square(const Case& c, Index rows, Index cols) {
  return c.sized(rows, c.call.takes("m") ? cols : rows);
}

TEST_P(Factorizations, PassOnEveryKindOfMatrix) {
  for (const Case& c : variants()) {
    for (const auto& [name, kind] : support::kinds) {
      run(c.sized(75, 75).with_matrix({kind}));
      run(c.sized(50, 50).with_nb(8).with_matrix({kind}));
      run(tall_or_square(c, 140, 40).with_matrix({kind}));
    }
  }
}

TEST_P(Factorizations, PassAtEveryCondition) {
  for (const Case& c : variants()) {
    for (const double condition : {1e2, 1e4, 1e8, 1e12, 1e16}) {
      run(c.sized(70, 70).with_nb(16).with_matrix({Kind::conditioned, 1, condition}));
      run(tall_or_square(c, 140, 40).with_matrix({Kind::conditioned, 2, condition}));
    }
  }
}

void expect_repeatable(const Case& c) {
  const Problem first = run_unchecked(c);
  for (int again = 0; again < 2; ++again) {
    EXPECT_TRUE(first.has_same_result(0, run_unchecked(c), 0)) << c;
  }
}

TEST_P(Factorizations, GiveTheSameBitsFromRunToRun) {
  TEPHRA_LONG_TEST();
  for (const Case& c : variants()) {
    expect_repeatable(c.sized(290, 270));
    expect_repeatable(c.sized(100, 90).with_nb(8));
  }
}

// The panel kernels change path at these heights, and their leaves are 16 or 32 columns wide.
constexpr std::array<Index, 6> kModerateHeights{257, 513, 1025, 4097, 8193, 16385};
constexpr std::array<Index, 3> kGreatHeights{67601, 135201, 300000};

// The forms that are left out have the same panels as the others.
bool has_tall_panels(const Entry& entry) {
  return is_factorization(entry) && entry.takes("m") && !entry.has_suffix("_native") &&
         !entry.takes("T");
}

// LAPACK's panels have one path, so the smaller heights are enough for them.
bool has_own_panels(const Case& c) { return std::string_view(c.panel) == "gpu"; }

class Tall : public Shapes {};
TEPHRA_FOR_ENTRIES(, Tall, entries_at(Home::device, has_tall_panels));

TEST_P(Tall, PassesJustPastEachChangeOfPath) {
  TEPHRA_LONG_TEST();
  for (const Case& c : variants()) {
    for (const Index rows : kModerateHeights) {
      run(c.sized(rows, 3));
      run(c.sized(rows, rows < 8192 ? 70 : 35).shifted(2, 1));
    }
    if (!has_own_panels(c)) continue;
    run(c.sized(kGreatHeights[0], 34).shifted(0, 1));
    run(c.sized(kGreatHeights[1], 10));
    run(c.sized(kGreatHeights[2], 5));
  }
}

TEST_P(Tall, GivesTheSameBitsFromRunToRun) {
  TEPHRA_LONG_TEST();
  for (const Case& c : variants()) {
    expect_repeatable(c.sized(4097, 35));
    if (has_own_panels(c)) expect_repeatable(c.sized(kGreatHeights[0], 4));
  }
}

class TallAndHard : public Shapes {};
TEPHRA_FOR_ENTRIES(, TallAndHard, entries_at(Home::device, [](const Entry& entry) {
                     return has_tall_panels(entry) && !lacks_pivots(entry);
                   }));

constexpr std::array kHardKinds{Kind::conditioned,    Kind::graded,     Kind::badly_scaled,
                                Kind::rank_deficient, Kind::triangular, Kind::near_overflow,
                                Kind::near_underflow};

TEST_P(TallAndHard, PassesOnEveryKind) {
  for (const Case& c : variants()) {
    for (const Kind kind : kHardKinds) {
      for (const Index rows : kModerateHeights) {
        if (rows > 1025 && !has_own_panels(c)) break;
        run(c.sized(rows, rows < 4096 ? 35 : 9).with_matrix({kind}));
      }
    }
  }
}

// Each precision takes its own share of the pairs of kind and height; together they take all.
TEST_P(TallAndHard, PassesAtGreatHeights) {
  TEPHRA_LONG_TEST();
  for (const Case& c : variants()) {
    std::size_t turn = kPrecisions.find(c.call.precision);
    for (const Index rows : kGreatHeights) {
      for (const Kind kind : kHardKinds) {
        if (turn++ % 4 == 0) run(c.sized(rows, 4).with_matrix({kind}));
      }
      if (!has_own_panels(c)) break;
    }
  }
}

}  // namespace
}  // namespace tephra::suites
