// QR with column pivoting. Each run checks the factors, the fixed columns and the pivots' order.
#include <numeric>

#include "suites/case.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

using Numbers = HostView<Number>;
using Order = std::vector<int>;

Case pivoted(const char* entry, char precision, Index m, Index n, Index nb = 0) {
  return Case{call_of(entry, precision, m, n)}.with_nb(nb);
}

Case with_marks(Case c, const Order& marks) {
  c.inputs.first.edit_inputs = [marks](catalogue::Arrays& in) {
    in["jpvt"] = Array::of_integers(marks);
  };
  return c;
}

Order order_of(const Problem& problem) { return problem.result()["jpvt"].integers(); }

Order lapacks_order(const Problem& problem) {
  double seconds = 0;
  return problem.run_on_cpu(0, seconds).value_or(catalogue::Values{})["jpvt"].integers();
}

bool is_single(char precision) { return precision == 's' || precision == 'c'; }

Edit each_entry(const std::function<Number(Number, Index, Index)>& change) {
  return [change](Numbers a) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = change(a(i, j), i, j);
    }
  };
}

TEST(PivotedQr, ChoosesLapacksPivots) {
  for (const char precision : {'d', 'z'}) {
    for (const auto& [m, n] : {std::pair{70, 70}, {100, 37}, {37, 100}, {1, 9}, {9, 1}}) {
      for (const int form : {0, 1}) {
        Case c = pivoted("geqp3_gpu", precision, m, n, form == 0 ? 0 : 5);
        c.call.form = form;
        const Problem problem = run(c);
        EXPECT_EQ(order_of(problem), lapacks_order(problem)) << c;
      }
    }
  }
}

TEST(PivotedQr, HoldsOnSeededShapesAndKinds) {
  Dice dice("geqp3");
  for (int trial = 0; trial < 60; ++trial) {
    Case c = pivoted(dice.pick({"geqp3_gpu", "geqp3"}), dice.pick(kPrecisions), dice.draw(1, 70),
                     dice.draw(1, 70), dice.pick<Index>({0, 2, 7, 32}));
    c.matrix() = {support::kinds.at(trial % 10).second, dice.seed()};
    Order marks(c.call.n);
    const Index odds = dice.pick<Index>({1, 3, 1000, 1000});
    for (int& mark : marks) mark = dice.one_in(odds) ? 1 : 0;
    run(with_marks(c, marks).shifted(dice.draw(0, 3), dice.draw(0, 1)));
  }
}

// On a GPU: several blocks, columns that leave no room for a reflector or do not fit at all, and
// more columns than a pass can take.
TEST(PivotedQr, HoldsOnLongAndWideMatrices) {
  const Edit with_twins = [](Numbers a) {
    for (Index j = 1; j < a.cols(); j += 2) std::copy_n(&a(0, j - 1), a.rows(), &a(0, j));
  };
  for (const char precision : {'s', 'z'}) {
    const int longest = precision == 's' ? 60001 : 15001;
    for (const auto& [m, n, nb] : {std::array{1100, 35, 0},
                                   {1100, 35, 20},
                                   {longest / 2, 5, 3},
                                   {longest, 5, 3},
                                   {5, 1500, 0}})
      run(pivoted("geqp3_gpu", precision, m, n, nb).edited(with_twins));
  }
}

TEST(PivotedQr, BreaksTiesToTheLeft) {
  for (const char precision : kPrecisions) {
    const Case c = pivoted("geqp3_gpu", precision, 40, 40, is_single(precision) ? 0 : 6);
    Order expected(40);
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_EQ(order_of(run(c.edited(each_entry([](Number, Index, Index) { return 0; })))),
              expected);
    // The first column takes the place of the large one, and stays there.
    const auto diagonal = [](Number, Index i, Index j) { return i != j ? 0 : j == 30 ? 2 : 1; };
    const Problem problem = run(c.edited(each_entry(diagonal)));
    std::swap(expected[0], expected[30]);
    EXPECT_EQ(order_of(problem), expected);

    const Edit twins = [](Numbers a) {
      for (Index i = 0; i < a.rows(); ++i) {
        a(i, 5) *= 64;
        a(i, 38) = a(i, 17) = a(i, 16) *= 8;
      }
    };
    const Order order = order_of(run(c.edited(twins)));
    EXPECT_EQ(Order(order.begin(), order.begin() + 2), (Order{6, 17}));
  }
}

