// What a call is to overwrite, and whether that is worth a device.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tephra::standin {

constexpr bool is_complex(char precision) { return precision == 'c' || precision == 'z'; }
constexpr bool is_double(char precision) { return precision == 'd' || precision == 'z'; }

constexpr std::int64_t real_bytes(char precision) { return is_double(precision) ? 8 : 4; }
constexpr std::int64_t element_bytes(char precision) {
  return real_bytes(precision) * (is_complex(precision) ? 2 : 1);
}

enum class Goal { factors, pivoted_qr, eigenvalues, eigenvectors, singular_values, nonsymmetric };

// From 4096, these are orders at which LAPACK takes at least about as long as for LU.
constexpr int crossover_of(Goal goal, int order) {
  if (goal == Goal::factors) return order;
  if (goal == Goal::pivoted_qr || goal == Goal::eigenvalues) return order / 2;
  return order / (goal == Goal::nonsymmetric ? 4 : 3);
}

struct Array {
  void* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t ld = 0;

  bool empty() const { return rows == 0 || cols == 0; }
};

struct Problem {
  Array factored{};
  Array rhs{};     // or B of a generalized eigenproblem
  Array values{};  // the eigenvalues or singular values, as real numbers
  Goal goal = Goal::factors;

  bool empty() const { return factored.empty() && rhs.empty(); }

  bool reaches(int crossover) const {
    const int order = crossover_of(goal, crossover);
    // Anything thinner does too little arithmetic on each number that it would send to the device.
    const int thinnest = order / 32;
    if (factored.empty()) return rhs.rows >= order && rhs.cols >= thinnest;
    const auto [thin, longer] = std::minmax(factored.rows, factored.cols);
    if (longer < order || thin < thinnest) return false;
    const auto work = [](double length, double width) { return length * width * width; };
    return work(static_cast<double>(longer), static_cast<double>(thin)) >= work(order, order);
  }
};

}  // namespace tephra::standin
