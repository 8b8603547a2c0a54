// Sparse matrices in CSR form, and their products. Include magma/sparse.hpp.
#pragma once

#include <complex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "magma/products.hpp"
#include "magmasparse.h"

namespace magma {
namespace detail {

template <class T>
struct SparseRoutines;

#define MAGMA_SPARSE_ROUTINES(T, C, x)                                   \
  template <>                                                            \
  struct SparseRoutines<T> {                                             \
    using Scalar = C;                                                    \
    using Matrix = magma_##x##_matrix;                                   \
    using Options = magma_##x##opts;                                     \
    static constexpr auto csrset = magma_##x##csrset;                    \
    static constexpr auto vset = magma_##x##vset;                        \
    static constexpr auto mfree = magma_##x##mfree;                      \
    static constexpr auto read = magma_##x##_csr_mtx;                    \
    static constexpr auto write = magma_##x##write_csrtomtx;             \
    static constexpr auto mtransfer = magma_##x##mtransfer;              \
    static constexpr auto mconvert = magma_##x##mconvert;                \
    static constexpr auto mtranspose = magma_##x##mtranspose;            \
    static constexpr auto spmv = magma_##x##_spmv;                       \
    static constexpr auto solverinfo_init = magma_##x##solverinfo_init;  \
    static constexpr auto precondsetup = magma_##x##_precondsetup;       \
    static constexpr auto precondfree = magma_##x##precondfree;          \
    static constexpr auto solver = magma_##x##_solver;                   \
    static constexpr auto solver_operator = magma_##x##_solver_operator; \
  };
MAGMA_SPARSE_ROUTINES(float, float, s)
MAGMA_SPARSE_ROUTINES(double, double, d)
MAGMA_SPARSE_ROUTINES(std::complex<float>, magmaFloatComplex, c)
MAGMA_SPARSE_ROUTINES(std::complex<double>, magmaDoubleComplex, z)
#undef MAGMA_SPARSE_ROUTINES

template <Space S>
inline constexpr magma_location_t location = S == Space::host ? Magma_CPU : Magma_DEV;

// A view as the C interface's dense matrix, which has no gaps. A view with gaps is copied.
template <class View>
class Packed {
  using T = typename View::Scalar;

 public:
  Packed(View view, const Queue& queue) : view_(view) {
    const auto memory = footprint(view);
    if (memory.cols() > 1 && memory.ld() != memory.rows()) copy_ = clone<View::space>(view, queue);
    call(SparseRoutines<T>::vset, view.rows(), view.cols(),
         copy_.data() != nullptr ? copy_.data() : const_cast<T*>(view.data()), &dense_,
         queue.get());
  }

  auto& get() noexcept { return dense_; }

  void store(const Queue& queue) const {
    if (copy_.data() != nullptr) magma::copy(copy_, view_, queue);
  }

 private:
  View view_;
  std::conditional_t<View::is_vector, Vector<T, View::space>, Matrix<T, View::space>> copy_;
  typename SparseRoutines<T>::Matrix dense_{};
};

}  // namespace detail

// One entry of a sparse matrix. Indices start at 0.
template <class T>
struct Triplet {
  Index row;
  Index col;
  T value;
};

// It owns its arrays, in which each row is sorted and has no column twice. It moves; to_host and
// to_device make copies. On a device it is on the queue's, or without a queue on the current one.
template <class T, Space S>
class SparseMatrix {
  static_assert(detail::is_scalar<T>, "elements are float, double or std::complex of either");
  using Routines = detail::SparseRoutines<T>;

 public:
  using Scalar = T;
  using Handle = typename Routines::Matrix;

  SparseMatrix() = default;

  // From entries in any order. Those in one place are summed.
  SparseMatrix(Index rows, Index cols, const std::vector<Triplet<T>>& entries,
               const Queue& queue = {}) {
    Handle coo{};
    coo.storage_type = Magma_COO;
    coo.memory_location = Magma_CPU;
    constexpr Index most = std::numeric_limits<magma_index_t>::max();
    detail::require(rows >= 0 && cols >= 0 && rows <= most && cols <= most &&
                        entries.size() <= static_cast<std::size_t>(most),
                    "a sparse matrix cannot be ", rows, " x ", cols, " with ", entries.size(),
                    " entries");
    coo.num_rows = static_cast<magma_int_t>(rows);
    coo.num_cols = static_cast<magma_int_t>(cols);
    coo.nnz = static_cast<magma_int_t>(entries.size());
    std::vector<magma_index_t> row;
    std::vector<magma_index_t> col;
    std::vector<typename Routines::Scalar> val;
    for (const auto& [i, j, value] : entries) {
      detail::require(i >= 0 && i < rows && j >= 0 && j < cols, "entry ", val.size(), " is at (", i,
                      ", ", j, "), outside a matrix of ", rows, " x ", cols);
      row.push_back(static_cast<magma_index_t>(i));
      col.push_back(static_cast<magma_index_t>(j));
      val.push_back(detail::to_c<typename Routines::Scalar>(value));
    }
    coo.row = row.data();
    coo.col = col.data();
    coo.val = val.data();
    *this = SparseMatrix(coo, queue);
  }

  // A copy of a matrix of the C interface, in any format and place.
  explicit SparseMatrix(const Handle& a, const Queue& queue = {}) {
    if (a.storage_type == Magma_CSR) {
      detail::call(Routines::mtransfer, a, &csr_, a.memory_location, kLocation, queue.get());
    } else {
      detail::call(Routines::mconvert, a, &csr_, a.storage_type, Magma_CSR, queue.get());
      settle(queue);
    }
  }

