// What is particular to the inverses and to least squares, and singular matrices in the solvers.
#include "edits.hpp"
#include "lapack/lapack.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

// These rows and columns of A are zero. A Cholesky factor with such a zero does not come from
// potrf, so potri has them put into its factor.
Case with_zero_lines(Case c, const std::vector<Index>& lines) {
  const Edit edit = [=](AnyMatrix a) {
    for (const Index line : lines) {
      fill(a.cols({line, line + 1}), 0, 0);
      fill(a.rows({line, line + 1}), 0, 0);
    }
  };
  if (c.entry().name != "potri_gpu") return c.edited(edit);
  c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) { in["A"] = in["A"].edited(edit); };
  return c;
}

void expect_stop_at(const Case& c, const std::vector<Index>& lines) {
  expect_info(with_zero_lines(c, lines), c.call.diag == Diag::unit ? 0 : lines[0] + 1);
}

TEST(GivenPivots, AreReadAfterTheDevicesEarlierWork) {
  open_library();
  const test::DeviceArray a({2});
  const test::DeviceArray b({6});
  const test::DeviceArray work({0});
  const test::PinnedArray pinned({0});
  auto* const ipiv = reinterpret_cast<magma_int_t*>(pinned.data());
  const auto behind_a_copy = [&](auto call) {
    const magma_int_t pivot = 1;
    magma_setvector(1, sizeof(pivot), &pivot, 1, work.data(), 1, nullptr);
    *ipiv = 0;
    const test::Backlog backlog(nullptr);
    magma_getvector_async(1, sizeof(pivot), work.data(), 1, ipiv, 1, nullptr);
    magma_int_t info = 0;
    return call(&info);
  };
  const auto solve = [&](magma_int_t* info) {
    return magma_dgetrs_gpu(MagmaNoTrans, 1, 1, a.data(), 1, ipiv, b.data(), 1, info);
  };
  const auto invert = [&](magma_int_t* info) {
    return magma_dgetri_gpu(1, a.data(), 1, ipiv, work.data(), 1, info);
  };
  EXPECT_EQ(behind_a_copy(solve), 0);
  EXPECT_EQ(behind_a_copy(invert), 0);
  EXPECT_EQ(b.entries()[0], 3);
  EXPECT_EQ(a.entries()[0], 0.5);
}

class Singular : public Variants {};
TEPHRA_FOR_ENTRIES(, Singular,
                   entries_named({"gesv_gpu", "gesv_nopiv_gpu", "posv_gpu", "gels_gpu", "getri_gpu",
                                  "potri_gpu", "trtri_gpu", "gesv", "posv", "gels"}));

TEST_P(Singular, InfoNamesTheFirstZeroAndTheOutputStays) {
  for (const Case& c : variants(4)) {
    for (const std::vector<Index>& lines : {std::vector<Index>{0, 9}, {7, 8}, {17}}) {
      expect_stop_at(c.sized(27, 18), lines);
      if (entry().takes("m")) expect_stop_at(c.sized(18, 27), lines);
    }
  }
}

TEST_P(Singular, AtALargeOrder) {
  TEPHRA_NEEDS_GPU();
  for (const Case& c : some_variants(entry())) expect_stop_at(c.sized(811, 701), {600, 650});
}

class SingularOnTheHost : public Variants {};
TEPHRA_FOR_ENTRIES(Mgpu, SingularOnTheHost, entries_named({"gesv", "posv", "gels"}));

TEST_P(SingularOnTheHost, StopsOutOfCoreAndOnTwoDevices) {
  for (const auto& [placement, n] :
       {std::pair<Placement, Index>{{.fixed_cap = Index{96} << 10}, 115}, {{2}, 35}}) {
    for (Case c : variants()) {
      if (c.call.precision != 'd') continue;
      c.placement = placement;
      c.nb = 8;
      expect_stop_at(c.call.trans == Op::transpose ? c.sized(n, n + 15) : c.sized(n + 15, n),
                     {n - 3});
    }
  }
}

class Q : public Variants {};
TEPHRA_FOR_ENTRIES(, Q, entries_named({"orgqr_gpu", "ormqr_gpu"}));

// Zero columns give reflectors with a tau of 0, and blocks of R with no inverse.
TEST_P(Q, OfASingularMatrixIsOrthogonal) {
  for (const Case& c : variants(4)) run(with_zero_lines(c.sized(27, 18), {0, 5, 17}));
}

class Inverses : public Variants {};
TEPHRA_FOR_ENTRIES(, Inverses, entries_named({"getri_gpu", "potri_gpu", "trtri_gpu"}));

