// Every routine for several devices or for a host matrix, in and out of core, and every routine
// when memory is short.
#include <thread>

#include "suites/case.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

constexpr bool kPinned = true;

constexpr std::array<Placement, 7> kDistributedPlacements{
    {{1}, {2}, {3, false}, {8}, {2, false}, {3}, {8, false}}};
constexpr std::array<Placement, 9> kHostPlacements{{
    {1},
    {1, true, kPinned, 0.25},
    {2, false, !kPinned, 0.4},
    {3, true, kPinned},
    {8, true, !kPinned, 0.7},
    {1, true, !kPinned, 0.5},
    {2, true, kPinned},
    {3, true, kPinned, 0.5},
    {8, false},
}};

class Placed : public EntryTest {
 protected:
  static const Entry& entry() { return *GetParam(); }

  // The two forms for a host matrix differ only in how they count devices, so each takes half.
  static std::vector<Case> variants() {
    if (entry().home() == Home::distributed)
      return placed_variants(entry(), kDistributedPlacements);
    std::vector<Case> cases = placed_variants(entry(), kHostPlacements);
    std::erase_if(cases, [](const Case& c) {
      const bool first_half =
          (c.call.precision == 's' || c.call.precision == 'z') == (c.panel[0] == 'c');
      return first_half == c.call.takes("ngpu");
    });
    return cases;
  }
};
TEPHRA_FOR_ENTRIES(MgpuDistributed, Placed, entries_at(Home::distributed));
TEPHRA_FOR_ENTRIES(MgpuHost, Placed, entries_at(Home::host, is_factorization));

// These have fewer blocks than most placements have devices.
TEST_P(Placed, TakesDimensionsOfZeroOneAndAroundOneBlock) {
  for (const Case& c : variants()) {
    for (const Index n : {0, 1, 3, 4, 5}) {
      run(c.sized(n, n).with_nb(4));
      if (!entry().takes("m") || n == 3) continue;
      run(c.sized(13, n).with_nb(4));
      run(c.sized(n, 13).with_nb(4).shifted(1));
    }
  }
}

TEST_P(Placed, PassesOnSquareTallAndWideMatricesOfManyBlocks) {
  for (const Case& c : variants()) {
    run(c.sized(73, 73).with_nb(8).shifted(2, 1));
    if (!entry().takes("m")) continue;
    run(c.sized(90, 47).with_nb(5).shifted(1));
    run(c.sized(31, 90).with_nb(6).shifted(0, 3));
  }
}

// A host matrix of the smaller size stays on the CPU. At the larger, a panel spans several blocks.
TEST_P(Placed, PassesAtDefaultBlockSizes) {
  for (const Case& c : variants()) {
    run(c.sized(33, 31).shifted(2));
    run(c.sized(163, 161));
  }
}

TEST_P(Placed, PassesOnProblemsDrawnAtRandom) {
  Dice dice(entry().name);
  for (const Case& variant : variants()) {
    for (int turn = 0; turn < 3; ++turn) {
      const Index rows = dice.draw(1, 100);
      Case c = variant.sized(rows, dice.one_in(3) ? rows : dice.draw(1, 100));
      c.nb = dice.draw(3, 22);
      c.layout.padding = dice.draw(0, 5);
      c.layout.gap += dice.draw(0, 3);
      c.placement = {narrow(dice.draw(1, dice.one_in(4) ? 8 : 3)), dice.one_in(2)};
      if (entry().home() == Home::host) {
        c.placement.pinned = dice.one_in(2);
        c.placement.cap = dice.one_in(3) ? 0 : static_cast<double>(dice.draw(10, 129)) / 100;
      }
      run(c.with_matrix({dice.pick(support::kinds).second, dice.seed()}));
    }
  }
}

// Each entry point has a variant of its own.
Case one_variant(const Entry& entry, std::span<const Placement> placements) {
  return Dice(entry.name).pick(placed_variants(entry, placements));
}

constexpr std::array<Placement, 4> kInCore{{{1}, {2, true, kPinned}, {3, false}, {2}}};

TEST_P(Placed, ACapOfOneByteLeavesEveryOperandAndTheCurrentDevice) {
  Case c = every_variant(entry()).front().sized(12, 12).with_nb(2);
  c.placement = {.devices = 3, .fixed_cap = 1};
  Problem problem = prepare(c);
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, MAGMA_ERR_DEVICE_ALLOC);
  EXPECT_TRUE(test::mentions(magma_last_error(), {"MAGMA_DEVICE_MEMORY"}));
  EXPECT_EQ(test::current_device(), kCurrentOfSeveral);
  problem.fetch();
  EXPECT_TRUE(problem.is_untouched());
}

