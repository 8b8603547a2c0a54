// Special values and hard matrices in every size class, and members that fail among good ones.
#include "edits.hpp"
#include "suites/batches.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

// `routine` is the name of an entry point without its suffixes.
bool is(const Case& c, const std::string& routine) {
  const std::string& name = c.entry().name;
  return name.starts_with(routine + "_batched") || name.starts_with(routine + "_outofplace") ||
         name.starts_with("magmablas_" + routine);
}

class BatchNumbers : public Batched {
 protected:
  // In every size class, and on the GPU in every precision.
  std::vector<Case> cases_of(std::initializer_list<const char*> routines, Index count = 3) {
    std::vector<Case> cases;
    for (const MemberShape& shape : size_classes()) {
      const char only = pick(kPrecisions);
      for (const char precision : kPrecisions) {
        if (!on_gpu() && precision != only) continue;
        for (Case& c : draw_cases(shape, count, precision)) {
          c.inputs.distinct = 1;
          if (std::ranges::any_of(routines, [&](const char* name) { return is(c, name); }))
            cases.push_back(c);
        }
      }
    }
    EXPECT_FALSE(cases.empty());
    return cases;
  }

  // Only these members are edited. Each gets this info, and the others do not change by a bit.
  static void expect_isolated(Case c, const std::vector<Index>& members, const Edit& edit,
                              Index info) {
    const Problem without = run(c);
    for (const Index member : members) c.inputs.edits[member] = edit;
    c.failures = info != 0 ? std::ssize(members) : 0;
    const Problem with = run(c);
    for (Index member = 0; member < c.call.batch; ++member) {
      ASSERT_TRUE(c.inputs.edits.contains(member) ? with.result(member).info == info
                                                  : with.has_same_result(member, without, member))
          << "member " << member << " has info " << with.result(member).info << " in " << c;
    }
  }

  // Where several share a warp, these are at the ends of warps and blocks, and between them.
  static std::vector<Index> spread_over(Case& c) {
    const bool small = std::max(c.call.m, c.call.n) <= 32 && on_gpu();
    c.call.batch = small ? 70 : 5;
    return small ? std::vector<Index>{0, 5, 15, 18, 31, 32, 43, 69} : std::vector<Index>{0, 3};
  }
};

TEST_F(BatchNumbers, OnesAndZeros) {
  for (const Case& c :
       cases_of({"getrf", "getrf_nopiv", "gesv", "getri", "potrf", "posv", "geqrf"})) {
    expect_info(c.edited(filled_with(1)), is(c, "geqrf") ? 0 : 2);
    expect_info(c.edited(filled_with(0)), is(c, "geqrf") ? 0 : 1);
  }
}

TEST_F(BatchNumbers, AllNan) {
  for (const Case& c : cases_of({"getrf", "getrf_nopiv", "gesv", "potrf", "posv", "geqrf"})) {
    expect_info(c.edited(filled_with(kNan)), 1);
  }
}

TEST_F(BatchNumbers, ZeroColumns) {
  for (const Case& c : cases_of({"getrf", "getrf_nopiv", "geqrf"})) {
    for (const Index j : {Index{0}, draw(1, c.call.n - 2), c.call.n - 1}) {
      expect_info(c.edited(zero_column(j)), is(c, "geqrf") ? 0 : j + 1);
    }
  }
}

TEST_F(BatchNumbers, CholeskyNamesTheFirstBadPivot) {
  for (const Case& c : cases_of({"potrf"})) {
    const Index n = c.call.n;
    for (const Index j : {Index{0}, draw(1, n - 2), n - 1}) {
      for (const double value : {-1.0, kNan})
        expect_info(c.edited(diagonal_entry(j, value)), j + 1);
    }
    const Index row = draw(1, n - 1);
    const Edit off_the_diagonal = [=](AnyMatrix a) { a(row, 0) = a(0, row) = kNan; };
    expect_info(c.edited(off_the_diagonal), row + 1);
    const Edit imaginary_part = [=](AnyMatrix a) { a(row, row).imag(kNan); };
    expect_info(c.edited(imaginary_part), 0);
  }
}

// The reciprocal of such a pivot, or of such a column's norm, overflows.
TEST_F(BatchNumbers, SubnormalPivots) {
  for (const Case& c : cases_of({"getrf", "getrf_nopiv", "potrf", "geqrf"})) {
    for (const Index j : {Index{0}, draw(1, c.call.n - 2)}) {
      const Edit on_the_diagonal = [&](AnyMatrix a) {
        fill(a, 0, 1);
        a(j, j) = 2 * subnormal(c.call);
      };
      run(c.edited(is(c, "potrf") ? on_the_diagonal : subnormal_pivot(j, subnormal(c.call))));
    }
  }
}

TEST_F(BatchNumbers, TheFirstOfEqualCandidatesIsThePivot) {
  for (const Case& c : cases_of({"getrf"})) expect_first_of_equal_candidates(c, *this);
}

TEST_F(BatchNumbers, ExtremeScalesAndStructures) {
  for (Case& c : cases_of({"gesv", "getri", "posv", "geqrf", "geqrs", "trsm"}, 2)) {
    for (const Kind kind : {Kind::near_overflow, Kind::near_underflow, Kind::graded,
                            Kind::badly_scaled, Kind::triangular}) {
      c.matrix().kind = kind;
      run(c);
    }
  }
}

