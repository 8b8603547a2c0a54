// Divide and conquer for an upper bidiagonal matrix B, on the eigensolver's MergeTree.
//
// Unless a block ends B, its last row reaches into the next block, and is left out until the two
// merge. Such an open block has a null vector, which is the first of its spectrum, with the value
// -0 and that row's axis for its left vector. A merge adds the row z' to a diagonal matrix D. Its
// values and right vectors are those of D^2 + z z', but that is not formed: the squares are rounded
// first, which moves D by a rounding error, and the roots keep their distances from them.
#pragma once

#include "magmablas/eigen/merge_tree.hpp"

namespace tephra::magmablas {

// B times `factor`, a power of two.
template <class R>
struct ScaledBidiagonal {
  R* entries;  // d(0), e(0), d(1), ... and a zero, as beside the diagonal of Golub and Kahan's
               // matrix
  R* zeros;    // as many, for that diagonal
  R* factor;
};

// `info` takes 0 or kNotFinite. A matrix that is not finite becomes zero, with a factor of NaN.
template <class R>
void scale_bidiagonal(Stream& stream, DeviceView<const R> d, DeviceView<const R> e,
                      ScaledBidiagonal<R> b, IntsOut info);

// U and V take a square for each leaf, one below the other, unless they are empty.
template <class R>
void solve_bidiagonal_leaves(Stream& stream, const MergeTree<R>& tree, ScaledBidiagonal<R> b,
                             DeviceView<R> u, DeviceView<R> v, IntsOut info);

template <class R>
void deflate_bidiagonal(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
                        ScaledBidiagonal<R> b);

// Replaces the weights and norms of a level's right vectors by those of its left ones.
template <class R>
void turn_to_left_vectors(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level);

// Takes the values of tree.sorted to tree.slotted, with all digits for the small ones.
template <class R>
void refine_singular_values(Stream& stream, const MergeTree<R>& tree, ScaledBidiagonal<R> b);

// Writes the values in descending order, and puts the columns of the root in that order.
template <class R>
void export_singular_values(Stream& stream, const R* ascending, ScaledBidiagonal<R> b,
                            const MergeLevel<R>& root, DeviceView<R> values);

}  // namespace tephra::magmablas
