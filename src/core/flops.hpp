// The leading terms of operation counts, for observers.
#pragma once

#include "core/cyclic.hpp"

namespace tephra {

// `count` multiplications, each with its addition.
template <Scalar T>
constexpr double multiply_adds(double count) {
  return (ComplexScalar<T> ? 8 : 2) * count;
}

template <class T, Space S>
constexpr double entries(View<T, S> a) {
  return static_cast<double>(a.rows()) * static_cast<double>(a.cols());
}

constexpr double entries_under(Stairs stairs, Index rows, Index cols) {
  double sum = 0;
  for (Index row = 0; row < rows;) {
    const Index step = stairs.gap == 0 ? rows : stairs.block - stairs.from_row(row).phase;
    const auto height = static_cast<double>(std::min(step, rows - row));
    const auto left = static_cast<double>(std::min(stairs.diagonal(row), cols));
    const double slope = std::min(height, static_cast<double>(cols) - left);
    sum += height * (left + slope) - slope * slope / 2;
    row += step;
  }
  return sum;
}

// Of a panel with no more columns than rows, if each makes a rank-one update of those after it.
template <Scalar T, Space S>
constexpr double elimination_flops(View<T, S> a) {
  const auto cols = static_cast<double>(a.cols());
  return multiply_adds<T>(entries(a) * cols / 2 - cols * cols * cols / 6);
}

}  // namespace tephra
