// Hard inputs for LDL, and its agreement with LAPACK. `run` checks the ratios and info, and that
// the other triangle is neither read nor written.
#include "suites/case.hpp"
#include "support/ldl_check.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

using catalogue::Values;
using Entries = HostView<Number>;

Case ldl_case(const char* entry, char precision, Part uplo, Index n, Index nb = 0) {
  Case c{.call = call_of(entry, precision, n, n), .nb = nb};
  c.call.uplo = uplo;
  return c;
}

// The matrix, row by row, times 2 to the exponent. For the upper triangle it is reversed, so that
// the factorization takes the same path.
Case given(const char* entry, char precision, Part uplo, const std::vector<double>& rows,
           int exponent = 0, Index nb = 0) {
  const auto n = static_cast<Index>(std::sqrt(rows.size()));
  return ldl_case(entry, precision, uplo, n, nb).edited([=](Entries a) {
    for (Index at = 0; at < n * n; ++at) {
      a(at / n, at % n) = std::ldexp(rows[uplo == Part::lower ? at : n * n - 1 - at], exponent);
    }
  });
}

// Gives it the right-hand side that is the matrix's last column in the order of the factorization.
void expect_unit_solution(Case c) {
  const Index n = c.call.n;
  const Index col = c.call.uplo == Part::lower ? n - 1 : 0;
  c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) {
    in.at("B") = in.at("B").edited([&](Entries b) {
      for (Index i = 0; i < n; ++i) b(i) = in.at("original").at(i, col);
    });
  };
  const Problem problem = run_unchecked(c);
  const Values out = problem.result();
  EXPECT_EQ(out.info, 0) << c;
  for (Index i = 0; i < n; ++i) {
    EXPECT_LT(std::abs(out["B"].at(i) - (i == col ? 1.0 : 0.0)), 1e-5) << c << ", row " << i;
  }
}

template <class Check>
void for_each_form(std::string_view precisions, Check check) {
  for (const char precision : precisions) {
    for (const Part uplo : {Part::lower, Part::upper}) check(precision, uplo);
  }
}

bool in_single(char precision) { return catalogue::real_type(precision) == 's'; }

void make_saddle_point(Entries a) {
  constexpr Index kUnknowns = 100;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if ((i < kUnknowns) == (j < kUnknowns)) a(i, j) = i == j && i < kUnknowns ? 1 : 0;
    }
  }
}

TEST(Ldl, PivotsAndFactorsAreLapacks) {
  for_each_form("dz", [](char precision, Part uplo) {
    for (const Index nb : {0, 2, 3, 7}) {
      Case c = ldl_case("sytrf_gpu", precision, uplo, nb == 0 ? 70 : 23, nb);
      c.matrix().seed = 1 + nb;
      const Problem problem = run(c);
      double seconds = 0;
      const Values lapack = problem.run_on_cpu(0, seconds).value_or(Values());
      const Values ours = problem.result();
      const std::vector<int> pivots = ours["ipiv"].integers();
      ASSERT_EQ(pivots, lapack["ipiv"].integers()) << c;
      EXPECT_LT(std::ranges::min(pivots), 0) << c;
      double worst = 0;
      for (Index j = 0; j < c.call.n; ++j) {
        const Range rows = catalogue::Entries{uplo}.rows(j, c.call.n);
        for (Index i = rows.begin; i < rows.end; ++i) {
          worst = support::worst(worst, std::abs(ours["A"].at(i, j) - lapack["A"].at(i, j)));
        }
      }
      EXPECT_LT(worst, 1e-9) << c;
    }
  });
}

TEST(Ldl, TheFirstOfEqualCandidatesWins) {
  for (const auto& [uplo, pivots] : {std::pair(Part::lower, std::vector{-2, -2, 3, 4}),
                                     std::pair(Part::upper, std::vector{1, 2, -1, -1})}) {
    const Case c = given("sytrf_gpu", 'd', uplo, {0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0});
    EXPECT_EQ(run(c).result()["ipiv"].integers(), pivots);
  }
}

