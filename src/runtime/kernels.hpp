// What a back end computes. Every call is asynchronous on the queue that owns the object.
// Algorithms call these through Ops<T>, which drops empty operations.
#pragma once

#include "core/cyclic.hpp"
#include "core/limits.hpp"
#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// Pivots are 0-based rows of the whole matrix; `origin` is the row at which a view starts in it.
// `info` is one integer, which takes the 1-based column of a failure unless it already holds one;
// the leaf at origin 0 starts it afresh.
template <Scalar T>
class Kernels {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using IntsIn = DeviceView<const int>;
  using IntsOut = DeviceView<int>;

  virtual ~Kernels() = default;

  virtual void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) = 0;

  // C <- alpha op(A) op(A)' + beta C on one trapezoid of C, which may be the leading columns
  // (lower) or rows (upper) of the square. `op` is none or adjoint.
  virtual void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) = 0;

  // C <- C - A B' on and below the stairs, where each row of A is the row of B that has the number
  // of its diagonal entry. Upper is the transpose: C <- C - B' A, with columns in place of rows.
  virtual void herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) = 0;

  // B <- inv(op(A)) B or B inv(op(A)), by substitution.
  virtual void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) = 0;

  // B <- alpha op(A) B or alpha B op(A).
  virtual void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) = 0;

  virtual void copy(Part part, In from, Out to) = 0;
  virtual void fill(Part part, T off_diagonal, T diagonal, Out a) = 0;

  // `op` is transpose or adjoint.
  virtual void transpose(Op op, In from, Out to) = 0;

  // Row i of `to` is row sources(i) of `from`. On the right, the same for columns.
  virtual void gather(Side side, IntsIn sources, In from, Out to) = 0;

  // Turns a sequence of swaps into moves that can be made at once. `moves` has a row per pivot:
  // the row that ends at j, the pivot, and the row that ends at the pivot, all less `origin`.
  virtual void plan_swaps(IntsIn pivots, Index origin, IntsOut moves) = 0;

  // Makes the planned moves in every column of A.
  virtual void permute_rows(IntsIn moves, Out a) = 0;

  // Follows the LU of the columns `leaf` of A, whose diagonal starts in A's first row: swaps the
  // rows of all other columns, and turns columns [leaf.end, solve_end) into rows of U.
  // Without pivots it only solves.
  virtual void swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) = 0;

  // Applies to each panel of L the swaps of all later panels. Panel p ends at column ends(p, 0)
  // of the whole matrix and at ends(p, 1) of this device's part, and A ends with the last.
  // `sources` is scratch of A's height and a column per panel; `scratch` has A's height and at
  // least one column.
  virtual void apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources,
                                 Out scratch) = 0;

  // V <- the Householder vectors below A's diagonal, with their ones and zeros written out.
  virtual void extract_reflectors(In a, Out v) = 0;

  // Scales each column by a power of two, which `factors` takes, so that reflectors can be applied
  // to it without overflow. The factor is 1 unless an entry exceeds reflection_limit.
  virtual void shrink_columns(Out a, Out factors) = 0;

  // W <- op(T) W or W op(T), for the T of the block reflector I - V T V'; `op` is none or adjoint.
  // T is never formed: its inverse follows from tau and from the strictly lower triangle of
  // `gram`, which is V' V.
  virtual void apply_t(Side side, Op op, In gram, In tau, Out w) = 0;

  // A leaf has no more columns than rows, and at most leaf_width columns or kSmallOrder rows.
  // Without pivots no rows are swapped.
  virtual void lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) = 0;

  // Leaves LAPACK's form. Unless they are empty, `v` takes the extracted reflectors and `gram` the
  // strictly lower triangle of V' V, at least.
  virtual void qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) = 0;

  // Cholesky of a matrix of order at most kMaxCholeskyLeaf. A failure leaves the rows of L up to
  // the failing one as LAPACK does, with the pivot on its diagonal; the later rows are unspecified.
  virtual void cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) = 0;
};

}  // namespace tephra