// After one step, subtraction leaves no digit of these norms.
TEST(PivotedQr, MeasuresSpoiledNormsAgain) {
  for (const char precision : kPrecisions) {
    const double tiny = is_single(precision) ? 1e-6 : 1e-12;
    const auto nearly_parallel = [=](Number, Index i, Index j) {
      return i == 0 ? (j == 0 ? 2 : 1) : i == j ? tiny * static_cast<double>(j) : 0;
    };
    Order expected{1};
    for (int column = 45; column > 1; --column) expected.push_back(column);
    EXPECT_EQ(
        order_of(run(pivoted("geqp3_gpu", precision, 45, 45).edited(each_entry(nearly_parallel)))),
        expected);

    const auto kahan = [](Number, Index i, Index j) {
      return i > j ? 0 : std::pow(0.6, i) * (i == j ? 1 : -0.8);
    };
    const auto hilbert = [](Number, Index i, Index j) {
      return 1 / static_cast<double>(i + j + 1);
    };
    const auto ones = [](Number, Index, Index) { return 1; };
    for (const Edit& edit : {each_entry(kahan), each_entry(hilbert), each_entry(ones)})
      for (const Index nb : {0, 8}) run(pivoted("geqp3_gpu", precision, 60, 50, nb).edited(edit));
  }
}

TEST(PivotedQr, IsSafeAtAnyScale) {
  for (const char precision : kPrecisions) {
    const int top = is_single(precision) ? 127 : 1023;
    const auto scaled = [&](const char* entry, const std::function<int(Index, Index)>& exponent) {
      return pivoted(entry, precision, 40, 36, precision == 'd' ? 8 : 0)
          .edited(each_entry(
              [=](Number x, Index i, Index j) { return x * std::ldexp(1.0, exponent(i, j)); }));
    };
    for (const char* entry : {"geqp3_gpu", "geqp3"}) {
      const Order usual = order_of(run(scaled(entry, [](Index, Index) { return 0; })));
      for (const int exponent : {top - 3, top / 2 + 9, -top / 2 - 9, 14 - top})
        EXPECT_EQ(order_of(run(scaled(entry, [=](Index, Index) { return exponent; }))), usual);
      // Only some columns are scaled down, and each by its own factor.
      run(scaled(entry, [=](Index, Index j) { return top - 3 - narrow(j * 7 % 36); }));
      run(scaled(entry, [=](Index, Index j) { return (narrow(j % 3) - 1) * (top - 14); }));
      run(scaled(entry, [=](Index i, Index) { return (1 - narrow(i / 14)) * (top - 14); }));
    }
  }
}

TEST(PivotedQr, KeepsSubnormalColumnsAndLightRows) {
  const auto factor = [](std::array<double, 4> entries) {
    return run_unchecked(
        pivoted("geqp3_gpu", 'd', 2, 2).edited(each_entry([=](Number, Index i, Index j) {
          return entries.at(i + 2 * j);
        })));
  };
  const double unit = std::ldexp(1.0, -1066);
  const Problem tiny = factor({0, unit, 3 * unit, 4 * unit});
  EXPECT_EQ(order_of(tiny), (Order{2, 1}));
  EXPECT_EQ(tiny.result()["A"].at(0, 0).real(), -5 * unit);
  EXPECT_NEAR(tiny.result()["A"].at(1, 0).real(), 0.5, 1e-15);

  const Problem light = factor({2e150, 4e-150, 1e150, 5e-150});
  EXPECT_NEAR(std::abs(light.result()["A"].at(1, 1)), 3e-150, 1e-164);
}

