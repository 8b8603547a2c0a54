// Where a thread stands in a MergeTree.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/eigen/magnitudes.cuh"
#include "magmablas/eigen/merge_tree.hpp"

namespace tephra::magmablas {

// One of the blocks of `full` rows into which a level cuts the members.
struct TreeBlock {
  template <class R>
  TEPHRA_DEVICE TreeBlock(const MergeTree<R>& tree, int full, int index)
      : index(index),
        base(index * full),
        member(base / tree.padded),
        top(base - member * tree.padded),
        size(member < tree.count ? min(max(tree.order - top, 0), full) : 0) {}

  int index;
  int base;  // in the tree's arrays
  int member;
  int top;  // in the member
  int size;
};

// The entry that joins a member's row to the one before. Each of the two diagonal entries gives up
// its magnitude, which leaves two matrices and an update of rank one.
template <class R>
TEPHRA_DEVICE R coupling(Matrix<R> d, Matrix<R> e, int member, int row) {
  if (row == 0 || row >= d.rows) return 0;
  const R entry = e(row - 1, member);
  return is_negligible(entry, d(row - 1, member), d(row, member)) ? 0 : entry;
}

// A group of lanes takes one of `lines` slots or columns of a merge. The groups that have none keep
// step with their warp.
struct MergeLine {
  static constexpr int kThreads = 128;

  template <class R>
  static Shape shape(const MergeTree<R>& tree, int size, Index lines, int lanes) {
    return {ceil_div(Index{tree.count} * (tree.padded / size) * lines, kThreads / lanes), kThreads};
  }

  template <class R>
  TEPHRA_DEVICE MergeLine(const MergeTree<R>& tree, int size, int lines, int lanes)
      : lane(threadIdx.x & (lanes - 1)),
        group(blockIdx.x * (kThreads / lanes) + threadIdx.x / lanes),
        block(tree, size, group / lines),
        line(group % lines) {}

  int lane;
  int group;
  TreeBlock block;
  int line;
};

template <class R>
struct MergeSlot : MergeLine {
  static int lanes_for(int size) { return batched::LinePosition::lanes_for(size / 8); }

  TEPHRA_DEVICE MergeSlot(const MergeTree<R>& tree, const MergeLevel<R>& level, int lanes)
      : MergeLine(tree, level.size, level.size, lanes),
        merge(line < block.size ? level.merges[block.index] : Merge<R>{}),
        poles(line < merge.poles ? merge.poles : 0) {}

  Merge<R> merge;
  int poles;  // 0 unless the slot is that of a pole
};

}  // namespace tephra::magmablas

#define TEPHRA_FOR_EACH_REAL(X) X(float) X(double)
