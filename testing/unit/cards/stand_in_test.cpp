// The LAPACK stand-in on cards that let it down. The mock computes nothing, so a right answer can
// only have come from the usual LAPACK.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <vector>

#include "magma_types.h"
#include "mock/machine.hpp"

extern "C" void dgesv_(const magma_int_t* n, const magma_int_t* nrhs, double* a,
                       const magma_int_t* lda, magma_int_t* ipiv, double* b, const magma_int_t* ldb,
                       magma_int_t* info);

namespace tephra::test {
namespace {

// The stand-in starts once in a process, so each test exits with its verdict.
// The system is (n I + ones) x = 2 n, whose solution is all ones.
[[noreturn]] void solve_and_exit() {
  setenv("MAGMA_DEVICES", "cuda", 1);
  setenv("MAGMA_LAPACK_MIN_N", "100", 1);
  const magma_int_t n = 600;
  const magma_int_t nrhs = 1;
  std::vector<double> a(std::size_t{n} * n, 1);
  for (std::size_t i = 0; i < a.size(); i += n + 1) a[i] += n;
  std::vector<double> x(n, 2. * n);
  std::vector<magma_int_t> pivots(n);
  magma_int_t info = -1;
  dgesv_(&n, &nrhs, a.data(), &n, pivots.data(), x.data(), &n, &info);
  bool is_right = info == 0 && mock::violations().empty();
  for (const double entry : x) is_right = is_right && std::abs(entry - 1) < 1e-12;
  std::exit(is_right ? 0 : 1);
}

TEST(StandInDeathTest, ABusySecondCardLeavesTheCallToLapack) {
  const auto run = [] {
    mock::install({{}, {.is_busy = true}});
    setenv("MAGMA_NUM_GPUS", "2", 1);
    solve_and_exit();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "cuda:1. is busy");
}

TEST(StandInDeathTest, ARefusedFirstLaunchLeavesTheCallToLapack) {
  const auto run = [] {
    mock::install({mock::Card{}});
    for (const auto kind :
         {mock::Launch::plain, mock::Launch::cooperative, mock::Launch::cluster}) {
      mock::refuse(kind, cudaErrorLaunchOutOfResources);
    }
    solve_and_exit();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "too many resources");
}

}  // namespace
}  // namespace tephra::test
