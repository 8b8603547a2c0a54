// The SVD, gelsd and gebrd on hard matrices. `run` checks the ratios of the catalogue.
#include <cmath>
#include <limits>
#include <numbers>

#include "lapack/lapack.hpp"
#include "suites/case.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

using Numbers = HostView<Number>;

bool in_single(char precision) { return catalogue::real_type(precision) == 's'; }

// `jobs` has the letter of jobz, or those of jobu and jobvt.
Case svd_case(const char* entry, char precision, Index m, Index n, std::string_view jobs = "",
              Index nb = 0) {
  Case c{.call = call_of(entry, precision, m, n), .nb = nb};
  c.call.nrhs = 2;
  if (jobs.size() == 1) c.call.jobz = jobs[0];
  if (jobs.size() == 2) std::tie(c.call.jobu, c.call.jobvt) = std::pair(jobs[0], jobs[1]);
  return c;
}

struct Place {
  Index i;
  Index j;
  double down;  // from 0 to 1
  double across;
  bool single;
};

// An entry of a hard matrix, from that of a random one.
struct Formula {
  const char* name;
  Number (*entry)(Number random, Place at);
};

void PrintTo(const Formula& formula, std::ostream* out) { *out << formula.name; }

Case with_formula(const Case& c, const Formula& formula) {
  return c.edited([formula, single = in_single(c.call.precision)](Numbers a) {
    const auto share = [](Index at, Index all) {
      return static_cast<double>(at) / static_cast<double>(all);
    };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i)
        a(i, j) = formula.entry(a(i, j), {i, j, share(i, a.rows()), share(j, a.cols()), single});
    }
  });
}

double decades(double share, bool single) { return std::pow(10.0, (single ? -44 : -320) * share); }

constexpr std::array kFormulas{
    Formula{"zero", [](Number, Place) -> Number { return 0; }},
    Formula{"ones", [](Number, Place) -> Number { return 1; }},
    Formula{"identity", [](Number, Place at) -> Number { return at.i == at.j ? 1 : 0; }},
    Formula{"shift", [](Number x, Place at) { return at.i == at.j + 1 ? x : 0; }},
    Formula{"one_entry", [](Number x, Place at) { return at.i == 5 && at.j == 7 ? x : 0; }},
    Formula{"zero_lines",
            [](Number x, Place at) { return at.i % 3 == 0 || at.j % 4 == 1 ? 0 : x; }},
    Formula{"hilbert",
            [](Number, Place at) -> Number { return 1.0 / static_cast<double>(at.i + at.j + 1); }},
    Formula{"falling_rows", [](Number x, Place at) { return x * decades(at.down, at.single); }},
    Formula{"rising_columns",
            [](Number x, Place at) { return x * decades(1 - at.across, at.single); }},
    Formula{"tiny_corner",
            [](Number x, Place at) {
              if ((at.i < 4) != (at.j < 4)) return Number{};
              return at.i < 4 ? x : x * decades(0.97, at.single);
            }},
    Formula{"huge", [](Number x, Place at) { return x * (at.single ? 0x1p122 : 0x1p1018); }},
    Formula{"tiny", [](Number x, Place at) { return x * (at.single ? 0x1p-124 : 0x1p-1020); }},
    Formula{"largest_unscaled",
            [](Number x, Place at) { return x * (at.single ? 0x1p39 : 0x1p399); }},
    Formula{"smallest_unscaled",
            [](Number x, Place at) { return x * (at.single ? 0x1p-39 : 0x1p-399); }},
};

using HardSvd = testing::TestWithParam<Formula>;

