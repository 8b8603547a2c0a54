// The batched SVD through its entry points, against LAPACK.
#include "suites/case.hpp"

namespace tephra::suites::batched_svd {
namespace {

Case with_vectors(char precision, Index m, Index n, Index members) {
  Case c{call_of("gesvj_batched_strided", precision, m, n)};
  c.call.jobu = c.call.jobvt = 'V';
  c.call.batch = members;
  return c;
}

TEST(BatchedSvd, SolvesEveryKindOfMatrixInAnyShape) {
  Dice dice;
  for (const auto& [name, kind] : support::kinds) {
    for (const char precision : kPrecisions) {
      const Index m = dice.draw(1, 34);
      Case c = with_vectors(precision, m, dice.one_in(2) ? m : dice.draw(1, 34), 4);
      run(c.with_matrix({kind, dice.seed()}));
    }
  }
}

TEST(BatchedSvd, TakesAFewMembersAtATimeWithinTheMemoryCap) {
  Case c = with_vectors('d', 12, 9, 11).with_nb(4);
  c.inputs.edits[9] = [](HostView<Number> a) { a(5, 5) = std::numeric_limits<double>::infinity(); };
  c.failures = 1;
  c.placement.fixed_cap = 8000;
  run(c);
  c.placement.fixed_cap = 1000;
  Problem problem = prepare(c);
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, MAGMA_ERR_DEVICE_ALLOC);
  problem.fetch();
  EXPECT_TRUE(problem.is_untouched());
}

}  // namespace
}  // namespace tephra::suites::batched_svd
