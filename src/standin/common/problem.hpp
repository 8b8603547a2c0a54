// What a call is to overwrite, and whether that is worth a device.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tephra::standin {

constexpr std::int64_t element_bytes(char precision) {
  return precision == 's' ? 4 : precision == 'z' ? 16 : 8;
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
  Array rhs{};

  bool empty() const { return factored.empty() && rhs.empty(); }

  bool reaches(int order) const {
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
