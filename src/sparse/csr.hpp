// Sparse matrices inside the library. Every format passes through canonical CSR, whose rows are
// sorted and have no duplicates.
#pragma once

#include <memory>
#include <vector>

#include "core/sparse.hpp"
#include "runtime/device.hpp"

namespace tephra::sparse {

template <Scalar T>
struct Csr {
  Index rows = 0;
  Index cols = 0;
  std::vector<int> offsets{0};
  std::vector<int> columns{};
  std::vector<T> values{};

  // These two build it row by row.
  void append(Index column, T value) {
    columns.push_back(narrow(column));
    values.push_back(value);
  }
  void end_row();

  // From entries in any order, whose indices are in range.
  static Csr assemble(Index rows, Index cols, const std::vector<int>& row,
                      const std::vector<int>& column, const std::vector<T>& value);
  static Csr from_dense(HostView<const T> a);

  Csr transposed() const;
  std::vector<T> dense() const;
};

// Each throws illegal_value, naming the array and the place.
void check_offsets(const char* name, const std::vector<int>& offsets, Index entries);
void check_indices(const char* name, const std::vector<int>& indices, Index end);

// The row of each entry.
std::vector<int> expand(const std::vector<int>& offsets);

// Memory on the host or a device that outlives queues, and magma_finalize. Callers may take it
// over.
struct Release {
  void operator()(void* memory) const noexcept;

  Space space = Space::host;
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

void* allocate_bytes(Queue& queue, Space space, Index count, std::size_t size);

// Between any two places. It waits.
template <class T>
void copy_now(Queue& queue, const T* from, T* to, Index count) {
  queue.copy(HostView<const T>(from, count), HostView<T>(to, count));
  queue.sync();
}

template <class T>
Owned<T> duplicate(Queue& queue, Space space, const T* from, Index count) {
  Owned<T> copy(static_cast<T*>(allocate_bytes(queue, space, count, sizeof(T))), {space});
  copy_now(queue, from, copy.get(), count);
  return copy;
}

template <class T>
Owned<T> duplicate(Queue& queue, Space space, const std::vector<T>& from) {
  return duplicate(queue, space, from.data(), std::ssize(from));
}

template <class T>
std::vector<T> fetch(Queue& queue, const T* from, Index count) {
  std::vector<T> copy(count);
  copy_now(queue, from, copy.data(), count);
  return copy;
}

// Its own copy, or a view of the caller's.
template <Scalar T>
class DeviceCsr {
 public:
  explicit DeviceCsr(const CsrView<T>& borrowed) : view_(borrowed) {}
  DeviceCsr(Queue& queue, const Csr<T>& a)
      : offsets_(duplicate(queue, Space::device, a.offsets)),
        columns_(duplicate(queue, Space::device, a.columns)),
        values_(duplicate(queue, Space::device, a.values)),
        view_{{a.rows, a.cols, std::ssize(a.values), offsets_.get(), columns_.get()},
              values_.get()} {}

  const CsrView<T>& view() const { return view_; }

 private:
  Owned<int> offsets_;
  Owned<int> columns_;
  Owned<T> values_;
  CsrView<T> view_;
};

}  // namespace tephra::sparse
