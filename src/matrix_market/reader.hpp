// Reads a Matrix Market file as a list of entries, in time and memory that follow their number.
// A fault is an Error that names the file, the line and the cause.
#pragma once

#include <cmath>
#include <complex>
#include <fstream>
#include <string>
#include <vector>

#include "core/scalar.hpp"

namespace tephra::matrix_market {

// What the caller can hold.
struct Target {
  using SizeCheck = void (*)(Index rows, Index cols);

  template <Scalar T>
  static Target of(SizeCheck check_size = nullptr) {
    return {ComplexScalar<T>, [](double value) { return std::isinf(static_cast<Real<T>>(value)); },
            check_size};
  }

  bool complex;
  bool (*overflows)(double value);
  SizeCheck check_size;  // may refuse the size line, by throwing an Error
  bool sums_repeats = false;
};

struct Entry {
  template <Scalar T>
  T as() const {
    if constexpr (ComplexScalar<T>) {
      return static_cast<T>(value);
    } else {
      return static_cast<T>(value.real());
    }
  }

  int row;  // from 0
  int col;
  Index line;
  std::complex<double> value;
};

struct Contents {
  Index rows;
  Index cols;
  bool dense;  // whether the file has to list its zeros
  std::vector<Entry>
      entries;  // of both triangles, in no order; they repeat only if the target sums
};

Contents read(std::istream& input, const std::string& name, const Target& target);

std::ifstream open(const std::string& path);

}  // namespace tephra::matrix_market
