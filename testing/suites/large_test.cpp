// Sizes that reach the widest panels and the largest tiles, and offsets past 2^31 entries. All but
// one of these would take minutes without a GPU.
#include "suites/case.hpp"

namespace tephra::suites {
namespace {

class OnGpu : public EntryTest {
 protected:
  void SetUp() override { TEPHRA_NEEDS_GPU(); }

  static const Entry& entry() { return *GetParam(); }

  // Without the options that only repeat a path.
  static std::vector<Case> distinct(std::vector<Case> cases) {
    std::erase_if(cases, [](const Case& c) {
      return c.call.form > 0 || (c.call.trans == Op::transpose && !c.call.is_complex());
    });
    return cases;
  }

  static std::vector<Case> in_double() {
    std::vector<Case> cases = distinct(every_variant(entry()));
    std::erase_if(cases,
                  [](const Case& c) { return c.call.precision != 'd' || c.panel[0] == 'c'; });
    return cases;
  }

  // Aligned and unaligned operands take turns, since they reach different kernels.
  void run_in_turn(Case c) {
    const bool aligned = ++turn_ % 3 == 0;
    c.layout.row_alignment = aligned ? 32 : 1;
    run(aligned ? c : c.shifted(3, 1));
  }

 private:
  int turn_ = 0;
};

// The other forms on a device share these kernels.
bool is_main_factorization(const Entry& entry) {
  return is_factorization(entry) && !entry.has_suffix("_native") && !entry.takes("T") &&
         !lacks_pivots(entry);
}

class Large : public OnGpu {};
TEPHRA_FOR_ENTRIES(, Large, entries_at(Home::device, is_main_factorization));

// The order leaves a ragged last tile.
TEST_P(Large, PassesWithAnEvenAndAnOddLeadingDimension) {
  for (const Case& c : in_double()) {
    run(c.sized(6501, 6501).shifted(1));
    run(c.sized(6501, 6501).shifted(0, 1));
  }
}

class Towering : public OnGpu {};
TEPHRA_FOR_ENTRIES(, Towering, entries_at(Home::device, [](const Entry& entry) {
                     return is_factorization(entry) && entry.takes("m");
                   }));

TEST_P(Towering, PassesWithMillionsOfRows) {
  for (const Case& c : every_variant(entry())) run(c.sized(2100001, 3));
}

class LargePlaced : public OnGpu {};
TEPHRA_FOR_ENTRIES(MgpuDistributed, LargePlaced, entries_at(Home::distributed));
TEPHRA_FOR_ENTRIES(MgpuHost, LargePlaced, entries_at(Home::host, is_factorization));

// Each precision has its own shape. The sizes are odd, and leave a ragged last block.
TEST_P(LargePlaced, PassesAtDefaultBlockSizes) {
  constexpr std::array<Placement, 3> kOfHostMatrices{{{2}, {.cap = 0.25}, {3, false, true, 0.4}}};
  const bool on_host = entry().home() == Home::host;
  for (const Case& c : placed_variants(entry(), on_host ? kOfHostMatrices : kSharedPlacements)) {
    const char precision = c.call.precision;
    const Index cols = precision == 'd' ? 1801 : precision == 'c' ? 3701 : 3001;
    const Index rows = precision == 'c' ? 2501 : 3001;
    run(c.sized(rows, entry().takes("m") ? cols : rows).shifted(2));
  }
}

// The layout's blocks widen past order 8192, and the panels again past 12288.
TEST_P(LargePlaced, PassesWhereTheBlocksWiden) {
  static const std::map<std::string, std::vector<Placement>> kChosen{
      {"getrf_mgpu", {{2}}},
      {"potrf_mgpu", {{2, false}, {3}}},
      {"geqrf2_mgpu", {{3, false}}},
      {"getrf_m", {{3, true, true, 0.25}}},
      {"potrf", {{1, true, true, 0.25}}},
      {"potrf_m", {{1}, {2, true, false, 0.25}}},
      {"geqrf_m", {{2, true, true}}},
      {"geqrf_ooc", {{1, true, false, 0.25}}}};
  const auto chosen = kChosen.find(entry().name);
  std::vector<Case> options = in_double();
  for (std::size_t i = 0; const Placement& placement :
                          chosen != kChosen.end() ? chosen->second : std::vector<Placement>(1)) {
    Case& c = options.at(i++);
    c.placement = placement;
    const Index order = placement.devices == 2 ? 12501 : 8501;
    run(c.sized(order, order).shifted(1));
  }
}

bool is_solver(const Entry& entry) { return !is_factorization(entry); }

class LargeSolvers : public OnGpu {
 protected:
  // To solve for or to multiply.
  static bool has_vectors() { return entry().takes("nrhs") || entry().takes("side"); }
};
TEPHRA_FOR_ENTRIES(Device, LargeSolvers, entries_at(Home::device, is_solver));
TEPHRA_FOR_ENTRIES(Host, LargeSolvers, entries_at(Home::host, is_solver));

TEST_P(LargeSolvers, OfOrder700) {
  for (const Index count : {1, 2, 300}) {
    if (count > 1 && !has_vectors()) break;
    for (const Case& c : some_variants(entry())) {
      if (c.call.form > 0) continue;
      run_in_turn(c.sized(811, 701, count));
      if (factors(entry()) && entry().takes("m")) run_in_turn(c.sized(701, 811, count));
    }
  }
}

TEST_P(LargeSolvers, OfOrder2500) {
  Dice dice(entry().name);
  for (const Call& call : every_option(entry(), entry().widest())) {
    if (call.form > 0) continue;
    std::vector<Case> variants = every_variant(entry());
    std::erase_if(variants, [&](const Case& c) {
      return c.call.options() != call.options() || c.call.form > 0;
    });
    const bool wide = factors(entry()) && entry().takes("m") &&
                      (call.trans == Op::none) == (entry().home() == Home::host);
    const Case c = dice.pick(variants);
    run_in_turn(c.sized(wide ? 2500 : 2693, wide ? 2693 : 2500, dice.pick<Index>({1, 2, 300})));
  }
}

TEST_P(LargeSolvers, OfOrder5000InDouble) {
  if (entry().home() == Home::device) run_in_turn(in_double().front().sized(5100, 5000, 1));
}

TEST_P(LargeSolvers, VeryTallOrWide) {
  if (entry().home() != Home::device) return;
  for (const Case& c : distinct(some_variants(entry()))) {
    // All the left vectors of such a matrix would fill the card.
    if (entry().takes("m") && c.call.jobu != 'A') run_in_turn(c.sized(100003, 20));
    if (has_vectors()) run_in_turn(c.sized(40, 20, 70001));
    if (!factors(entry()) || !entry().takes("m")) continue;
    run_in_turn(c.sized(20, 100003));
    if (c.call.trans == Op::none) run_in_turn(c.sized(3000001, 3));
  }
}

TEST_P(LargeSolvers, IllConditioned) {
  if (lacks_pivots(entry())) return;
  for (Case c : distinct(every_variant(entry()))) {
    if (catalogue::real_type(c.call.precision) != 'd' || c.panel[0] == 'c') continue;
    // Beyond 1e12, rounding can cost a matrix of this order its definiteness.
    c.matrix() = {Kind::conditioned, 1, entry().routine->positive_definite ? 1e12 : 1e14};
    run_in_turn(c.sized(811, 701, 1));
  }
}

// A small matrix with a huge leading dimension reaches such offsets cheaply.
class HugeOffsets : public EntryTest {
 protected:
  static void run_far(Case c, Index order, Index ld) {
    c = c.sized(order + 9, order, order);
    c.layout = {.arrangement = Arrangement::far_columns, .far_ld = ld};
    if (c.panel[0] == 'c') c.nb = 32;
    // Only the copies see a host matrix's offsets, and a triangle spares a long iteration.
    if (c.call.takes("jobvr") && c.entry().home() == Home::host) c.matrix().kind = Kind::triangular;
    run(c);
  }
};
TEPHRA_FOR_ENTRIES(Device, HugeOffsets, entries_at(Home::device));
TEPHRA_FOR_ENTRIES(Host, HugeOffsets, entries_at(Home::host, is_solver));

// Offsets pass 2^31 at column 128.
TEST_P(HugeOffsets, InEveryPrecision) {
  constexpr Index kLd = (Index{1} << 24) + 1;
  const Entry& entry = *GetParam();
  const Index entries = std::max<Index>(count_matrices(entry), 2) * 145 * kLd;
  const bool on_device = entry.home() == Home::device;
  if (on_device) {
    TEPHRA_NEEDS_GPU(entries * 4);
  }
  // Mapping this much memory is slow, so a solver takes each option and each precision only once,
  // and its two block sizes in turn.
  std::vector<Case> cases = some_variants(entry);
  std::erase_if(cases, [](const Case& c) { return c.call.form > 0; });
  for (const Case& c : every_variant(entry)) {
    const auto is_alike = [&](const Case& other) {
      return other.call.precision == c.call.precision;
    };
    if (c.call.form == 0 && std::ranges::none_of(cases, is_alike)) cases.push_back(c);
  }
  for (int turn = 0; const Case& c : cases) {
    const Index bytes = entries * catalogue::bytes_of(c.call.precision);
    if (on_device && !has_gpu(bytes)) continue;
    run_far(!factors(entry) && turn++ % 2 == 0 ? c.with_nb(32) : c, 140, kLd);
  }
}

// They pass 2^31 at column 512, and 2^32 at column 1024.
TEST_P(Large, PassesAtOffsetsPastTwoToThe32) {
  TEPHRA_NEEDS_GPU(Index{20} << 30);
  for (const Case& variant : every_variant(entry())) {
    Case c = variant.sized(1100, 1100);
    c.layout = {.arrangement = Arrangement::far_columns, .far_ld = (Index{1} << 22) + 1};
    if (c.call.precision == 's') run(c);
  }
}

}  // namespace
}  // namespace tephra::suites
