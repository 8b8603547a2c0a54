// The ways in which the members of a batch can lie in memory.
#include "suites/batches.hpp"

namespace tephra::suites {
namespace {

using Layouts = Batched;

TEST_F(Layouts, EachInBothForms) {
  const std::vector<catalogue::Layout> layouts{
      {},
      {.row_alignment = 32},
      {.padding = 2, .gap = 1, .shuffled = true, .pinned = true},
      {.arrangement = Arrangement::stacked},
      {.padding = 1, .gap = 2, .shared_inputs = true}};
  for (const MemberShape& shape : size_classes()) {
    for (const catalogue::Layout& layout : layouts) {
      for (Case& c : draw_cases(shape, 5)) {
        if (layout.shared_inputs && factors(c.entry())) continue;
        c.layout = layout;
        run(in_form(c, false));
        if (in_form(c, true).entry().has_suffix("_strided")) run(in_form(c, true));
      }
    }
  }
}

TEST_F(Layouts, OffsetsPastTwoToThe31) {
  TEPHRA_NEEDS_GPU(Index{18} << 30);
  for (const MemberShape& shape : {MemberShape{7, 7}, {50, 50, 6}, {141, 141, 6}, {600, 37}}) {
    for (Case& c : draw_cases(shape, 3, 's')) {
      if (!has_gpu(count_matrices(c.entry()) * (Index{9} << 30))) continue;
      if (c.entry().varies()) c.inputs.distinct = 1;  // each size would have its own allocations
      c.layout = {.arrangement = Arrangement::far_columns, .gap = 3};
      run(c);
      c.layout.arrangement = Arrangement::far_members;
      run(in_form(c, true));
    }
  }
}

// For compute-sanitizer and ASan: each array is an allocation that ends at its last entry. The
// shapes are ragged, and reach every kernel in every precision with few launches.
class Exact : public Batched, public testing::WithParamInterface<char> {
 protected:
  // With each option that changes the order in which a kernel walks its operands.
  void run_exactly(const Filter& wanted, const std::vector<MemberShape>& on_a_gpu) {
    // The host back end changes its path only with MAGMA_NB.
    const std::vector<MemberShape> on_host{{3, 3}, {11, 11, 5, 4}, {13, 6, 2, 4}, {6, 13, 2, 4}};
    for (const MemberShape& shape : on_gpu() ? on_a_gpu : on_host) {
      for (const Entry* routine : batched_routines(wanted)) {
        if (!takes_shape(*routine, shape.m, shape.n)) continue;
        for (const Call& options : every_option(*routine, GetParam())) {
          if (options.trans == Op::transpose || options.diag == Diag::unit) continue;
          Case c = draw_case(*routine, GetParam(), shape, std::max(shape.m, shape.n) <= 32 ? 3 : 2);
          c.call.side = options.side;
          c.call.uplo = options.uplo;
          c.call.trans = options.trans;
          c.call.alpha = 2;
          c.layout = {.arrangement = Arrangement::exact, .padding = 3 * draw(0, 1)};
          c.inputs.distinct = 1;
          // A list gives each member an end.
          run(in_form(c.sized(shape.m, shape.n, shape.nrhs), one_in(4)));
        }
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Exact, testing::ValuesIn(kPrecisions),
                         [](const auto& precision) { return std::string(1, precision.param); });

TEST_P(Exact, Factorizations) {
  const std::vector<MemberShape> shapes{{3, 3}, {7, 7},  {13, 13}, {29, 29}, {45, 45},  {139, 139},
                                        {7, 5}, {9, 14}, {43, 11}, {11, 43}, {531, 35}, {19, 150}};
  run_exactly(is_factorization, shapes);
}

TEST_P(Exact, Solvers) {
  run_exactly([](const Entry& entry) { return !is_factorization(entry) && !entry.takes("side"); },
              {{3, 3, 1}, {13, 13, 7}, {45, 45, 3}, {71, 71, 37}, {83, 19, 5}});
}

TEST_P(Exact, TriangularSystems) {
  run_exactly([](const Entry& entry) { return entry.takes("side"); }, {{37, 37, 3}, {71, 71, 9}});
}

}  // namespace
}  // namespace tephra::suites
