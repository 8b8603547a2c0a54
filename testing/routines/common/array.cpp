#include "routines/common/array.hpp"

#include <magma_types.h>

#include <cstring>

#include "support/precision.hpp"

namespace tephra::catalogue {

Index bytes_of(char type) {
  if (type == 'i') return sizeof(magma_int_t);
  if (type == 's' || type == 'j') return 4;
  return type == 'z' ? 16 : 8;
}

char real_type(char precision) {
  if (precision == 'c') return 's';
  return precision == 'z' ? 'd' : precision;
}

Array::Array(char type, Index rows, Index cols) {
  const char same_size = bytes_of(type) == 4 ? 's' : 'd';
  *this = support::with_precision(type == 'i' || type == 'j' ? same_size : type,
                                  [&]<Scalar T>(T) { return Array(Matrix<T>(rows, cols)); });
  type_ = type;
}

Array Array::of_integers(std::span<const int> integers) {
  Array result('i', std::ssize(integers), 1);
  std::copy(integers.begin(), integers.end(), result.as<magma_int_t>().data());
  return result;
}

Array Array::rounded(char type, HostView<const Number> numbers) {
  return support::with_precision(type, [&]<Scalar T>(T) {
    Matrix<T> result(numbers.rows(), numbers.cols());
    for (Index j = 0; j < result.cols(); ++j) {
      for (Index i = 0; i < result.rows(); ++i)
        result(i, j) = support::rounded_to<T>(numbers(i, j));
    }
    return Array(std::move(result));
  });
}

char* Array::address(Index row, Index col) const {
  return rows_ == 0 ? data_ : data_ + (row + col * ld_) * bytes_of(type_);
}

Number Array::at(Index row, Index col) const {
  const Index offset = row + col * ld_;
  if (type_ == 's') return reinterpret_cast<const float*>(data_)[offset];
  if (type_ == 'd') return reinterpret_cast<const double*>(data_)[offset];
  if (type_ == 'c') return reinterpret_cast<const std::complex<float>*>(data_)[offset];
  if (type_ == 'z') return reinterpret_cast<const Number*>(data_)[offset];
  if (type_ == 'j') return reinterpret_cast<const int*>(data_)[offset];
  return static_cast<double>(reinterpret_cast<const magma_int_t*>(data_)[offset]);
}

Matrix<Number> Array::numbers() const {
  Matrix<Number> result(rows_, cols_);
  for (Index j = 0; j < cols_; ++j) {
    for (Index i = 0; i < rows_; ++i) result(i, j) = at(i, j);
  }
  return result;
}

std::vector<int> Array::integers() const {
  using Limits = std::numeric_limits<int>;
  std::vector<int> result(rows_);
  for (Index i = 0; i < rows_; ++i) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the two differ with MAGMA_ILP64
    const Index value = type_ == 'j' ? as<int>()(i) : as<magma_int_t>()(i);
    result[i] = narrow(std::clamp<Index>(value, Limits::min(), Limits::max()));
  }
  return result;
}

Array Array::top(Index rows) const {
  Array result = *this;
  result.rows_ = rows;
  return result;
}

void Array::assign(const Array& from) const {
  for (Index j = 0; j < cols_ && rows_ > 0; ++j) {
    std::memcpy(address(0, j), from.address(0, j), rows_ * bytes_of(type_));
  }
}

Array Array::copy() const {
  Array result(type_, rows_, cols_);
  result.assign(*this);
  return result;
}

Array Array::edited(const Edit& edit) const {
  const Matrix<Number> wide = numbers();
  edit(wide);
  return rounded(type_, wide);
}

bool Array::operator==(const Array& other) const {
  bool same = type_ == other.type_ && rows_ == other.rows_ && cols_ == other.cols_;
  for (Index j = 0; same && j < cols_ && rows_ > 0; ++j) {
    same = std::memcmp(address(0, j), other.address(0, j), rows_ * bytes_of(type_)) == 0;
  }
  return same;
}

Array Values::operator[](const std::string& name) const {
  const auto found = arrays.find(name);
  return found != arrays.end() ? found->second : Array();
}

}  // namespace tephra::catalogue
