// Batches of Hermitian eigenproblems, at the orders where the kernels change.
#include "unit/hard_inputs/eigen_cases.hpp"

namespace tephra::suites {
namespace {

// The host back end has one path for all orders.
std::vector<Index> orders_around_the_kernels() {
  if (!on_gpu()) return {1, 4, 5, 17, 33};
  return {1, 2, 3, 4, 6, 7, 12, 13, 24, 25, 32, 33, 48, 49, 96, 164, 171};
}

TEST(BatchedEigen, LeavesAMemberThatIsNotFiniteAndSolvesTheOthers) {
  for (std::size_t turn = 0; const Index n : orders_around_the_kernels()) {
    for (const char precision : kPrecisions) {
      for (const char* job : {"VL", "VU", "NL", "NU"}) {
        ++turn;
        Case c = eigen_case(turn % 3 == 0 ? "syevd_batched" : "syevd_batched_strided", precision, n,
                            job, turn % 5 == 0 ? 4 : 0);
        c.call.batch = n <= 32 ? 37 : 4;
        c.inputs.distinct = 2;
        const Index bad = static_cast<Index>(turn) % c.call.batch;
        c.inputs.edits[bad] =
            with_entry(n - 1, turn % 7 < 3 ? 0 : n - 1, kNotFiniteValues.at(turn % 11 % 3));
        c.failures = 1;
        const Problem problem = run(c);
        EXPECT_EQ(problem.result(bad).info, MAGMA_ERR_NAN) << c;
        EXPECT_TRUE(problem.operands()[0].holds_its_input(bad)) << c;
      }
    }
  }
}

TEST(BatchedEigen, IgnoresTheImaginaryPartOfTheDiagonal) {
  for (const Index n : orders_around_the_kernels()) {
    run(with_operand(eigen_case("syevd_batched", 'z', n, "VL"), "A", spoil_imaginary_diagonal));
    run(with_operand(eigen_case("syevd_batched", 'c', n, "NU"), "A", spoil_imaginary_diagonal));
  }
}

TEST(BatchedEigen, GivesTheSameBitsFourTimes) {
  for (std::size_t turn = 0; const Index n : orders_around_the_kernels()) {
    Case c = eigen_case("syevd_batched", kPrecisions[++turn % 4], n, "VL");
    c.call.batch = on_gpu() && n <= 65 ? 300 : 5;
    const Problem first = run_unchecked(c);
    for (int again = 0; again < 3; ++again) {
      const Problem later = run_unchecked(c);
      for (Index member = 0; member < c.call.batch; ++member) {
        ASSERT_TRUE(first.has_same_result(member, later, member)) << c << ", member " << member;
      }
    }
  }
}

TEST(BatchedEigen, TakesAFewMembersAtATimeWithinTheMemoryCap) {
  Case c = eigen_case("syevd_batched_strided", 'd', 70, "VL", on_gpu() ? 16 : 0);
  c.call.batch = 41;
  c.inputs.edits[30] = with_entry(5, 5, kNotFiniteValues[0]);
  c.failures = 1;
  c.placement.fixed_cap = Index{1} << 20;
  run(c);
  c.placement.fixed_cap = 1000;
  expect_refusal(c, MAGMA_ERR_DEVICE_ALLOC, "MAGMA_DEVICE_MEMORY");
}

TEST(BatchedEigen, TakesMillionsOfMembers) {
  TEPHRA_NEEDS_GPU();
  Case c = eigen_case("syevd_batched_strided", 'd', 2, "VL");
  c.call.batch = 2200000;
  c.layout = {};
  c.inputs.distinct = 7;
  run(c);
}

}  // namespace
}  // namespace tephra::suites
