// The standard Hermitian eigenproblem of one matrix. MAGMA_NB of 4 takes the way through a band.
#include "unit/api/fixture.hpp"
#include "unit/hard_inputs/eigen_cases.hpp"
#include "unit/hard_inputs/known_spectrum.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

constexpr std::array kJobs{"VL", "VU", "NL", "NU"};

// Past the order from which the default route goes through a band.
Index band_order(char precision) {
  return precision == 'z' ? 1251 : precision == 's' ? 2601 : 1801;
}

class HardSpectra : public testing::TestWithParam<Family> {
 protected:
  static void run_on(const Case& c) { run(with_family(c, GetParam())); }
};
INSTANTIATE_TEST_SUITE_P(, HardSpectra, testing::ValuesIn(hard_families()),
                         testing::PrintToStringParamName());

TEST_P(HardSpectra, OnADevice) {
  for (const char precision : kPrecisions) {
    for (const Index nb : {0, 4}) {
      for (const char* job : kJobs) run_on(eigen_case("syevd_gpu", precision, 45, job, nb));
      run_on(eigen_case("syevdx_gpu", precision, 45, "VLI", nb));
    }
  }
}

TEST_P(HardSpectra, InABatch) {
  for (const Index n :
       on_gpu() ? std::vector<Index>{2, 4, 7, 16, 27, 45, 100} : std::vector<Index>{7}) {
    for (std::size_t turn = 0; const char precision : kPrecisions) {
      run_on(eigen_case("syevd_batched", precision, n, ++turn % 2 == 0 ? "VL" : "VU"));
      run_on(eigen_case("syevd_batched", precision, n, turn % 2 == 0 ? "NU" : "NL"));
    }
  }
  run_on(eigen_case("syevd_batched_strided", 'c', 23, "VL", 4));
}

TEST_P(HardSpectra, WithSeveralLevelsOfMerging) {
  TEPHRA_NEEDS_GPU();
  for (const char precision : kPrecisions) {
    run_on(eigen_case("syevd_gpu", precision, 301, "VL"));
    run_on(eigen_case("syevd_gpu", precision, 301, "NL"));
    run_on(eigen_case("syevd_gpu", precision, 211, "VU", 32));
  }
}

TEST_P(HardSpectra, ThroughTheDefaultBand) {
  TEPHRA_NEEDS_GPU();
  run_on(eigen_case("syevd_gpu", 'd', band_order('d'), "VL"));
}

TEST(MgpuHardSpectra, OnTheHost) {
  for (const Family& family : hard_families()) {
    for (std::size_t turn = 0; const char precision : kPrecisions) {
      // The first stays on the CPU.
      run(with_family(eigen_case("syevd", precision, 22, kJobs.at(turn)), family));
      Case shared = eigen_case("syevd_m", precision, 35, kJobs.at(turn++ % 2), 4);
      shared.placement = {3, precision == 'd'};
      run(with_family(shared, family));
    }
  }
}

TEST(Eigen, OfASingleGramMatrixWithZeroRowsHasOrthogonalVectors) {
  TEPHRA_LONG_TEST();
  const std::vector<Family> families = hard_families();
  const Family gram =
      *std::ranges::find(families, std::string_view("rank_deficient"), &Family::name);
  run(with_family(eigen_case("syevd_gpu", 's', 784, "VL"), gram));
  run(with_family(eigen_case("syevd_gpu", 's', on_gpu() ? 784 : 200, "VU", 16), gram));
}

TEST(Eigen, TakesTheDefaultBandInEveryPrecision) {
  TEPHRA_NEEDS_GPU();
  for (const char precision : kPrecisions) {
    for (const char* job : {"VLA", "VUI", "NLA", "NUV"}) {
      run(eigen_case("syevdx_gpu", precision, band_order(precision), job).shifted(1, 1));
    }
  }
}

TEST(Eigen, NeedsAtMostThreeSquaresOfWorkspace) {
  TEPHRA_NEEDS_GPU();
  constexpr Index kOrder = 4100;
  for (const char* entry : {"syevd_gpu", "sygvdx_gpu"}) {
    Case c = eigen_case(entry, 'd', kOrder, "VL");
    c.placement.fixed_cap = 3 * kOrder * kOrder * 8;
    run(c);
  }
}

TEST(Eigen, FindsAKnownSpectrum) {
  open_library();
  test::KnownSpectrum(on_gpu() ? 3000 : 100).expect_solution();
}

TEST(Eigen, FindsAKnownSpectrumAtOrder32768) {
  TEPHRA_NEEDS_GPU(Index{17} << 30);
  open_library();
  test::KnownSpectrum(32768).expect_solution();
}

