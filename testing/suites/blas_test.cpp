// Every routine of BLAS in every precision against plain loops, on seeded cases.
#include "suites/case.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

class Blas : public EntryTest {
 protected:
  Case draw_case(char precision) {
    const Entry& entry = *GetParam();
    Case c{dice_.pick(every_option(entry, precision))};
    Call& call = c.call;
    for (Index* size : {&call.m, &call.n, &call.k}) {
      *size = entry.routine->flops != nullptr ? dice_.pick({0, 1, 2, 3, 7, 8, 17, 33})
                                              : dice_.pick({0, 1, 2, 9, 31, 32, 33, 70});
    }
    if (!entry.takes("m")) call.m = call.n;
    for (Number* coefficient : {&call.alpha, &call.beta}) {
      *coefficient = dice_.pick({Number(0), {1}, {-1}, {0.3, -1.7}, {-2.1, 0.6}});
    }
    call.incx = dice_.pick({1, 1, 3, -1, -2});
    call.incy = dice_.pick({1, 1, 2, -1, -3});
    if (entry.routine->needs_positive_incx) {
      call.incx = std::abs(call.incx);
    } else if (!entry.takes("A") && !catalogue::operands_of(call)[0].is_written() &&
               dice_.one_in(8)) {
      call.incx = 0;  // which level 1 allows of a vector that it only reads
    }
    call.lwork = dice_.pick({1, 3, 2000});
    call.batch = dice_.pick({0, 1, 2, 2, 3, 3, 5});
    // With no gap the arrays have no room to spare, which the sanitizers guard.
    c.layout = {.row_alignment = dice_.pick({1, 5, 32}),
                .gap = dice_.pick({0, 0, 1, 3}),
                .shuffled = true,
                .shared_inputs = dice_.one_in(4)};
    c.inputs = {.first = {{.seed = dice_.seed()}}, .distinct = 5};
    return c;
  }

 private:
  Dice dice_{GetParam()->name};
};
TEPHRA_FOR_ENTRIES(, Blas, entries_where(is_blas));

TEST_P(Blas, AgreesWithPlainLoops) {
  const Entry& entry = *GetParam();
  const bool has_many_options = entry.takes("trans") && !entry.name.ends_with("gemm_batched");
  const int turns = (has_many_options ? 100 : 40) / (test::is_quick_tier() ? 3 : 1);
  for (const char precision : kPrecisions) {
    for (int turn = 0; entry.in(precision) && turn < turns; ++turn) {
      run(draw_case(precision));
    }
  }
}

class BlasNorms : public EntryTest {};
TEPHRA_FOR_ENTRIES(, BlasNorms, entries_where([](const Entry& entry) {
                     return is_blas(entry) && entry.takes("norm");
                   }));

TEST_P(BlasNorms, TakeAnyShapeAndWorkspace) {
  for (const Case& variant : every_variant(*GetParam())) {
    for (const auto& [m, n] : {std::pair{4500, 3}, {2, 9000}, {300, 70}}) {
      for (const Index lwork : {1, 7, 5000}) {
        Case c = variant.sized(m, n);
        c.call.lwork = lwork;
        if (takes_shape(*GetParam(), m, n) || n == 70) run(c);
      }
    }
  }
}

class BlasBatches : public EntryTest {};
TEPHRA_FOR_ENTRIES(, BlasBatches, entries_where([](const Entry& entry) {
                     return is_blas(entry) && entry.takes("batchCount");
                   }));

// Members that are only aligned to an entry, at sizes for which cuBLAS would load several at once.
TEST_P(BlasBatches, NeedNoFurtherAlignment) {
  for (const Case& variant : every_variant(*GetParam())) {
    Case c = variant.sized(64, 32);
    c.call.k = 16;
    c.call.batch = 3;
    c.layout.gap = 1;
    if (c.call.trans != Op::transpose && c.call.trans_b == Op::none) run(c);
  }
}

TEST_P(BlasBatches, MayHaveMoreMembersThanAGridIsHigh) {
  Case c{.call = call_of(*GetParam(), GetParam()->nearest('s'), 2, 1),
         .layout = {},
         .inputs = {.distinct = 61}};
  c.call.batch = 70001;
  run(c);
}

}  // namespace
}  // namespace tephra::suites