// A block size of 4 takes the band. The precisions and shapes take turns.
TEST_P(HardSvd, HasLapacksRatios) {
  constexpr std::array<std::pair<Index, Index>, 3> kShapes{{{35, 35}, {50, 19}, {19, 41}}};
  std::size_t turn = std::string_view(GetParam().name).size();
  for (const Index nb : {0, 4}) {
    for (const auto& [entry, jobs] :
         {std::pair{"gesvd_gpu", "AA"}, {"gesvd_gpu", "NN"}, {"gelsd_gpu", ""}, {"gebrd", ""}}) {
      for (const auto& [m, n] : kShapes)
        run(with_formula(svd_case(entry, kPrecisions[turn++ % 4], m, n, jobs, nb), GetParam()));
    }
    ++turn;
  }
  for (const char precision : kPrecisions)
    run(with_formula(svd_case("gesdd", precision, 12, 9, "A"), GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Svd, HardSvd, testing::ValuesIn(kFormulas),
                         [](const auto& info) { return info.param.name; });

TEST(Svd, TakesEveryJob) {
  std::size_t turn = 0;
  for (const auto& [m, n, nb] :
       {std::array<Index, 3>{7, 7, 2}, {9, 5, 2}, {5, 9, 2}, {6, 4, 0}, {4, 6, 0}}) {
    for (const char jobu : std::string_view("NSAO")) {
      run(svd_case("gesdd", kPrecisions[turn++ % 4], m, n, {&jobu, 1}, nb));
      for (const char jobvt : std::string_view(jobu == 'O' ? "NSA" : "NSAO")) {
        for (const char* entry : {"gesvd_gpu", "gesvd"})
          run(svd_case(entry, kPrecisions[turn++ % 4], m, n, std::string{jobu, jobvt}, nb)
                  .shifted(3, 1));
      }
    }
  }
}

TEST(Svd, SolvesSeededProblems) {
  TEPHRA_LONG_TEST();
  Dice dice("svd");
  for (int trial = 0; trial < 60; ++trial) {
    const Index m = dice.draw(1, 80);
    const Index n = dice.one_in(3) ? m : dice.draw(1, 80);
    const char* const entry = dice.pick({"gesvd_gpu", "gesvd", "gelsd_gpu", "gelsd", "gebrd"});
    const char precision = dice.pick(kPrecisions);
    const char* const jobs = dice.pick({"SS", "AA", "OA", "SO", "NS", "NN"});
    Case c = svd_case(entry, precision, m, n, jobs, dice.pick<Index>({0, 2, 3, 8, 20}));
    c.call.nrhs = dice.draw(0, 5);
    c.matrix() = {dice.pick({Kind::normal, Kind::conditioned, Kind::graded, Kind::badly_scaled,
                             Kind::rank_deficient}),
                  dice.seed()};
    run(c);
  }
}

// These have several panels, parts and strips, and a band of the full width.
TEST(Svd, ReducesLargerMatrices) {
  TEPHRA_LONG_TEST();
  run(svd_case("gebrd", 'z', 600, 40));
  run(svd_case("gebrd", 's', 300, 290));
  run(svd_case("gebrd", 'd', 3000, 35));
  run(svd_case("gebrd", 'c', 140, 135));
  run(svd_case("gesvd_gpu", 'd', 170, 170, "SS"));
  run(svd_case("gesvd_gpu", 'd', 140, 140, "SS", 32));
  run(svd_case("gesvd_gpu", 'z', 129, 130, "SS", 32));
  run(svd_case("gesvd_gpu", 'c', 700, 40, "OS"));
}

TEST(Svd, ReducesThroughABandByItself) {
  TEPHRA_NEEDS_GPU(Index{4} << 30);
  constexpr Index kOrder = 3000;
  for (const char precision : kPrecisions)
    run(svd_case("gesvd_gpu", precision, kOrder, kOrder, "SS"));
}

TEST(Svd, ReducesHardMatricesAcrossTheWholeCard) {
  TEPHRA_NEEDS_GPU(Index{1} << 30);
  std::size_t turn = 0;
  for (const Formula& formula : kFormulas) {
    run(with_formula(svd_case("gebrd", kPrecisions[turn % 4], 401, 390), formula));
    run(with_formula(svd_case("gesvd_gpu", kPrecisions[++turn % 4], 150, 150, "SS", 32), formula));
  }
}

TEST(Svd, FindsRepeatedValuesOverThirtyDecades) {
  // H diag(values) G, for two reflectors from the random entries.
  const Edit repeat = [](Numbers a) {
    const Index n = a.rows();
    const auto random = support::Matrix<Number>::copy_of(a);
    const auto reflector = [&](Index col, Index i, Index j) {
      double squares = 0;
      for (Index row = 0; row < n; ++row) squares += std::norm(random(row, col));
      return (i == j ? 1.0 : 0.0) - 2.0 * random(i, col) * std::conj(random(j, col)) / squares;
    };
    support::Matrix<Number> h(n, n);
    support::Matrix<Number> g(n, n);
    for (Index j = 0; j < n; ++j) {
      const Index decade = j / 4 * 3;
      for (Index i = 0; i < n; ++i) {
        h(i, j) = reflector(0, i, j) * std::pow(10.0, -decade);
        g(i, j) = reflector(1, i, j);
      }
    }
    Lapack<Number>::gemm(Op::none, Op::none, 1, h, g, 0, a);
  };
  for (const char precision : kPrecisions)
    run(svd_case("gesvd_gpu", precision, 44, 44, "SS", precision == 'c' ? 8 : 0).edited(repeat));
}

TEST(Svd, FindsTheValuesOfTheBidiagonalOfOnes) {
  constexpr Index kOrder = 70;
  constexpr Formula kOnes{
      "", [](Number, Place at) -> Number { return at.j == at.i || at.j == at.i + 1 ? 1 : 0; }};
  const Problem problem = run(with_formula(svd_case("gesvd", 'd', kOrder, kOrder, "NN"), kOnes));
  for (Index k = 1; k <= kOrder; ++k) {
    EXPECT_NEAR(problem.result()["s"].at(k - 1).real(),
                2 * std::cos(static_cast<double>(k) * std::numbers::pi / (2 * kOrder + 1)), 1e-14);
  }
}

TEST(Svd, GivesTheSameBitsTwice) {
  for (const Index nb : {0, 4}) {
    const Case c = svd_case("gesvd_gpu", 'z', 45, 40, "SS", nb);
    EXPECT_TRUE(run_unchecked(c).has_same_result(0, run_unchecked(c), 0)) << c;
  }
}

void expect_not_finite(Case c, const char* operand, Index row, Index col, double value) {
  c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) {
    in.at(operand) = in.at(operand).edited([=](Numbers a) { a(row, col) = value; });
  };
  Problem problem = prepare(c);
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, MAGMA_ERR_NAN) << c;
  EXPECT_TRUE(
      test::mentions(magma_last_error(), {concat(operand, " has an entry that is NaN").c_str()}))
      << c;
  problem.fetch();
  EXPECT_TRUE(problem.is_untouched()) << c;
}

