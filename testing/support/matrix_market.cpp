#include "support/matrix_market.hpp"

#include "matrix_market/reader.hpp"

namespace tephra::support {
namespace {

template <Scalar T>
matrix_market::Contents read_contents(std::istream& input, const std::string& name) {
  // A tester goes on to hold the factors as well.
  const auto fits = [](Index rows, Index cols) { require_host_memory(rows, cols, sizeof(T), 2); };
  return matrix_market::read(input, name, matrix_market::Target::of<T>(fits));
}

}  // namespace

template <Scalar T>
MatrixSize validate_matrix_market(std::istream& input, const std::string& name) {
  const matrix_market::Contents contents = read_contents<T>(input, name);
  return {contents.rows, contents.cols};
}

template <Scalar T>
Matrix<T> read_matrix_market(std::istream& input, const std::string& name) {
  const matrix_market::Contents contents = read_contents<T>(input, name);
  Matrix<T> a(contents.rows, contents.cols);
  for (const matrix_market::Entry& entry : contents.entries) {
    a(entry.row, entry.col) = entry.as<T>();
  }
  return a;
}

template <Scalar T>
Matrix<T> read_matrix_market(const std::string& path) {
  std::ifstream file = matrix_market::open(path);
  return read_matrix_market<T>(file, path);
}

#define TEPHRA_INSTANTIATE(T)                                                       \
  template MatrixSize validate_matrix_market<T>(std::istream&, const std::string&); \
  template Matrix<T> read_matrix_market<T>(std::istream&, const std::string&);      \
  template Matrix<T> read_matrix_market<T>(const std::string&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
