// Copies, fills, transposition and row swaps.
#include <array>

#include "core/headroom.hpp"
#include "unit/conformance/operand.hpp"

namespace tephra::test {
namespace {

constexpr std::array<std::pair<Index, Index>, 10> kShapes = {{{1, 1},
                                                              {1, 70},
                                                              {70, 1},
                                                              {16, 16},
                                                              {31, 33},
                                                              {64, 32},
                                                              {65, 129},
                                                              {257, 255},
                                                              {5001, 17},
                                                              {2, 70001}}};
constexpr std::array kParts = {Part::all, Part::lower, Part::upper};

// Chains and repeated pivots are where swaps made at once differ from swaps made in turn.
enum class Pivots { anywhere, nearby, unmoved, next_row, last_row };
constexpr std::array kPivotKinds = {Pivots::anywhere, Pivots::nearby, Pivots::unmoved,
                                    Pivots::next_row, Pivots::last_row};

std::vector<Index> make_pivots(Pivots kind, Index count, Index rows, Random& random) {
  std::vector<Index> pivots;
  for (Index j = 0; j < count; ++j) {
    const std::array<Index, kPivotKinds.size()> by_kind = {
        random.within({j, rows}), random.within({j, j + 5}), j, j + 1, rows - 1};
    pivots.push_back(std::min(by_kind.at(static_cast<std::size_t>(kind)), rows - 1));
  }
  return pivots;
}

Dense column_of(const std::vector<Index>& values, Index origin = 0) {
  Dense column(std::ssize(values), 1);
  for (Index i = 0; i < column.rows(); ++i) column(i) = static_cast<double>(values[i] + origin);
  return column;
}

Dense planned_moves(const std::vector<Index>& pivots, Index rows) {
  Dense source(rows, 1);
  for (Index i = 0; i < rows; ++i) source(i) = static_cast<double>(i);
  swap_rows(pivots, {0, std::ssize(pivots)}, {0, 1}, source);
  Dense moves(std::ssize(pivots), 3);
  for (Index j = 0; j < moves.rows(); ++j) {
    moves(j, 0) = source(j);
    moves(j, 1) = static_cast<double>(pivots[j]);
    moves(j, 2) = source(pivots[j]);
  }
  return moves;
}

// Forward substitution with the unit triangle that starts at the top of the columns `leaf`.
void solve_beside(Range leaf, Index solve_end, Dense& a) {
  for (Index col = leaf.end; col < solve_end; ++col) {
    for (Index i = 0; i < leaf.size(); ++i) {
      for (Index j = 0; j < i; ++j) a(i, col) -= a(i, leaf.begin + j) * a(j, col);
    }
  }
}

template <Scalar T>
class Movement : public KernelTest<T> {};

TYPED_TEST_SUITE(Movement, Scalars, PrecisionLetter);

TYPED_TEST(Movement, CopyTouchesOnlyItsPart) {
  for (const auto& [m, n] : kShapes) {
    for (const Part part : kParts) {
      SCOPED_TRACE(this->next_case(static_cast<char>(part), " ", m, " x ", n));
      const Dense values = overlay(part, this->random_.matrix(m, n), Dense(m, n, kPoison));
      const Dense before(m, n, 9);
      const auto from = this->input(values);
      const auto to = this->output(before);
      this->ops_.copy(part, from, to);
      EXPECT_TRUE(agree(to.download(), overlay(part, values, before)));
    }
  }
}

TYPED_TEST(Movement, FillTouchesOnlyItsPart) {
  for (const auto& [m, n] : kShapes) {
    for (const Part part : kParts) {
      SCOPED_TRACE(this->next_case(static_cast<char>(part), " ", m, " x ", n));
      const Wide off_diagonal = this->random_.scalar();
      const Wide diagonal = this->random_.scalar();
      const Dense before = overlay(part, Dense(m, n, kPoison), Dense(m, n, 9));
      const auto a = this->output(before);
      this->ops_.fill(part, narrow<TypeParam>(off_diagonal), narrow<TypeParam>(diagonal), a);
      EXPECT_TRUE(agree(a.download(),
                        overlay(part, with_diagonal(Dense(m, n, off_diagonal), diagonal), before)));
    }
  }
}

TYPED_TEST(Movement, Transpose) {
  for (const auto& [m, n] : kShapes) {
    for (const Op op : {Op::transpose, Op::adjoint}) {
      SCOPED_TRACE(this->next_case(static_cast<char>(op), " ", m, " x ", n));
      const Dense values = this->random_.matrix(m, n);
      const auto from = this->input(values);
      const auto to = this->output(Dense(n, m, kPoison));
      this->ops_.transpose(op, from, to);
      EXPECT_TRUE(agree(to.download(), apply(op, values)));
    }
  }
}

TYPED_TEST(Movement, ExtractReflectorsWritesOutOnesAndZeros) {
  for (const auto& [m, n] : kShapes) {
    if (m < n) continue;
    SCOPED_TRACE(this->next_case(m, " x ", n));
    const Dense values = overlay(Part::upper, Dense(m, n, kPoison), this->random_.matrix(m, n));
    const auto a = this->input(values);
    const auto v = this->output(Dense(m, n, kPoison));
    this->householder_.extract_reflectors(a, v);
    EXPECT_TRUE(agree(v.download(), overlay(Part::upper, with_diagonal(Dense(m, n), 1), values)));
  }
}

TYPED_TEST(Movement, ShrinkColumnsScalesOnlyThoseNearOverflow) {
  using R = Real<TypeParam>;
  for (const auto& [m, n] : kShapes) {
    SCOPED_TRACE(this->next_case(m, " x ", n));
    const Wide unit = ComplexScalar<TypeParam> ? Wide(0, -1) : Wide(-1);
    const double limit = reflection_limit<R>(m);
    Dense values = this->random_.matrix(m, n);
    Dense expected_factors(n, 1, 1);
    for (Index j = 0; j < n; j += 2) {
      const double excess = std::ldexp(1.0, static_cast<int>(j % 7));
      values(this->random_.within({0, m}), j) = unit * limit * excess;
      expected_factors(j) = 1 / excess;
    }
    const auto a = this->output(values);
    const auto factors = this->output(Dense(n, 1, kPoison));
    this->householder_.shrink_columns(a, factors);
    for (Index j = 0; j < n; ++j) scale_column(values, j, expected_factors(j).real());
    EXPECT_TRUE(agree(factors.download(), expected_factors));
    EXPECT_TRUE(agree(a.download(), values));
  }
}

TYPED_TEST(Movement, PlannedMovesEqualSwapsInTurn) {
  for (const auto& [count, m, n] : {std::array<Index, 3>{1, 1, 1},
                                    {2, 9, 3},
                                    {31, 31, 17},
                                    {32, 100, 65},
                                    {33, 700, 33},
                                    {129, 130, 257},
                                    {256, 3000, 9},
                                    {513, 1500, 40},
                                    {1025, 1100, 5},
                                    {kMaxSwaps, 5000, 19}}) {
    for (const Pivots kind : kPivotKinds) {
      SCOPED_TRACE(
          this->next_case(count, " pivots of kind ", static_cast<int>(kind), " in ", m, " x ", n));
      const Index origin = this->random_.within({0, 1000});
      const std::vector<Index> pivots = make_pivots(kind, count, m, this->random_);
      const auto pivot_operand = this->template input<int>(column_of(pivots, origin));
      const auto moves = this->template output<int>(Dense(count, 3, -1));
      this->lu_.plan_swaps(pivot_operand, origin, moves);
      ASSERT_TRUE(agree(moves.download(), planned_moves(pivots, m)));

      Dense values = this->random_.matrix(m, n);
      const auto a = this->output(values);
      this->lu_.permute_rows(DeviceView<int>(moves), a);
      swap_rows(pivots, {0, count}, {0, n}, values);
      EXPECT_TRUE(agree(a.download(), values));
    }
  }
}

TYPED_TEST(Movement, SwapAndSolveFollowsALeaf) {
  struct Case {
    Index rows;
    Index cols;
    Range leaf;
    Index solve_end;
  };
  for (const auto& [m, n, leaf, solve_end] : {Case{2, 2, {0, 1}, 2},
                                              {16, 40, {16, 32}, 40},
                                              {90, 64, {7, 22}, 41},
                                              {300, 129, {0, 32}, 129},
                                              {77, 96, {64, 96}, 96},
                                              {500, 513, {256, 287}, 384},
                                              {200, 150, {33, 66}, 66},
                                              {400, 300, {100, 200}, 257}}) {
    // The extra round is without pivots.
    for (std::size_t round = 0; round <= kPivotKinds.size(); ++round) {
      SCOPED_TRACE(this->next_case(m, " x ", n, ", leaf ", leaf.begin, " to ", leaf.end,
                                   ", solving to ", solve_end, ", pivots of kind ", round));
      Random& random = this->random_;
      std::vector<Index> pivots;
      if (round < kPivotKinds.size()) {
        pivots = make_pivots(kPivotKinds.at(round), leaf.size(), m, random);
      }
      Dense values = random.matrix(m, n);
      const Dense l = random.weak_coupling(leaf.size());
      for (Index j = 0; j < leaf.size(); ++j) {
        for (Index i = 0; i < leaf.size(); ++i)
          values(i, leaf.begin + j) = i > j ? l(i, j) : kPoison;
      }
      const Index origin = random.within({0, 1000});
      const auto pivot_operand = this->template input<int>(column_of(pivots, origin));
      const auto a = this->output(values);
      this->lu_.swap_and_solve(pivot_operand, origin, a, leaf, solve_end);

      swap_rows(pivots, {0, std::ssize(pivots)}, {0, leaf.begin}, values);
      swap_rows(pivots, {0, std::ssize(pivots)}, {leaf.end, n}, values);
      solve_beside(leaf, solve_end, values);
      EXPECT_TRUE(agree(a.download(), values, 64 * this->kEpsilon));
    }
  }
}

TYPED_TEST(Movement, GatherTakesRowsOrColumnsInAnyOrder) {
  for (const auto& [m, n] : {std::pair(1, 1), {5, 9}, {257, 7}, {33, 300}}) {
    for (const Side side : {Side::left, Side::right}) {
      SCOPED_TRACE(this->next_case(m, " x ", n, ", side ", static_cast<char>(side)));
      const bool left = side == Side::left;
      std::vector<Index> sources(left ? m : n);
      for (Index& source : sources) source = this->random_.within({0, std::ssize(sources)});
      const Dense values = this->random_.matrix(m, n);
      Dense expected(m, n);
      for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < m; ++i)
          expected(i, j) = left ? values(sources[i], j) : values(i, sources[j]);
      }
      const auto order = this->template input<int>(column_of(sources));
      const auto from = this->input(values);
      const auto to = this->output(Dense(m, n, kPoison));
      this->ops_.gather(side, order, from, to);
      EXPECT_TRUE(agree(to.download(), expected));
    }
  }
}

