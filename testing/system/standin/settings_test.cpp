// The stand-in's settings, and its rule for what is large.
#include "standin/common/settings.hpp"

#include <gtest/gtest.h>

#include <climits>
#include <random>

#include "standin/common/message.hpp"
#include "standin/common/problem.hpp"

namespace tephra::standin {

const char* const kLibraryName = "test_standin";

namespace {

TEST(StandInSettings, Crossover) {
  EXPECT_EQ(parse_crossover(""), Crossover{});
  EXPECT_EQ(parse_crossover("auto"), Crossover{});
  EXPECT_EQ(parse_crossover("0"), (Crossover{0, true}));
  EXPECT_EQ(parse_crossover("2147483647"), (Crossover{2147483647, true}));
  for (const char* bad :
       {"-1", "-0", "+1", " 1", "1 ", "1.5", "1e3", "0x10", "2147483648", "Auto"}) {
    EXPECT_FALSE(parse_crossover(bad)) << bad;
  }
}

TEST(StandInSettings, Statistics) {
  EXPECT_EQ(parse_statistics(""), false);
  EXPECT_EQ(parse_statistics("0"), false);
  EXPECT_EQ(parse_statistics("1"), true);
  for (const char* bad : {"2", "on", "01", "1 "}) EXPECT_FALSE(parse_statistics(bad)) << bad;
}

constexpr Card kT4{750, 40, 32};

TEST(StandInSettings, HopperAndTheHostKeepTheMeasuredCrossover) {
  for (const Card card : {Card{900, 114, 2}, Card{900, 132, 2}, Card{}}) {
    for (const int cores : {1, 16, 64, 512}) {
      for (const char precision : {'s', 'd', 'c', 'z'}) {
        EXPECT_EQ(crossover_for(card, precision, cores), 4096) << precision << cores;
      }
    }
  }
}

TEST(StandInSettings, SlowDoublesStayOnAFasterCpu) {
  for (const char precision : {'d', 'z'})
    EXPECT_EQ(crossover_for(kT4, precision, 16), std::nullopt);
  for (const char precision : {'s', 'c'}) EXPECT_EQ(crossover_for(kT4, precision, 16), 4096);
  EXPECT_EQ(crossover_for(kT4, 'd', 4), 5632);
  EXPECT_EQ(crossover_for({890, 128, 64}, 'd', 16), 6656);  // an RTX 4090
  EXPECT_EQ(crossover_for({800, 108, 2}, 'd', 16), 4096);   // an A100
}

TEST(StandInSettings, ASlowerCardOrMoreCoresNeverLowerTheCrossover) {
  std::mt19937 random(15);
  const auto order = [](const Card& card, int cores) {
    return crossover_for(card, 'd', cores).value_or(INT_MAX);
  };
  for (int trial = 0; trial < 1000; ++trial) {
    const int multiprocessors = 2 + static_cast<int>(random() % 200);
    const int slowdown = 2 << (random() % 6);
    const int cores = 1 + static_cast<int>(random() % 100);
    const int base = order({860, multiprocessors, slowdown}, cores);
    EXPECT_GE(base, 4096);
    EXPECT_GE(order({860, multiprocessors / 2, slowdown}, cores), base);
    EXPECT_GE(order({860, multiprocessors, 2 * slowdown}, cores), base);
    EXPECT_GE(order({860, multiprocessors, slowdown}, 2 * cores), base);
  }
}

TEST(StandInSettings, WhatIsLarge) {
  const auto factors = [](int rows, int cols, int order) {
    return Problem{.factored = {nullptr, rows, cols}}.reaches(order);
  };
  const auto solves = [](int n, int nrhs, int order) {
    return Problem{.rhs = {nullptr, n, nrhs}}.reaches(order);
  };
  EXPECT_TRUE(factors(1, 1, 0) && solves(1, 1, 0));
  EXPECT_TRUE(factors(4096, 4096, 4096));
  EXPECT_FALSE(factors(4095, 4095, 4096));
  EXPECT_TRUE(factors(16384, 2048, 4096) && factors(2048, 16384, 4096));
  EXPECT_FALSE(factors(16383, 2048, 4096));
  EXPECT_FALSE(factors(2147483647, 127, 4096));
  EXPECT_TRUE(solves(4096, 128, 4096));
  for (const auto& [goal, least] : {std::pair{Goal::pivoted_qr, 2048},
                                    {Goal::eigenvalues, 2048},
                                    {Goal::eigenvectors, 1365},
                                    {Goal::singular_values, 1365},
                                    {Goal::nonsymmetric, 1024}}) {
    for (const int n : {least - 1, least}) {
      const Problem problem{.factored = {nullptr, n, n}, .goal = goal};
      EXPECT_EQ(problem.reaches(4096), n == least);
    }
  }
  EXPECT_FALSE(solves(100000, 127, 4096) || solves(4095, 100000, 4096));
}

}  // namespace
}  // namespace tephra::standin