TEST(Svd, RefusesWhatIsNotFiniteAndWritesNothing) {
  using Limits = std::numeric_limits<double>;
  std::size_t turn = 0;
  for (const char* entry : {"gesvd_gpu", "gesvd", "gesdd", "gelsd_gpu", "gelsd", "gebrd"}) {
    for (const auto& [m, n] : {std::pair<Index, Index>{3, 3}, {40, 5}, {5, 40}}) {
      for (const double value : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
        const Case c = svd_case(entry, kPrecisions[turn++ % 4], m, n, "OS");
        expect_not_finite(c, "A", 0, 0, value);
        expect_not_finite(c, "A", m - 1, n - 1, value);
        if (c.call.takes("B")) expect_not_finite(c, "B", m - 1, 1, value);
      }
    }
  }
}

TEST(Svd, RefusesToOverwriteAWithBothSides) {
  Problem problem = prepare(svd_case("gesvd_gpu", 'd', 4, 4, "OO"));
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, -2);
  EXPECT_TRUE(test::mentions(magma_last_error(), {"jobvt", "only one side"}));
}

TEST(Svd, NeedsAtMostOneCopyAndSixSquaresOfWorkspace) {
  TEPHRA_LONG_TEST();
  for (const auto& [m, n, jobs] : {std::tuple<Index, Index, const char*>{200, 200, "OS"},
                                   {230, 200, "AA"},
                                   {128, 256, "AA"},
                                   {128, 1500, "SO"},
                                   {3000, 40, "OS"},
                                   {40, 3000, "SO"},
                                   {34, 33, "OS"},
                                   {5, 9000, "SS"},
                                   {9000, 2, "OS"},
                                   {20, 700, "AA"},
                                   {2000, 128, "OS"}}) {
    Case c = svd_case("gesvd_gpu", 's', m, n, jobs);
    const Index k = std::min(m, n);
    const Index padding = k < 128 ? 16000 : 0;
    c.placement.fixed_cap = (m * n + 6 * k * k + padding) * 4;
    run(c);
  }
}

