// Operands so wide or tall that a grid with a block for each column or tile would pass 65,535 in y
// or z. The host has no grids, so there they only have to be long enough to check the tests.
#include "suites/case.hpp"

namespace tephra::suites {
namespace {

class LongOperands : public EntryTest {
 protected:
  static const Entry& entry() { return *GetParam(); }
  static Index columns() { return on_gpu() ? 70001 : 301; }

  // Every option, or of many the first and the last.
  static std::vector<Call> options(char precision) {
    std::vector<Call> calls = every_option(entry(), precision);
    if (calls.size() > 4) calls.erase(calls.begin() + 1, calls.end() - 1);
    std::erase_if(calls, [&](const Call& call) { return call.form > 0 && !entry().takes("side"); });
    return calls;
  }

  // Each option in one precision. They take turns.
  static std::vector<Call> options_in_turn() {
    std::vector<Call> calls = options(entry().widest());
    for (std::size_t turn = entry().name.size(); Call & call : calls) {
      const char precision = kPrecisions[turn++ % 4];
      if (entry().in(precision)) call.precision = precision;
    }
    return calls;
  }

  // Tall, wide, and with that many right-hand sides for a matrix of this order.
  static void run_long(Case c, Index longer, Index shorter, Index order) {
    c.matrix().kind = catalogue::default_kind(entry());
    if (entry().takes("nrhs")) run(c.sized(order, order, longer));
    for (const auto& [m, n] : {std::pair{longer, shorter}, {shorter, longer}}) {
      const bool has_long_triangle = entry().takes("side") && entry().takes("uplo") &&
                                     (c.call.side == Side::left ? m : n) == longer;
      if (!takes_shape(entry(), m, n) || has_long_triangle) continue;
      c.call.m = m;
      c.call.n = n;
      c.call.k = shorter;
      run(c);
    }
  }
};

bool can_be_long(const Entry& entry) {
  return !entry.takes("batchCount") && (entry.takes("m") || entry.takes("nrhs")) &&
         entry.takes("n");
}

TEPHRA_FOR_ENTRIES(, LongOperands, entries_where([](const Entry& entry) {
                     return can_be_long(entry) && entry.home() == Home::device;
                   }));

TEST_P(LongOperands, OfMoreColumnsThanAGridHasBlocks) {
  for (std::size_t turn = entry().name.size(); const char precision : kPrecisions) {
    const char* const panel = turn++ % 2 == 0 ? "cpu" : "gpu";
    for (const Call& call : options(precision)) {
      run_long({.call = call, .panel = panel}, columns(), 3, 3);
    }
  }
}

TEST_P(LongOperands, OfMoreTilesThanAGridHasBlocks) {
  for (const Call& call : options_in_turn()) {
    run_long({.call = call, .panel = "gpu"}, on_gpu() ? 70001 * 32 + 1 : 701, 2, 2);
  }
}

class LongPlaced : public LongOperands {};
TEPHRA_FOR_ENTRIES(Mgpu, LongPlaced, entries_where([](const Entry& entry) {
                     return can_be_long(entry) && entry.home() != Home::device;
                   }));

// Nine is the shortest side that takes a host matrix to the device, and 129 such an order.
TEST_P(LongPlaced, OfMoreColumnsThanAGridHasBlocks) {
  for (const bool pinned : {false, true}) {
    if (pinned && (entry().home() != Home::host || !is_factorization(entry()))) break;
    const Placement placement{entry().takes("ngpu") ? 2 : 1, true, pinned};
    run_long({.call = options_in_turn().front(), .panel = "gpu", .placement = placement}, columns(),
             9, 129);
  }
}

}  // namespace
}  // namespace tephra::suites