TEST_P(Placed, ConcurrentCallersEachGetTheirOwnFactors) {
  const Case c = one_variant(entry(), kInCore).with_nb(8);
  const auto factor_one = [&](Index n) {
    EXPECT_NO_THROW(run(c.sized(n, n).with_matrix({.seed = static_cast<std::uint64_t>(n)})));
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

class Arriving : public Placed {};
TEPHRA_FOR_ENTRIES(Mgpu, Arriving, entries_at(Home::host, is_factorization));

// From about this size, work starts while the later columns are still on their way.
TEST_P(Arriving, PassesInCore) {
  Case c = one_variant(entry(), kInCore).sized(901, 901).shifted(2);
  c.call.precision = catalogue::real_type(c.call.precision);
  run(c);
}

class HostSolvers : public SweepTest {
 protected:
  // From pageable memory with `count` right-hand sides, and from pinned memory with one.
  static void run_all(const std::vector<Case>& variants, Index longer, Index shorter, Index nb,
                      Placement placement = {}, Index count = 3) {
    for (Case c : variants) {
      c.nb = nb;
      c.placement = placement;
      c.layout.padding = 3;
      run(c.sized(longer, shorter, placement.pinned ? 1 : count));
      if (entry().takes("m")) run(c.sized(shorter, longer, placement.pinned ? 1 : count));
    }
  }

  static void run_some(Index longer, Index shorter, Index nb, Placement placement = {},
                       Index count = 3) {
    run_all(some_variants(entry()), longer, shorter, nb, placement, count);
  }
};
TEPHRA_FOR_ENTRIES(Mgpu, HostSolvers, entries_at(Home::host, [](const Entry& entry) {
                     return !is_factorization(entry);
                   }));

constexpr Index kSmallCap = Index{96} << 10;

TEST_P(HostSolvers, SmallOrEmpty) {
  for (const Index nb : {4, 0}) {
    for (const Index n : {0, 1, 5}) {
      for (const bool pinned : {false, true})
        run_all(every_variant(entry()), n + 2, n, nb, {.pinned = pinned});
    }
    run_all(every_variant(entry()), 9, 6, nb, {}, 0);
    run_some(9, 6, nb, {}, 1030);
  }
}

TEST_P(HostSolvers, InCore) {
  for (const bool pinned : {false, true}) {
    run_some(150, 131, 0, {.pinned = pinned});
    run_all(every_variant(entry()), 37, 25, 8, {.pinned = pinned});
  }
}

TEST_P(HostSolvers, OutOfCore) {
  if (entry().routine->in_core_only) GTEST_SKIP() << "its matrix must fit";
  std::vector<Case> variants = every_variant(entry());
  std::erase_if(variants,
                [](const Case& c) { return c.call.precision != (c.panel[0] == 'g' ? 'c' : 'd'); });
  for (const Case& c : variants) {
    run_all({c}, 130, 115, 8, {.pinned = c.call.is_complex(), .fixed_cap = kSmallCap});
    if (!c.call.is_complex()) run_all({c}, 30, 20, 8, {.fixed_cap = kSmallCap}, 1030);
  }
}

TEST_P(HostSolvers, OnTwoDevices) {
  run_all(every_variant(entry()), 45, 35, 8, {2});
  run_some(45, 35, 8, {2, true, kPinned});
  run_some(9, 5, 8, {2});  // one block, and so one device
}

TEST_P(HostSolvers, DrawnAtRandom) {
  Dice dice(entry().name);
  const std::vector<Case> all = every_variant(entry());
  for (int turn = 0; turn < 30 && !HasFailure(); ++turn) {
    const Index rows = dice.draw(0, 50);
    const Index cols = dice.draw(0, 50);
    Case c = dice.pick(all).sized(rows, cols, dice.draw(0, 9));
    c.nb = dice.one_in(8) ? 0 : dice.draw(2, 16);
    c.placement = {narrow(dice.draw(1, 4)), true, dice.one_in(2)};
    c.layout.padding = dice.draw(0, 5);
    c.layout.gap += dice.draw(0, 3);
    run(c.with_matrix({support::kinds.at(dice.draw(0, 3)).second, dice.seed()}));
  }
}

TEST(MgpuOneDevice, RoutinesWorkOnTheCurrentDevice) {
  for (const Entry* entry : entries_at(Home::device)) {
    for (const Call& call : every_option(*entry, 'd')) {
      Case c{.call = call, .inputs = benign_inputs(call), .nb = 8, .placement = {2}};
      run(c.sized(23, 14));
    }
  }
}

// Somewhere in the sweep a routine gets the first of its workspaces and not the last.
TEST(Memory, TooSmallACapLeavesEveryOperand) {
  apply_settings({.call = call_of(*entries_at(Home::device).front()), .nb = 8});
  std::vector<Problem> pending;
  for (const Entry* entry :
       entries_where([](const Entry& e) { return !is_queued(e) && !e.takes("ngpu"); })) {
    for (const Call& call : every_option(*entry, 'd')) {
      const Case c{.call = call, .inputs = benign_inputs(call)};
      for (const auto& [rows, cols] : {std::pair<Index, Index>{30, 20}, {20, 30}}) {
        if (rows < cols && !(factors(*entry) && entry->takes("m"))) continue;
        pending.emplace_back(c.sized(rows, cols, 30).call, c.layout, c.inputs);
      }
    }
  }
  for (Index bytes = 1; !pending.empty(); bytes = 256 + bytes * 3 / 2) {
    ASSERT_LT(bytes, Index{64} << 20) << pending[0].call();
    open_library(Devices::as_set, bytes);
    std::erase_if(pending, [&](Problem& problem) {
      problem.load();
      const Index code = problem.attempt(problem.arguments()).returned;
      // Cholesky of a device matrix is the one factorization that needs no workspace.
      const Entry& entry = *problem.call().entry;
      EXPECT_TRUE(code != 0 || bytes > 1 || !factors(entry) || entry.name.starts_with("po"))
          << problem.call();
      if (code == 0) return true;
      EXPECT_EQ(code, MAGMA_ERR_DEVICE_ALLOC) << problem.call();
      EXPECT_TRUE(test::mentions(magma_last_error(), {"MAGMA_DEVICE_MEMORY"}));
      problem.fetch();
      EXPECT_TRUE(problem.is_untouched()) << problem.call() << ", under a cap of " << bytes;
      return false;
    });
  }
}

}  // namespace
}  // namespace tephra::suites
