// What the sparse kernels work on: a CSR matrix, and one fused pass over a solver's vectors.
#pragma once

#include "core/krylov.hpp"

namespace tephra {

// In device memory. The rows are sorted and have no duplicates.
template <class T>
struct CsrView {
  Index rows = 0;
  Index cols = 0;
  Index entries = 0;
  const int* offsets = nullptr;
  const int* columns = nullptr;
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

// The updates in order, then the inner products, then the rule. A result may be among its terms.
template <class T>
struct Step {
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