TEST(Ldl, LapackSolvesWithOurFactorsAndWeWithIts) {
  for_each_form("sz", [](char precision, Part uplo) {
    const Problem factoring = run(ldl_case("sytrf", precision, uplo, 41, 8));
    const Call& call = factoring.call();
    EXPECT_TRUE(support::passes(call.routine().solve(call, factoring.input(), factoring.result())));

    double seconds = 0;
    const Values lapack = factoring.run_on_cpu(0, seconds).value_or(Values());
    Case c = ldl_case("sytrs_gpu", precision, uplo, 41, 5);
    c.inputs.first.edit_inputs = [&](catalogue::Arrays& in) {
      for (const char* name : {"A", "ipiv"}) in.at(name) = lapack[name];
    };
    run(c);
  });
}

// With a zero diagonal nearly every block has order 2, so that some lie across every border.
TEST(Ldl, BlocksAcrossTheBordersOfPanels) {
  for_each_form("sz", [](char precision, Part uplo) {
    for (const Index nb : {2, 3, 5}) {
      run(ldl_case("sysv_gpu", precision, uplo, 18, nb).edited([](Entries a) {
        for (Index j = 0; j < a.cols(); ++j) {
          for (Index i = 0; i < a.rows(); ++i) a(i, j) *= (i + j) % 2 == 0 ? 0 : 1;
        }
      }));
    }
  });
}

TEST(Ldl, SubnormalAndHugePivots) {
  for_each_form(kPrecisions, [](char precision, Part uplo) {
    const int tiny = in_single(precision) ? -140 : -1040;
    const int huge = in_single(precision) ? 125 : 1021;
    for (const int exponent : {tiny, huge}) {
      for (const Index nb : {0, 2}) {
        expect_unit_solution(
            given("sysv_gpu", precision, uplo, {0, 4, 1, 4, 0, 1, 1, 1, 2}, exponent, nb));
        expect_unit_solution(
            given("sysv", precision, uplo, {4, 2, 1, 2, -3, 1, 1, 1, 2}, exponent, nb));
      }
      expect_unit_solution(given("sysv_nopiv_gpu", precision, uplo, {4, 2, 2, -4}, exponent));
    }
    // The bound that the zero must reach to be a pivot underflows here.
    const double t = std::ldexp(1.0, in_single(precision) ? -80 : -600);
    expect_unit_solution(given("sysv_gpu", precision, uplo, {0, t, 0, t, 1, 4, 0, 4, 1}));
    expect_unit_solution(
        given("sysv_gpu", precision, uplo, {std::ldexp(1.0, huge), 0, 0, -std::ldexp(1.0, tiny)}));
  });
}

// The first column's sums overflow in any order. The second must not lose its subnormal entry.
TEST(Ldl, SolutionsCloseToOverflow) {
  for_each_form("sz", [](char precision, Part uplo) {
    const double huge = std::ldexp(1.0, in_single(precision) ? 127 : 1023);
    const double tiny = std::ldexp(1.0, in_single(precision) ? -140 : -1060);
    for (const char* entry : {"sysv_gpu", "sysv_nopiv_gpu"}) {
      Case c = given(entry, precision, uplo, {1, 1, 1, 1, 3, 1, 1, 1, 3}).sized(3, 3, 2);
      const Index apart = uplo == Part::lower ? 0 : 2;
      c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) {
        in.at("B") = in.at("B").edited([&](Entries b) {
          for (Index i = 0; i < 3; ++i) {
            b(i, 0) = (i == apart ? -0.5 : (i == 1 ? 1.5 : -1.5)) * huge;
            b(i, 1) = tiny;
          }
        });
      };
      const Problem problem = run_unchecked(c);
      const Values out = problem.result();
      for (Index i = 0; i < 3; ++i) {
        const double expected = i == apart ? -1 : (i == 1 ? 1 : -0.5);
        EXPECT_LT(std::abs(out["B"].at(i, 0) / huge - expected), 1e-5) << c << ", row " << i;
      }
      EXPECT_LT(std::abs(out["B"].at(apart, 1) / tiny - 1.0), 1e-2) << c;
    }
  });
}

TEST(Ldl, AnInfiniteDiagonalEntryPinsItsUnknown) {
  for_each_form("sz", [](char precision, Part uplo) {
    const double infinity = std::numeric_limits<double>::infinity();
    expect_unit_solution(given("sysv_gpu", precision, uplo, {infinity, 1, 1, 2}));
    const std::vector<double> beyond_a_panel{2, 1, 1,        1, 1, -2, 1, 1,
                                             1, 1, infinity, 1, 1, 1,  1, 4};
    expect_unit_solution(given("sysv_gpu", precision, uplo, beyond_a_panel, 0, 2));
    expect_unit_solution(given("sysv_gpu", precision, uplo, {0, 1, 1, 1, infinity, 1, 1, 1, 2}));
  });
}

