// LAPACK's contracts, in a program that links both the stand-in and libmagma, and the solves from
// host factors that the stand-in relies on.
#include <gtest/gtest.h>
#include <magma_lapack.h>

#include <complex>
#include <cstdlib>
#include <string>
#include <utility>

#include "fixture.hpp"
#include "support/c_interface.hpp"
#include "support/check.hpp"
#include "support/solution_check.hpp"

extern "C" void xerbla_(const char* name, const magma_int_t* position, int length) {
  // OpenBLAS counts the terminator, and LAPACK pads with blanks.
  const std::string padded(name, length);
  tephra::support::complaint = {padded.substr(0, padded.find_first_of(std::string(" \0", 2))),
                                *position};
}

namespace tephra::support {
namespace {

using T = std::complex<double>;

// One on each side of the crossover.
constexpr std::array<Int, 2> kOrders{7, 23};

Int gels(const char* trans, HostView<T> a, HostView<T> b, T* work, Int lwork) {
  const Int m = narrow(a.rows()), n = narrow(a.cols()), nrhs = narrow(b.cols());
  const Int lda = narrow(a.ld()), ldb = narrow(b.ld());
  Int info = 77;
  lapackf77_zgels(trans, &m, &n, &nrhs, to_c(a.data()), &lda, to_c(b.data()), &ldb, to_c(work),
                  &lwork, &info);
  return info;
}

TEST_F(StandIn, FirstBadArgumentReachesXerbla) {
  const Int n = 23, short_ld = n - 1, negative = -1;
  const auto a = random(n, n);
  auto* const data = to_c(a.data());
  std::vector<Int> pivots(n, 1);
  Int info = 0;
  const auto expect = [&](const char* name, Int position) {
    EXPECT_EQ(std::exchange(complaint, {}), Complaint(name, position));
    EXPECT_EQ(std::exchange(info, 0), -position) << name;
  };
  lapackf77_zgetrf(&n, &negative, data, &short_ld, pivots.data(), &info);
  expect("ZGETRF", 2);
  lapackf77_zgetrs("c", &n, &n, data, &n, pivots.data(), data, &short_ld, &info);
  expect("ZGETRS", 8);
  lapackf77_zgesv(&n, &n, data, &short_ld, pivots.data(), data, &short_ld, &info);
  expect("ZGESV", 4);
  lapackf77_zpotrf("F", &n, data, &n, &info);
  expect("ZPOTRF", 1);
  lapackf77_zpotrs("u", &n, &negative, data, &n, data, &n, &info);
  expect("ZPOTRS", 3);
  lapackf77_zposv("l", &n, &n, data, &n, data, &short_ld, &info);
  expect("ZPOSV", 7);
  lapackf77_zgeqrf(&n, &n, data, &n, data, data, &short_ld, &info);
  expect("ZGEQRF", 7);
  info = gels("T", a, a, a.data(), 2 * n);
  expect("ZGELS", 1);
  info = gels("N", a, a, a.data(), 2 * n - 1);
  expect("ZGELS", 10);
}

// A routine's first call finds the shortcut that later small ones take.
TEST_F(StandIn, GesvFactorsWithoutRightHandSides) {
  for (const Int n : {kOrders[0], kOrders[1], kOrders[0]}) {
    const auto a = random(n, n);
    const auto lu = Matrix<T>::copy_of(a);
    std::vector<Int> pivots(n);
    const Int none = 0;
    Int info = 77;
    lapackf77_zgesv(&n, &none, to_c(lu.data()), &n, pivots.data(), nullptr, &n, &info);
    EXPECT_EQ(info, 0);
    EXPECT_PRED2(passes, lu_ratio<T>(a, lu, std::vector<int>(pivots.begin(), pivots.end())), 30);
  }
}

TEST_F(StandIn, GeqrfTakesTheLeastWorkAndNamesTheBest) {
  for (const Int n : kOrders) {
    const Int m = n + 3, query = -1;
    const auto a = random(m, n);
    const auto qr = Matrix<T>::copy_of(a);
    std::vector<T> tau(n), work(n);
    T best;
    Int info = 77;
    lapackf77_zgeqrf(&m, &n, nullptr, &m, nullptr, to_c(&best), &query, &info);
    EXPECT_GE(best.real(), n);
    lapackf77_zgeqrf(&m, &n, to_c(qr.data()), &m, to_c(tau.data()), to_c(work.data()), &n, &info);
    EXPECT_EQ(info, 0);
    EXPECT_GE(work[0].real(), n);
    EXPECT_LE(work[0].real(), best.real());
    EXPECT_PRED2(passes, qr_ratios<T>(a, qr, tau).worst(), 30);
  }
}

TEST_F(StandIn, GelsInEveryShapeWithTheLeastWork) {
  for (const Int thin : kOrders) {
    for (const bool wide : {false, true}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        const char* const trans = op == Op::none ? "n" : "c";
        const Int longer = thin + 4;
        const auto a = wide ? random(thin, longer) : random(longer, thin);
        const auto b = random(longer, 2);
        const auto x = Matrix<T>::copy_of(b);
        std::vector<T> work(2 * Index{thin});
        T best;
        ASSERT_EQ(gels(trans, a, x, &best, -1), 0);
        ASSERT_EQ(gels(trans, Matrix<T>::copy_of(a), x, work.data(), 2 * thin), 0);
        EXPECT_EQ(work[0], best);
        magma_lapack_bypass(true);  // the check of a least norm calls gels
        const double ratio = wide == (op == Op::none)
                                 ? least_norm_ratio<T>(op, a, x, b.top(thin))
                                 : least_squares_ratio<T>(op, a, x.top(thin), b);
        magma_lapack_bypass(false);
        EXPECT_PRED2(passes, ratio, 30);

        for (Index k = 0; k < longer; ++k) (wide ? a(2, k) : a(k, 2)) = 0;
        EXPECT_EQ(gels(trans, a, x, work.data(), 2 * thin), 3);
      }
    }
  }
}

// A factorization in one piece calls LAPACK on this thread, and CPU panels may on others.
TEST_F(StandIn, CountsOnlyTheProgramsOwnCalls) {
  const auto calls = [&] {
    const Setting statistics("MAGMA_LAPACK_STATS", "1");
    const Setting panel("MAGMA_PANEL", "cpu");
    Int info = magma_init();
    for (const Int n : kOrders) {
      lapackf77_zpotrf("L", &n, to_c(random(n, n, true).data()), &n, &info);
      for (const char* nb : {"16", "auto"}) {
        const Setting block_size("MAGMA_NB", nb);
        magma_zpotrf(MagmaLower, n, to_c(random(n, n, true).data()), n, &info);
      }
    }
    magma_finalize();
    const Int n = kOrders[1];
    lapackf77_zpotrf("U", &n, to_c(random(n, n, true).data()), &n, &info);
    std::exit(static_cast<int>(info));
  };
  EXPECT_EXIT(calls(), ::testing::ExitedWithCode(0), "zpotrf: 2 to Tephra, 1 to LAPACK, 0 without");
}

class HostSolves : public StandIn {
 protected:
  void SetUp() override { ASSERT_EQ(magma_init(), 0); }
  void TearDown() override { magma_finalize(); }