  // A copy of CSR arrays, which are all on the host or all on the device.
  static SparseMatrix from_csr(Index rows, Index cols, const magma_index_t* row_offsets,
                               const magma_index_t* column_indices, const T* values,
                               const Queue& queue = {}) {
    Handle borrowed{};
    detail::call(Routines::csrset, rows, cols, const_cast<magma_index_t*>(row_offsets),
                 const_cast<magma_index_t*>(column_indices), const_cast<T*>(values), &borrowed,
                 queue.get());
    return SparseMatrix(borrowed, queue);
  }

  // From a Matrix Market file.
  static SparseMatrix read(const std::string& path, const Queue& queue = {}) {
    SparseMatrix a;
    detail::call(Routines::read, &a.csr_, path.c_str(), queue.get());
    a.settle(queue);
    return a;
  }

  SparseMatrix(SparseMatrix&& other) noexcept : csr_(std::exchange(other.csr_, {})) {}

  SparseMatrix& operator=(SparseMatrix&& other) noexcept {
    SparseMatrix taken(std::move(other));
    std::swap(csr_, taken.csr_);
    return *this;
  }

  ~SparseMatrix() {
    if (csr_.row == nullptr) return;
    if (csr_.memory_location == Magma_CPU || !detail::cuda_is_unloading) {
      Routines::mfree(&csr_, nullptr);
    }
  }

  Index rows() const noexcept { return csr_.num_rows; }
  Index cols() const noexcept { return csr_.num_cols; }
  Index nonzeros() const noexcept { return csr_.nnz; }  // the stored entries, even if zero

  // Row i has the entries from row_offsets()[i] up to row_offsets()[i + 1]. All are in space S.
  const magma_index_t* row_offsets() const noexcept { return csr_.row; }
  const magma_index_t* column_indices() const noexcept { return csr_.col; }
  VectorView<T, S> values() & { return {reinterpret_cast<T*>(csr_.val), nonzeros()}; }
  VectorView<const T, S> values() const& { return {reinterpret_cast<T*>(csr_.val), nonzeros()}; }
  void values() const&& = delete;

  // A new matrix, not conjugated.
  SparseMatrix transpose(const Queue& queue = {}) const {
    SparseMatrix result;
    detail::call(Routines::mtranspose, get(), &result.csr_, queue.get());
    return result;
  }

  // To a Matrix Market file. If that fails, an existing file is unchanged.
  void write(const std::string& path, const Queue& queue = {}) const {
    detail::call(Routines::write, get(), path.c_str(), queue.get());
  }

  // For the C interface, which must not free it.
  const Handle& get() const {
    detail::require(csr_.row != nullptr, "the sparse matrix has been moved from, or never made");
    return csr_;
  }

 private:
  static constexpr magma_location_t kLocation = detail::location<S>;

  void settle(const Queue& queue) {
    SparseMatrix made(std::move(*this));  // frees the arrays if a constructor throws
    *this =
        made.csr_.memory_location == kLocation ? std::move(made) : SparseMatrix(made.csr_, queue);
  }

  Handle csr_{};
};

template <class T>
using HostSparseMatrix = SparseMatrix<T, Space::host>;
template <class T>
using DeviceSparseMatrix = SparseMatrix<T, Space::device>;

template <class T, Space S>
HostSparseMatrix<T> to_host(const SparseMatrix<T, S>& a, const Queue& queue = {}) {
  return HostSparseMatrix<T>(a.get(), queue);
}

template <class T, Space S>
DeviceSparseMatrix<T> to_device(const SparseMatrix<T, S>& a, const Queue& queue = {}) {
  return DeviceSparseMatrix<T>(a.get(), queue);
}

// y <- alpha a x + beta y, where x and y are both vectors or both dense matrices, and do not
// overlap. Each operand may be on the host or the device. With a beta of 0, y is not read.
template <class T, Space S, class X, class Y>
void multiply(detail::ScalarOf<Y> alpha, const SparseMatrix<T, S>& a, const X& x,
              detail::ScalarOf<Y> beta, Y&& y, const Queue& queue = {}) {
  static_assert(detail::is_writable<Y>, "multiply cannot write to const elements");
  static_assert(std::is_same_v<T, detail::ScalarOf<const X>> && std::is_same_v<T, decltype(beta)>,
                "a product's operands have one element type");
  detail::require(!detail::overlap(x.view(), y.view()),
                  "a product's target overlaps one of its factors");
  detail::Packed factor(x.view(), queue);
  detail::Packed target(y.view(), queue);
  detail::call(detail::SparseRoutines<T>::spmv, alpha, a.get(), factor.get(), beta, target.get(),
               queue.get());
  target.store(queue);
  detail::wait_unless_given(queue);
}

// a x, as a new vector or matrix that lives where x does.
template <class T, Space S, class X>
auto product(const SparseMatrix<T, S>& a, const X& x, const Queue& queue = {}) {
  using View = detail::ViewOf<const X>;
  auto y = detail::allocate<T, View::space, View::is_vector>(a.rows(), x.view().cols(), queue);
  magma::multiply(1, a, x, 0, y, queue);
  return y;
}

template <class T, Space S, class X, class = detail::ViewOf<const X>>
auto operator*(const SparseMatrix<T, S>& a, const X& x) {
  return magma::product(a, x);
}

}  // namespace magma
