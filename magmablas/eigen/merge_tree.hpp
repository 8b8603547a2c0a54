// Divide and conquer for tridiagonal matrices: its arrays and the launchers of its kernels.
//
// A member is padded to `leaf` times a power of two rows, so that all merges of a level have one
// size. The last ones may be partly or wholly empty. Every array has an entry for each padded row
// of each member. The eigenvalues need only the first and last rows of the vectors, so they are
// found first, at all levels. What each level keeps then gives any of the vectors, by matrix
// products.
#pragma once

#include "core/batch.hpp"
#include "core/eigen_limits.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

inline constexpr int kMaxLeaf = 32;

// The eigenvalues of some blocks, each with the first and last entries of its vector.
template <class R>
struct Spectrum {
  R* values;
  R* first;
  R* last;
};

template <class R>
struct MergeTree {
  int order;
  int padded;
  int count;
  int leaf;
  Spectrum<R> sorted;   // of the blocks that are done
  Spectrum<R> slotted;  // of the merges that are under way
  R* z;
  int* by_value;
};

// The problem of D + rho z z' that is left after deflation, divided by `unit`.
template <class R>
struct Merge {
  R rho;
  R unit;
  int poles;
  int rotations;
};

template <class R>
struct Rotation {
  R cosine;
  R sine;
  int deflated_row;
  int kept_row;
};

// A merge gives each of its rows a slot: first the poles in ascending order, then what deflated.
template <class R>
struct MergeLevel {
  int size;
  Merge<R>* merges;
  Rotation<R>* rotations;
  int* slot_of_row;
  int* slot_of_col;  // the columns are in ascending order of their eigenvalues
  R* poles;
  R* weights;  // the z of which the roots are the exact ones
  R* origins;  // a root is its nearer pole plus an offset, which keeps their distance accurate
  R* offsets;
  R* inverse_norms;
};

// Unless it is empty, `vectors` takes a square for each leaf, one below the other.
template <class R>
void solve_leaves(Stream& stream, const MergeTree<R>& tree, Tridiagonals<R> t,
                  DeviceView<R> vectors, BatchInt* info);

template <class R>
void deflate(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
             Tridiagonals<R> t);

// Solves the secular equations, and leaves the merged spectra in tree.sorted. If `Singular`, those
// take the square roots.
template <class R, bool Singular = false>
void find_roots(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level);

// Takes the values of tree.sorted to tree.slotted, with more digits for the small ones.
template <class R>
void refine_small_values(Stream& stream, const MergeTree<R>& tree, Tridiagonals<R> t);

template <class R>
void export_values(Stream& stream, const MergeTree<R>& tree, DeviceView<const R> factors,
                   const BatchInt* info, Batch<R> values);

// M takes the columns from `first` on of each merge's own eigenvectors, one square below the other.
// The vectors of a merged block are those of its halves times that square. The `Left` vectors of a
// bidiagonal merge differ in two ways: the first pole's entry has no denominator, and the first
// rotation is not theirs.
template <class R, bool Left = false>
void form_merge_vectors(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
                        Index first, DeviceView<R> m);

template <class R>
void to_complex(Stream& stream, Batch<const R> from, Batch<std::complex<R>> to);

}  // namespace tephra::magmablas