TEST(Gelsd, TakesTheRankFromRcond) {
  for (const auto& [m, n] : {std::pair<Index, Index>{30, 11}, {11, 30}}) {
    for (const auto& [rcond, rank] : {std::pair{0.5, 1}, {3e-4, 4}, {1e-12, 11}}) {
      Case c = svd_case("gelsd_gpu", 'z', m, n);
      c.matrix() = {Kind::conditioned, 1, 1e10};
      c.call.rcond = rcond;
      EXPECT_EQ(run(c).result()["rank"].integers().at(0), rank) << c;
    }
  }
}

TEST(Gelsd, ScalesBothMatricesAndLeavesTheResidual) {
  open_library();
  for (const auto& [of_a, of_b] : {std::pair{1.0, 1.0},
                                   {1e300, 1e305},
                                   {1e-300, 1e-290},
                                   {1e-150, 1e150},
                                   {1e150, 1e-150},
                                   {1.0, 1e-300}}) {
    std::array a{of_a, of_a, of_a, of_a};
    std::array b{of_b, 2 * of_b, 3 * of_b, 6 * of_b};
    double value = 0;
    magma_int_t rank = 0;
    magma_int_t info = 0;
    ASSERT_EQ(magma_dgelsd(4, 1, 1, a.data(), 4, b.data(), 4, &value, -1, &rank, nullptr, 0,
                           nullptr, &info),
              0);
    EXPECT_EQ(rank, 1);
    EXPECT_NEAR(value / of_a, 2, 1e-14);
    EXPECT_NEAR(b[0] / (of_b / of_a), 3, 1e-14);
    EXPECT_NEAR(std::hypot(b[1] / of_b, b[2] / of_b, b[3] / of_b), std::sqrt(14.0), 1e-14);
  }
}

// The solution, in the place of B. A has two columns.
std::vector<double> least_norm(std::vector<double> a, std::vector<double> b, double rcond) {
  open_library();
  const auto m = static_cast<magma_int_t>(a.size() / 2);
  std::array<double, 2> values{};
  magma_int_t rank = 0;
  magma_int_t info = 0;
  EXPECT_EQ(magma_dgelsd(m, 2, static_cast<magma_int_t>(b.size()) / m, a.data(), m, b.data(), m,
                         values.data(), rcond, &rank, nullptr, 0, nullptr, &info),
            0);
  return b;
}

TEST(Gelsd, KeepsASmallRightHandSideBesideALargeOne) {
  const auto x = least_norm({1, 1, 1, 1, 2, 3}, {3e290, 5e290, 7e290, 3e-290, 5e-290, 7e-290}, -1);
  EXPECT_NEAR(x[1] / 1e290, 2, 1e-13);
  EXPECT_NEAR(x[4] / 1e-290, 2, 1e-13);
}

TEST(Gelsd, LeavesRoomToDivideByATinyValue) {
  const auto x = least_norm({1e-100, 0, 0, 1e-310}, {1e-200, 1e-200}, 1e-250);
  EXPECT_NEAR(x[0] / 1e-100, 1, 1e-13);
  EXPECT_NEAR(x[1] / 1e110, 1, 1e-13);
}

TEST(Gelsd, TakesEntriesWhoseModulusOverflows) {
  open_library();
  magmaFloatComplex a{3e38F, 3e38F};
  magmaFloatComplex b{-3e38F, 3e38F};
  float value = 0;
  magma_int_t rank = 0;
  magma_int_t info = 0;
  ASSERT_EQ(
      magma_cgelsd(1, 1, 1, &a, 1, &b, 1, &value, -1, &rank, nullptr, 0, nullptr, nullptr, &info),
      0);
  EXPECT_NEAR(std::hypot(b.x, b.y - 1), 0, 1e-6);
}

TEST(Gelsd, AnswersAQueryAndNothingElse) {
  open_library();
  magmaFloatComplex work{};
  float rwork = 0;
  magma_int_t iwork = 0;
  magma_int_t info = 1;
  EXPECT_EQ(magma_cgelsd(9, 5, 1, nullptr, 9, nullptr, 9, nullptr, -1, nullptr, &work, -1, &rwork,
                         &iwork, &info),
            0);
  EXPECT_EQ(std::tuple(work.x, rwork, iwork), std::tuple(1, 1, 1));
}

}  // namespace
}  // namespace tephra::suites
