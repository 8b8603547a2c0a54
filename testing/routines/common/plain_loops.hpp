// What the descriptions of BLAS share: results are compared, entry by entry, with plain loops in
// double precision.
#pragma once

#include "routines/common/routine.hpp"

namespace tephra::catalogue {

// Gives the routine the role of BLAS, and its one ratio.
Routine as_blas(Routine routine);

// An operand of BLAS's with this increment.
Operand as_vector(Operand column, Index increment);

// Entry i of such an operand.
Number vector_entry(const Array& x, Index i, Index increment);

// |re| + |im|.
double magnitude(Number x);

// The terms of an expected result.
class Sum {
 public:
  // A zero factor leaves the entry unread.
  Sum& add(Number factor, Number entry);

  // |result - sum| / (sum of |term| + sqrt(terms) |sum|).
  double error_of(Number result) const;

 private:
  Number value_;
  double bound_ = 0;
  double terms_ = 0;
};

using Entry2d = std::function<Number(Index, Index)>;

// An operand whose op() has this shape. It is not read if alpha is zero.
Operand factor(const Call& call, const char* name, Op op, Index rows, Index cols,
               Entries entries = {});

// The entries of op(A), of a vector as a column, and of the matrix of which A holds a triangle.
Entry2d with_op(Op op, const Array& a);
Entry2d as_column(const Array& x, Index increment);
Entry2d mirrored(Op mirror, Part uplo, const Array& a);

// `sum` plus entry (i, j) of alpha A B.
Sum product(Number alpha, const Entry2d& a, const Entry2d& b, Index depth, Index i, Index j,
            Sum sum = {});

// Of the square matrix that stands on the call's side of B.
inline Index order_on_side(const Call& call) { return call.side == Side::left ? call.m : call.n; }

// Infinite unless they are equal.
double copy_error(Number result, Number expected);

// The relative error of a norm, over the square root of its number of terms.
double norm_error(Norm kind, Size size, const std::function<Number(Index, Index)>& entry,
                  Number result);

// The error in units of eps.
Ratios in_eps(const Call& call, double error);

// The worst error(row, col) of the entries that the call writes in an operand. Each sums `depth`
// terms. Beyond 2^25 terms in all members of a batch, that many are looked at, in entries that are
// spread over the result.
Ratios worst_entry(const Call& call, std::string_view operand, Index depth,
                   const std::function<double(Index, Index)>& error);

}  // namespace tephra::catalogue
