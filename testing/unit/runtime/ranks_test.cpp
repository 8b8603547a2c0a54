// The algorithms across ranks, under the ordering checker and with a failure at every step.
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <thread>

#include "algorithms/qr/qr.hpp"
#include "schedule/agree_on_status.hpp"
#include "schedule/rank_factor.hpp"
#include "unit/runtime/factorization.hpp"
#include "unit/runtime/shared_matrix.hpp"
#include "unit/runtime/thread_network.hpp"
#include "unit/support/ordering_checker.hpp"

namespace tephra::test {
namespace {

// Fails the k-th thing that a thread asks of a queue or does on the host.
class StepFault final : public Observer {
 public:
  StepFault() { observers().push_back(this); }
  ~StepFault() override { std::erase(observers(), this); }

  void submitting(Queue* /*queue*/, const Operation& /*operation*/) override { step(); }
  void submitted(Queue* /*queue*/) override { step(); }
  void synchronized(Queue& /*queue*/) override { step(); }

  static inline thread_local int steps_left = 0;

 private:
  static void step() {
    if (--steps_left == 0) throw Error(Status::unknown, "the injected failure");
  }
};

class Ranks : public testing::TestWithParam<Variant> {
 protected:
  struct Input {
    int ranks;
    Index rows;
    Index cols;
    Index block = 4;
    Index zeroed = -1;     // a row and a column
    bool unalike = false;  // odd ranks want wider panels of the other kind
    int victim = -1;
    int failing_step = 0;
  };

  struct Outcome {
    Index info = 0;
    int writes = 0;
    std::vector<double> entries;  // then tau and the pivots
  };

  static std::vector<double> generate(const Layout& layout, Index zeroed) {
    std::mt19937 random(layout.rows + layout.cols);
    std::vector<double> entries(layout.rows * layout.cols);
    const HostView<double> a(entries.data(), layout.rows, layout.cols, layout.rows);
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        const double entry = std::uniform_real_distribution<double>(-1, 1)(random);
        const bool dominates = i == j && layout.form != Part::all;
        a(i, j) = i == zeroed || j == zeroed ? 0
                  : dominates                ? static_cast<double>(a.cols())
                                             : entry;
      }
    }
    return entries;
  }

  // Checks that all ranks learn the same.
  Outcome factor(const Input& input) {
    const Variant& variant = GetParam();
    const Layout layout = variant.layout(input.rows, input.cols);
    std::vector<double> entries = generate(layout, input.zeroed);
    while (std::ssize(pools_) < input.ranks) {
      pools_.emplace_back(*devices_.emplace_back(open_test_device(narrow(std::ssize(pools_)))));
    }

    Switchboard board(input.ranks);
    std::vector<Outcome> outcomes(input.ranks);
    const auto run = [&](int rank) {
      StepFault::steps_left = rank == input.victim ? input.failing_step : 0;
      ThreadNetwork network(board, rank);
      SharedMatrix<double> matrix({entries.data(), layout.rows, layout.cols, layout.rows}, rank);
      Overrides overrides{variant.panel, input.block};
      if (input.unalike && rank % 2 == 1) {
        overrides = {overrides.panel == PanelKind::cpu ? PanelKind::gpu : PanelKind::cpu, 100};
      }
      Results results(layout.diagonal());
      const RankCall call{'d', layout.form, layout.rows, layout.cols, network, matrix, nullptr};
      const auto make = [&](DeviceGroup& group, const Plan& plan) {
        return variant.make(group, plan, results);
      };
      const Index info = on_all_ranks(
          network,
          [&] {
            return factor_as_rank<double>(pools_[rank], overrides, call, *variant.tuning, make);
          },
          [&](const std::exception& failure) {
            EXPECT_EQ(rank, input.victim) << failure.what();
            return kFailed;
          });
      outcomes[rank] = {info, matrix.writes, info < 0 ? std::vector<double>() : results.joined()};
    };
    {
      std::vector<std::jthread> threads(input.ranks);
      for (int rank = 0; rank < input.ranks; ++rank) threads[rank] = std::jthread(run, rank);
    }
    for (const Outcome& outcome : outcomes) {
      EXPECT_EQ(outcome.info, outcomes[0].info);
      EXPECT_EQ(outcome.writes, outcomes[0].writes);
      EXPECT_EQ(outcome.entries, outcomes[0].entries);
    }
    outcomes[0].entries.insert(outcomes[0].entries.begin(), entries.begin(), entries.end());
    return outcomes[0];
  }

  void expect_as_on_one_rank(const Outcome& found, const Input& input) {
    const Outcome alone = factor({1, input.rows, input.cols, 1000});
    EXPECT_EQ(found.info, 0);
    const auto close = [](double x, double y) { return std::abs(x - y) < 1e-10; };
    EXPECT_TRUE(std::ranges::equal(found.entries, alone.entries, close));
  }

  static constexpr Index kFailed = -116;

  std::vector<std::unique_ptr<Device>> devices_;
  std::deque<ContextPool> pools_;
};

TEST_P(Ranks, FactorInOrderWhateverTheShape) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  for (const int ranks : {2, 3, 4, 9}) {
    for (const bool unalike : {false, true}) {
      const Input input{ranks, up_to(70), up_to(70), 2 + up_to(7), -1, unalike};
      SCOPED_TRACE(concat(ranks, " ranks, ", input.rows, " x ", input.cols, " by ", input.block));
      Outcome found;
      {
        const OrderingChecker checker;
        found = factor(input);
        EXPECT_EQ(checker.races(), std::vector<std::string>{});
        EXPECT_EQ(checker.strays(), std::vector<std::string>{});
      }
      expect_as_on_one_rank(found, input);
    }
  }
}

TEST_P(Ranks, AllLearnOfTheFirstBadColumn) {
  for (const Index column : {0, 5, 10, 21}) {
    const Index expected = GetParam().tuning == &kQrTuning ? 0 : column + 1;
    EXPECT_EQ(factor({3, 22, 22, 4, column, column == 10}).info, expected);
  }
}

TEST_P(Ranks, AFailureAtAnyStepOfOneReachesAll) {
  const Input sound{3, 9, 9, 2};
  const std::vector<double> original = generate(GetParam().layout(9, 9), -1);
  const StepFault fault;
  Input input = sound;
  input.victim = 1;
  int harmless = 0;
  Outcome found;
  for (input.failing_step = 1; (found = factor(input)).info == kFailed; ++input.failing_step) {
    if (found.writes > 0) continue;
    ++harmless;
    ASSERT_EQ(found.entries, original) << "step " << input.failing_step;
  }
  EXPECT_GT(harmless, input.failing_step / 2);
  EXPECT_LT(harmless, input.failing_step - 1);
  expect_as_on_one_rank(found, sound);
}

INSTANTIATE_TEST_SUITE_P(Algorithms, Ranks, testing::ValuesIn(shared_variants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tephra::test
