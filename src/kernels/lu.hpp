// The kernels of LU. Pivots are 0-based rows of the whole matrix.
#pragma once

#include "kernels/family.hpp"

namespace tephra {

// `origin` is the row at which a view starts in the whole matrix. `info` is one integer, which
// takes the 1-based column of a failure unless it already holds one; the leaf at origin 0 starts it
// afresh.
template <Scalar T>
class LuKernels : public KernelFamily<LuKernels<T>> {
 public:
  using Out = DeviceView<T>;

  static constexpr const char* kName = "LU";

  using KernelFamily<LuKernels>::KernelFamily;

  // Turns a sequence of swaps into moves that can be made at once. `moves` has a row per pivot:
  // the row that ends at j, the pivot, and the row that ends at the pivot, all less `origin`.
  void plan_swaps(IntsIn pivots, Index origin, IntsOut moves) {
    this->run(pivots, {"plan_swaps", {pivots, moves}},
              [&] { do_plan_swaps(pivots, origin, moves); });
  }

  // Makes the planned moves in every column of A.
  void permute_rows(IntsIn moves, Out a) {
    if (moves.empty()) return;
    this->run(a, {"permute_rows", {moves, a}}, [&] { do_permute_rows(moves, a); });
  }

  // Follows the LU of the columns `leaf` of A, whose diagonal starts in A's first row: swaps the
  // rows of all other columns, and turns columns [leaf.end, solve_end) into rows of U.
  // Without pivots it only solves.
  void swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) {
    if (a.cols() == leaf.size()) return;
    const double solved = entries(a.block(0, leaf.end, leaf.size(), solve_end - leaf.end));
    this->run(a, {"swap_and_solve", {pivots, a}, flops<T>(solved / 2, leaf.size())},
              [&] { do_swap_and_solve(pivots, origin, a, leaf, solve_end); });
  }

  // Applies to each panel of L the swaps of all later panels. Panel p ends at column ends(p, 0)
  // of the whole matrix and at ends(p, 1) of this device's part, and A ends with the last.
  // `sources` is scratch of A's height and a column per panel; `scratch` has A's height and at
  // least one column.
  void apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources, Out scratch) {
    this->run(a, {"apply_later_swaps", {pivots, ends, a, sources, scratch}},
              [&] { do_apply_later_swaps(pivots, ends, a, sources, scratch); });
  }

  // A leaf has no more columns than rows, and at most leaf_width columns or kSmallOrder rows.
  // Without pivots no rows are swapped.
  void lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) {
    this->run(a, {"lu_leaf", {a, pivots, info}, elimination_flops(a)},
              [&] { do_lu_leaf(a, pivots, origin, info); });
  }

  // A complex product with beta = 1 can turn an infinite entry of C into NaN, unless it is no
  // deeper than a leaf is wide. These two repair that, and do nothing for real numbers. A column's
  // record is its only entry that is not finite, if that has no NaN part, and is otherwise zero.
  void record_infinities(DeviceView<const T> a, Out records) {
    if constexpr (ComplexScalar<T>) {
      this->run(a, {"record_infinities", {a, records}}, [&] { do_record_infinities(a, records); });
    }
  }

  // If a column has a record, and still only one entry that is not finite, that becomes the record.
  // No update makes an entry finite, so it is the same one, wherever swaps have moved it.
  void restore_infinities(DeviceView<const T> records, Out a) {
    if constexpr (ComplexScalar<T>) {
      this->run(a, {"restore_infinities", {records, a}},
                [&] { do_restore_infinities(records, a); });
    }
  }

 private:
  virtual void do_plan_swaps(IntsIn pivots, Index origin, IntsOut moves) = 0;
  virtual void do_permute_rows(IntsIn moves, Out a) = 0;
  virtual void do_swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf,
                                 Index solve_end) = 0;
  virtual void do_apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources,
                                    Out scratch) = 0;
  virtual void do_lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) = 0;
  virtual void do_record_infinities(DeviceView<const T> a, Out records) = 0;
  virtual void do_restore_infinities(DeviceView<const T> records, Out a) = 0;
};

}  // namespace tephra
