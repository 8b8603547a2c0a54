// QR's results entry by entry: V and tau, the layout of dT, and singular or extreme columns.
#include <cmath>

#include "edits.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/trapezoid.hpp"

namespace tephra::suites {
namespace {

using support::Matrix;
using Entries = HostView<const Number>;

// On well-conditioned matrices, stable methods agree to far more than half of the digits.
bool are_close(const Call& call, Entries actual, Entries expected) {
  const auto difference = Matrix<Number>::copy_of(actual);
  for (Index j = 0; j < expected.cols(); ++j) {
    for (Index i = 0; i < expected.rows(); ++i) difference(i, j) -= expected(i, j);
  }
  const double eps = is_single(call) ? support::epsilon<float> : support::epsilon<double>;
  return support::one_norm<Number>(difference) <=
         std::sqrt(eps) * support::one_norm<Number>(expected);
}

Matrix<Number> upper(Entries a) { return support::Trapezoid<Number>{a, Uplo::upper}.dense(); }

Matrix<Number> reflectors(Entries a) {
  return support::Trapezoid<Number>{a, Uplo::lower, support::Diagonal::zeros}.dense();
}

catalogue::Values lapacks_qr(const Problem& problem) {
  double seconds = 0;
  return problem.run_on_cpu(0, seconds).value_or(catalogue::Values());
}

void expect_lapacks_form(const Case& c) {
  const Problem problem = run(c);
  const catalogue::Values expected = lapacks_qr(problem);
  const Matrix<Number> ours = problem.result()["A"].numbers();
  const Matrix<Number> theirs = expected["A"].numbers();
  EXPECT_TRUE(are_close(c.call, reflectors(ours), reflectors(theirs))) << c;
  EXPECT_TRUE(are_close(c.call, upper(ours.top(c.call.k)), upper(theirs.top(c.call.k)))) << c;
  EXPECT_TRUE(are_close(c.call, problem.result()["tau"].numbers(), expected["tau"].numbers())) << c;
}

Edit zero_columns(const std::vector<Index>& columns) {
  return [=](AnyMatrix a) {
    for (const Index j : columns) fill(a.cols({j, j + 1}), 0, 0);
  };
}

// The squares of these columns underflow or overflow, and one column is subnormal itself.
void expect_extreme_columns(const Case& c) {
  using Single = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  const double least = is_single(c.call) ? Single::min() : Double::min();
  const double most = is_single(c.call) ? Single::max() : Double::max();
  for (const double scale : {least / 64, least * 1024, most / 1024}) {
    run(c.edited([=](AnyMatrix a) {
      for (Index i = 0; i < a.rows(); ++i) a(i, 1) *= scale;
    }));
  }
}

class Qr : public Variants {};
TEPHRA_FOR_ENTRIES(, Qr, entries_named({"geqrf_gpu", "geqrf2_gpu", "geqrf3_gpu"}));
TEPHRA_FOR_ENTRIES(Mgpu, Qr, entries_named({"geqrf2_mgpu", "geqrf"}));

TEST_P(Qr, GivesLapacksReflectors) {
  for (const Case& c : variants(8)) {
    expect_lapacks_form(c.sized(120, 70));
    expect_lapacks_form(c.sized(50, 50).with_matrix({Kind::conditioned, 1, 10}));
    expect_lapacks_form(c.sized(37, 70).with_matrix({Kind::dominant}));
  }
}

TEST_P(Qr, LeavesAReducedColumnAloneAsLapackDoes) {
  for (const Case& c : variants(8)) {
    expect_lapacks_form(c.sized(50, 40).with_matrix({Kind::triangular}));
    expect_lapacks_form(c.sized(40, 40).edited([](AnyMatrix a) { fill(a, 0, 1); }));
    expect_lapacks_form(c.sized(50, 40).edited(filled_with(0)));
  }
}

TEST_P(Qr, KeepsVTauAndTWhenRIsSingular) {
  for (const Case& c : variants(8))
    expect_lapacks_form(c.sized(100, 70).edited(zero_columns({0, 11, 31, 40})));
}

TEST_P(Qr, StaysOrthogonalWithAColumnOfExtremeSize) {
  for (const Case& c : variants(8)) expect_extreme_columns(c.sized(60, 40));
}

TEST_P(Qr, PassesANanOnToR) {
  for (const Case& c : variants(8)) {
    const Problem problem =
        run_unchecked(c.sized(60, 40).edited([](AnyMatrix a) { a(50, 3) = kNan; }));
    EXPECT_EQ(problem.first_info(), 0) << c;
    // A small host matrix goes to LAPACK whole, and OpenBLAS's sgeqrf stops at the NaN's column.
    const Index last = entry().home() == Home::host && c.nb == 0 ? 3 : 39;
    EXPECT_TRUE(std::isnan(problem.result()["A"].at(last, last).real())) << c;
  }
}

TEST(TallQr, GivesLapacksReflectorsDespiteZeroAndExtremeColumns) {
  for (const Case& c : every_variant(entry_named("geqrf2_gpu"))) {
    for (const Index rows : kPanelHeights) {
      if (rows > 1025 && std::string_view(c.panel) == "cpu") break;
      expect_lapacks_form(c.sized(rows, 4).edited(zero_columns({2})));
      if (rows < 67601) expect_extreme_columns(c.sized(rows, 3));
    }
  }
}

TEST(TallQr, PassesWithBlocks) {
  for (const Case& c : every_variant(entry_named("geqrf_gpu"))) {
    run(c.sized(4097, 70));
    run(c.sized(std::string_view(c.panel) == "gpu" ? 67601 : 8193, 7).with_nb(4));
  }
}

// The offsets are spelled out as a user would, and the values come from LAPACK.
void expect_layout(const Case& c) {
  const Problem problem = run_unchecked(c.with_matrix({Kind::dominant}));
  const catalogue::Values lapacks = lapacks_qr(problem);
  const Matrix<Number> expected = lapacks["A"].numbers();
  const Matrix<Number> tau = lapacks["tau"].numbers();
  const Matrix<Number> factors = problem.result()["A"].numbers();
  const Matrix<Number> dt = problem.result()["T"].numbers();
  const Index nb = dt.rows();
  const Index k = c.call.k;
  ASSERT_LT(nb, k);
  for (Index i = 0; i + nb < k; i += nb) {
    SCOPED_TRACE(concat(c, ", panel at ", i));
    const Matrix<Number> t(nb, nb);
    LAPACKE_zlarft_work(LAPACK_COL_MAJOR, 'F', 'C', narrow(c.call.m - i), narrow(nb),
                        &expected(i, i), narrow(c.call.m), &tau(i), t.data(), narrow(nb));
    EXPECT_TRUE(are_close(c.call, upper({dt.data() + i * nb, nb, nb, nb}), t));

    const auto r = expected.block(i, i, nb, nb);
    const auto inverse = Matrix<Number>::identity(nb);
    Lapack<Number>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, r, inverse);
    EXPECT_TRUE(are_close(c.call, upper({dt.data() + (k + i) * nb, nb, nb, nb}),
                          upper(c.entry().name == "geqrf_gpu" ? inverse : r)));
    Lapack<Number>::fill(Part::upper, 0, 1, r);
    EXPECT_TRUE(are_close(c.call, upper(factors.block(i, i, nb, nb)), upper(r)));
  }
  EXPECT_TRUE(are_close(c.call, factors, expected)) << c;
}

class QrBlocks : public Variants {};
TEPHRA_FOR_ENTRIES(, QrBlocks, entries_named({"geqrf_gpu", "geqrf3_gpu"}));

TEST_P(QrBlocks, StandWhereTheLayoutSays) {
  for (const Case& c : variants()) {
    expect_layout(c.sized(40, 27).with_nb(8));
    expect_layout(c.sized(32, 32).with_nb(8));
    expect_layout(c.sized(20, 50).with_nb(8));
    expect_layout(c.sized(110, 100));
  }
}

}  // namespace
}  // namespace tephra::suites
