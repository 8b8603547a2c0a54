#include "support/matrix.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/error.hpp"
#include "support/magnitude.hpp"
#include "support/parallel.hpp"

namespace tephra::support {
namespace {

// Huge pages cut the page faults of a large matrix by a factor of 512.
void* allocate(Index bytes) {
  constexpr Index huge_page = Index{1} << 21;
  const Index alignment = bytes >= 2 * huge_page ? huge_page : 64;
  const auto size = static_cast<std::size_t>(round_up(bytes + 1, alignment));
  void* data = std::aligned_alloc(alignment, size);
  if (data == nullptr) throw Error(Status::host_alloc, "cannot allocate ", bytes, " host bytes");
  if (alignment == huge_page) madvise(data, size, MADV_HUGEPAGE);
  return data;
}

}  // namespace

void require_host_memory(Index rows, Index cols, Index element_bytes, int copies) {
  constexpr double gigabyte = 1e9;
  static const auto present = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const double needed = static_cast<double>(rows) * static_cast<double>(cols) *
                        static_cast<double>(element_bytes * copies);
  if (needed > present) {
    throw Error(Status::host_alloc, "a dense ", rows, " x ", cols,
                " matrix is too large: it needs ", needed / gigabyte,
                " GB of host memory, and this machine has ", std::round(present / gigabyte), " GB");
  }
}

template <Scalar T>
Matrix<T>::Matrix(Index rows, Index cols) {
  constexpr Index element = sizeof(T);
  require_host_memory(rows, cols, element);
  // OpenBLAS 0.3.21's complex gemv reads one stride past its vector, which in LAPACK's LQ is a row.
  const Index spare_cols = ComplexScalar<T> && rows < cols ? 1 : 0;
  storage_.reset(static_cast<T*>(allocate(rows * (cols + spare_cols) * element)));
  T* data = storage_.get();
  parallel_for(rows * cols, 1, [=](Range r) { std::fill(data + r.begin, data + r.end, T{}); });
  HostView<T>::operator=({data, rows, cols, std::max<Index>(rows, 1)});
}

template <Scalar T>
Matrix<T> Matrix<T>::copy_of(HostView<const T> source) {
  Matrix result(source.rows(), source.cols());
  copy<T>(source, result);
  return result;
}

template <Scalar T>
Matrix<T> Matrix<T>::identity(Index n) {
  Matrix result(n, n);
  for (Index j = 0; j < n; ++j) result(j, j) = T{1};
  return result;
}

template <Scalar T>
void copy(HostView<const T> from, HostView<T> to) {
  if (to.empty()) return;
  parallel_for(to.cols(), to.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) std::copy_n(&from(0, j), to.rows(), &to(0, j));
  });
}

template <Scalar T>
Matrix<T> adjoint_of(HostView<const T> a) {
  Matrix<T> result(a.cols(), a.rows());
  parallel_for(a.rows(), a.cols(), [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (Index j = 0; j < a.cols(); ++j) result(j, i) = conjugate(a(i, j));
    }
  });
  return result;
}

template <Scalar T>
bool identical(HostView<const T> x, HostView<const T> y) {
  for (Index j = 0; j < x.cols() && !x.empty(); ++j) {
    const void* column = &x(0, j);
    if (std::memcmp(column, &y(0, j), sizeof(T) * x.rows()) != 0) return false;
  }
  return true;
}

template <Scalar T>
double one_norm(HostView<const T> a, double scale) {
  if (a.empty()) return 0;
  std::vector<double> sums(a.cols());
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const T* column = &a(0, j);
      double sum = 0;
      for (Index i = 0, rows = a.rows(); i < rows; ++i) sum += magnitude(column[i], scale);
      sums[j] = sum;
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0, worst);
}

#define TEPHRA_INSTANTIATE(T)                                       \
  template class Matrix<T>;                                         \
  template void copy<T>(HostView<const T>, HostView<T>);            \
  template Matrix<T> adjoint_of<T>(HostView<const T>);              \
  template bool identical<T>(HostView<const T>, HostView<const T>); \
  template double one_norm<T>(HostView<const T>, double);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