TEST(Eigen, GivesTheSameBitsTwice) {
  for (const char precision : kPrecisions) {
    std::vector<std::pair<Index, Index>> sizes{{50, 0}, {50, 4}};
    if (on_gpu()) sizes.insert(sizes.end(), {{700, 0}, {band_order(precision), 0}});
    for (const auto& [n, nb] : sizes) {
      for (const char* entry : {"syevd_gpu", "sygvdx_gpu"}) {
        for (const char* job : {"VL", "NU"}) {
          const Case c = eigen_case(entry, precision, n, job, nb);
          EXPECT_TRUE(run_unchecked(c).has_same_result(0, run_unchecked(c), 0)) << c;
        }
      }
    }
  }
}

// The entry points for a device matrix, a small one on the host, and a larger one there.
constexpr std::array<std::pair<const char*, Index>, 3> kHomes{
    {{"syevdx_gpu", 40}, {"syevdx", 9}, {"syevdx", 40}}};

TEST(MgpuEigen, IgnoresTheImaginaryPartOfTheDiagonal) {
  for (const auto& [entry, n] : kHomes) {
    for (const Index nb : {0, 4}) {
      for (const char* job : kJobs) {
        run(with_operand(eigen_case(entry, nb == 0 ? 'z' : 'c', n, job, nb), "A",
                         spoil_imaginary_diagonal));
      }
    }
  }
}

TEST(MgpuEigen, RefusesANanOrAnInfinityAndWritesNothing) {
  for (std::size_t turn = 0; const auto& [entry, n] : kHomes) {
    for (const double value : kNotFiniteValues) {
      for (const auto& [row, col] : {std::pair<Index, Index>{0, 0}, {n - 1, 0}, {n - 1, n - 1}}) {
        for (const char* job : kJobs) {
          const Case c =
              eigen_case(entry, kPrecisions[turn % 5 % 4], n, job, turn % 3 == 0 ? 4 : 0);
          ++turn;
          expect_refusal(c.edited(with_entry(row, col, value)), MAGMA_ERR_NAN, "NaN or infinite");
        }
      }
    }
    const Edit imaginary = [](Numbers a) { a(2, 1) = a(1, 2) = Number(1, kNotFiniteValues[1]); };
    expect_refusal(eigen_case(entry, 'z', n, "VL").edited(imaginary), MAGMA_ERR_NAN, "infinite");
  }
}

TEST(MgpuEigen, SaysWhenAHostMatrixDoesNotFit) {
  for (const char* entry : {"syevd", "sygvd", "sygst"}) {
    Case c = eigen_case(entry, 'd', 100, "VL");
    c.placement.fixed_cap = 100000;
    expect_refusal(c, MAGMA_ERR_DEVICE_ALLOC, "must fit on one device");
  }
}

TEST(MgpuEigen, SharesTheVectorsAmongDevices) {
  for (const Placement& placement : {Placement{2}, {3, false, true}, {8}}) {
    for (const char* entry : {"syevdx_m", "sygvdx_m"}) {
      for (const char* job : {"VLA", "VUI", "VLV", "NLA"}) {
        Case c = eigen_case(entry, job[1] == 'L' ? 'd' : 'c', 67, job, 4);
        c.placement = placement;
        run(c);
        if (!on_gpu() || placement.devices == 8 || job[2] != 'A') continue;
        run(c.sized(900, 900).with_nb(0));
        run(c.sized(2201, 2201).with_nb(0));
      }
    }
  }
}

// The eigenvalues are exactly 2^exponent times 1 to n, so each bound can be one of them.
TEST(MgpuEigen, TakesAnIntervalWithoutItsLowerBoundAtAnyScale) {
  for (const auto& [entry, order] : kHomes) {
    for (const int exponent : {0, 1000, -1000}) {
      for (const Index n : {order, Index{1}}) {
        for (const auto& [low, high] : {std::pair<Index, Index>{3, 7}, {0, 1}, {-5, 0}, {1, 99}}) {
          Case c = eigen_case(entry, 'd', n, exponent == 0 ? "NUV" : "VLV", exponent > 0 ? 4 : 0);
          c.call.vl = std::ldexp(low, exponent);
          c.call.vu = std::ldexp(high, exponent);
          const Problem problem = run(c.edited([&](Numbers a) {
            set_hermitian(
                a, [&](Index i, Index j) { return i == j ? std::ldexp(n - i, exponent) : 0; });
          }));
          EXPECT_EQ(problem.result()["mout"].integers().at(0),
                    std::clamp<Index>(high, 0, n) - std::clamp<Index>(low, 0, n))
              << c;
        }
      }
    }
  }
}