// Rounding decides whether the last of these have a zero or negative pivot.
TEST_F(BatchNumbers, IllConditionedAndRankDeficient) {
  for (Case& c : cases_of({"gesv", "getri", "posv", "geqrf"}, 2)) {
    const double limit = is_single(c.call) ? 1e8 : 1e16;
    support::Recipe& matrix = c.matrix();
    matrix.kind = Kind::conditioned;
    for (const double condition : {1e2, std::sqrt(limit), limit}) {
      matrix.condition = condition;
      c.failures = condition < limit ? std::optional<Index>(0) : std::nullopt;
      run(c);
    }
    matrix.kind = Kind::rank_deficient;
    run(c);
  }
}

TEST_F(BatchNumbers, ASingularOrIndefiniteMemberDisturbsNoOther) {
  for (Case& c : cases_of({"getrf_nopiv", "gesv", "getri", "posv", "geqrf"})) {
    const Index j = draw(0, c.call.n - 1);
    const std::vector<Index> members = spread_over(c);
    expect_isolated(c, members, is(c, "posv") ? diagonal_entry(j, -1) : zero_column(j),
                    is(c, "geqrf") ? 0 : j + 1);
  }
}

TEST_F(BatchNumbers, ANanMemberSetsItsInfoAndDisturbsNoOther) {
  for (Case& c : cases_of({"getrf", "gesv", "getri", "posv", "geqrf", "geqrs"})) {
    const Index j = draw(0, c.call.n - 1);
    const std::vector<Index> members = spread_over(c);
    const Edit edit = [&c, j](AnyMatrix a) {
      // getri's factors are LAPACK's, which may pass over a single NaN.
      for (Index i = is(c, "getri") ? 0 : j; i < (is(c, "getri") ? c.call.n : j + 1); ++i)
        a(i, j) = kNan;
    };
    expect_isolated(c, members, edit, is(c, "geqrs") ? 0 : j + 1);
  }
}

// In the identity nothing else would move the NaN, nor would any row be swapped.
TEST_F(BatchNumbers, ANanOffTheDiagonal) {
  for (const Case& c : cases_of({"getrf", "getrf_nopiv", "geqrf"})) {
    const Index j = draw(1, c.call.n - 1);
    const Edit edit = [&c, j](AnyMatrix a) {
      fill(a, 0, 1);
      a(j, j - 1) = is(c, "geqrf") ? 0 : kNan;
      a(j - 1, j) = is(c, "geqrf") ? kNan : 1;
    };
    expect_info(c.edited(edit), is(c, "getrf") ? j : j + 1);
  }
}

// Replaces the pivots, and permutes the rows of the original matrix to match.
Case with_pivots(Case c, const std::function<magma_int_t()>& next_pivot) {
  c.inputs.first.edit_inputs = [=](catalogue::Arrays& in) {
    const HostView<magma_int_t> pivots = in["ipiv"].as<magma_int_t>();
    in["original"] = in["original"].edited([&](AnyMatrix a) {
      const auto swap_rows = [&](Index row) {
        if (pivots(row) < 1 || pivots(row) > a.rows()) return;
        for (Index j = 0; j < a.cols(); ++j) std::swap(a(row, j), a(pivots(row) - 1, j));
      };
      for (Index row = 0; row < a.rows(); ++row) swap_rows(row);
      std::generate_n(pivots.data(), pivots.rows(), next_pivot);
      for (Index row = a.rows() - 1; row >= 0; --row) swap_rows(row);
    });
  };
  return c;
}

// LAPACK's solvers also swap with an earlier row.
TEST_F(BatchNumbers, SolversTakeAnyPivotsAndPassOverThoseOutOfRange) {
  using Limits = std::numeric_limits<magma_int_t>;
  for (const Case& c : cases_of({"getrs", "getri"})) {
    const auto n = static_cast<magma_int_t>(c.call.n);
    run(with_pivots(c, [&] { return static_cast<magma_int_t>(draw(1, n)); }));
    run(with_pivots(c, [&] {
      return pick<magma_int_t>({1, n, 2, 0, -1, n + 1, Limits::max(), Limits::min()});
    }));
  }
}

TEST_F(BatchNumbers, TrsmWithAlphaZeroReadsNeitherOperand) {
  for (Case& c : cases_of({"trsm"})) {
    c.call.alpha = 0;
    Problem problem = prepare(c);
    catalogue::Places places = problem.places();
    places.at("A").address = nullptr;
    problem.run(c.entry().arguments(problem.call(), places));
    problem.fetch();
    EXPECT_TRUE(is_right(problem)) << c;
  }
}

TEST_F(BatchNumbers, StackedMembersMayNotOverlap) {
  for (const auto& [ld, stride] : {std::pair{12, 0}, {12, 3}, {11, 4}, {12, 5}, {12, 39}}) {
    EXPECT_REPORTS(
        magma_dgetrf_nopiv_batched_strided(4, 4, nullptr, ld, stride, nullptr, 3, nullptr), -5,
        "(strideA)");
  }
}

}  // namespace
}  // namespace tephra::suites
