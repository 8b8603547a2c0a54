#include <gtest/gtest.h>

#include <random>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "core/cholesky_limits.hpp"
#include "schedule/rank_factor.hpp"

namespace tephra {
namespace {

DeviceProperties card(int architecture, int multiprocessors) {
  return {.backend = Backend::cuda,
          .name = "card",
          .architecture = architecture,
          .multiprocessors = multiprocessors,
          .keeps_leaves_in_registers = true};
}

PanelKind panel_for(char precision, const DeviceProperties& device, Overrides overrides = {}) {
  return kLuTuning.blocking({precision, 4096, 4096}, device, overrides).panel;
}

TEST(Tuning, ChoosesThePanelFromTheTableOrTheCard) {
  EXPECT_EQ(panel_for('d', card(900, 132)), PanelKind::gpu);
  EXPECT_EQ(panel_for('d', card(800, 14)), PanelKind::gpu);
  EXPECT_EQ(panel_for('d', card(890, 128)), PanelKind::gpu);
  EXPECT_EQ(panel_for('s', card(870, 8)), PanelKind::gpu);
  EXPECT_EQ(panel_for('d', card(870, 8)), PanelKind::cpu);
  EXPECT_EQ(panel_for('d', card(870, 8), {PanelKind::gpu, {}}), PanelKind::gpu);
  EXPECT_EQ(panel_for('d', card(900, 132), {PanelKind::cpu, {}}), PanelKind::cpu);
}

TEST(Tuning, NarrowsTheLuLeafThatOutgrowsSharedMemory) {
  const Problem problem{'d', 100000, 1000};
  EXPECT_EQ(kLuTuning.blocking(problem, card(900, 132), {}).leaf, 32);
  EXPECT_EQ(kLuTuning.blocking(problem, card(750, 40), {}).leaf, 8);
}

TEST(Tuning, KeepsEveryBlockingWithinTheKernelsLimits) {
  std::mt19937 random(7);
  const auto size = [&] { return static_cast<Index>(1 + random() % (2U << random() % 17)); };
  for (int trial = 0; trial < 2000; ++trial) {
    const Problem problem{"sdcz"[random() % 4], size(), size()};
    const Tuning* const tuning = std::array{&kLuTuning, &kQrTuning, &kCholeskyTuning}.at(trial % 3);
    const Blocking blocking = tuning->blocking(problem, card(900, 132), {});
    const Index diagonal = std::min(problem.rows, problem.cols);
    SCOPED_TRACE(trial);
    const Index widest = problem.rows <= kSmallOrder ? kSmallOrder : leaf_width(problem.precision);
    EXPECT_LE(blocking.leaf, tuning == &kCholeskyTuning ? kMaxCholeskyLeaf : widest);
    if (tuning == &kLuTuning) {
      EXPECT_LE(blocking.widest_panel(diagonal, problem.cols), kMaxSwaps);
    }
    if (tuning != &kQrTuning) continue;
    for (const auto& tier : blocking.tiers)
      EXPECT_EQ(tier.width % tuning->block_size(problem, {}), 0);
  }
}

TEST(Tuning, RanksKeepTheCallersBlockUnlessItIsTooNarrowOrTooWide) {
  const Problem square{'d', 16384, 16384, 2};
  EXPECT_EQ(width_among_ranks(square, Part::all, 512, 384), 384);
  for (const Index block : {0, 16, 2048}) {
    EXPECT_EQ(width_among_ranks(square, Part::all, 512, block), 128);
    EXPECT_EQ(width_among_ranks(square, Part::lower, 512, block), 512);
  }
  EXPECT_EQ(width_among_ranks({'d', 100'000, 300, 4}, Part::all, 128, 64), 32);
}

}  // namespace
}  // namespace tephra
