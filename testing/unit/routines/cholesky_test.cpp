// Zero, negative and NaN pivots in Cholesky and in posv.
#include "edits.hpp"

namespace tephra::suites {
namespace {

class Cholesky : public Variants {};
TEPHRA_FOR_ENTRIES(, Cholesky, entries_named({"potrf_gpu", "potrf_native", "posv_gpu"}));
TEPHRA_FOR_ENTRIES(Mgpu, Cholesky, entries_named({"potrf_mgpu", "potrf_m", "posv"}));

TEST_P(Cholesky, StopsAtAZeroPivot) {
  for (const Case& c : variants(2)) {
    for (const Index n : {2, 3}) expect_info(c.sized(n, n).edited(filled_with(1)), 2);
    expect_info(c.sized(5, 5).edited(filled_with(0)), 1);
  }
}

// The check also asks that the minor before it is factored.
TEST_P(Cholesky, NamesTheFirstNegativeOrNanPivot) {
  for (const Case& c : variants()) {
    for (const double value : {-1.0, kNan}) {
      for (const Index j : {0, 7, 8, 32, 39}) {
        expect_info(c.sized(40, 40).with_nb(8).edited(diagonal_entry(j, value)), j + 1);
      }
      for (const Index j : {0, 31, 64, 128, 149}) {
        if (is_factorization(entry()) || j == 31)
          expect_info(c.sized(150, 150).edited(diagonal_entry(j, value)), j + 1);
      }
    }
  }
}

TEST_P(Cholesky, IgnoresTheImaginaryPartOfTheDiagonal) {
  for (const Case& c : variants(32)) {
    const Case spoiled = c.sized(70, 70).edited([](AnyMatrix a) { a(39, 39).imag(kNan); });
    EXPECT_EQ(run_unchecked(spoiled).first_info(), 0) << spoiled;
  }
}

TEST_P(Cholesky, NamesThePivotThatAnOffDiagonalNanReaches) {
  for (const Case& c : variants(8)) {
    expect_info(c.sized(70, 70).edited([](AnyMatrix a) { a(50, 3) = a(3, 50) = kNan; }), 51);
  }
}

}  // namespace
}  // namespace tephra::suites
