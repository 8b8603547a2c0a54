// The leading terms of operation counts, for observers.
#pragma once

#include "core/view.hpp"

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

// Of a panel, which has no more columns than rows. QR takes twice LU's, and Cholesky half.
template <Scalar T, Space S>
constexpr double lu_flops(View<T, S> a) {
  const auto cols = static_cast<double>(a.cols());
  return multiply_adds<T>(entries(a) * cols / 2 - cols * cols * cols / 6);
}

}  // namespace tephra
