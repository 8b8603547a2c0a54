#include "support/trapezoid.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "lapack/lapack.hpp"
#include "support/magnitude.hpp"
#include "support/parallel.hpp"

namespace tephra::support {

template <Scalar T>
Matrix<T> Trapezoid<T>::dense() const {
  Matrix<T> result(entries.rows(), entries.cols());
  Lapack<T>::copy(part_of(uplo), entries, result);
  for (Index j = 0; j < std::min(result.rows(), result.cols()); ++j) result(j, j) = (*this)(j, j);
  return result;
}

// By GEMM on block columns, because TRMM shares out only the few columns of x among its threads.
template <Scalar T>
void Trapezoid<T>::multiply_add(Op op, T alpha, HostView<const T> x, HostView<T> y) const {
  const auto add = [&](HostView<const T> block, Range rows, Range cols) {
    if (block.empty()) return;
    Lapack<T>::gemm(op, Op::none, alpha, block, x.rows(op == Op::none ? cols : rows), T{1},
                    y.rows(op == Op::none ? rows : cols));
  };
  const Index k = std::min(entries.rows(), entries.cols());
  const Index width = k > 4096 ? 256 : 64;
  for (Index first = 0; first < k; first += width) {
    const Range cols{first, std::min(first + width, k)};
    add(Trapezoid{entries.block(cols, cols), uplo, diagonal}.dense(), cols, cols);
    const Range rows = uplo == Uplo::lower ? Range{cols.end, entries.rows()} : Range{0, first};
    add(entries.block(rows, cols), rows, cols);
  }
  if (uplo == Uplo::upper) add(entries.cols_from(k), {0, entries.rows()}, {k, entries.cols()});
}

template <Scalar T>
Matrix<T> Hermitian<T>::dense() const {
  auto result = adjoint_of<T>(entries);
  Lapack<T>::copy(part_of(uplo), entries, result);
  for (Index j = 0; j < result.rows(); ++j) result(j, j) = (*this)(j, j);
  return result;
}

template <Scalar T>
void Hermitian<T>::multiply_add(T alpha, HostView<const T> x, HostView<T> y) const {
  Trapezoid<T>{entries, uplo, Diagonal::real_part}.multiply_add(Op::none, alpha, x, y);
  Trapezoid<T>{entries, uplo, Diagonal::zeros}.multiply_add(Op::adjoint, alpha, x, y);
}

// A stored entry counts for its column and for its row. Each group of columns has its own sums.
template <Scalar T>
double Hermitian<T>::one_norm(double scale) const {
  constexpr Index group = 256;
  const Index n = entries.rows();
  const Matrix<double> sums(n, ceil_div(n, group));
  parallel_for(sums.cols(), group * n, [&](Range groups) {
    for (Index j = groups.begin * group; j < std::min(groups.end * group, n); ++j) {
      const Range rows = uplo == Uplo::lower ? Range{j + 1, n} : Range{0, j};
      const T* column = &entries(0, j);
      double* partial = &sums(0, j / group);
      double own = magnitude(std::real(column[j]), scale);
      for (Index i = rows.begin; i < rows.end; ++i) {
        const double size = magnitude(column[i], scale);
        own += size;
        partial[i] += size;
      }
      partial[j] += own;
    }
  });
  std::vector<double> totals(n);
  for (Index g = 0; g < sums.cols(); ++g) {
    for (Index i = 0; i < n; ++i) totals[i] += sums(i, g);
  }
  return std::accumulate(totals.begin(), totals.end(), 0.0, worst);
}

#define TEPHRA_INSTANTIATE(T)   \
  template struct Trapezoid<T>; \
  template struct Hermitian<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