TEST(Ldl, AnInfiniteEntryOffTheDiagonalPinsTwoUnknowns) {
  for_each_form("sz", [](char precision, Part uplo) {
    const double infinity = std::numeric_limits<double>::infinity();
    expect_unit_solution(
        given("sysv_gpu", precision, uplo, {1, infinity, 1, infinity, 3, 1, 1, 1, 2}, 0, 2));
  });
}

TEST(Ldl, SingularMatricesHaveFiniteFactorsAndKeepB) {
  for_each_form("sz", [](char precision, Part uplo) {
    const bool lower = uplo == Part::lower;
    expect_info(given("sysv", precision, uplo, std::vector(9, 1.0)), 2);
    expect_info(given("sysv_gpu", precision, uplo, std::vector(25, 0.0), 0, 2), lower ? 1 : 5);
    expect_info(given("sysv_nopiv_gpu", precision, uplo, {0, 1, 1, 0}), 1);
  });
}

TEST(Ldl, ANanAnywhereGivesInfoAndPossiblePivots) {
  for (const Part uplo : {Part::lower, Part::upper}) {
    for (const auto& [row, col] : {std::pair(0, 0), {4, 4}, {8, 0}, {8, 7}, {5, 3}}) {
      const Case c = ldl_case("sytrf_gpu", 'd', uplo, 9, 4).edited([i = row, j = col](Entries a) {
        a(i, j) = a(j, i) = std::nan("");
      });
      const Problem problem = run_unchecked(c);
      const Values out = problem.result();
      const support::UnpackedLdl<double> factors(c.call.triangle(), out["A"].as<double>(),
                                                 out["ipiv"].integers());
      EXPECT_TRUE(factors.is_valid()) << c;
      EXPECT_GT(out.info, 0) << c;
      EXPECT_EQ(out.info, factors.info()) << c;
    }
  }
}

TEST(Ldl, ImaginaryPartsOfTheDiagonalAreIgnored) {
  for (const Part uplo : {Part::lower, Part::upper}) {
    Case c = ldl_case("sysv_gpu", 'z', uplo, 20, 4);
    c.inputs.first.edit_inputs = [](catalogue::Arrays& in) {
      in.at("A") = in.at("A").edited([](Entries a) {
        for (Index j = 0; j < a.cols(); ++j) a(j, j).imag(1e3);
      });
    };
    run(c);
  }
}

TEST(Ldl, InertiaOfASaddlePoint) {
  for_each_form("sd", [](char precision, Part uplo) {
    const Case c = ldl_case("magmablas_siinertia", precision, uplo, 140).edited(make_saddle_point);
    EXPECT_EQ(run(c).result()["counts"].integers(), std::vector({100, 40, 0})) << c;
  });
}

TEST(Ldl, DeterminantInertiaAndInverse) {
  for_each_form("sd", [](char precision, Part uplo) {
    // The determinant is -24 times 2 to the 300, which is beyond single precision.
    const Problem problem = run(given("sidi", precision, uplo, {0, 4, 1, 4, 0, 1, 1, 1, 2}, 100));
    const Values out = problem.result();
    EXPECT_EQ(out["inert"].integers(), std::vector({2, 1, 0}));
    EXPECT_NEAR(out["hdet"].at(0).real(), -4.888886343, 1e-6);
    EXPECT_EQ(out["hdet"].at(1).real(), 91);

    const Problem singular = expect_info(given("sidi", precision, uplo, std::vector(9, -1.0)), 2);
    EXPECT_EQ(singular.result()["inert"].integers(), std::vector({0, 1, 2}));

    // Half of the solution for the identity would fail this.
    Case c = ldl_case("sidi", precision, uplo, 50, 16);
    c.matrix() = {Kind::conditioned, 1, in_single(precision) ? 1e6 : 1e14};
    run(c);
  });
}

