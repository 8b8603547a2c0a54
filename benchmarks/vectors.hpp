// The host vectors with which results are probed, and their measures.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

#include "core/scalar.hpp"

namespace tephra::bench {

template <Scalar T>
std::vector<T> random_vector(Index size) {
  std::mt19937 engine;
  std::uniform_real_distribution<Real<T>> entry(-1, 1);
  std::vector<T> x(size);
  for (T& value : x) value = entry(engine);
  return x;
}

template <Scalar T>
double length(const std::vector<T>& x) {
  double squares = 0;
  for (const T& value : x) squares += std::norm(value);
  return std::sqrt(squares);
}

template <Scalar T>
std::vector<T> difference(std::vector<T> x, const std::vector<T>& y) {
  for (std::size_t i = 0; i < y.size(); ++i) x.at(i) -= y[i];
  return x;
}

// |error| / (the number of its entries * eps * scale).
template <Scalar T>
double scaled_error(const std::vector<T>& error, double scale) {
  const double epsilon = std::numeric_limits<Real<T>>::epsilon() / 2;
  return length(error) / (static_cast<double>(error.size()) * epsilon * scale);
}

template <Scalar T>
double scaled_distance(const std::vector<T>& computed, const std::vector<T>& expected) {
  return scaled_error(difference(computed, expected), length(expected));
}

}  // namespace tephra::bench
