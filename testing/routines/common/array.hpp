// Host arrays whose element type is a value, so that the code around them is compiled once.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/matrix.hpp"

namespace tephra::catalogue {

using support::Matrix;

// Tests read and write arrays of every type as these.
using Number = std::complex<double>;
using Edit = std::function<void(HostView<Number>)>;

// `type` is a precision's letter, 'i' for magma_int_t, or 'j' for int.
Index bytes_of(char type);
char real_type(char precision);

// Column-major. Copies share their entries.
class Array {
 public:
  Array() = default;
  Array(char type, Index rows, Index cols);  // of zeros
  Array(char type, void* data, Index rows, Index cols, Index ld)
      : type_(type), data_(static_cast<char*>(data)), rows_(rows), cols_(cols), ld_(ld) {}

  template <Scalar T>
  Array(Matrix<T> matrix)  // NOLINT(google-explicit-constructor)
      : Array(precision_letter<T>, matrix.data(), matrix.rows(), matrix.cols(), matrix.ld()) {
    owner_ = std::make_shared<Matrix<T>>(std::move(matrix));
  }

  static Array of_integers(std::span<const int> integers);
  static Array of_number(Number number, char type = 'd') { return rounded(type, {&number, 1}); }
  static Array rounded(char type, HostView<const Number> numbers);

  char type() const { return type_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index ld() const { return ld_; }
  char* address(Index row = 0, Index col = 0) const;

  template <class T>
  HostView<T> as() const {
    return {reinterpret_cast<T*>(data_), rows_, cols_, ld_};
  }

  Number at(Index row, Index col = 0) const;
  Matrix<Number> numbers() const;
  std::vector<int> integers() const;  // of one column; a value beyond int becomes its limit
  Array top(Index rows) const;
  void assign(const Array& from) const;  // which is at least as large
  Array copy() const;
  Array edited(const Edit& edit) const;

  // Bit for bit.
  bool operator==(const Array& other) const;

 private:
  char type_ = 'd';
  char* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index ld_ = 1;
  std::shared_ptr<void> owner_;
};

// An array that is absent is empty.
using Arrays = std::map<std::string, Array>;

// What one problem, or one member of a batch, holds before or after a call.
struct Values {
  Arrays arrays;  // the operands by their names, and "original" for A before any factorization
  Index info = 0;
  Number returned = 0;  // by a routine that computes one number
  Arrays placed = {};   // after a call on one device, its operands there, which a check may spoil

  Array operator[](const std::string& name) const;
};

// The same, for code that knows the precision.
template <Scalar T>
struct Data {
  Data(const Values& values)  // NOLINT(google-explicit-constructor)
      : values(values), info(values.info) {}

  HostView<T> operator[](const std::string& name) const { return values[name].as<T>(); }
  std::vector<int> pivots() const { return values["ipiv"].integers(); }
  std::span<const T> tau() const {
    const HostView<T> column = (*this)["tau"];
    return {column.data(), static_cast<std::size_t>(column.rows())};
  }

  const Values& values;
  Index info;
};

}  // namespace tephra::catalogue