TEST_P(Inverses, OfIllConditionedMatricesOfSeveralBlocks) {
  for (const Call& call : every_option(entry(), 'd')) {
    for (const double condition : {1e8, 1e14}) {
      run(Case{.call = call, .inputs = {{{Kind::conditioned, 1, condition}}}}.sized(150, 150));
    }
  }
}

TEST(Getri, TakesAnyWorkspaceOfAColumnOrMore) {
  for (const Case& variant : every_variant(entry_named("getri_gpu"))) {
    for (const Index nb : {4, 0}) {
      for (const Index columns : {1, 2, 3, 5, 13, 40}) {
        Case c = variant.sized(37, 37).with_nb(nb);
        c.call.lwork = 37 * columns;
        run(c);
      }
    }
  }
  Case c{call_of("getri_gpu", 'd', 4, 4)};
  c.call.lwork = 3;
  Problem problem = prepare(c);
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, -6);
  EXPECT_TRUE(test::mentions(magma_last_error(), {"(lwork)"}));
}

TEST(Getri, AnswersAQueryOnTheHostOrTheDevice) {
  apply_settings({call_of("getri_gpu")});
  magma_int_t info = 0;
  for (const magma_int_t n : {1, 300, 5000}) {
    double on_host = 0;
    const test::DeviceArray on_device({0});
    EXPECT_EQ(magma_dgetri_gpu(n, nullptr, n, nullptr, &on_host, -1, &info), 0);
    EXPECT_EQ(magma_dgetri_gpu(n, nullptr, n, nullptr, on_device.data(), -1, &info), 0);
    EXPECT_EQ(on_host, n * magma_get_dgetri_nb(n));
    EXPECT_EQ(on_device.entries(), std::vector{on_host});
  }
  const test::Setting block("MAGMA_NB", "3");
  constexpr magma_int_t kRoundsDown = (1 << 24) + 3;
  float size = 0;
  EXPECT_EQ(magma_sgetri_gpu(kRoundsDown, nullptr, kRoundsDown, nullptr, &size, -1, &info), 0);
  EXPECT_GE(static_cast<double>(size), kRoundsDown * magma_get_sgetri_nb(kRoundsDown));
}

class LeastSquares : public Variants {};
TEPHRA_FOR_ENTRIES(, LeastSquares, entries_named({"gels_gpu", "gels", "geqrs_gpu", "geqrs3_gpu"}));

// The usual right-hand sides are about the square root of A's norm. These are about that norm.
TEST_P(LeastSquares, TakesExtremeRightHandSides) {
  for (Case c : variants(4)) {
    for (const int sign : {1, -1}) {
      c.matrix() = {sign > 0 ? Kind::near_overflow : Kind::near_underflow};
      const double factor = std::ldexp(1.0, sign * (is_single(c.call) ? 51 : 484));
      c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) {
        in["B"] = in["B"].edited([=](AnyMatrix b) { support::scale(factor, b); });
      };
      run(c.sized(27, 18));
      if (factors(entry())) run(c.sized(18, 27));
    }
  }
}

class Gels : public Variants {
 protected:
  static double length(HostView<const Number> x) {
    double sum = 0;
    for (Index i = 0; i < x.rows(); ++i) sum += std::norm(x(i));
    return std::sqrt(sum);
  }

  // LAPACK's factors are in A, and residuals of LAPACK's norms below X.
  static void expect_output_of_lapack(const Case& c) {
    const Problem problem = run(c);
    double seconds = 0;
    const auto lapacks = problem.run_on_cpu(0, seconds).value_or(catalogue::Values());
    // Far above rounding errors at these sizes, and far below any other form of the factors.
    const double tolerance =
        std::sqrt(is_single(c.call) ? support::epsilon<float> : support::epsilon<double>);
    const Array ours = problem.result()["A"];
    const Array theirs = lapacks["A"];
    double distance = 0;
    for (Index j = 0; j < c.call.n; ++j) {
      for (Index i = 0; i < c.call.m; ++i)
        distance = support::worst(distance, std::abs(ours.at(i, j) - theirs.at(i, j)));
    }
    EXPECT_LT(distance, tolerance) << c;
    const auto b = problem.result()["B"].numbers();
    const auto expected = lapacks["B"].numbers();
    const Range below{c.call.trans == Op::none ? c.call.n : c.call.m, b.rows()};
    for (Index j = 0; j < b.cols(); ++j) {
      EXPECT_NEAR(length(b.block(below, {j, j + 1})), length(expected.block(below, {j, j + 1})),
                  tolerance * length(expected.cols({j, j + 1})))
          << c;
    }
  }
};
TEPHRA_FOR_ENTRIES(, Gels, entries_named({"gels_gpu", "gels"}));

TEST_P(Gels, OfZerosGivesZeros) {
  for (const Case& c : variants(4)) {
    run(c.sized(27, 18).edited(filled_with(0)));
    run(c.sized(18, 27).edited(filled_with(0)));
  }
}