TEST(PivotedQr, NamesTheFirstColumnThatIsNotFinite) {
  for (const char* entry : {"geqp3_gpu", "geqp3"}) {
    for (const char precision : kPrecisions) {
      for (const double bad : {NAN, INFINITY}) {
        Case c =
            pivoted(entry, precision, 40, 36, is_single(precision) ? 0 : 8).edited([=](Numbers a) {
              a(39, 4) = a(0, 21) = bad;
            });
        c.call.form = std::isnan(bad) ? 0 : 1;
        const Problem problem = run_unchecked(c);
        EXPECT_EQ(problem.first_info(), 5) << c;
        Order order = order_of(problem);
        if (c.call.form == 0) {
          EXPECT_EQ(order[34] + order[35], 5 + 22) << c;
        }
        std::ranges::sort(order);
        for (int j = 0; j < 36; ++j) EXPECT_EQ(order[j], j + 1) << c;
        EXPECT_FALSE(std::isfinite(std::abs(problem.result()["A"].at(35, 35)))) << c;
      }
    }
  }
}

// The work array has one entry, and the bands around all operands are checked.
TEST(PivotedQr, OverrunsNothingWithHalfOfTheColumnsFixed) {
  for (Case c : {pivoted("geqp3", 'd', 376, 376), pivoted("geqp3", 'd', 24, 376),
                 pivoted("geqp3", 'c', 95, 95)}) {
    c.call.form = 1;
    run(c);
  }
}

TEST(PivotedQr, OrdersTheColumnsOfAMatrixWithoutRows) {
  for (const char* entry : {"geqp3_gpu", "geqp3"})
    EXPECT_EQ(order_of(run(with_marks(pivoted(entry, 'd', 0, 4), {0, 0, 1, 1}))),
              (Order{3, 4, 1, 2}));
}

TEST(PivotedQr, RevealsARankOfFifty) {
  const Problem problem =
      run(pivoted("geqp3_gpu", 'd', 120, 100).with_matrix({Kind::rank_deficient}));
  const Array r = problem.result()["A"];
  EXPECT_GT(std::abs(r.at(49, 49)), 1e-2);
  EXPECT_LT(std::abs(r.at(50, 50)), 1e-14);
}

// As JAX does it: the query has no arrays and no queue, and the answer is divided by the entry's
// size.
TEST(PivotedQr, AnswersAQueryAndFollowsAQueue) {
  open_library();
  magma_int_t host_bytes = -1;
  magma_int_t device_bytes = -1;
  magma_int_t info = 1;
  EXPECT_EQ(magma_dgeqp3_expert_gpu_work(2, 2, nullptr, 2, nullptr, nullptr, nullptr, &host_bytes,
                                         nullptr, &device_bytes, &info, nullptr),
            0);
  EXPECT_EQ(host_bytes, 0);
  EXPECT_EQ(device_bytes / sizeof(double), 1);

  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(test::current_device(), &queue), 0);
  const test::DeviceArray a({0, 0, 0, 0});
  const test::DeviceArray tau({0, 0});
  const std::array<double, 4> entries{1, 0, 3, 4};
  std::array<magma_int_t, 2> jpvt{};
  magma_dsetvector_async(4, entries.data(), 1, a.data(), 1, queue);
  EXPECT_EQ(magma_dgeqp3_expert_gpu_work(2, 2, a.data(), 2, jpvt.data(), tau.data(), nullptr,
                                         &host_bytes, nullptr, &device_bytes, &info, queue),
            0);
  EXPECT_EQ(jpvt, (std::array<magma_int_t, 2>{2, 1}));
  EXPECT_NEAR(a.entries()[0], -5, 1e-14);
  magma_queue_destroy(queue);
}

TEST(PivotedQr, HoldsOnEveryMultiprocessor) {
  TEPHRA_LONG_TEST();
  TEPHRA_NEEDS_GPU();
  for (const char precision : kPrecisions)
    run(pivoted("geqp3_gpu", precision, 1300, 1100).with_matrix({Kind::conditioned}));
}

}  // namespace
}  // namespace tephra::suites