TEST(MgpuEigen, TakesAnyRangeOfIndices) {
  for (const auto& [entry, n] : kHomes) {
    for (const Range indices : {Range{0, 1}, {n - 1, n}, {0, n}, {3, 4}, {1, n - 1}}) {
      for (const Index nb : {0, 4}) {
        Case c = eigen_case(entry, nb == 0 ? 's' : 'z', n, "VUI", nb);
        c.call.indices = indices;
        run(c);
      }
    }
  }
}

// The larger order has no reference from LAPACK.
TEST(EigenChecks, NoticeAWrongValueAndAWrongSubset) {
  for (const Index n : {Index{20}, support::full_check_limit + 1}) {
    if (n > 20 && !on_gpu()) continue;
    for (const char* job : {"NLA", "NLI", "NLV", "VLI"}) {
      const Problem problem = run(eigen_case("syevdx_gpu", 'd', n, job));
      const catalogue::Values found = problem.result();
      const auto passes = [&](const Call& call) {
        return std::ranges::all_of(call.routine().check(call, problem.input(), found),
                                   [](double ratio) { return support::passes(ratio); });
      };
      Call shifted = problem.call();
      shifted.indices = shifted.wanted().relative_to(1);
      EXPECT_EQ(passes(shifted), job[2] != 'I') << job;
      found["mout"].as<magma_int_t>()(0) -= 1;
      EXPECT_FALSE(passes(problem.call())) << job;
      found["mout"].as<magma_int_t>()(0) += 1;
      found["w"].as<double>()(1) += 1e-8;
      EXPECT_FALSE(passes(problem.call())) << job;
    }
  }
}

TEST(Eigen, RefusesBoundsThatSelectNothing) {
  const auto with = [](const char* name, double value, const char* job) {
    return with_operand(eigen_case("syevdx_gpu", 'd', 5, job), name,
                        [value](Numbers number) { number(0) = value; });
  };
  expect_refusal(with("vl", kNotFiniteValues[0], "VLV"), -7, "(vl)");
  expect_refusal(with("vu", kNotFiniteValues[0], "VLV"), -8, "(vu)");
  expect_refusal(with("vu", 0, "VLV"), -8, "(vu) is 0, but must be above vl");
  expect_refusal(with("il", 0, "VLI"), -9, "(il)");
  expect_refusal(with("il", 6, "VLI"), -9, "(il)");
  expect_refusal(with("iu", 1, "VLI"), -10, "(iu)");
  expect_refusal(with("iu", 6, "VLI"), -10, "(iu)");
  run(with("il", -3, "VLV"));
  run(with("vu", -3, "VLI"));
}

TEST(Eigen, AnswersAQueryOfAnyWorkArrayAndTakesAnyOtherLength) {
  open_library();
  for (const std::size_t asked : {0, 1, 2}) {
    std::array<magma_int_t, 3> lengths{};
    lengths.at(asked) = -1;
    magmaDoubleComplex work{};
    double rwork = 0;
    magma_int_t iwork = 0;
    magma_int_t info = 0;
    EXPECT_EQ(magma_zheevd(MagmaVec, MagmaLower, 32767, nullptr, 32767, nullptr, &work, lengths[0],
                           &rwork, lengths[1], &iwork, lengths[2], &info),
              0);
    EXPECT_EQ(std::tuple(work.x, rwork, iwork), std::tuple(1, 1, 1));
  }
  std::array<double, 4> a{2, 1, 1, 2};
  std::vector<double> w(2);
  magma_int_t info = 0;
  // What 1 + 6n + 2n^2 comes to in 32 bits at n = 32767.
  EXPECT_EQ(magma_dsyevd(MagmaNoVec, MagmaLower, 2, a.data(), 2, w.data(), nullptr, -2147418115,
                         nullptr, 0, &info),
            0);
  EXPECT_TRUE(test::near(w, {1, 3}));
  EXPECT_REPORTS(
      magma_dsyevd(MagmaVec, MagmaLower, 2, a.data(), 2, w.data(), w.data(), -1, nullptr, 1, &info),
      MAGMA_ERR_INVALID_PTR, "iwork is null");

  magma_int_t lwork = 0;
  magma_int_t lrwork = 0;
  magma_int_t liwork = 0;
  magma_cheevdx_getworksize(40000, magma_get_parallel_numthreads(), 1, &lwork, &lrwork, &liwork);
  EXPECT_EQ(std::tuple(lwork, lrwork, liwork), std::tuple(1, 1, 1));
  EXPECT_GE(magma_get_parallel_numthreads(), 1);
  EXPECT_GE(magma_get_ssytrd_nb(1000), 2);
}

}  // namespace
}  // namespace tephra::suites
