// The model, on small schedules with known answers. Times are in milliseconds.
#include "scaling/simulator.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tephra::bench {
namespace {

constexpr double kTolerance = 1e-9;
constexpr int kCards = 3;

class Model : public testing::Test {
 protected:
  Model() {
    schedule_.devices = kCards;
    for (int card = 0; card < kCards; ++card) {
      for (const char* kind : {"panel", "update", "send"}) schedule_.queues.push_back({card, kind});
    }
  }

  static int panel(int card) { return 3 * card; }
  static int update(int card) { return 3 * card + 1; }
  static int sender(int card) { return 3 * card + 2; }

  int add(const Step& step) {
    schedule_.steps.push_back(step);
    return static_cast<int>(schedule_.steps.size()) - 1;
  }

  int compute(int queue, double ms, int after = kNone) {
    return add({.kind = Step::Kind::compute,
                .name = "work",
                .queue = queue,
                .after = after,
                .seconds = ms / 1e3});
  }

  // Its measured time, which the link replaces, is far off.
  int send(int queue, int peer, double megabytes, int after = kNone) {
    return add({.kind = Step::Kind::transfer,
                .name = "transfer",
                .queue = queue,
                .after = after,
                .peer = peer,
                .bytes = 1e6 * megabytes,
                .seconds = 77});
  }

  double total() const { return simulate(schedule_, assumed_).ms; }

  double on_path(const std::string& queue, const std::string& name) const {
    for (const PathPart& part : simulate(schedule_, assumed_).critical_path) {
      if (part.queue == queue && part.name == name) return part.ms;
    }
    return 0;
  }

  Schedule schedule_;
  Assumptions assumed_{.link_bytes_per_second = 1e9};  // a megabyte takes a millisecond
};

TEST_F(Model, CardsWorkAtOnceAndQueuesInOrder) {
  EXPECT_EQ(total(), 0);
  compute(update(0), 3);
  compute(update(0), 4);
  compute(update(1), 5);
  const Prediction prediction = simulate(schedule_, assumed_);
  EXPECT_NEAR(prediction.ms, 7, kTolerance);
  EXPECT_NEAR(prediction.idle_ms[0], 0, kTolerance);
  EXPECT_NEAR(prediction.idle_ms[1], 2, kTolerance);
  EXPECT_NEAR(prediction.idle_ms[2], 7, kTolerance);
}

TEST_F(Model, APanelPreemptsAnUpdate) {
  compute(update(0), 10);
  const int urgent = compute(panel(0), 3, compute(panel(1), 2));
  EXPECT_NEAR(total(), 13, kTolerance);
  EXPECT_NEAR(on_path("update", "work"), 10, kTolerance);
  EXPECT_NEAR(on_path("update", "waiting for the card"), 3, kTolerance);
  compute(update(2), 20, urgent);
  EXPECT_NEAR(total(), 25, kTolerance);
  EXPECT_NEAR(on_path("panel", "work"), 5, kTolerance);
  EXPECT_NEAR(panel_chain_ms(schedule_), 5, kTolerance);
}

TEST_F(Model, ATransferTakesLatencyPlusBytesAndLeavesTheCardFree) {
  assumed_.link_latency = 0.5e-3;
  compute(update(0), 5);
  compute(panel(1), 1, send(sender(0), 1, 4));
  EXPECT_NEAR(total(), 5.5, kTolerance);
  EXPECT_NEAR(on_path("send", "transfer"), 4.5, kTolerance);
}

TEST_F(Model, ALinkCarriesOneTransferInEachDirection) {
  send(sender(0), 1, 4);
  send(sender(1), 0, 4);
  EXPECT_NEAR(total(), 4, kTolerance);
  send(sender(2), 1, 3);
  EXPECT_NEAR(total(), 7, kTolerance);
  EXPECT_NEAR(on_path("send", "waiting for a link"), 4, kTolerance);
  send(panel(0), 2, 5);
  EXPECT_NEAR(total(), 9, kTolerance);
}

TEST_F(Model, ATransferKeepsItsLinksAgainstAnOlderOne) {
  send(sender(0), 1, 2);
  const int older = send(sender(2), 1, 1);
  send(panel(2), 0, 5, compute(panel(1), 1));
  compute(update(1), 10, older);
  EXPECT_NEAR(total(), 17, kTolerance);
}

TEST_F(Model, TheThreadSubmitsInTurnAndWaits) {
  assumed_.operation_cost = 1e-3;
  assumed_.event_cost = 0.25e-3;
  compute(panel(0), 5);
  const int recorded = add({.queue = panel(0)});
  compute(panel(1), 5);
  EXPECT_NEAR(total(), 7.25, kTolerance);
  add({.after = recorded});
  compute(kNone, 2);
  compute(panel(2), 3);
  EXPECT_NEAR(total(), 12, kTolerance);
  EXPECT_NEAR(on_path("CPU", "submitting"), 2, kTolerance);
  EXPECT_NEAR(on_path("CPU", "work"), 2, kTolerance);
}

TEST_F(Model, RandomSchedulesKeepTheirBoundsAndThePathAddsUp) {
  std::mt19937 engine(1);
  const auto below = [&](int end) { return static_cast<int>(engine() % end); };
  for (int round = 0; round < 50; ++round) {
    schedule_.steps.clear();
    double serial = 0;
    for (int step = 0; step < 60; ++step) {
      const int card = below(kCards);
      const int after = below(step + 1) - 1;
      const double ms = below(100) / 7.0;
      serial += ms;
      if (below(3) == 0) {
        send(sender(card), (card + 1 + below(kCards - 1)) % kCards, ms, after);
      } else {
        compute(below(2) == 0 ? panel(card) : update(card), ms, after);
      }
    }
    const Prediction prediction = simulate(schedule_, assumed_);
    double path = 0;
    for (const PathPart& part : prediction.critical_path) path += part.ms;
    EXPECT_NEAR(path, prediction.ms, kTolerance);
    EXPECT_LE(prediction.ms, serial + kTolerance);
    for (const double idle : prediction.idle_ms) EXPECT_GE(idle, -kTolerance);
  }
}

TEST_F(Model, BusyTimeIsAUnionAndSharesIncludeTheCpu) {
  const auto span = [&](int queue, double start, double seconds, double flops) {
    add({.kind = Step::Kind::compute,
         .queue = queue,
         .flops = flops,
         .start = start,
         .seconds = seconds});
  };
  span(update(0), 0, 4, 30);
  span(panel(0), 7, 1, 10);
  span(panel(0), 1, 1, 10);
  span(panel(0), 3, 2, 10);
  span(panel(1), 0, 9, 30);
  span(kNone, 0, 9, 10);
  send(sender(0), 1, 1);
  EXPECT_EQ(schedule_.busy_seconds(0), 6);
  EXPECT_EQ(schedule_.busy_seconds(2), 0);
  EXPECT_DOUBLE_EQ(schedule_.flop_share(0), 0.6);
}

}  // namespace
}  // namespace tephra::bench
