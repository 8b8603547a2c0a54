// What the sparse kernels work on: a CSR matrix, and one fused pass over a solver's vectors.
#pragma once

#include <algorithm>
#include <limits>

#include "core/krylov.hpp"

namespace tephra {

struct CsrPattern {
  static constexpr int kNotCanonical = std::numeric_limits<int>::max();

  // Of a row, unless it is out of range, is unsorted or has a duplicate. If `columns` is null, only
  // its offsets are checked.
  constexpr int checked_length(Index row) const {
    const int begin = offsets[row];
    const int end = offsets[row + 1];
    if (begin < 0 || end < begin || end > entries || (row == 0 && begin != 0)) return kNotCanonical;
    for (int at = begin, last = -1; columns != nullptr && at < end; last = columns[at++]) {
      if (columns[at] <= last || columns[at] >= cols) return kNotCanonical;
    }
    return end - begin;
  }

  // The largest of those, if the arrays are on the host.
  constexpr int longest_row() const {
    int longest = 0;
    for (Index row = 0; row < rows; ++row) longest = std::max(longest, checked_length(row));
    return longest;
  }

  Index rows = 0;
  Index cols = 0;
  Index entries = 0;
  const int* offsets = nullptr;
  const int* columns = nullptr;
};

// In device memory. The rows are sorted and have no duplicates.
template <class T>
struct CsrView : CsrPattern {
  const T* values = nullptr;
};

// What to do with a CSR matrix: multiply by it, or solve with it as a triangle.
enum class SparseAction { multiply, solve_lower, solve_upper };

namespace krylov {

inline constexpr int kNoSlot = -1;
inline constexpr int kMaxStepBlocks = 1024;

// The sum of `count` vectors, each times `factor` and, if there is a slot, its own scalar.
template <class T>
struct Term {
  constexpr Term() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Term(const T* vectors, int slot = kNoSlot, Wide factor = {1}, int count = 1)
      : vectors(vectors), factor(factor), slot(slot), count(vectors != nullptr ? count : 0) {}

  constexpr Wide weight(const State* state, int j) const {
    return slot == kNoSlot ? factor : factor * state->scalars[slot + j];
  }

  const T* vectors = nullptr;
  Wide factor;
  int slot = kNoSlot;
  int count = 0;
};

template <class T>
struct Update {
  T* result = nullptr;
  Term<T> terms[2] = {};
  const T* diagonal = nullptr;  // if there is one, it multiplies their sum
};

// The inner products of `count` vectors, conjugated, with another. They go to consecutive slots.
template <class T>
struct Dots {
  constexpr Dots() = default;
  constexpr Dots(const T* left, const T* right, int slot = kDot, int count = 1)
      : left(left), right(right), slot(slot), count(count) {}

  const T* left = nullptr;
  const T* right = nullptr;
  int slot = kDot;
  int count = 0;
};

// One thread sums each row of a step's product, so longer ones would hold up the rest.
inline constexpr int kLongestStepRow = 256;

// y <- A x, unless y is null. The step must not write x.
template <class T>
struct Multiply {
  CsrView<T> a = {};
  const T* x = nullptr;
  T* y = nullptr;
};

// The product, the updates in order, the inner products, and then the rule. A result may be among
// its terms.
template <class T>
struct Step {
  Multiply<T> product = {};
  Update<T> updates[4] = {};
  Dots<T> dots[2] = {};
  Rule rule = Rule::none;
  int column = 0;
  bool after_stop = false;  // any other step does nothing once the iteration has stopped
};

struct Vectors {
  Index rows = 0;
  Index stride = 0;          // between the vectors of a term
  State* state = nullptr;    // may be null for a step with no slot, inner product or rule
  Wide* partials = nullptr;  // kMaxStepBlocks for each inner product of a step
};

}  // namespace krylov
}  // namespace tephra
