#include "sparse/csr.hpp"

#include <climits>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"
#include "library/boundary.hpp"
#include "library/library.hpp"

namespace tephra::sparse {

template <Scalar T>
void Csr<T>::end_row() {
  if (std::ssize(columns) > INT_MAX) {
    throw Error(Status::not_supported, "a sparse matrix can have at most 2147483647 entries");
  }
  offsets.push_back(narrow(std::ssize(columns)));
}

template <Scalar T>
Csr<T> Csr<T>::assemble(Index rows, Index cols, const std::vector<int>& row,
                        const std::vector<int>& column, const std::vector<T>& value) {
  std::vector<int> ends(rows + 1);
  for (const int i : row) ++ends[i + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::pair<int, int>> order(row.size());  // the column, and the place in `value`
  for (int at = 0; at < std::ssize(row); ++at) order[ends[row[at]]++] = {column[at], at};

  Csr a{rows, cols};
  a.columns.reserve(row.size());
  a.values.reserve(row.size());
  for (Index i = 0, begin = 0; i < rows; begin = ends[i++]) {
    std::sort(order.begin() + begin, order.begin() + ends[i]);
    for (Index at = begin; at < ends[i]; ++at) {
      const auto [j, place] = order[at];
      if (at > begin && j == a.columns.back()) {
        a.values.back() += value[place];
      } else {
        a.append(j, value[place]);
      }
    }
    a.end_row();
  }
  return a;
}

template <Scalar T>
Csr<T> Csr<T>::from_dense(HostView<const T> a) {
  Csr result{a.rows(), a.cols()};
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      if (a(i, j) != T{}) result.append(j, a(i, j));
    }
    result.end_row();
  }
  return result;
}

template <Scalar T>
Csr<T> Csr<T>::transposed() const {
  // NOLINTNEXTLINE(readability-suspicious-call-argument): that is the transposition
  return assemble(cols, rows, columns, expand(offsets), values);
}

template <Scalar T>
std::vector<T> Csr<T>::dense() const {
  if (rows * cols > PTRDIFF_MAX / Index{sizeof(T)}) throw std::bad_alloc();
  std::vector<T> a(rows * cols);
  for (Index i = 0; i < rows; ++i) {
    for (int at = offsets[i]; at < offsets[i + 1]; ++at) a[i + columns[at] * rows] = values[at];
  }
  return a;
}

#define INSTANTIATE(T) template struct Csr<T>;
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

void check_offsets(const char* name, const std::vector<int>& offsets, Index entries) {
  for (Index at = 0; at < std::ssize(offsets); ++at) {
    const bool rises = at == 0 ? offsets[0] == 0 : offsets[at] >= offsets[at - 1];
    if (rises && (at + 1 < std::ssize(offsets) || offsets[at] == entries)) continue;
    throw Error(Status::illegal_value, name, "[", at, "] is ", offsets[at],
                ", but the offsets must rise from 0 to nnz, which is ", entries);
  }
}

void check_indices(const char* name, const std::vector<int>& indices, Index end) {
  for (Index at = 0; at < std::ssize(indices); ++at) {
    if (indices[at] >= 0 && indices[at] < end) continue;
    throw Error(Status::illegal_value, name, "[", at, "] is ", indices[at],
                ", but an index must be at least 0 and below ", end);
  }
}

std::vector<int> expand(const std::vector<int>& offsets) {
  std::vector<int> rows(offsets.back());
  for (int i = 0; i + 1 < std::ssize(offsets); ++i) {
    std::fill(rows.begin() + offsets[i], rows.begin() + offsets[i + 1], i);
  }
  return rows;
}

void Release::operator()(void* memory) const noexcept {
  if (space == Space::host) return std::free(memory);
  api::guarded("magma_free",
               [&] { api::Library::owner_of(memory)->release(Memory::device, memory); });
}

void* allocate_bytes(Queue& queue, Space space, Index count, std::size_t size) {
  if (static_cast<std::size_t>(count) > PTRDIFF_MAX / size) throw std::bad_alloc();
  const std::size_t bytes = std::max<Index>(count, 1) * size;
  if (space == Space::device) {
    return api::Library::get().pool(queue.device()).allocate(Memory::device, bytes);
  }
  void* const memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace tephra::sparse
