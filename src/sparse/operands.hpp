// Reads, checks and makes the C interface's magma_X_matrix, which is M here.
#pragma once

#include <bit>
#include <climits>
#include <limits>
#include <string>

#include "core/error.hpp"
#include "library/pointers.hpp"
#include "magmasparse_types.h"
#include "sparse/csr.hpp"

namespace tephra::sparse {

// C callers can pass any number as an enum.
template <class Enum>
int number_of(const Enum& value) {
  return std::bit_cast<int>(value);
}

inline void require_field(bool holds, const std::string& name, double value, const char* rule) {
  if (holds) return;
  std::ostringstream text;
  text.precision(12);
  text << value;
  throw Error(Status::illegal_value, name, " is ", text.str(), ", but in this call it must be ",
              rule);
}

inline void require_size(const std::string& name, Index value) {
  require_field(value >= 0 && value < INT_MAX, name, static_cast<double>(value),
                "from 0 to 2147483646");
}

inline void require_format(const std::string& name, int format) {
  require_field(
      format == Magma_CSR || format == Magma_CSC || format == Magma_COO || format == Magma_DENSE,
      name, format, "Magma_CSR, Magma_CSC, Magma_COO or Magma_DENSE");
}

inline Space space_of(const std::string& name, int location) {
  require_field(location == Magma_CPU || location == Magma_DEV, name, location,
                "Magma_CPU or Magma_DEV");
  return location == Magma_CPU ? Space::host : Space::device;
}

// A caller's matrix, whose fields and pointers have been checked.
template <Scalar T, class M>
class Operand {
 public:
  Operand(Queue& queue, const std::string& name, const M& a)
      : queue_(queue), name_(name + "."), a_(a) {
    require_format(name_ + "storage_type", number_of(a.storage_type));
    space_ = space_of(name_ + "memory_location", number_of(a.memory_location));
    require_size(name_ + "num_rows", a.num_rows);
    require_size(name_ + "num_cols", a.num_cols);
    if (!is_dense()) require_size(name_ + "nnz", a.nnz);
    check("val", values(), entries(), sizeof(T));
    if (is_dense()) return;
    check("row", a.row, row_count(), sizeof(int));
    check("col", a.col, col_count(), sizeof(int));
  }

  Index rows() const { return a_.num_rows; }
  Index cols() const { return a_.num_cols; }
  Index entries() const { return is_dense() ? rows() * cols() : a_.nnz; }
  Space space() const { return space_; }
  bool is_dense() const { return a_.storage_type == Magma_DENSE; }
  bool is_canonical() const {
    return a_.storage_type == Magma_CSR && number_of(a_.canonical) == MagmaTrue;
  }
  CsrPattern pattern() const { return {rows(), cols(), entries(), a_.row, a_.col}; }
  T* values() const { return reinterpret_cast<T*>(a_.val); }

  const Operand& dense() const {
    require_field(is_dense(), name_ + "storage_type", a_.storage_type, "Magma_DENSE");
    return *this;
  }

  void require_shape(Index m, Index n) const {
    if (rows() == m && cols() == n) return;
    throw Error(Status::illegal_value, name_.substr(0, name_.size() - 1), " is ", rows(), " x ",
                cols(), ", but the other operands need it to be ", m, " x ", n);
  }

  // The row and the column of each entry of a sparse matrix. Throws if one is out of range.
  std::pair<std::vector<int>, std::vector<int>> places() const {
    return {indices("row", a_.row, a_.storage_type == Magma_CSR, rows()),
            indices("col", a_.col, a_.storage_type == Magma_CSC, cols())};
  }

  Csr<T> on_host() const {
    const std::vector<T> all = fetch(queue_, values(), entries());
    if (is_dense()) return Csr<T>::from_dense({all.data(), rows(), cols(), rows()});
    const auto [row, col] = places();
    return Csr<T>::assemble(rows(), cols(), row, col, all);
  }

  DeviceCsr<T> on_device() const {
    if (space_ == Space::host || !is_canonical()) return {queue_, on_host()};
    return DeviceCsr<T>({pattern(), values()});
  }

 private:
  Index row_count() const { return a_.storage_type == Magma_CSR ? rows() + 1 : entries(); }
  Index col_count() const { return a_.storage_type == Magma_CSC ? cols() + 1 : entries(); }

  void check(const char* field, const void* array, Index count, std::size_t alignment) const {
    if (count == 0) return;
    const std::string name = name_ + field;
    if (space_ == Space::host) return api::require_on_host(queue_.device(), name.c_str(), array);
    api::require_on_device(queue_.device(), name.c_str(), array, alignment);
  }

  std::vector<int> indices(const char* field, const int* array, bool is_compressed,
                           Index end) const {
    std::vector<int> given = fetch(queue_, array, is_compressed ? end + 1 : entries());
    if (is_compressed) {
      check_offsets((name_ + field).c_str(), given, entries());
      return expand(given);
    }
    check_indices((name_ + field).c_str(), given, end);
    return given;
  }

  Queue& queue_;
  std::string name_;
  M a_;
  Space space_ = Space::host;
};

template <class M>
M describe(magma_storage_t format, Space space, Index rows, Index cols, Index entries) {
  M a{};
  a.storage_type = format;
  a.memory_location = space == Space::host ? Magma_CPU : Magma_DEV;
  a.num_rows = static_cast<magma_int_t>(rows);
  a.num_cols = static_cast<magma_int_t>(cols);
  a.nnz =
      static_cast<magma_int_t>(std::min<Index>(entries, std::numeric_limits<magma_int_t>::max()));
  return a;
}

template <class M, Scalar T>
M make_dense(Queue& queue, Space space, Index rows, Index cols, const T* values) {
  M a = describe<M>(Magma_DENSE, space, rows, cols, rows * cols);
  a.val = reinterpret_cast<decltype(a.val)>(duplicate(queue, space, values, rows * cols).release());
  a.ownership = MagmaTrue;
  return a;
}

// From the arrays of canonical CSR, in any place. For CSC they are those of the transpose, and for
// COO `offsets` has a row for each entry.
template <class M, Scalar T>
M make_copy(Queue& queue, magma_storage_t format, Space space, CsrPattern from, const T* values) {
  const bool is_csc = format == Magma_CSC;
  M a = describe<M>(format, space, is_csc ? from.cols : from.rows, is_csc ? from.rows : from.cols,
                    from.entries);
  Owned<int> offsets =
      duplicate(queue, space, from.offsets, format == Magma_COO ? from.entries : from.rows + 1);
  Owned<int> columns = duplicate(queue, space, from.columns, from.entries);
  a.val =
      reinterpret_cast<decltype(a.val)>(duplicate(queue, space, values, from.entries).release());
  (is_csc ? a.col : a.row) = offsets.release();
  (is_csc ? a.row : a.col) = columns.release();
  a.ownership = MagmaTrue;
  a.canonical = format == Magma_CSR ? MagmaTrue : MagmaFalse;
  return a;
}

template <class M, Scalar T>
M make_matrix(Queue& queue, magma_storage_t format, Space space, Csr<T> from) {
  if (format == Magma_DENSE)
    return make_dense<M>(queue, space, from.rows, from.cols, from.dense().data());
  if (format == Magma_CSC) from = from.transposed();
  if (format == Magma_COO) from.offsets = expand(from.offsets);
  return make_copy<M>(
      queue, format, space,
      {from.rows, from.cols, std::ssize(from.values), from.offsets.data(), from.columns.data()},
      from.values.data());
}

}  // namespace tephra::sparse
