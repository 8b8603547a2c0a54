#include "library/matrix_printing.hpp"

#include <cstdio>
#include <vector>

namespace tephra::api {

template <Scalar T>
void print_matrix(HostView<const T> a) {
  std::puts("[");
  for (Index row = 0; row < a.rows() && !a.empty(); ++row) {
    for (Index col = 0; col < a.cols(); ++col) {
      std::printf(" %11.5g", static_cast<double>(std::real(a(row, col))));
      if constexpr (ComplexScalar<T>) {
        std::printf("%+.5gi", static_cast<double>(a(row, col).imag()));
      }
    }
    std::putchar('\n');
  }
  std::puts("];");
}

template <Scalar T>
void print_matrix(Queue& queue, DeviceView<const T> a) {
  std::vector<T> entries(static_cast<std::size_t>(a.rows() * a.cols()));
  const HostView<T> copy(entries.data(), a.rows(), a.cols(), a.rows());
  queue.copy(a, copy);
  queue.sync();
  print_matrix<T>(copy);
}

#define TEPHRA_INSTANTIATE(T)                    \
  template void print_matrix(HostView<const T>); \
  template void print_matrix(Queue&, DeviceView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::api