TEST_P(Gels, LeavesWhatLapackLeaves) {
  for (const Case& c : variants()) {
    for (const auto& [rows, cols] : {std::pair{21, 10}, {10, 21}, {9, 9}}) {
      expect_output_of_lapack(c.sized(rows, cols).with_nb(4));
    }
  }
  if (!on_gpu()) return;
  expect_output_of_lapack(Case{call_of(entry(), 'd')}.sized(900, 701));
  expect_output_of_lapack(Case{call_of(entry(), 'z')}.sized(701, 900));
}

// Small integers times a power of two are exact even where they are subnormal.
TEST_P(Gels, ReachesTheEndsOfTheRange) {
  for (const std::pair<int, int>& exponents :
       {std::pair(1022, 1021), {-1060, -1060}, {0, 1021}, {-1040, -60}}) {
    const auto scaled = [](std::vector<Number> entries, int exponent) {
      for (Number& entry : entries) entry = std::ldexp(entry.real(), exponent);
      return Array::rounded('d', {entries.data(), 3, std::ssize(entries) / 3, 3});
    };
    // x = (1, 2) leaves the residual (1, 1, -1).
    Case c = Case{call_of(entry())}.sized(3, 2, 1);
    c.inputs.first.given = scaled({3, 0, 3, 0, 1, 1}, exponents.first);
    c.inputs.first.edit_inputs = [&](catalogue::Arrays& in) {
      in["B"] = scaled({4, 3, 4}, exponents.second);
    };
    const Problem problem = run_unchecked(c);
    const Array b = problem.result()["B"];
    SCOPED_TRACE(concat(exponents.first, ", ", exponents.second));
    EXPECT_EQ(problem.first_info(), 0);
    EXPECT_NEAR(std::ldexp(b.at(0).real(), exponents.first - exponents.second), 1, 1e-14);
    EXPECT_NEAR(std::ldexp(b.at(1).real(), exponents.first - exponents.second), 2, 1e-14);
    EXPECT_NEAR(std::ldexp(std::abs(b.at(2)), -exponents.second), std::sqrt(3.0), 1e-4);
  }
}

// A full matrix of more than 2^31 entries: n on the diagonal and ones elsewhere. With e the vector
// of ones and u the last unit vector, A (e + u) = 2n e + (n - 1) u.
TEST(Solvers, TakeAFullMatrixOfMoreThanTwoToThe31Entries) {
  constexpr magma_int_t n = 46400;
  TEPHRA_NEEDS_GPU(Index{20} << 30);
  for (const char* name : {"gesv_gpu", "posv_gpu", "gels_gpu"}) {
    const Case c = Case{call_of(name)}.sized(n, n, 1);
    apply_settings(c);
    const support::DeviceMatrix<double> a(n, n);
    magmablas_dlaset(MagmaFull, n, n, 1, n, a.data(), n, nullptr);
    std::vector<double> x(n, 2.0 * n);
    x.back() += n - 1;
    const test::DeviceArray b(x);
    std::vector<magma_int_t> pivots(n);
    magma_int_t info = -1;
    c.entry().in('d')(c.entry().arguments(c.call, {{"A", {a.data(), n}},
                                                   {"B", {b.data(), n}},
                                                   {"ipiv", {pivots.data()}},
                                                   {"info", {&info}}}));
    EXPECT_EQ(info, 0) << name;
    x = b.entries();
    x.back() -= 1;
    for (const double entry : x) ASSERT_NEAR(entry, 1, 1e-9) << name;
  }
}

TEST(SampledChecks, NoticeOneWrongEntryOfAnInverseOrAProduct) {
  constexpr Index n = support::full_check_limit + 1;
  const auto a = support::generate<double>({.kind = Kind::triangular}, n, n);
  const auto inverse = support::Matrix<double>::identity(n);
  Lapack<double>::trsm(Side::right, Uplo::upper, Op::none, Diag::non_unit, a, inverse);
  const support::Matrix<double> product(n, n);
  Lapack<double>::gemm(Op::adjoint, Op::none, 1, a, a, 0, product);
  EXPECT_LT(support::inverse_ratio<double>(a, inverse), support::ratio_limit);
  EXPECT_LT(support::gram_ratio<double>(a, product), support::ratio_limit);
  // In the last column, so that the error spreads to no other.
  inverse(300, n - 1) += 1e-8;
  product(300, 700) += 1e-2;
  EXPECT_GT(support::inverse_ratio<double>(a, inverse), support::ratio_limit);
  EXPECT_GT(support::gram_ratio<double>(a, product), support::ratio_limit);
}

}  // namespace
}  // namespace tephra::suites