TEST(Ldl, ImpossiblePivotsAreRefused) {
  const std::vector<std::vector<int>> bad{{0, 2, 3},   {4, 2, 3},   {1, 1, 3},
                                          {1, 2, -3},  {-2, 2, 3},  {-2, -3, 3},
                                          {-1, -1, 3}, {-4, -4, 3}, {-3, -3, -3}};
  for (const char* entry : {"sytrs_gpu", "sytrs", "sycon_gpu", "magmablas_siinertia", "sidi"}) {
    for (const Part uplo : {Part::lower, Part::upper}) {
      for (std::vector<int> pivots : bad) {
        if (uplo == Part::upper) {
          std::ranges::reverse(pivots);
          for (int& pivot : pivots) pivot = (pivot < 0 ? -4 : 4) - pivot;
        }
        Case c = ldl_case(entry, 'd', uplo, 3);
        c.inputs.first.edit_inputs = [&](catalogue::Arrays& in) {
          in.at("ipiv") = Array::of_integers(pivots);
        };
        Problem problem = prepare(c);
        const Index position = static_cast<Index>(c.entry().position("ipiv")) + 1;
        EXPECT_EQ(problem.attempt(problem.arguments()).returned, -position) << c;
        problem.fetch();
        EXPECT_EQ(problem.damage(), "") << c;
      }
    }
  }
}

TEST(Ldl, PivotsAreReadAfterTheQueuesEarlierWork) {
  open_library();
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(test::current_device(), &queue), 0);
  const test::DeviceArray a({2});
  const test::DeviceArray b({6});
  const test::DeviceArray stored({0});
  const test::DeviceArray counts({0, 0});
  const test::PinnedArray pinned({0});
  auto* const ipiv = reinterpret_cast<magma_int_t*>(pinned.data());
  const magma_int_t pivot = 1;
  magma_setvector(1, sizeof(pivot), &pivot, 1, stored.data(), 1, nullptr);
  const auto behind_a_copy = [&](magma_queue_t on, auto call) {
    *ipiv = 0;
    const test::Backlog backlog(on);
    magma_getvector_async(1, sizeof(pivot), stored.data(), 1, ipiv, 1, on);
    return call();
  };
  magma_int_t info = 0;
  double rcond = 0;
  const auto inertia = [&] {
    return magmablas_dsiinertia(MagmaLower, 1, a.data(), 1, ipiv,
                                reinterpret_cast<int*>(counts.data()), queue);
  };
  const auto solve = [&] {
    return magma_dsytrs_gpu(MagmaLower, 1, 1, a.data(), 1, ipiv, b.data(), 1, &info, nullptr);
  };
  const auto estimate = [&] {
    return magma_dsycon_gpu(MagmaLower, 1, a.data(), 1, ipiv, 2, &rcond, &info);
  };
  EXPECT_EQ(behind_a_copy(queue, inertia), 0);
  EXPECT_EQ(behind_a_copy(nullptr, solve), 0);
  EXPECT_EQ(behind_a_copy(nullptr, estimate), 0);
  EXPECT_EQ(b.entries()[0], 3);
  EXPECT_EQ(rcond, 1);
  magma_queue_destroy(queue);
}

// Several blocks share these, and the last has more rows than threads on a small card.
TEST(Ldl, TallPanels) {
  TEPHRA_LONG_TEST();
  run(ldl_case("sysv_gpu", 's', Part::lower, 300));
  run(ldl_case("sysv_gpu", 'd', Part::upper, 270, 124));
  if (!on_gpu()) return;
  run(ldl_case("sysv_gpu", 'z', Part::upper, 400, 124));
  run(ldl_case("sysv_nopiv_gpu", 'c', Part::upper, 400));
  run(ldl_case("sysv_gpu", 'd', Part::lower, 1400));
}

TEST(Ldl, MoreRightHandSidesThanOnePass) {
  run(ldl_case("sysv_gpu", 's', Part::upper, 9, 4).sized(9, 9, 1030));
}

TEST(Ldl, SeededSystems) {
  Dice dice("ldl");
  for (int trial = 0; trial < 60; ++trial) {
    const Index n = dice.draw(1, 48);
    Case c = ldl_case(dice.pick({"sysv_gpu", "sysv", "sysv_nopiv_gpu"}), dice.pick(kPrecisions),
                      dice.pick({Part::lower, Part::upper}), n, dice.pick({0, 2, 3, 8, 11}))
                 .sized(n, n, dice.draw(1, 5))
                 .shifted(dice.draw(0, 3), dice.draw(0, 3));
    c.matrix() = {dice.pick({Kind::uniform, Kind::graded, Kind::badly_scaled, Kind::saddle_point,
                             Kind::near_overflow, Kind::near_underflow}),
                  dice.seed()};
    run(c);
  }
}

}  // namespace
}  // namespace tephra::suites