  void check(Int n, Int nrhs) {
    SCOPED_TRACE(concat(n, " x ", nrhs));
    const auto a = random(n, n, true);
    const auto general = random(n, n);
    const auto b = random(n, nrhs);
    const Int ld = n + 1;
    const auto padded = [&](HostView<const T> source) {
      auto matrix = random(ld, source.cols());
      copy<T>(source, matrix.top(n));
      return matrix;
    };
    std::vector<Int> pivots(n);
    Int info = 77;
    const auto lu = padded(general);
    ASSERT_EQ(magma_zgetrf(n, n, to_c(lu.data()), ld, pivots.data(), &info), 0);
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const auto x = padded(b);
      const auto margin = Matrix<T>::copy_of(x.rows({n, ld}));
      ASSERT_EQ(magma_zgetrs(to_c(op), n, nrhs, to_c(lu.data()), ld, pivots.data(), to_c(x.data()),
                             ld, &info),
                0);
      EXPECT_PRED2(passes, system_ratio<T>(op, general, x.top(n), b), 30);
      EXPECT_TRUE(identical<T>(margin, x.rows({n, ld})));
    }
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const auto factor = padded(a);
      const auto x = padded(b);
      ASSERT_EQ(magma_zpotrf(to_c(uplo), n, to_c(factor.data()), ld, &info), 0);
      ASSERT_EQ(
          magma_zpotrs(to_c(uplo), n, nrhs, to_c(factor.data()), ld, to_c(x.data()), ld, &info), 0);
      EXPECT_PRED2(passes, system_ratio<T>(Op::none, a, x.top(n), b), 30);
    }
  }
};

TEST_F(HostSolves, RandomShapes) {
  for (int trial = 0; trial < 8; ++trial) check(1 + random_() % 80, 1 + random_() % 9);
  check(5, 2049);
}

TEST_F(HostSolves, FewAndManyColumnsAtTheUsualBlockSize) {
  const Setting block_size("MAGMA_NB", nullptr);
  check(150, 63);
  check(150, 64);
}

// In a process of its own, since the stand-in may hold the library open with other settings.
TEST_F(HostSolves, FactorsThatDoNotFitStayOnTheCpu) {
  const auto solve = [&] {
    magma_finalize();
    const Setting cap("MAGMA_DEVICE_MEMORY", "4K");
    magma_init();
    Int info = 0;
    const Int n = 40;
    std::vector<Int> pivots(n);
    const auto a = random(n, n);
    const auto b = random(n, 2);
    const auto lu = Matrix<T>::copy_of(a);
    const auto x = Matrix<T>::copy_of(b);
    magma_lapack_bypass(true);
    lapackf77_zgetrf(&n, &n, to_c(lu.data()), &n, pivots.data(), &info);
    magma_zgetrs(MagmaTrans, n, 2, to_c(lu.data()), n, pivots.data(), to_c(x.data()), n, &info);
    std::exit(info == 0 && passes(system_ratio<T>(Op::transpose, a, x, b)) ? 0 : 1);
  };
  EXPECT_EXIT(solve(), ::testing::ExitedWithCode(0), "");
}

// B gives up its place on the device rather than leave the factorization none.
TEST_F(HostSolves, MoreMemoryNeverRefusesACall) {
  const auto sweep = [&] {
    magma_finalize();
    magma_hold_errors();
    const Setting block_size("MAGMA_NB", "2");
    bool has_worked = false;
    for (int bytes = 1024; bytes <= 6144; bytes += 256) {
      const Setting cap("MAGMA_DEVICE_MEMORY", std::to_string(bytes).c_str());
      Int info = magma_init();
      magma_zgels(MagmaNoTrans, 9, 8, 2, to_c(random(9, 8).data()), 9, to_c(random(9, 2).data()), 9,
                  nullptr, 0, &info);
      magma_finalize();
      if (has_worked && info != 0) std::exit(1);
      has_worked = info == 0;
    }
    std::exit(has_worked ? 0 : 2);
  };
  EXPECT_EXIT(sweep(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tephra::support
