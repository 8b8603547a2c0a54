// Fits y = a + b t to four points. c++ least_squares.cpp $(pkg-config --cflags --libs magma)
#include <iostream>
#include <magma/magma.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  const magma::DeviceMatrix<double> A{{1, 1}, {1, 2}, {1, 3}, {1, 4}};
  const magma::DeviceVector<double> y{6, 5, 7, 10};
  const auto coefficients = magma::qr(A).solve(y);
  magma::print(std::cout, coefficients);
}
