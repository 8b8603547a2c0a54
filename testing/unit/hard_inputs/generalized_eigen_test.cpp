// Generalized Hermitian eigenproblems whose B is not definite, or whose matrices are badly scaled.
#include "unit/hard_inputs/eigen_cases.hpp"

namespace tephra::suites {
namespace {

// On a device with and without panels, and on the host with and without a device.
std::vector<Case> every_home(char precision, std::string_view options) {
  return {eigen_case("sygvdx_gpu", precision, 50, options),
          eigen_case("sygvdx_gpu", precision, 50, options, 8),
          eigen_case("sygvdx", precision, 50, options),
          eigen_case("sygvdx", precision, 11, options)};
}

// The library is not restarted between the homes.
Case on_two_devices(Case c) {
  c.placement.devices = 2;
  return c;
}

TEST(MgpuGeneralizedEigen, NamesTheMinorOfBThatIsNotPositiveAndKeepsA) {
  const Edit singular = [](Numbers b) {
    set_hermitian(b, [](Index i, Index j) { return i == j || (i == 6 && j == 2) ? 1.0 : 0.0; });
  };
  for (const char precision : kPrecisions) {
    for (const char* options : {"VLA1", "NUI2", "VUV3"}) {
      for (const Case& home : every_home(precision, options)) {
        const Case c = on_two_devices(with_operand(home, "B", singular));
        const Problem problem = run_unchecked(c);
        EXPECT_EQ(problem.first_info(), c.call.n + 7) << c;
        EXPECT_TRUE(problem.operands()[0].holds_its_input(0)) << c;
        EXPECT_EQ(problem.result()["mout"].integers().at(0), 0) << c;
      }
    }
  }
}

TEST(MgpuGeneralizedEigen, NamesTheMatrixThatIsNotFiniteAndWritesNothing) {
  for (std::size_t turn = 0; const double value : kNotFiniteValues) {
    for (const char* name : {"A", "B"}) {
      for (const Index col : {0, 10}) {
        ++turn;
        for (const Case& c : every_home(kPrecisions[turn % 4], turn % 3 == 0 ? "VL" : "NU")) {
          expect_refusal(on_two_devices(with_operand(c, name, with_entry(10, col, value))),
                         MAGMA_ERR_NAN, concat(name, " has an entry").c_str());
        }
      }
    }
  }
}

TEST(MgpuGeneralizedEigen, IgnoresTheImaginaryPartsOfTheDiagonals) {
  for (const char* options : {"VLA1", "VUA1", "VLA2", "NUA3"}) {
    for (const Case& home : every_home('z', options)) {
      const Case c = on_two_devices(home);
      const Case spoiled = with_operand(with_operand(c, "A", spoil_imaginary_diagonal), "B",
                                        spoil_imaginary_diagonal);
      EXPECT_TRUE(run(c).has_same_result(0, run_unchecked(spoiled), 0)) << c;
    }
  }
  for (const Index nb : {0, 8}) {
    for (const char* options : {"NLA1", "NUA2"}) {
      run(on_two_devices(with_operand(eigen_case("sygst_gpu", 'c', 30, options, nb), "A",
                                      spoil_imaginary_diagonal)));
    }
  }
}

TEST(MgpuGeneralizedEigen, TakesMatricesNearBothEndsOfTheRange) {
  for (std::size_t turn = 0; const char* options : {"VLA1", "VUA1", "VUA2", "VLA3"}) {
    for (const int of_a : {-1, 0, 1}) {
      for (const int of_b : {-1, 0, 1}) {
        // The eigenvalues themselves must be in range.
        if (std::abs(options[3] == '1' ? of_a - of_b : of_a + of_b) > 1) continue;
        const char precision = kPrecisions[++turn % 4];
        const int far = is_single(precision) ? 105 : 1000;
        for (const Case& c : every_home(precision, options)) {
          run(on_two_devices(with_operand(c.edited(times_two_to_the(far * of_a)), "B",
                                          times_two_to_the(far * of_b))));
        }
      }
    }
  }
}

TEST(MgpuGeneralizedEigen, SaysWhenTheEigenvaluesOverflow) {
  for (const Case& c : every_home('d', "VLA1")) {
    Problem problem = prepare(
        on_two_devices(with_operand(c.edited(times_two_to_the(700)), "B", times_two_to_the(-700))));
    EXPECT_EQ(problem.attempt(problem.arguments()).returned, MAGMA_ERR_NAN) << c;
    EXPECT_NE(std::string_view(magma_last_error()).find("too large"), std::string_view::npos) << c;
  }
}

// D A D and D B D have the eigenvalues of A and B, however ill conditioned D makes B.
TEST(MgpuGeneralizedEigen, LosesNothingToAGradingOfBothMatrices) {
  for (const double ratio : {0.7, 1 / 0.7}) {
    const Edit grade = [ratio](Numbers a) {
      set_hermitian(a, [&](Index i, Index j) { return a(i, j) * std::pow(ratio, i + j); });
    };
    for (const char precision : kPrecisions) {
      for (const Case& c : every_home(precision, ratio < 1 ? "VLA1" : "VUA1")) {
        run(on_two_devices(with_operand(c.edited(grade), "B", grade)));
      }
    }
  }
}

// An inverted factor would leave a backward error near the condition number.
TEST(StandardForm, IsBackwardStableWithAnIllConditionedFactor) {
  const Edit near_singular = [](Numbers factor) {
    set_hermitian(factor, [](Index i, Index j) { return i == j ? 1 : -0.5 + 0.01 * (i % 3); });
  };
  for (const char precision : {'d', 'z'}) {
    for (const Index nb : {0, 16}) {
      for (const char* options : {"NLA1", "NUA1", "NLA2", "NUA3"}) {
        run(with_operand(eigen_case("sygst_gpu", precision, 60, options, nb), "B", near_singular));
      }
    }
  }
}

TEST(StandardForm, WorksByItsDefaultPanels) {
  TEPHRA_NEEDS_GPU();
  for (std::size_t turn = 0; const char* options : {"VLA1", "VUA1", "VLA2", "VUA3"}) {
    run(eigen_case("sygst_gpu", kPrecisions[turn], 3201, options).shifted(1, 1));
    run(eigen_case("sygvdx_gpu", kPrecisions[++turn % 4], 2601, options));
  }
}

}  // namespace
}  // namespace tephra::suites
