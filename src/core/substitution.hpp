// A recursive triangular solve, for any kind of operand.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// A triangle that is cut after a whole number of `unit`s, of which it has more than one, and the
// operand B on its `side`. In op(A) B, the second half of B takes terms from the first.
template <class In, class Out>
class TriangleHalves {
 public:
  TriangleHalves(Side side, Uplo uplo, Op op, In a, Out b, Index unit)
      : first(Range{0, a.rows()}.halves(unit).first),
        second{first.end, a.rows()},
        left_(side == Side::left),
        op_(op),
        coupling_(uplo == Uplo::lower ? a.block(second, first) : a.block(first, second)),
        b_(b) {
    if (((uplo == Uplo::lower) == (op == Op::none)) != left_) std::swap(first, second);
  }

  Out lines(Range half) const { return left_ ? b_.rows(half) : b_.cols(half); }

  // Calls update(op_x, op_y, x, y, c), where op(X) op(Y) is those terms and C the second half.
  template <class Update>
  void couple(Update&& update) const {
    left_ ? update(op_, Op::none, coupling_, lines(first), lines(second))
          : update(Op::none, op_, lines(first), coupling_, lines(second));
  }

  Range first;
  Range second;

 private:
  bool left_;
  Op op_;
  In coupling_;
  Out b_;
};

// Calls solve(half, x) for each diagonal block with its unknowns, and subtract(op_x, op_y, x, y, c)
// for the update C <- C - op(X) op(Y).
template <class In, class Out, class Solve, class Subtract>
void substitute_by_halves(Side side, Uplo uplo, Op op, In a, Out b, Index unit, Solve&& solve,
                          Subtract&& subtract) {
  const TriangleHalves<In, Out> halves(side, uplo, op, a, b, unit);
  solve(halves.first, halves.lines(halves.first));
  halves.couple(subtract);
  solve(halves.second, halves.lines(halves.second));
}

}  // namespace tephra