TYPED_TEST(Movement, FinishedPanelsTakeLaterSwaps) {
  struct Case {
    Index rows;
    Index pivot_count;
    Index first_column;
    std::vector<Index> ends;
    Index scratch_cols;
  };
  for (const auto& [m, count, first_column, ends, scratch_cols] :
       {Case{2, 2, 0, {1}, 1},
        {40, 33, 0, {2, 4, 6, 32}, 1},
        {130, 130, 0, {64, 128}, 64},
        {700, 300, 96, {128, 161, 257}, 16},
        {3000, 2500, 0, {33, 40}, 128},
        {30011, 70, 3, {8, 11}, 2}}) {
    for (const Pivots kind : kPivotKinds) {
      const Index n = ends.back() - first_column;
      SCOPED_TRACE(
          this->next_case(count, " pivots of kind ", static_cast<int>(kind), " in ", m, " x ", n));
      const std::vector<Index> pivots = make_pivots(kind, count, m, this->random_);
      Dense values = this->random_.matrix(m, n);
      const auto pivot_operand = this->template input<int>(column_of(pivots));
      // Only differences matter among the ends in the device's part, so they are shifted.
      Dense both_ends(std::ssize(ends), 2);
      for (Index p = 0; p < both_ends.rows(); ++p) {
        both_ends(p, 0) = static_cast<double>(ends[p]);
        both_ends(p, 1) = static_cast<double>(ends[p] + 5);
      }
      const auto end_operand = this->template input<int>(both_ends);
      const auto a = this->output(values);
      const auto sources = this->template output<int>(Dense(m, std::ssize(ends), -1));
      const auto scratch = this->output(Dense(m, scratch_cols, kPoison));
      this->lu_.apply_later_swaps(pivot_operand, end_operand, a, sources, scratch);

      Range panel;
      for (const Index end : ends) {
        panel = {panel.end, end - first_column};
        swap_rows(pivots, {end, count}, panel, values);
      }
      EXPECT_TRUE(agree(a.download(), values));
      sources.download();  // for the sentinels
      scratch.download();
    }
  }
}

}  // namespace
}  // namespace tephra::test
