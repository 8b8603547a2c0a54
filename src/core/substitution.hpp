// A recursive triangular solve, for any kind of operand.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// Cuts A after a whole number of `unit`s, of which it has more than one. Calls solve(half, x) for
// each diagonal block with its unknowns, and subtract(op_x, op_y, x, y, c) for the update
// C <- C - op(X) op(Y).
template <class In, class Out, class Solve, class Subtract>
void substitute_by_halves(Side side, Uplo uplo, Op op, In a, Out b, Index unit, Solve&& solve,
                          Subtract&& subtract) {
  const bool left = side == Side::left;
  const bool lower = uplo == Uplo::lower;
  auto [first, second] = Range{0, a.rows()}.halves(unit);
  const In coupling = lower ? a.block(second, first) : a.block(first, second);
  if (const bool forward = (lower == (op == Op::none)) == left; !forward) std::swap(first, second);
  const auto unknowns = [&](Range half) { return left ? b.rows(half) : b.cols(half); };

  solve(first, unknowns(first));
  if (left) {
    subtract(op, Op::none, coupling, unknowns(first), unknowns(second));
  } else {
    subtract(Op::none, op, unknowns(first), coupling, unknowns(second));
  }
  solve(second, unknowns(second));
}

}  // namespace tephra
