// Fills the two halves of a device vector through views, and copies one to the other.
//   c++ views.cpp $(pkg-config --cflags --libs magma)
#include <iostream>
#include <magma/magma.hpp>

int main() try {
  magma::DeviceVector<float> x(8);
  const auto front = x.slice(0, 4);
  const auto back = x.slice(4, 4);

  magma::fill(front, 1);
  magma::fill(back, 2);
  magma::print(std::cout, x);

  magma::copy(front, back);
  magma::print(std::cout, x);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
